"""From long rows of text cells to one clean label for each item, annotator and task."""

import re
from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import as_set, members, membership, usual_level
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.values import NO_LABEL, number, spelling, unify
from perspectives_lib.errors import InputError

CONFLICT_POLICIES = ("error", "first", "last", "drop")
LOOK_MISSING = (
    "na",
    "n/a",
    "#n/a",
    "#ref!",
    "#value!",
    "#div/0!",
    "nan",
    "none",
    "null",
    "-",
    "–",
    "—",
    "?",
    ".",
)


def place(rows: pd.DataFrame, position: int = 0) -> str:
    """The file and line of a row."""
    return "{} {}".format(*rows.index[position])


def labelled(rows: pd.DataFrame, missing: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """The rows that have a label. Only an empty cell, or one named as `missing`, is none."""
    blanks = {*NO_LABEL, *map(spelling, missing)}
    empty = rows["label"].isin([v for v in rows["label"].unique() if spelling(v) in blanks])
    if empty.all():
        raise InputError(f"{place(rows)} and on: every label is empty. Check --label.")
    if empty.any():
        first = place(rows[empty])
        notes.append(f"{empty.sum():,} label cells are empty or missing; the first is at {first}.")
    rows = rows[~empty]
    for role in KEY:
        if len(lacking := rows[rows[role] == ""]):
            raise InputError(
                f"{place(lacking)} has a label and no {role} ({len(lacking):,} such rows). "
                "Fill it in, or delete the row."
            )
        if len(odd := rows[rows[role].str.lower().isin(LOOK_MISSING)]):
            notes.append(f"{place(odd)}: {odd[role].iloc[0]!r} is taken as the {role}'s own name.")
    return rows


def unify_labels(
    rows: pd.DataFrame,
    order: Sequence[str],
    notes: list[str],
    *,
    decimal_comma: bool,
    exact: bool = False,
    measured: bool = False,
) -> tuple[pd.Series, dict[str, list[str]]]:
    """Each label in one spelling, and each task's classes: in `order`, or numbers first by size.

    `exact` labels keep their spellings. `measured` ones may take any number of values.
    """
    labels, classes = rows["label"].copy(), {}
    exact = exact or len(set(map(spelling, order))) < len(set(order))
    key = str if exact else spelling
    given = {key(name): name if exact else number(name) or name for name in order}
    for task in sorted(rows["task"].unique()):
        own = (rows["task"] == task).to_numpy()
        distinct = labels[own].unique()
        if not measured:
            remedy = "Check --label. If they are measurements, audit them with --level interval."
            check_limit(f"The task {task!r}", "different labels", len(distinct), remedy)
        for name in distinct:
            if re.fullmatch(r"\[(['\"\d].*)?\]", name) or (order and key(name) not in given):
                cause = "is not among --classes" if order else "is a list. Keep one label a cell"
                raise InputError(f"{place(rows[own & (labels == name)])}: {name[:60]!r} {cause}.")
        unified = labels[own]
        if not exact:
            what, remedy = f"the task {task!r}", " --exact-labels keeps them apart."
            unified = unify(unified, what, notes, decimal_comma=decimal_comma, remedy=remedy)
        names = {name: given.get(key(name), name) for name in unified.unique()}
        labels[own] = unified.map(names).to_numpy()
        classes[task] = list(given.values()) or sorted(names, key=_by_size)
        notes += [] if order else _doubts(rows[own].assign(label=labels[own].to_numpy()), task)
    return labels, classes


def _by_size(name: str) -> tuple[float, str]:
    return float(number(name) or "inf"), spelling(name)


def _doubts(rows: pd.DataFrame, task: str) -> list[str]:
    """Labels that may not be meant as classes."""
    names = rows["label"].unique()
    words, notes = [name for name in names if not number(name)], []
    if odd := [name for name in words if spelling(name) in LOOK_MISSING]:
        notes.append(
            f"In the task {task!r}, {listing(odd)} counts as a label. "
            f"If it means no label, pass --missing {odd[0]}."
        )
    elif 0 < len(words) < len(names) - len(words):
        notes.append(
            f"{place(rows[rows['label'] == words[0]])}: the labels of {task!r} are numbers, except "
            f"{listing(words)}. Correct that, or pass --missing {words[0]!r}."
        )
    spellings = set(map(spelling, words))
    if stray := [name for name in words if name[-1] in ".,;" and spelling(name[:-1]) in spellings]:
        notes.append(
            f"{place(rows[rows['label'] == stray[0]])}: {stray[0]!r} counts as another label than "
            f"{stray[0][:-1]!r}. If they are one, correct it."
        )
    several = [name for name in words if re.search("[;|]", name)]
    if several and usual_level(list(names)) != "set":
        notes.append(
            f"In the task {task!r}, {several[0][:60]!r} counts as one label. "
            "If it is several, pass --level set."
        )
    return notes


def unify_sets(
    rows: pd.DataFrame, classes: dict[str, list[str]], levels: dict[str, str], notes: list[str]
) -> tuple[pd.Series, dict[str, list[str]]]:
    """Spell each set of labels in one way, whatever the order of its members."""
    labels, classes = rows["label"].copy(), dict(classes)
    for task in (task for task, level in levels.items() if level == "set"):
        own = (rows["task"] == task).to_numpy()
        spelled = {name: as_set(members(name)) for name in classes[task]}
        labels[own] = labels[own].map(spelled).to_numpy()
        classes[task] = sorted(set(spelled.values()))
        parts = listing(list(membership(classes[task])))
        notes.append(f"The labels of the task {task!r} are read as sets of {parts}.")
    return labels, classes


def once_each(rows: pd.DataFrame, policy: str, notes: list[str]) -> pd.DataFrame:
    """One label for each item, annotator and task. Exact repeats go; conflicts follow `policy`."""
    repeated = rows.duplicated(KEY, keep=False).to_numpy()
    if not repeated.any():
        return rows
    if exact := rows[repeated].duplicated([*KEY, "label"]).sum():
        notes.append(f"Dropped {exact:,} exact repeats of an annotator's label for an item.")
    conflict = repeated.copy()
    conflict[repeated] = rows[repeated].groupby(KEY)["label"].transform("nunique") > 1
    if count := len(rows[conflict].drop_duplicates(KEY)):
        clash = rows[conflict]
        clash = clash[(clash[KEY] == clash[KEY].iloc[0]).all(axis=1)].drop_duplicates("label")
        item, annotator, _ = clash[KEY].iloc[0]
        if policy == "error":
            raise InputError(
                f"{place(clash)} and {place(clash, 1)}: annotator {annotator!r} gives item "
                f"{item[:60]!r} the labels {listing(clash['label'].tolist())} ({count:,} such "
                "conflicts). Pass --on-conflict first, last or drop."
            )
        outcome = "dropped them all" if policy == "drop" else f"kept the {policy}"
        notes.append(
            f"In {count:,} conflicts, an annotator gave an item several labels: {outcome}."
        )
    rows = rows[~conflict] if policy == "drop" else rows
    return rows.drop_duplicates(KEY, keep="last" if policy == "last" else "first")
