"""Which model suits these annotations?"""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import LEVELS, ORDERED, judged_as, numbers
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.splitting import leak_notes, with_split
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.files import writable_folder
from perspectives_lib.methods.columns import attribute_columns, with_texts
from perspectives_lib.methods.comparing import advice, comparison_tables
from perspectives_lib.methods.comparing.comparison import Comparison
from perspectives_lib.methods.comparing.trials import Trials
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.estimator.samples import cut_note
from perspectives_lib.models import MODELS
from perspectives_lib.training import Store
from perspectives_lib.training.context import Context
from perspectives_lib.training.predictions import baselines

log = logging.getLogger(__name__)


def compare(
    annotations: Annotations | Source,
    *,
    models: Any = None,
    seeds: int = 1,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: bool = True,
    out: Path | str | None = None,
    group: Names = None,
    predictions: Source | Sequence[Source] | Mapping[str, Source] | None = None,
    refit: bool = False,
    **settings: Any,
) -> Comparison:
    """Train some models, score them on test, and recommend one on dev.

    >>> from perspectives_lib.data import load_demo
    >>> synthetic, quick = load_demo(items=80), {"profile": "smoke", "progress": False}
    >>> compare(synthetic, models="SepScale", **quick).recommended
    'SepScale'

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        models: Names in `models.MODELS`, and scikit-learn classifiers, which a dict can name. By
            default, those of the package that suit the number of annotators.
        jobs, scheduler: Where to train: see `training.sweep`.
        out: A folder that keeps each run as it finishes, and then the report and the model.
            Runs that it already holds are not trained again.
        group: Attributes to give results by. By default a column "group", if there is one.
        predictions: Files or DataFrames of other models' predictions, which a dict can name.
        refit: Train the recommended model again on all labels, and keep that one.
        settings: For `PerspectiveClassifier`, such as `profile`, `encoder`, `level` and `balance`.
    """
    check_count("seeds", seeds)
    level = settings.get("level")
    check_choice("--level", level or "nominal", LEVELS)
    given = with_texts(annotations, group=group, level=level).at_level(level)
    data = with_split(given)
    _check_tasks(data)
    levels, notes = judged_as(data.levels, level), [*data.notes, *leak_notes(data)]
    groups = _groups(data, group, notes)
    known = data.where(split="train").annotators
    strangers = sorted(set(data.annotators) - set(known))
    asked, own_estimators = _sort_models(models)
    names, skipped = _choose(asked, len(known))
    estimators = {name: PerspectiveClassifier(name, **settings) for name in names}
    first = estimators[names[0]]
    first.check_known(strangers)
    notes += _notes(data, levels, estimators, skipped, strangers)
    log.info(f"Comparing {', '.join(names)}. " + " ".join(notes[len(given.notes) :]))

    # A user's own models come first, so that a fault in one costs no training.
    context = Context(first.specs(data)[0], data.classes, data.levels, first.device, progress)
    others = _own_predictions(own_estimators, predictions, data, levels, context)
    trivial = baselines(data, levels)
    if taken := others.keys() & {*names, *trivial}:
        raise InputError(f"Two models are called {taken.pop()!r}. Rename yours.")

    where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "progress": progress}
    with TemporaryDirectory() as scratch:
        store = Store(writable_folder(out or scratch))
        trials = Trials(estimators, seeds, data, store)
        failed = trials.train(**where)
        trained = {name: trials.predictions(name, levels) for name in names if name not in failed}
        if cut := max(map(trials.texts_cut, trained)):
            notes.append(cut_note(cut, len(data.items)))
        tasks = comparison_tables.contests(data, levels, trained | others, trivial)
        best = advice.recommend(tasks, list(trained))
        if refit:
            everything = data.replace(items=data.items.assign(split="train").reset_index())
            trials = Trials({best: estimators[best]}, 1, everything, store)
            trials.train(**where)
            notes.append(f"The saved {best} is trained again on all labels, dev and test included.")
        model = trials.fitted(best)

    tables = comparison_tables.all_tables(tasks, best, groups)
    beats, findings = advice.advice(tasks, best, tables["leads"])
    summary = [
        _basis(data, model, seeds),
        *findings,
        *advice.cautions(tasks, best, tables["shuffled"]),
    ]
    notes += [f"{name} failed. {why}" for name, why in failed.items()]
    comparison = Comparison(
        summary, tables, notes, best, model, beats, skipped, failed, len(strangers)
    )
    comparison.origin = given.origin
    comparison.predictions = _in_one_table(trained | others)
    if out:
        log.info("Wrote %s.", comparison.write(out))
    return comparison


def _own_predictions(
    estimators: dict[str, Any],
    files: Any,
    data: Annotations,
    levels: dict[str, str],
    context: Context,
) -> dict[str, list[pd.DataFrame]]:
    """Those of a user's files and estimators. Their module is imported only if there are any."""
    sources = _named(files)
    if not (sources or estimators):
        return {}
    from perspectives_lib.methods.comparing import outside

    found = {name: [outside.file_predictions(source, data)] for name, source in sources}
    for name, estimator in estimators.items():
        found[name] = [outside.estimator_predictions(estimator, data, levels, context)]
    return found


def _sort_models(models: Any) -> tuple[list[str], dict[str, Any]]:
    """The names of the package's models, and a user's estimators. Majority is their reference."""
    if isinstance(models, Mapping):
        entries = list(models.items())
    else:
        single = isinstance(models, str) or hasattr(models, "fit")
        entries = [
            (None, one) for one in ([models] if single else [] if models is None else models)
        ]
    names = [one for _, one in entries if not hasattr(one, "fit")]
    estimators: dict[str, Any] = {}
    for name, one in entries:
        if hasattr(one, "fit"):
            from perspectives_lib.methods.comparing.outside import name_of

            name = name or name_of(one)
            estimators[f"{name} {len(estimators) + 1}" if name in estimators else name] = one
    return as_names(names) or ["Majority"] * bool(estimators), estimators


def _named(predictions: Any) -> list[tuple[str, Source]]:
    if isinstance(predictions, Mapping):
        return list(predictions.items())
    single = isinstance(predictions, Source)
    sources = [predictions] if single else list(predictions or ())
    names = ["predictions" if isinstance(one, pd.DataFrame) else Path(one).stem for one in sources]
    if len(set(names)) < len(names):
        raise InputError(f"The files of predictions need different names; got {listing(names)}.")
    return list(zip(names, sources, strict=True))


def _groups(data: Annotations, group: Names, notes: list[str]) -> list[str]:
    names = attribute_columns(data, as_names(group), "group")
    many = [name for name in names if data.column(name).nunique() > comparison_tables.MOST_GROUPS]
    notes += [f"{name!r} has too many values to give results by. Bin it." for name in many]
    return [name for name in names if name not in many]


def _notes(
    data: Annotations,
    levels: dict[str, str],
    estimators: dict[str, PerspectiveClassifier],
    skipped: dict[str, str],
    strangers: list[str],
) -> list[str]:
    notes = [f"Skipped {name}: {why}" for name, why in skipped.items()]
    notes += [note for estimator in estimators.values() for note in estimator.profile_notes()]
    for task, names in data.classes.items():
        if levels[task] in ORDERED and numbers(names) is None:
            notes.append(f"The labels of {task!r} are ordered {' < '.join(names)}.")
    if strangers:
        notes.append(
            f"{len(strangers)} annotators have no training labels, and get the population's "
            f"prediction, or from SepScale that of their attributes: {listing(strangers)}."
        )
    return notes


def _in_one_table(predictions: dict[str, list[pd.DataFrame]]) -> pd.DataFrame:
    tables = {(n, seed): one for n, own in predictions.items() for seed, one in enumerate(own)}
    table = pd.concat(tables, names=["model", "seed"]).reset_index(["model", "seed"])
    return table.drop(columns=table.filter(like="shuffled ").columns).reset_index(drop=True)


def _basis(data: Annotations, model: PerspectiveClassifier, seeds: int) -> str:
    sizes = ", ".join(f"{n:,} {name}" for name, n in data.items["split"].value_counts().items())
    return (
        f"Items: {sizes}. {len(data.annotators):,} annotators. {model.profile} profile, "
        f"{model.fitted_.specs[0].encoder}, {seeds} seed{'s' * (seeds > 1)}."
    )


def _check_tasks(data: Annotations) -> None:
    for task in data.classes:
        own = data.where(task=task)
        check_limit(
            f"The task {task!r}", "different labels", len(data.classes[task]), "Round them."
        )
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
    suits = {
        name: model.suits for name, model in MODELS.items() if model.suits and name != "OneScale"
    }
    skipped = {
        name: f"it suits {span[0]} to {span[-1]:,} annotators. --models trains it anyway."
        for name, span in suits.items()
        if annotators not in span
    }
    return [name for name in suits if name not in skipped], skipped
