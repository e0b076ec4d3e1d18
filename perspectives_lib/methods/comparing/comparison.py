"""The report of `compare`: the choice of a model, on dev alone, and what that choice is worth."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from perspectives_lib.methods.comparing.comparison_tables import TaskResults
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.report import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEW_LABELS = 10
# Shuffled ids must cost more than this, of 100, for a model to count as using them.
LEAST_LOSS = 0.5
MEASURES = {
    "f1": "F1",
    "absolute_distance": "absolute distance",
    "set_error_rate": "error rate per tag",
}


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
    UNSHOWN = ("predictions", "lewidi")
    FINDINGS = ("recommended", "beats_majority", "skipped", "failed", "unknown_annotators")
    SOFTWARE = ("torch", "transformers", "scikit-learn")
    HIDDEN = {"groups": ["measure"]}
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
            "With the paired lead in the headline measure over Majority, or else over OneScale. "
            "The best of several leads is a little flattered by having been picked.",
        ),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.methods import figures

        yield from super().figures(name)
        has_scales = hasattr(self.model, "scales_") and not self.model.fitted_.model.blind
        if name == "shuffled" and has_scales:
            yield from figures.scales(self.model.scales_)

    def files(self) -> dict[str, pd.DataFrame]:
        kept = {"predictions": self.predictions.round(6)} if len(self.predictions) else {}
        return self.tables | kept

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """From a folder with the saved `model/`, and what `--json` printed as `compare.json`."""
        report = json.loads((Path(folder) / "compare.json").read_bytes())
        tables = {name: pd.DataFrame(rows) for name, rows in report["tables"].items()}
        given = {name: report[name] for name in (*cls.FINDINGS, "summary", "notes", "origin")}
        return cls(tables=tables, model=PerspectiveClassifier.load(folder), **given)

    def write(self, folder: Path | str) -> Path:
        """Write the report and all predictions, and save the recommended model under `model/`."""
        self.model.save(Path(folder) / "model")
        return super().write(folder)


def _merits(tasks: list[TaskResults]) -> pd.Series:
    """Each model's mean dev score over the tasks, as `Headline.merit`."""
    return pd.DataFrame(
        {name: one.headline.merit(one.dev_score(seeds)) for name, seeds in one.on_dev.items()}
        for one in tasks
    ).mean()


def recommend(tasks: list[TaskResults], candidates: list[str]) -> str:
    """The best on dev. An exact tie goes to Majority, or else to the model named last."""
    means = _merits(tasks)[candidates]
    if "Majority" in means and means["Majority"] >= means.max():
        return "Majority"
    return str(means[::-1].idxmax())


def _is_clear(leads: pd.DataFrame) -> bool:
    """On some task the interval is above zero, and on none below."""
    return bool((leads["low"] > 0).any() and (leads["high"] >= 0).all())


def _on(tasks: list[TaskResults], task: TaskResults) -> str:
    return f" on {task.task!r}" if len(tasks) > 1 else ""


def _in_words(tasks: list[TaskResults], leads: pd.DataFrame) -> str:
    """Each task's lead with its interval, as in "+4.2 [+1.0, +7.3]"."""
    parts, by_task = [], leads.set_index("task")
    for task in (one for one in tasks if one.task in by_task.index):
        values = by_task.loc[task.task, ["estimate", "low", "high"]]
        lead, low, high = (task.headline.text(value, "+") for value in values)
        parts.append(f"{lead} [{low}, {high}]{_on(tasks, task)}")
    return " and ".join(parts)


def _answer(tasks: list[TaskResults], best: str) -> str:
    scores = []
    for task in tasks:
        headline, trivial = task.headline, task.baselines["Baseline"][0]
        ours = np.mean([headline.of(task.test, seed) for seed in task.models[best]])
        scores.append(
            f"its {MEASURES[headline.measure]}{_on(tasks, task)} is {headline.text(float(ours))}, "
            f"against {headline.text(headline.of(task.test, trivial))}"
        )
    direction = "" if tasks[0].headline.measure == "f1" else " Lower is better."
    return (
        f"{best} is recommended. On test {', and '.join(scores)} for giving each annotator their "
        f"most frequent label.{direction}"
    )


def findings(
    tasks: list[TaskResults], best: str, tables: dict[str, pd.DataFrame]
) -> tuple[bool | None, list[str]]:
    """Whether the recommended model clearly beats Majority on dev, and the findings in words."""
    leads, models, reference = tables["leads"], tasks[0].on_dev, tasks[0].reference
    on_dev = dict(list(leads[leads["split"] == "dev"].groupby("over", sort=False)))
    lines, beats, means = [_answer(tasks, best)], None, _merits(tasks)
    if ahead := means.index[means > means[best]].tolist():
        lines.append(f"Your own {', '.join(ahead)} scores better on dev, but cannot be saved here.")
    if ties := [name for name in models if name != best and on_dev[name]["tie"].all()]:
        lines.append(f"On dev it ties with {', '.join(ties)}: its lead may be zero.")

    blind = f"{reference}, which does not know who is labelling"
    if reference == best and len(models) > 1:
        beats = False
        if not ahead:
            lines.append(f"No model beats {reference} on dev.")
    elif reference not in (None, best):
        beats, lead = _is_clear(on_dev[reference]), _in_words(tasks, on_dev[reference])
        verb = "beats" if beats else "does not clearly beat"
        lines.append(f"On dev it {verb} {blind}. Its lead is {lead}.")

    trivial = {name: rows for name, rows in on_dev.items() if name not in models}
    nearest = min(trivial, key=lambda name: trivial[name]["estimate"].mean())
    if not _is_clear(trivial[nearest]):
        subject = f"{best} does not clearly beat" if ahead else "No model clearly beats"
        lines.append(
            f"{subject} {nearest!r}, which reads no text. On dev, {best}'s lead is "
            f"{_in_words(tasks, trivial[nearest])}."
        )
    lines += _cautions(tasks, best, tables["shuffled"])
    return beats if reference == "Majority" else None, lines


def _cautions(tasks: list[TaskResults], best: str, shuffled: pd.DataFrame) -> Iterator[str]:
    """What would mislead a reader of these tables."""
    lost = shuffled[shuffled["model"] == best].set_index("task")["lost"]
    points = [lost[one.task] * (1 if one.headline.measure == "f1" else 100) for one in tasks]
    if np.isfinite(points).all():
        amounts = " and ".join(one.headline.text(lost[one.task]) + _on(tasks, one) for one in tasks)
        use = "uses" if max(points) > LEAST_LOSS else "hardly uses"
        yield f"{best} {use} who is labelling: on test, shuffled ids cost it {amounts}."
    labels = pd.concat(one.test.labels for one in tasks).value_counts(["annotator", "task"])
    if few := (labels < FEW_LABELS).groupby("annotator").any().sum():
        yield (
            f"{few:,} annotators have fewer than {FEW_LABELS} test labels in a task, so the worst "
            "and the best F1 are mostly chance."
        )
