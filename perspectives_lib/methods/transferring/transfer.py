"""Does a difference between conditions, or between groups, carry into models?"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from perspectives_lib.data import Annotations, with_split
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.splitting import leak_notes
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.files import writable_folder
from perspectives_lib.methods.columns import attribute_columns, with_texts
from perspectives_lib.methods.estimator.samples import cut_note
from perspectives_lib.methods.report import Report
from perspectives_lib.methods.transferring.sources import by_source, map_of, source_runs
from perspectives_lib.metrics import adjust_p
from perspectives_lib.training import Record, Store, profiles, sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

MOST_SOURCES = 30
MEASURES = {"f1": "F1", "auc": "AUC"}


@dataclass(repr=False, eq=False)
class Transfer(Report):
    """`source` is the column by which the labels were divided."""

    source: str

    NAME = "transfer"
    SECTIONS = {
        "tests": (
            "Is a model better on its own labels?",
            "The mean of a map's diagonal less that of its other cells, with a 95% interval over "
            "test items. F1 can differ by a shift of threshold alone. AUC differs only if items "
            "are ranked differently. It speaks of these annotators, and not of others like them.",
        ),
        "rates": (
            "How often the label is given",
            "By each source's annotators on test, and by the model that they trained.",
        ),
        "f1": (
            "F1 of the label",
            "Against every single test label. Intervals cover seeds and items. minus_own is the "
            "paired difference from the model that was trained on the tested source.",
        ),
        "auc": ("AUC", "The chance that an item with the label ranks above one without."),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.methods import figures

        if name in MEASURES:
            yield from figures.transfer_maps(self.tables[name], MEASURES[name])
        if name == "rates":
            yield from figures.inherited_rates(self.tables[name])

    def to_dict(self) -> dict[str, Any]:
        return {"source": self.source} | super().to_dict()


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
    given = with_texts(annotations, group=group, condition=condition)
    source = _source(given, condition, group)
    data = _train_and_test(given, source)
    questions = list(_questions(data, positive))
    training = by_source(data, source)

    model = "SepHeads" if shared else "PerAnnotator"
    chosen = profiles.settings(profile, model) | {"class_weights": False}
    for name, value in settings.items():
        check_choice("A setting", name, [*chosen, "precision"])
        chosen |= {} if value is None else {name: value}
    specs = source_runs(training, range(seeds), shared=shared, dataset="transfer", **chosen)
    with TemporaryDirectory() as scratch:
        store = Store(writable_folder(out or scratch))
        where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "device": device}
        outcome = sweep(specs, {"transfer": training}, store, progress=progress, **where)
        if outcome.errors:
            raise outcome.errors[-1]
        records = list(filter(None, map(store.get, specs)))

    tables, notes = _tables(records, data, source, questions), [*data.notes, *leak_notes(data)]
    if cut := records[0].measures.get("texts_cut"):
        notes.append(cut_note(cut, len(data.items)))
    sizes = data.items["split"].value_counts()
    basis = (
        f"{len(training.annotators)} values of {source!r}. Items: {sizes['train']:,} train, "
        f"{sizes['test']:,} test. {'A head' if shared else 'A model'} for each; {profile} profile, "
        f"{specs[0].encoder}, {seeds} seed{'s' * (seeds > 1)}."
    )
    report = Transfer([basis, *_findings(tables)], tables, notes, source, origin=data.origin)
    if out:
        log.info("Wrote %s.", report.write(out))
    return report


def _source(data: Annotations, condition: str | None, group: str | None) -> str:
    if condition and group:
        raise InputError("Pass --condition or --group, and not both.")
    roles = {"group": [group]} if group else {"condition": [condition]} if condition else {}
    for role, names in (roles or {"condition": [], "group": []}).items():
        if found := attribute_columns(data, names, role):
            return found[0]
    have = listing([*data.labels.columns], None)
    raise InputError(
        f"Say what divides the labels: pass --condition or --group with one of {have}."
    )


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

    cells = pd.crosstab(data.column(source), [data.labels["task"], data.column("split")])
    wanted = pd.MultiIndex.from_product([list(data.classes), ["train", "test"]])
    counts = cells.reindex(columns=wanted, fill_value=0).stack([0, 1])
    for value, task, name in counts.index[counts == 0]:
        raise InputError(
            f"{value!r} has no {name} labels in the task {task!r}. It needs more items."
        )
    return data


def _questions(data: Annotations, positive: str | None) -> Iterator[tuple[str, str]]:
    for task, names in data.classes.items():
        if not 2 <= len(names) <= MOST_SOURCES:
            raise InputError(
                f"The task {task!r} has {len(names):,} labels. transfer needs 2 to {MOST_SOURCES}."
            )
        if positive is not None:
            check_choice(f"For the task {task!r}, --positive", str(positive), names)
        usual = names[1:] if len(names) == 2 else names
        yield from ((task, label) for label in (usual if positive is None else [str(positive)]))


def _tables(
    records: list[Record], data: Annotations, source: str, questions: list[tuple[str, str]]
) -> dict[str, pd.DataFrame]:
    parts: dict[str, dict[tuple[str, str], pd.DataFrame]] = {n: {} for n in Transfer.SECTIONS}
    for question in questions:
        found = map_of(records, data, source, *question)
        tests = [{"measure": name} | found.own_advantage(name) for name in MEASURES]
        parts["tests"][question], parts["rates"][question] = pd.DataFrame(tests), found.rates()
        for measure in MEASURES:
            parts[measure][question] = found.cells(measure)
    tables = {
        name: pd.concat(own, names=["task", "label"]).droplevel(2).reset_index()
        for name, own in parts.items()
    }
    tables["tests"]["p_holm"] = adjust_p(tables["tests"]["p"])
    return tables


def _findings(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    for (task, label), tests in tables["tests"].groupby(["task", "label"], sort=False):
        rates, f1 = (
            tables[name][(tables[name]["task"] == task) & (tables[name]["label"] == label)]
            for name in ("rates", "f1")
        )
        spans = rates.groupby("of")["estimate"].agg(["min", "max"]).map("{:.0%}".format)
        yield (
            f"{label!r} in {task!r}: the sources give it to {' to '.join(spans.loc['labels'])} of "
            f"items, and their models to {' to '.join(spans.loc['model'])}."
        )
        for test in tests.itertuples():
            verdict = "no clear own advantage"
            if test.p_holm < 0.05:
                verdict = f"models do {'better' if test.estimate > 0 else 'worse'} on their own"
            size = f"{test.estimate:+.3f} [{test.low:+.3f}, {test.high:+.3f}]"
            found = f"{verdict}, {size} (Holm's p = {test.p_holm:.2g})"
            undefined = "undefined, since a source's test labels are all alike"
            yield f"By {MEASURES[test.measure]}: {undefined if pd.isna(test.p) else found}."
        own = f1[f1["trained"] == f1["tested"]]
        always = f1["estimate"].to_numpy()[-len(own) :]
        if weak := own.loc[own["estimate"].to_numpy() <= always, "tested"].tolist():
            yield f"On its own labels, the model of {listing(weak)} does not beat always saying so."
