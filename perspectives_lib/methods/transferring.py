"""Does a difference between conditions, or between groups, carry into models?"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations, with_split
from perspectives_lib.data.reading import with_texts
from perspectives_lib.data.reading.attributes import attribute_columns
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.splitting import leak_notes
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.experiment import Experiment
from perspectives_lib.methods.report import Report
from perspectives_lib.metrics import adjust_p
from perspectives_lib.metrics.transfer_maps import ALWAYS, map_of
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Corpus, Variant, predictions_by_source
from perspectives_lib.training import RunSpec, profiles
from perspectives_lib.training.run import cut_note

log = logging.getLogger(__name__)

MOST_SOURCES = 30
MEASURES = {"f1": "F1", "auc": "AUC"}
DETAILS = ["p_models", "p_people", "p", "minus_own", "minus_others", "minus_low", "minus_high"]


@dataclass(repr=False, eq=False)
class Transfer(Report):
    """`source` is the column by which the labels were divided."""

    source: str

    NAME = "transfer"
    SECTIONS = {
        "tests": (
            "Is a model better on its own labels?",
            "The mean of a map's diagonal less that of its other cells. F1 can differ by a shift "
            "of threshold alone, and AUC only if items are ranked differently. The p-value also "
            "needs the sources to differ by more than arbitrary groups of these people would.",
        ),
        "rates": (
            "How often the label is given",
            "By each source's annotators on the test items, and by the model that they trained.",
        ),
        "f1": ("F1 of the label", "Against every test label, over seeds, items and people."),
        "auc": ("AUC", "The chance that an item with the label ranks above one without."),
    }
    HIDDEN = dict.fromkeys(SECTIONS, DETAILS)
    SOFTWARE = ("torch", "transformers")
    FINDINGS = ("source",)


def transfer(
    annotations: Annotations | Source,
    *,
    condition: str | None = None,
    group: str | None = None,
    positive: str | None = None,
    shared: bool = False,
    seeds: int = 1,
    profile: str = "laptop",
    out: Path | str | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Transfer:
    """Train on each condition's or group's labels, and test on every other's.

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        condition, group: The column that divides the labels. Give one. By default it is the
            column "condition", or else "group".
        positive: The label to score. By default the second of two, or else each in turn.
        shared: Train one encoder with a head for each source, in place of a model for each.
        out: A folder that keeps each run as it finishes, and then the report.
        settings: In place of the profile's: `encoder`, `epochs`, `learning_rate`, `batch_size`
            and `precision`.
    """
    check_count("seeds", seeds)
    for name in settings:
        check_choice("A setting", name, [*profiles.settings(profile), "precision"])
    given = with_texts(annotations, group=group, condition=condition)
    source = _source(given, condition, group)
    data = _train_and_test(given.by_tag(), source)
    questions, training = list(_questions(data, positive)), by_source(data, source)

    with TemporaryDirectory() as scratch:
        experiment = Experiment(
            Corpus(training, "transfer"),
            _model(training, shared),
            profile=profile,
            seeds=range(seeds),
            results_dir=Transfer.check_folder(out or scratch),
            **settings,
        )
        experiment.train(jobs=jobs, scheduler=scheduler, device=device, progress=progress)
        runs = next(experiment.runs())

    first = next(runs.records())
    tables = _tables(predictions_by_source(runs), data, source, questions)
    notes = [*data.notes, *leak_notes(data)]
    notes += profiles.notes(given, list(experiment.models), profile, settings.get("encoder"))
    if cut := first.measures.get("texts_cut"):
        notes.append(cut_note(cut, len(data.items)))
    summary = [_answer(tables["tests"], source), *_findings(tables)]
    method = _method(data, source, first.spec, seeds)
    report = Transfer(summary, tables, notes, source, origin=data.origin, method=method)
    if out:
        log.info("Wrote %s.", report.write(out))
    return report


def by_source(data: Annotations, source: str) -> Annotations:
    """Each value of the column `source` as one annotator, who gives its people's `majority`.

    >>> from perspectives_lib.data import load_demo
    >>> by_source(load_demo(), "group").annotators
    ['A', 'B']
    """
    parts = [
        data.with_labels(rows).majority().labels.assign(annotator=name)
        for name, rows in data.labels.groupby(data.column(source).astype(str))
    ]
    return data.with_labels(pd.concat(parts, ignore_index=True))


def _model(training: Annotations, shared: bool) -> Variant:
    """One for each source, or one `shared` by all. If they share no items, nor do its batches."""
    architecture = Architecture("SepHeads" if shared else "PerAnnotator")
    model = Variant(architecture, {"class_weights": False})
    if shared and training.labels.groupby("item")["annotator"].nunique().max() == 1:
        return model.changed(batching="perspectives_lib.training.examples:one_annotator_a_batch")
    return model


def _source(data: Annotations, condition: str | None, group: str | None) -> str:
    if condition and group:
        raise InputError("Pass --condition or --group, and not both.")
    for role, name in {"condition": condition, "group": group}.items():
        is_wanted = name or not (condition or group)
        if is_wanted and (found := attribute_columns(data, [name] if name else [], role)):
            return found[0]
    have = listing([*data.labels.columns], None)
    raise InputError(f"Say what divides the labels: pass --condition or --group, of {have}.")


def _train_and_test(given: Annotations, source: str) -> Annotations:
    """Nothing is chosen on dev. So it joins train, or if no test set is given, test."""
    values, notes = given.column(source), list(given.notes)
    if not 2 <= values.nunique() <= MOST_SOURCES:
        raise InputError(
            f"{source!r} has {values.nunique():,} values. transfer needs 2 to {MOST_SOURCES}."
        )
    if empty := values.isna().sum():
        notes.append(f"{empty:,} labels have no {source!r}, and are left out.")
    data = given.with_labels(given.labels[values.notna()])
    has_test = "split" in data.items and (data.items["split"] == "test").any()
    items = (data if has_test else with_split(data)).items
    split = items["split"].replace("dev", "train" if has_test else "test")
    if not has_test:
        notes.append(f"{(split == 'test').sum():,} items are held back for test, by a fixed draw.")
    data = data.replace(items=items.assign(split=split).reset_index(), notes=notes)

    present = set(zip(data.column(source), data.labels["task"], data.column("split"), strict=True))
    for value, task, name in product(values.dropna().unique(), data.classes, ["train", "test"]):
        if (value, task, name) not in present:
            raise InputError(f"{value!r} has no {name} labels in {task!r}. It needs more items.")
    return data


def _questions(data: Annotations, positive: str | None) -> Iterator[tuple[str, str]]:
    for task, names in data.classes.items():
        if not 2 <= len(names) <= MOST_SOURCES:
            raise InputError(
                f"The task {task!r} has {len(names):,} labels. transfer needs 2 to {MOST_SOURCES}."
            )
        if positive is None:
            yield from ((task, label) for label in (names[1:] if len(names) == 2 else names))
        else:
            check_choice(f"For the task {task!r}, --positive", str(positive), names)
            yield task, str(positive)


def _tables(
    predicted: pd.DataFrame, data: Annotations, source: str, questions: list[tuple[str, str]]
) -> dict[str, pd.DataFrame]:
    parts: dict[str, dict[tuple[str, str], pd.DataFrame]] = {n: {} for n in Transfer.SECTIONS}
    for question in questions:
        found = map_of(predicted, data, source, *question)
        parts["tests"][question], parts["rates"][question] = found.own_advantages(), found.rates()
        for measure in MEASURES:
            parts[measure][question] = found.cells(measure)
    tables = {
        name: pd.concat(by_question, names=["task", "label"]).droplevel(2).reset_index()
        for name, by_question in parts.items()
    }
    tables["tests"]["p_holm"] = adjust_p(tables["tests"]["p"])
    return tables


def _answer(tests: pd.DataFrame, source: str) -> str:
    clear = set(tests.loc[(tests["p_holm"] < 0.05) & (tests["estimate"] > 0), "measure"])
    carries = f"differences by {source!r} carry into models"
    if "auc" in clear:
        return f"The {carries}, which rank the items differently and do better on their own labels."
    if clear:
        return f"The {carries}, which do better on their own labels by F1, but not clearly by AUC."
    if tests["p"].notna().any():
        return f"There is no clear sign that {carries}, beyond those between single people."
    needs = "two people or more under each value, who give the label to some test items only"
    return f"These labels cannot show whether {carries}. That needs {needs}."


def _findings(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """A paragraph for each label that was scored."""
    rates, f1 = (tables[name].groupby(["task", "label"]) for name in ("rates", "f1"))
    for (task, label), tests in tables["tests"].groupby(["task", "label"], sort=False):
        spans = rates.get_group((task, label)).groupby("of")["estimate"].agg(["min", "max"])
        given, said = ("{:.0%} to {:.0%}".format(*spans.loc[of]) for of in ("labels", "model"))
        name = f"{label!r} in {task!r}" if tables["tests"]["task"].nunique() > 1 else repr(label)
        sentences = [f"People give {name} to {given} of test items, and their models to {said}."]
        for test in tests.dropna(subset="p_holm").itertuples():
            verdict = "is clear" if test.p_holm < 0.05 else "may be chance"
            sentences.append(
                f"In {MEASURES[test.measure]}, the advantage of {test.estimate:+z.3f} on a model's "
                f"own labels {verdict} (Holm's p = {test.p_holm:.2g})."
            )
        if tests["p"].isna().sum() == 1:
            sentences.append("A test of AUC needs items that two people of one source labelled.")
        cells = f1.get_group((task, label)).pivot(index="tested", columns="trained")["estimate"]
        if weak := [one for one in cells.index if cells.at[one, one] <= cells.at[one, ALWAYS]]:
            sentences.append(f"For {listing(weak)}, always saying {label!r} has as good an F1.")
        yield " ".join(sentences)


def _method(data: Annotations, source: str, spec: RunSpec, seeds: int) -> str:
    sizes = data.items["split"].value_counts()
    trained = "a model" if spec.annotator else "a head on one shared encoder"
    return (
        f"For each of the {data.column(source).nunique()} values of {source!r}, we trained "
        f"{trained} on its majority labels of {sizes['train']:,} items (encoder: {spec.encoder}, "
        f"epochs: {spec.epochs}, learning rate: {spec.learning_rate:g}, batch size: "
        f"{spec.batch_size}, seeds: {seeds}). We scored it on every single label of "
        f"{sizes['test']:,} other items. The 95% intervals are the jackknife's over items and "
        "people. An advantage on a model's own labels counted only if the labels also differed by "
        "more than single people's do, with Holm's correction."
    )
