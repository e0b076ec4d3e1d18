"""Which model suits these annotations?"""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import SPLITS
from perspectives_lib.data.reading import with_texts
from perspectives_lib.data.reading.attributes import attribute_columns
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.splitting import leak_notes, split_sizes, with_split
from perspectives_lib.errors import InputError, check_count, check_limit
from perspectives_lib.experiment import Experiment
from perspectives_lib.methods.comparing import comparison_tables, outside
from perspectives_lib.methods.comparing.comparison import MEASURES, Comparison, findings, recommend
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.metrics.headline import Headline
from perspectives_lib.models import MODELS, find
from perspectives_lib.scoring import Corpus
from perspectives_lib.training import Record, profiles
from perspectives_lib.training.predictions import baselines, recorded_predictions
from perspectives_lib.training.run import Trained, cut_note

log = logging.getLogger(__name__)

SLOW = "it is slow. --models all trains it."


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
            default, the quick ones that suit the number of annotators; "all" adds the networks.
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
    given = with_texts(annotations, group=group, level=level).at_level(level)
    groups, notes = _groups(given, group)
    data = with_split(given.replace(private=set(given.private) - set(groups)))
    _check_tasks(data)
    known = data.where(split="train").annotators
    unseen = sorted(set(data.annotators) - set(known))
    asked, own_estimators = _sort_models(models)
    names, skipped = _choose(asked, len(known), settings.get("profile"))
    model = PerspectiveClassifier(names[0], **settings)
    model.check_known(unseen)
    notes = [*data.notes, *notes, *leak_notes(data), *_notes(data, model, names, skipped, unseen)]
    log.info(f"Comparing {', '.join(names)}. " + " ".join(notes[len(given.notes) :]))

    # A user's own models come first, so that a fault in one costs no training.
    others = _own_predictions(own_estimators, predictions, data, model, progress)
    trivial = baselines(data, data.levels, ties="random")
    if taken := others.keys() & {*names, *trivial}:
        raise InputError(f"Two models are called {taken.pop()!r}. Rename yours.")

    workers = {"jobs": jobs, "scheduler": scheduler, "device": model.device, "progress": progress}
    options: dict[str, Any] = workers | {"keep_weights": True}
    with TemporaryDirectory() as scratch:
        folder = Comparison.check_folder(out or scratch)
        experiment = _experiment(data, names, seeds, model, folder)
        failed = experiment.train(allow_failures=True, **options)
        records = {name: _records(experiment, name) for name in names if name not in failed}
        trained = {
            name: [recorded_predictions(seed, data, data.levels) for seed in by_seed]
            for name, by_seed in records.items()
        }
        method = f"{experiment.training_methods()} {_how_chosen(data)}"
        tasks = comparison_tables.results_by_task(data, trained | others, trivial)
        best, training = recommend(tasks, list(trained)), data.where(split="train")
        if refit:
            training = data.replace(items=data.items.assign(split="train").reset_index())
            experiment = _experiment(training, [best], 1, model, folder)
            experiment.train(**options)
            notes.append(f"The saved {best} is trained again on all labels, dev and test included.")
        model.model, kept = best, _records(experiment, best)[0]
        runs = [Trained(record, experiment.store.weights(record.spec) or {}) for record in kept]
        model.fitted_ = Fitted.from_runs(runs, training)

    if cut := max(by_seed[0][0].measures.get("texts_cut", 0) for by_seed in records.values()):
        notes.append(cut_note(cut, len(data.items)))
    tables = comparison_tables.all_tables(tasks, best, groups)
    beats, summary = findings(tasks, best, tables)
    summary += _basis(data, model, skipped)
    notes += [f"{name} failed. {why}" for name, why in failed.items()]
    comparison = Comparison(
        summary, tables, notes, best, model, beats, skipped, failed, len(unseen)
    )
    comparison.origin, comparison.method = given.origin, method
    comparison.predictions = _in_one_table(trained | others)
    if out:
        log.info("Wrote %s.", comparison.write(out))
    return comparison


def _experiment(
    data: Annotations, names: list[str], seeds: int, like: PerspectiveClassifier, folder: Path
) -> Experiment:
    """Some models, with the settings of the estimator `like`."""
    models = {name: find(name).architecture for name in names}
    settings: dict[str, Any] = like.settings() | {"profile": like.profile, "results_dir": folder}
    return Experiment(Corpus(data), models, seeds=range(seeds), **settings)


def _records(experiment: Experiment, name: str) -> list[list[Record]]:
    """For each seed, the runs that make a model."""
    return list(next(experiment.runs(name)).seeds.values())


def _own_predictions(
    estimators: dict[str, Any],
    files: Any,
    data: Annotations,
    ours: PerspectiveClassifier,
    progress: bool,
) -> dict[str, list[pd.DataFrame]]:
    """Those of a user's files and estimators, which get the features that `ours` would."""
    found = {name: [outside.file_predictions(source, data)] for name, source in _named(files)}
    for name, estimator in estimators.items():
        from perspectives_lib.training.device import choose_device
        from perspectives_lib.training.inputs import RunContext

        spec, device = ours.specs(data)[0], choose_device(ours.device)
        context = RunContext(spec, data.classes, data.levels, device, progress)
        found[name] = [outside.estimator_predictions(estimator, data, context)]
    return found


def _sort_models(models: Any) -> tuple[list[str], dict[str, Any]]:
    """The names of registered models, and a user's estimators by name."""
    if isinstance(models, str) or hasattr(models, "fit"):
        models = [models]
    entries = (
        models.items() if isinstance(models, Mapping) else [(None, one) for one in models or ()]
    )
    names: list[str] = []
    estimators: dict[str, Any] = {}
    for name, model in entries:
        if not hasattr(model, "fit"):
            names.append(model)
            continue
        name = name or outside.name_of(model)
        estimators[f"{name} {len(estimators) + 1}" if name in estimators else name] = model
    return as_names(names), estimators


def _named(predictions: Any) -> list[tuple[str, Source]]:
    if isinstance(predictions, Mapping):
        return list(predictions.items())
    single = isinstance(predictions, Source)
    sources = [predictions] if single else list(predictions or ())
    names = ["predictions" if isinstance(one, pd.DataFrame) else Path(one).stem for one in sources]
    if len(set(names)) < len(names):
        raise InputError(f"The files of predictions need different names; got {listing(names)}.")
    return list(zip(names, sources, strict=True))


def _groups(data: Annotations, group: Names) -> tuple[list[str], list[str]]:
    """The attributes to give results by, and notes on those that cannot serve."""
    names = attribute_columns(data, as_names(group), "group")
    many = [name for name in names if data.column(name).nunique() > comparison_tables.MOST_GROUPS]
    notes = [f"{name!r} has too many values to give results by. Bin it." for name in many]
    return [name for name in names if name not in many], notes


def _notes(
    data: Annotations,
    like: PerspectiveClassifier,
    names: list[str],
    skipped: dict[str, str],
    unseen: list[str],
) -> list[str]:
    notes = profiles.notes(data, names, like.profile, like.encoder)
    notes += [
        f"The task {task!r} has {len(data.classes[task]):,} different sets, so each of its "
        f"{len(tags)} tags is learnt as a yes or no, and F1 is that of those answers."
        for task, tags in data.tags.items()
    ]
    if SLOW not in skipped.values():
        notes += [f"Skipped {name}: {why} Name it to train it." for name, why in skipped.items()]
    if unseen:
        notes.append(
            f"{len(unseen)} annotators have no training labels, and get the population's "
            f"prediction, or from SepScale that of their attributes: {listing(unseen)}."
        )
    return notes


def _in_one_table(predictions: dict[str, list[pd.DataFrame]]) -> pd.DataFrame:
    tables = {(n, seed): one for n, seeds in predictions.items() for seed, one in enumerate(seeds)}
    table = pd.concat(tables, names=["model", "seed"]).reset_index(["model", "seed"])
    return table.drop(columns=table.filter(like="shuffled ").columns).reset_index(drop=True)


def _basis(data: Annotations, model: PerspectiveClassifier, skipped: dict[str, str]) -> list[str]:
    """What the findings rest on, and how to ask for more."""
    lines = [
        f"The choice was made on dev. This rests on {split_sizes(data)}, {len(data.annotators):,} "
        f"annotators and the encoder {model.fitted_.specs[0].encoder}."
    ]
    if slow := [name for name, why in skipped.items() if why == SLOW]:
        lines.append(
            f"The networks ({', '.join(slow)}) take several times as long, and were not trained. "
            "--models all trains them too, or name some, as in --models SepScale,Majority."
        )
    return lines


def _how_chosen(data: Annotations) -> str:
    measures = dict.fromkeys(MEASURES[Headline(level).measure] for level in data.levels.values())
    return (
        f"The model with the best {' and '.join(measures)} on dev was chosen, against each "
        "annotator's own labels. A 95% interval joins a bootstrap over items with Student's "
        "interval over any seeds."
    )


def _check_tasks(data: Annotations) -> None:
    for task in data.classes:
        labels, names = data.where(task=task), data.tags.get(task, data.classes[task])
        check_limit(f"The task {task!r}", "different labels", len(names), "Round them.")
        if lacking := set(SPLITS) - set(labels.column("split")):
            raise InputError(
                f"The task {task!r} has no {lacking.pop()} labels. It needs more items."
            )
        if labels.where(split="train").labels["label"].nunique() < 2:
            raise InputError(f"The task {task!r} has only one label in training: nothing to learn.")


def _choose(
    asked: list[str], annotators: int, profile: str | None
) -> tuple[list[str], dict[str, str]]:
    """The models to train, and why others are skipped. The paper profile is one for networks."""
    spelled = {name.casefold(): name for name in MODELS}
    named = [spelled.get(name.casefold(), name) for name in asked if name.casefold() != "all"]
    if named and len(named) == len(asked):
        return list(dict.fromkeys(named)), {}
    names, skipped = [], {}
    for name, model in MODELS.items():
        if name in named or (
            annotators in model.suits and (asked or profile == "paper" or not model.slow)
        ):
            names.append(name)
        elif annotators in model.suits:
            skipped[name] = SLOW
        elif span := model.suits:
            skipped[name] = f"it suits {span[0]} to {span[-1]:,} annotators."
    return list(dict.fromkeys([*names, *named])), skipped
