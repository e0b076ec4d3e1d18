import os
import re
import shutil
import subprocess
import sys

import jupytext
import papermill
import pytest
from helpers import ROOT

from perspectives_lib.training import Store

SOURCES = sorted((ROOT / "notebooks").glob("*.py"))


@pytest.fixture(autouse=True)
def own_kernel(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([sys.prefix + "/bin", os.environ["PATH"]]))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_is_its_source_without_outputs_and_is_in_the_book(source):
    written, paired = jupytext.read(source), jupytext.read(source.with_suffix(".ipynb"))
    cells = [
        [(c.cell_type, c.source, c.metadata.get("tags"), c.metadata.get("mystnb")) for c in n.cells]
        for n in (written, paired)
    ]
    assert cells[0] == cells[1], "Run `make notebooks`."
    assert not any(cell.get("outputs") for cell in paired.cells)
    assert paired.metadata.kernelspec.name == "python3"
    assert f"notebooks/{source.stem}\n" in (ROOT / "book/_toc.yml").read_text()


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_takes_the_common_parameters_and_does_not_train_by_default(source):
    parameters = papermill.inspect_notebook(source.with_suffix(".ipynb"))
    assert {"profile", "seeds", "train", "results_dir"} <= set(parameters)
    assert parameters["train"]["default"] == "False"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_shows_calls_that_work_on_other_data(source):
    shown = [cell.source for cell in jupytext.read(source).cells if not cell.metadata.get("tags")]
    assert re.search(r"from perspectives_lib\.(data|metrics|methods|models) import", "".join(shown))


def execute(name, folder, **parameters):
    notebook = ROOT / "notebooks" / f"{name}.ipynb"
    return papermill.execute_notebook(
        notebook, folder / "out.ipynb", parameters, cwd=folder, progress_bar=False
    )


def test_the_guides_command_goes_from_an_empty_store_to_a_table_and_shows_progress(
    tmp_path, real_data
):
    guide = (ROOT / "book/guide/running.md").read_text("utf-8")
    (line,) = re.findall(r"^\$ (papermill .*)$", guide, re.MULTILINE)
    line = line.replace("notebooks/", f"{ROOT}/notebooks/").replace(
        "profile paper", "profile smoke"
    )
    line = line.replace("seeds 10", "seeds 1") + " -p results_dir store -p jobs 1"
    shown = subprocess.run(line.split(), cwd=tmp_path, capture_output=True, text=True, check=True)
    assert len(list(Store(tmp_path / "store"))) >= 18
    assert "Training in this process: " in shown.stderr
    assert "Finished 18 of 18" in shown.stderr
    assert "smoke profile, random:tiny, 1 seed" in (tmp_path / "out.ipynb").read_text("utf-8")


def test_the_tutorial_runs_on_a_users_file(demo, tmp_path):
    demo.labels.join(demo.items["text"], on="item").to_csv(tmp_path / "own.csv", index=False)
    options = {"file": "own.csv", "profile": "smoke", "models": "ShareREC", "results_dir": "out"}
    execute("tutorial", tmp_path, train=True, **options)
    assert {"audit.html", "compare.html", "model"} <= {p.name for p in tmp_path.glob("out/*")}


def test_every_figure_of_a_page_is_shown(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    cells = execute("spectrum_table3", tmp_path).cells
    figures = [cell.outputs for cell in cells if "mystnb" in cell.metadata]
    assert [["image/png" in output.data for output in own] for own in figures] == [[True], [True]]


def test_the_page_on_the_gain_runs_without_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSPECTIVES_DATA", str(tmp_path))
    execute("spectrum_gain", tmp_path)
    assert "The data are not at hand" in (tmp_path / "out.ipynb").read_text("utf-8")


def test_a_wrong_value_stops_with_the_allowed_ones(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="one of True, False; got 'false'"):
        execute("spectrum_table3", tmp_path, train="false")


def build_one_page(tmp_path, cell):
    shutil.copytree(ROOT / "book/_ext", tmp_path / "book/_ext")
    shutil.copy(ROOT / "_config.yml", tmp_path)
    shutil.copy(ROOT / "book/references.bib", tmp_path / "book")
    (tmp_path / "book/_toc.yml").write_text("format: jb-book\nroot: notebooks/page\n")
    (tmp_path / "notebooks").mkdir()
    page = jupytext.reads(f"# %% [markdown]\n# # Page\n\n{cell}\n", "py:percent")
    page.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    jupytext.write(page, tmp_path / "notebooks/page.ipynb")
    return subprocess.run(
        ["jupyter-book", "build", "book/"], cwd=tmp_path, capture_output=True, text=True
    )


def test_a_failing_cell_fails_the_build(tmp_path):
    built = build_one_page(tmp_path, "# %%\n1 / 0")
    assert built.returncode != 0
    assert "ZeroDivisionError" in built.stdout + built.stderr


def test_a_built_figure_has_one_number_and_opens_and_no_script_is_repeated(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    cell = '# %% mystnb={"figure": {"caption": "Figure 4.", "name": "kappa"}}\n'
    build_one_page(tmp_path, cell + "import matplotlib.pyplot as plt\nlines = plt.plot([1])")
    page = (tmp_path / "_build/html/notebooks/page.html").read_text("utf-8")
    assert "Figure 4." in page
    assert "Fig. 1" not in page
    assert 'image-reference" href="../_images/' in page
    assert page.count("const THEBE_JS_URL") == 1


def test_the_tutorial_shows_all_three_commands_without_training(tmp_path):
    execute("tutorial", tmp_path)
    page = (tmp_path / "out.ipynb").read_text("utf-8")
    for shown in ("Krippendorff", "Recommended: ", "share(yes)"):
        assert shown in page
