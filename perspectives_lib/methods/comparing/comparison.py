"""The report of `compare`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.report import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, eq=False)
class Comparison(Report):
    """`model` is the `recommended` one's first seed. `skipped` and `failed` give the reasons.

    `predictions` has a row for each model, seed, and dev or test label.
    """

    recommended: str
    model: PerspectiveClassifier
    beats_majority: bool | None
    skipped: dict[str, str]
    failed: dict[str, str]
    unknown_annotators: int
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)

    NAME = "compare"
    SECTIONS = {
        "f1": (
            "Test F1",
            "Macro F1 against each annotator's own labels: their average, the worst-served and the "
            "best-served. The 95% intervals cover seeds and test items. Baseline gives each "
            "annotator their most frequent label.",
        ),
        "measures": (
            "Test measures of LeWiDi 2025",
            "Lower is better. The first compares each annotator's label, and the second each "
            "item's labels with the distribution predicted for its annotators. The baselines read "
            "no text.",
        ),
        "leads": (
            "The recommended model's lead over the others",
            "Paired, in the headline measure, and above zero where it is better. A lead whose 95% "
            "interval holds zero is a tie.",
        ),
        "shuffled": (
            "What each model loses when annotator ids are shuffled",
            "On test. A model that has learnt who is who loses something. A file of predictions "
            "cannot be asked again.",
        ),
        "groups": ("Test scores by group", "The headline measure on each group's own labels."),
        "dev": (
            "Dev scores, on which the model is chosen",
            "With the paired lead over Majority in the headline measure, and its 95% interval. The "
            "best of several leads is a little flattered by having been picked.",
        ),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.methods import figures

        if name == "f1":
            yield from figures.scores(self.tables[name])
        if (
            name == "shuffled"
            and hasattr(self.model, "scales_")
            and not self.model.fitted_.model.blind
        ):
            yield from figures.scales(self.model.scales_)

    def to_dict(self) -> dict[str, Any]:
        names = ("recommended", "beats_majority", "skipped", "failed", "unknown_annotators")
        return {name: getattr(self, name) for name in names} | super().to_dict()

    def files(self) -> dict[str, pd.DataFrame]:
        kept = {"predictions": self.predictions.round(6)} if len(self.predictions) else {}
        return self.tables | kept

    def write(self, folder: Path | str) -> Path:
        """Write the report and all predictions, and save the recommended model under `model/`."""
        self.model.save(Path(folder) / "model")
        return super().write(folder)
