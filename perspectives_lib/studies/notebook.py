"""An exhibit whose code stands in a notebook. To compute it, that notebook is run unseen."""

import json
import logging
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from perspectives_lib.errors import DataUnavailableError
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import NOTEBOOKS, Options

log = logging.getLogger(__name__)


def of_notebook(notebook: str, name: str, title: str, looks: dict[str, Any]) -> Exhibit:
    """One of a notebook's tables. It rests on all the runs that the notebook would train."""

    def compute(options: Options) -> Any:
        if options.run_notebooks:
            runs = frozenset(options.store.root.glob("runs/*/*"))
            for exhibit in _run_once(notebook, options, runs).exhibits:
                if exhibit.name == name:
                    return exhibit.compute(options)
        raise DataUnavailableError(f"{name} is computed by {notebook}.ipynb.")

    return Exhibit(name, title, compute, lambda options: _experiments(notebook, options), looks)


def run_notebook(notebook: str, options: Options) -> Any:
    """Run a notebook's cells in this process, without training, and give its `Page`."""
    import matplotlib.pyplot as plt
    from IPython.utils.capture import capture_output

    names: dict[str, Any] = {}
    figures = set(plt.get_fignums())
    with capture_output(stderr=False), plt.rc_context():
        for cell in json.loads((NOTEBOOKS / f"{notebook}.ipynb").read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
            if "parameters" in cell["metadata"].get("tags", ()):
                names |= asdict(options) | {"train": False}
    for figure in set(plt.get_fignums()) - figures:
        plt.close(figure)
    return names["page"]


@lru_cache
def _run_once(notebook: str, options: Options, runs: frozenset[Path]) -> Any:
    """`runs` is here so that the notebook is run again after any training."""
    log.info("Running %s.ipynb.", notebook)
    return run_notebook(notebook, options)


@lru_cache
def _experiments(notebook: str, options: Options) -> list[Experiment]:
    """On an empty store, a notebook names its runs and has next to nothing to compute."""
    if not options.run_notebooks:
        return []
    with TemporaryDirectory() as empty:
        return run_notebook(notebook, replace(options, results_dir=empty)).experiments
