"""An exhibit's code stands in its notebook. To compute it elsewhere, that is run unseen."""

import json
import logging
import os
from collections import deque
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from perspectives_lib.errors import DataUnavailableError
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import NOTEBOOKS, Options

log = logging.getLogger(__name__)


class Notebook:
    """A notebook that runs in this process, without output or training, as far as is needed."""

    def __init__(self, name: str, options: Options) -> None:
        self.parameters = vars(options) | {"train": False}
        self.cells = deque(json.loads((NOTEBOOKS / f"{name}.ipynb").read_bytes())["cells"])
        self.names: dict[str, Any] = {}

    def exhibits(self, until: str = "") -> dict[str, Exhibit]:
        """Those of its `Page`, once it has one with that name, or has ended."""
        import matplotlib.pyplot as plt
        from IPython.utils.capture import capture_output

        figures = set(plt.get_fignums())
        with capture_output(stderr=False), plt.rc_context():
            while self.cells and until not in getattr(self.names.get("page"), "exhibits", {}):
                if self.cells[0]["cell_type"] == "code":
                    exec("".join(self.cells[0]["source"]), self.names)
                if "parameters" in self.cells.popleft()["metadata"].get("tags", ()):
                    self.names |= self.parameters
        for figure in set(plt.get_fignums()) - figures:
            plt.close(figure)
        return self.names["page"].exhibits


@lru_cache
def _started(notebook: str, options: Options, runs: frozenset[Path]) -> Notebook:
    """`runs` is here so that the notebook is run again after any training."""
    log.info("Running %s.ipynb.", notebook)
    return Notebook(notebook, options)


def of_notebook(notebook: str, name: str, title: str, trained: bool, **fields: Any) -> Exhibit:
    """One of a notebook's tables, which may rest on `trained` models."""

    def found(options: Options) -> Any:
        if not options.page:
            runs = frozenset(options.store.root.glob("runs/*/*"))
            return _started(notebook, options, runs).exhibits(until=name)[name]
        if name not in options.page.exhibits:
            raise DataUnavailableError(f"{name} is computed by {notebook}.ipynb.")
        return options.page.exhibits[name]

    def experiments(options: Options) -> list[Experiment]:
        """On an empty store, a notebook names its runs and has next to nothing to compute."""
        named = found(replace(options, results_dir=os.devnull)).experiments
        return named(options) if named else []  # It may have no runs in this profile.

    exhibit = Exhibit(name, title, lambda options: found(options).compute(options), **fields)
    return replace(exhibit, experiments=experiments) if trained else exhibit
