"""Which architecture suits these annotations?"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.splitting import with_split
from perspectives_lib.errors import InputError, check_count
from perspectives_lib.methods import comparison_tables
from perspectives_lib.methods.classifier import PerspectiveClassifier
from perspectives_lib.methods.comparison_tables import Predictions
from perspectives_lib.methods.probabilities import probabilities
from perspectives_lib.methods.report import Report
from perspectives_lib.methods.samples import as_rows, as_training, distinct_texts
from perspectives_lib.methods.settings import MODELS
from perspectives_lib.training.cost import operations
from perspectives_lib.training.sweep import run_all

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

# The numbers of annotators for which a model is trained by default.
ANNOTATORS = {
    "PerAnnotator": range(2, 11),
    "SepREC": range(2, 11),
    "SepLoRA": range(11, 501),
    "ShareREC": range(2, 100_001),
    "SepHeads": range(2, 51),
}


@dataclass(repr=False, eq=False)
class Comparison(Report):
    """`model` is the `recommended` one's first seed. `skipped` and `failed` give the reasons."""

    recommended: str
    model: PerspectiveClassifier
    beats_majority: bool | None
    skipped: dict[str, str]
    failed: dict[str, str]
    unknown_annotators: int

    NAME = "compare"
    SECTIONS = {
        "f1": (
            "Test F1",
            "Macro F1 against each annotator's own labels: their average, the worst-served and the "
            "best-served. The 95% intervals cover seeds and test items. Baseline gives each "
            "annotator their most frequent label.",
        ),
        "lewidi": (
            "Test measures of the LeWiDi tasks",
            "Lower is better. Cross-entropy and Manhattan distance compare each item's labels with "
            "the distribution predicted for its annotators. The error rate is the annotators' "
            "average share of wrong labels; training favours rare labels, which raises it.",
        ),
        "dev": (
            "Dev F1, on which the model is chosen",
            "The annotators' average, and its paired lead over Majority with a 95% interval. The "
            "best of several leads is a little flattered by having been picked.",
        ),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.methods import figures

        if name == "f1":
            yield from figures.scores(self.tables[name])

    def to_dict(self) -> dict[str, Any]:
        names = ("recommended", "beats_majority", "skipped", "failed", "unknown_annotators")
        return {name: getattr(self, name) for name in names} | super().to_dict()

    def write(self, folder: Path | str) -> Path:
        """Write the report, and save the recommended model under `model/`."""
        self.model.save(Path(folder) / "model")
        return super().write(folder)


def compare(
    annotations: Annotations | Source,
    *,
    models: Names = None,
    seeds: int = 1,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Train the architectures, score them on test, and recommend one on dev.

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        models: Names in `settings.MODELS`. By default, those that suit the number of annotators.
        jobs, scheduler: Where to train: see `training.sweep`.
        settings: For `PerspectiveClassifier`, such as `profile`, `encoder` and `epochs`.
    """
    check_count("seeds", seeds)
    if not isinstance(annotations, Annotations):
        annotations = read_annotations(annotations)
    if not set(annotations.text) <= set(annotations.items):
        have = listing(list(annotations.labels), 30)
        raise InputError(f"compare needs the items' texts. Pass --text with one of {have}.")
    data = with_split(annotations)
    train, notes = as_training(data, None)[0], list(data.notes)
    _check_tasks(data)
    names, skipped = _choose(as_names(models), len(train.annotators))
    notes += [f"Skipped {name}: {why}" for name, why in skipped.items()]
    if strangers := sorted(set(data.annotators) - set(train.annotators)):
        notes.append(
            f"{len(strangers)} annotators have no training labels, and get the population's "
            f"prediction: {listing(strangers)}."
        )
    estimators = {
        (name, seed): PerspectiveClassifier(name, seed=seed, **settings)
        for seed in range(seeds)
        for name in names
    }
    specs = {key: estimator.specs(train) for key, estimator in estimators.items()}
    first = estimators[names[0], 0]
    first.check_known(strangers)
    spec = specs[names[0], 0][0]
    log.info(f"Training {', '.join(names)}. " + " ".join(notes[len(annotations.notes) :]))

    costs = {key: sum(operations(one, train) for one in own) for key, own in specs.items()}
    longest_first = sorted(costs, key=lambda key: -costs[key])
    calls = {key: partial(_trial, estimators[key], data) for key in longest_first}
    where: dict[str, Any] = {
        "jobs": jobs,
        "scheduler": scheduler,
        "device": first.device,
        "progress": progress,
    }
    results, kept, failed = {}, {}, {}
    for key, result in run_all(calls, costs, [own[0] for own in specs.values()], **where):
        try:
            results[key], kept[key] = result()
        except Exception as error:
            failed[key[0]], cause = f"{type(error).__name__}: {error}", error
            log.error("Failed: %s, seed %d. %s", *key, failed[key[0]])
    if len(failed) == len(names):
        raise cause
    notes += [f"{name} failed. {why}" for name, why in failed.items()]
    trials = {n: [results[n, seed] for seed in range(seeds)] for n in names if n not in failed}
    tables = comparison_tables.all_tables(data, trials)
    best, beats, advice = comparison_tables.recommend(tables["dev"])
    advice += comparison_tables.cautions(data, tables["dev"])
    sizes = ", ".join(f"{n:,} {name}" for name, n in data.items["split"].value_counts().items())
    basis = f"{first.profile} profile, {spec.encoder}, {seeds} seed{'s' * (seeds > 1)}"
    summary = [f"Items: {sizes}. {len(data.annotators):,} annotators. {basis}.", *advice]
    return Comparison(
        summary, tables, notes, best, kept[best, 0], beats, skipped, failed, len(strangers)
    )


def _check_tasks(data: Annotations) -> None:
    for task in data.classes:
        own = data.where(task=task)
        if lacking := {"train", "dev", "test"} - set(own.column("split")):
            raise InputError(
                f"The task {task!r} has no {lacking.pop()} labels. It needs more items."
            )
        if own.where(split="train").labels["label"].nunique() < 2:
            raise InputError(f"The task {task!r} has only one label in training: nothing to learn.")


def _choose(models: list[str], annotators: int) -> tuple[list[str], dict[str, str]]:
    if models:
        spelled = {name.casefold(): name for name in MODELS}
        return list(dict.fromkeys(spelled.get(name.casefold(), name) for name in models)), {}
    skipped = {
        name: f"it suits {span[0]} to {span[-1]:,} annotators. --models trains it anyway."
        for name, span in ANNOTATORS.items()
        if annotators not in span
    }
    return [name for name in [*ANNOTATORS, "Majority"] if name not in skipped], skipped


def _trial(
    model: PerspectiveClassifier, data: Annotations, progress: bool = False
) -> tuple[Predictions, Any]:
    """Fit, and predict each dev and test label. Only the first seed's weights are sent back."""
    fitted = model.set_params(progress=progress).fit(data).fitted_
    held = data.with_labels(data.labels[data.column("split") != "train"])
    rows = as_rows(held, data.text)
    who = model.positions(rows["annotator"].tolist())
    both = probabilities(model.predictor(keep_states=True), *distinct_texts(rows), who)
    predictions = {}
    for task, balanced, natural in zip(fitted.classes, *map(fitted.by_task, both), strict=True):
        own = (held.labels["task"] == task).to_numpy()
        table = held.labels.loc[own, ["item", "annotator", "task"]]
        labels = np.array(fitted.classes[task])[balanced[own].argmax(1)]
        shares = pd.DataFrame(natural[own], columns=fitted.classes[task])
        predictions[task] = (
            table.assign(label=labels),
            shares.groupby(table["item"].to_numpy()).mean(),
        )
    return predictions, model.set_params(progress=False) if model.seed == 0 else None
