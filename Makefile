PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
# The notebooks' kernel must be the environment's Python.
export PATH := $(BIN):$(PATH)

.PHONY: book test test-slow notebooks aggregates tutorial install

book: install
	$(BIN)/jupyter-book build --warningiserror --keep-going book/

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-slow: install
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

# Write each .ipynb from its .py.
notebooks: install
	$(BIN)/jupytext --quiet --to ipynb --update notebooks/*.py

# Record what a build without the data needs, and the README's findings.
# Run it after adding runs.
aggregates: install
	MPLBACKEND=agg PYTHONPATH=book:$$PYTHONPATH $(BIN)/python scripts/record_aggregates.py

# Record the comparison that the tutorial shows. Run it after changing `compare`.
tutorial: install
	$(BIN)/python scripts/record_tutorial.py

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e ".[book,dask,dev]"
	touch $@
