"""The audit's comparisons: between groups of annotators, and between models and people."""

import numpy as np
import pandas as pd
import scipy

from perspectives_lib.data.annotations import PERSON
from perspectives_lib.data.levels import as_set, members, numbers
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.values import spelling
from perspectives_lib.errors import InputError
from perspectives_lib.methods.auditing.tables import MOST_VALUES, Tables, Task, kappas
from perspectives_lib.metrics.coded import split_by
from perspectives_lib.metrics.group_tests import group_test
from perspectives_lib.metrics.judges import FEWEST_ITEMS, Judge
from perspectives_lib.metrics.rates import clustered_means

FEW_PEOPLE = 10
CLUSTER = ["item", "person"]


def group_tables(task: Task, groups: list[str], condition: str | None) -> Tables:
    """For each attribute, its groups' tables. A condition alone gets its rates and means."""
    if condition and not groups:
        groups = [""]
    for group in groups:
        rows = _grouped(task, group, condition).dropna()
        for name, table in _tables_of(task, rows, group) if len(rows) else ():
            table.insert(0, "attribute", group)
            yield name, table if condition else table.drop(columns="condition", errors="ignore")


def _grouped(task: Task, group: str, condition: str | None) -> pd.DataFrame:
    """The task's labels with their `group` and `condition`, or no rows if these are too many.

    These are the only columns that the tables read, so no column of a user's can stand in for one.
    """
    coded, data, notes = task.coded, task.data, task.notes
    person = pd.factorize(data.labels[PERSON])[0] if PERSON in data.labels else coded.annotator
    rows = pd.DataFrame({"item": coded.item, "person": person, "label": coded.label})
    for role, name in {"group": group, "condition": condition}.items():
        rows[role] = data.column(name).astype("str") if name else "all"
        rows[role] = rows[role].astype("category")
        if empty := rows[role].isna().sum():
            notes.append(f"{empty:,} labels have no {name!r}, and are left out of its tables.")
        if rows[role].nunique() > MOST_VALUES:
            notes.append(f"{name!r} has over {MOST_VALUES} values, too many to compare. Bin it.")
            return rows.head(0)
    return rows


def _tables_of(task: Task, rows: pd.DataFrame, attribute: str) -> Tables:
    coded, labels = task.coded, task.members
    if task.level != "set" and len(coded.classes) == 2:
        labels = labels.iloc[:, 1:]
    if not labels.empty:
        yield "rates", _means(rows, labels.to_numpy(float), list(labels))
    if task.is_rated:
        yield "means", _means(rows, coded.places()[:, None], None).drop(columns="label")
    if not attribute:
        return
    if task.has_kappa:
        grouped = task.data.only(task.data.labels.index.isin(rows.index))
        grouped.labels[["group", "condition"]] = rows[["group", "condition"]].to_numpy()
        yield "groups", kappas(grouped, "group", "condition")
    within = [
        key | task.reliability(coded.only(part.index.to_numpy()))
        for key, part in split_by(rows, "group")
    ]
    yield "within", pd.DataFrame(within)
    if task.is_rated or not labels.empty:
        yield "tests", _tests(task, _testable(rows, attribute, task.notes))


def _means(rows: pd.DataFrame, values: np.ndarray, labels: list[str] | None) -> pd.DataFrame:
    """Each cell's share of some `labels`, label by label; or without them its mean rating."""
    parts = []
    for key, cell in split_by(rows, ["group", "condition"]):
        label, clusters = cell["label"].to_numpy(), [cell[name] for name in CLUSTER]
        place = pd.DataFrame(key | {"label": labels or [""], "labels": len(cell)})
        parts.append(place.join(clustered_means(values, label, clusters, shares=bool(labels))))
    return pd.concat(parts).sort_index(kind="stable")


def _testable(rows: pd.DataFrame, attribute: str, notes: list[str]) -> pd.DataFrame:
    """The labels without those of one-person groups, if two groups are left then."""
    people = rows.groupby("group", observed=True)["person"].nunique()
    if people.min() < FEW_PEOPLE:
        notes.append(
            f"{attribute!r} has groups of fewer than {FEW_PEOPLE} people, so its tests show only "
            "large differences."
        )
    alone = people.index[people == 1]
    if not len(alone) or len(people) - len(alone) < 2:
        return rows
    notes.append(f"The tests of {attribute!r} leave out groups of one person: {', '.join(alone)}.")
    return rows[~rows["group"].isin(alone)]


def _tests(task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    """Tests of the mean rating on a scale, of each tag's rate among sets, and else of all rates."""
    if task.level == "set":
        outcomes = {f" in {tag}": holds.to_numpy() for tag, holds in task.members.items()}
    elif task.is_rated:
        outcomes = {" in their means": task.coded.places()}
    else:
        outcomes = {"": np.arange(len(task.coded.classes))}
    tests, cells = [], ["group", "condition"]
    for about, values in outcomes.items():
        labelled = rows.assign(label=values[rows["label"]])
        for key, part in split_by(labelled, "condition"):
            test = group_test(part, ["group"], [], CLUSTER)
            if not task.is_rated:
                counts = part.groupby(["group", "label"], observed=True).size()
                counts = counts.unstack(fill_value=0)
                test["p_chi_square"] = scipy.stats.chi2_contingency(counts).pvalue
            tests.append({"test": f"groups differ{about}"} | key | test)
        if rows["condition"].nunique() > 1:
            test = group_test(labelled, cells, cells, CLUSTER)
            tests.append({"test": f"group × condition{about}"} | test)
    return pd.DataFrame(tests).astype({"df": "Int64"})


def judge_tables(task: Task, labels: pd.DataFrame, groups: list[str], epsilon: float) -> Tables:
    """For each model in the judges' `labels`: its test, its agreement, and whose view it takes."""
    attributes = {group: _grouped(task, group, None) for group in groups}
    shared = task.coded.items[np.bincount(task.coded.item) > 1]
    for name, rows in labels[labels["task"] == task.name].groupby("annotator", sort=False):
        given = _as_classes(task, rows.set_index("item")["label"], str(name))
        verdict = {"judge": name, "items": len(shared.intersection(given.index)), "annotators": 0}
        verdict |= {"epsilon": epsilon, "winning_rate": np.nan, "advantage_probability": np.nan}
        verdict["note"] = f"nobody shares {FEWEST_ITEMS} items with it and with another person"
        if verdict["items"]:
            judge = Judge(task.coded, given, task.level)
            if len(test := judge.alternative_annotator_test(epsilon)):
                verdict["winning_rate"], verdict["advantage_probability"] = test.mean()
                verdict |= {"annotators": len(test), "note": ""}
                for kind, table in _views(judge, test["wins"], attributes):
                    table.insert(0, "judge", name)
                    yield kind, table
        yield "judges", pd.DataFrame([verdict])


def _views(judge: Judge, wins: pd.Series, attributes: dict[str, pd.DataFrame]) -> Tables:
    yield "judge_agreement", judge.agreement()
    yield "judge_annotators", judge.by_annotator().join(wins).reset_index()
    for attribute, rows in attributes.items():
        if len(rows):
            table = judge.by_group(rows["group"], rows["person"].to_numpy()).reset_index()
            table.insert(0, "attribute", attribute)
            yield "judge_groups", table


def _as_classes(task: Task, labels: pd.Series, judge: str) -> pd.Series:
    """A model's labels as people spell them. A rating may also lie between two of theirs."""
    is_set, scale = task.level == "set", numbers(task.coded.classes) if task.is_rated else None
    known = list(task.members) if is_set else task.coded.classes
    spelled = {spelling(name): name for name in known} | {name: name for name in known}

    def as_class(label: str) -> str | None:
        if scale is not None and (value := numbers([label])) is not None:
            return label if scale.min() <= value[0] <= scale.max() else None
        parts = members(label) if is_set else [label]
        found = [spelled.get(part) or spelled.get(spelling(part), "") for part in parts]
        if not all(found):
            return None
        return as_set(found) if is_set else found[0]

    classes = {label: as_class(label) for label in labels.unique()}
    if unknown := [label for label, found in classes.items() if found is None]:
        raise InputError(
            f"The judge {judge!r} gives labels that no person used for {task.name!r}: "
            f"{listing(unknown, 5)}. People used {listing(list(known), 5)}. Rename them, count "
            "them as labels with --classes, or leave them out with --missing."
        )
    return labels.map(classes)
