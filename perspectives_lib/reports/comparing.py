"""Which architecture suits these annotations?"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.splitting import with_split
from perspectives_lib.errors import InputError, check_count
from perspectives_lib.estimator.classifier import PerspectiveClassifier
from perspectives_lib.estimator.samples import cut_note
from perspectives_lib.files import writable_folder
from perspectives_lib.models import MODELS
from perspectives_lib.reports import comparison_tables
from perspectives_lib.reports.report import Report
from perspectives_lib.reports.trials import Trials
from perspectives_lib.training import Store

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)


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
        from perspectives_lib.reports import figures

        if name == "f1":
            yield from figures.scores(self.tables[name])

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


def compare(
    annotations: Annotations | Source,
    *,
    models: Names = None,
    seeds: int = 1,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: bool = True,
    out: Path | str | None = None,
    **settings: Any,
) -> Comparison:
    """Train the architectures, score them on test, and recommend one on dev.

    >>> from perspectives_lib.data import load_demo
    >>> synthetic = load_demo(items=60)
    >>> found = compare(synthetic, models=["Majority"], profile="smoke", epochs=1, progress=False)
    >>> found.recommended, list(found.tables)
    ('Majority', ['f1', 'lewidi', 'dev'])

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        models: Names in `models.MODELS`. By default, those that suit the number of annotators.
        jobs, scheduler: Where to train: see `training.sweep`.
        out: A folder that keeps each run as it finishes, and then the report and the model.
            Runs that it already holds are not trained again.
        settings: For `PerspectiveClassifier`, such as `profile`, `encoder` and `epochs`.
    """
    check_count("seeds", seeds)
    given = _with_texts(annotations)
    data = with_split(given)
    _check_tasks(data)
    known = data.where(split="train").annotators
    strangers = sorted(set(data.annotators) - set(known))
    names, skipped = _choose(as_names(models), len(known))
    estimators = {name: PerspectiveClassifier(name, **settings) for name in names}
    first = estimators[names[0]]
    first.check_known(strangers)

    notes = [*data.notes, *(f"Skipped {name}: {why}" for name, why in skipped.items())]
    notes += [note for estimator in estimators.values() for note in estimator.profile_notes()]
    if strangers:
        notes.append(
            f"{len(strangers)} annotators have no training labels, and get the population's "
            f"prediction: {listing(strangers)}."
        )
    log.info(f"Comparing {', '.join(names)}. " + " ".join(notes[len(given.notes) :]))

    with TemporaryDirectory() as scratch:
        trials = Trials(estimators, seeds, data, Store(writable_folder(out or scratch)))
        failed = trials.train(jobs=jobs, scheduler=scheduler, progress=progress)
        predictions = pd.concat(trials.predictions(name) for name in names if name not in failed)
        tables = comparison_tables.all_tables(data, predictions)
        best, beats, advice = comparison_tables.recommend(tables["dev"])
        model = trials.fitted(best)
        if cut := max(trials.texts_cut(name) for name in names if name not in failed):
            notes.append(cut_note(cut, len(data.items)))

    notes += [f"{name} failed. {why}" for name, why in failed.items()]
    summary = [_basis(data, model, seeds), *advice]
    summary += comparison_tables.cautions(data, tables["dev"])
    comparison = Comparison(
        summary, tables, notes, best, model, beats, skipped, failed, len(strangers), predictions
    )
    if out:
        log.info("Wrote %s.", comparison.write(out))
    return comparison


def _with_texts(given: Annotations | Source) -> Annotations:
    data = given if isinstance(given, Annotations) else read_annotations(given)
    if not set(data.text) <= set(data.items):
        have = listing(list(data.labels), 30)
        raise InputError(f"compare needs the items' texts. Pass --text with one of {have}.")
    return data


def _basis(data: Annotations, model: PerspectiveClassifier, seeds: int) -> str:
    sizes = ", ".join(f"{n:,} {name}" for name, n in data.items["split"].value_counts().items())
    return (
        f"Items: {sizes}. {len(data.annotators):,} annotators. {model.profile} profile, "
        f"{model.fitted_.specs[0].encoder}, {seeds} seed{'s' * (seeds > 1)}."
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
    suits = {name: model.suits for name, model in MODELS.items() if model.suits}
    skipped = {
        name: f"it suits {span[0]} to {span[-1]:,} annotators. --models trains it anyway."
        for name, span in suits.items()
        if annotators not in span
    }
    return [name for name in suits if name not in skipped], skipped
