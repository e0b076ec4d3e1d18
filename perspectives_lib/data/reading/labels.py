"""From long rows of text cells to one clean label for each item, annotator and task."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import as_set, members, tags_of, usual_level
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.sheet import as_list, parsed
from perspectives_lib.data.reading.values import (
    LOOK_MISSING,
    NO_LABEL,
    NOT_AVAILABLE,
    is_r_missing,
    number,
    spelling,
    unify,
)
from perspectives_lib.errors import InputError

CONFLICT_POLICIES = ("error", "first", "last", "drop")
# What surveys write for no answer, such as -99, 999 or 77.
_MISSING_CODE = re.compile(r"-1|-?(9+[6-8]?|88+|77+|66+)")
TOO_MANY = "Check --label. If they are measurements, audit them with --level interval."


def place(rows: pd.DataFrame, position: int = 0) -> str:
    """The file and line of a row."""
    return "{} {}".format(*rows.index[position])


def from_lists(rows: pd.DataFrame, sets: set[str]) -> pd.Series:
    """Spell lists as labels. A task in which some list holds several is added to the `sets`."""
    labels = rows["label"].copy()
    for task, positions in rows.groupby("task").indices.items():
        cells = labels.iloc[positions]
        chosen = {cell: as_list(cell) for cell in cells.unique() if parsed(cell) != cell}
        for cell, parts in chosen.items():
            if parts is None or len(set(parts)) < len(parts):
                raise InputError(
                    f"{place(rows[rows['label'] == cell])}: {cell[:60]!r} holds spans, objects or "
                    "repeats, and so is no set of labels. For a list of votes, pass --anonymous."
                )
            if len(parts) > 1:
                sets.add(str(task))
        spell = as_set if task in sets else "".join
        spelled = {cell: spell(chosen.get(cell, [cell]) or []) for cell in cells.unique() if cell}
        if chosen:
            labels.iloc[positions] = cells.map(spelled | {"": ""}).to_numpy()
    return labels


def _usual_missing(rows: pd.DataFrame, settled: Collection[str], *, are_choices: bool) -> set[str]:
    """The values that stand for no label in one task's rows. Stop at one that may be a label.

    `settled` are the spellings that the user has named as labels or as missing. `are_choices`
    says that the labels were offered by a tool's form, as N/A may be.
    """
    cells = rows["label"].unique()
    labels = {cell: spelling(cell) for cell in cells if spelling(cell) not in {*NO_LABEL, *settled}}
    suspects = {cell for cell, spelled in labels.items() if spelled in LOOK_MISSING}
    values = {cell: float(spelled) for cell, spelled in labels.items() if number(spelled)}
    if values and len(values) + len(suspects) == len(labels):
        unclear = {cell for cell in suspects if labels[cell] == "none"} | _missing_codes(values)
    else:
        suspects = {cell for cell in suspects if labels[cell] in NOT_AVAILABLE and not are_choices}
        # A file that has empty cells too did not need NA to say that a label is missing.
        unclear = {cell for cell in suspects if "" in cells or not is_r_missing(cell, labels)}
    if unclear:
        cell = min(unclear)
        raise InputError(
            f"{place(rows[rows['label'] == cell])}: {cell!r} may be a label, or stand for none. If "
            f"none, pass --missing {cell}. If a label, pass --exact-labels or list the --classes."
        )
    return suspects


def _missing_codes(values: dict[str, float]) -> set[str]:
    """Codes such as -99 that lie further from the other numbers than those do from each other."""
    codes = {cell for cell, value in values.items() if _MISSING_CODE.fullmatch(f"{value:g}")}
    others = [value for cell, value in values.items() if cell not in codes]
    if len(set(others)) < 2:
        return set()
    width = max(others) - min(others)
    lowest = min(others) - width if min(others) < 0 else min(min(others) - 1, 0)
    return {cell for cell in codes if not lowest <= values[cell] <= max(others) + width}


def labelled(
    rows: pd.DataFrame,
    missing: Sequence[str],
    settled: list[str] | None,
    notes: list[str],
    tool: str,
) -> pd.DataFrame:
    """The rows that have a label. With `settled` None, no value is missing unless named."""
    spellings = {*NO_LABEL, *map(spelling, missing)}
    blanks = [cell for cell in rows["label"].unique() if spelling(cell) in spellings]
    empty = rows["label"].isin(blanks).to_numpy(copy=True)
    for positions in rows.groupby("task").indices.values() if settled is not None else ():
        of_task = rows[["label"]].iloc[positions]
        usual = _usual_missing(of_task, settled or (), are_choices=bool(tool))
        empty[positions] |= of_task["label"].isin(usual).to_numpy()
    if empty.all():
        raise InputError(f"{place(rows)} and on: every label is empty. Check --label.")
    if empty.any():
        written = listing(sorted(rows.loc[empty, "label"].unique()))
        notes.append(
            f"{empty.sum():,} label cells are empty or missing ({written}); the first is at "
            f"{place(rows[empty])}."
        )
    rows = rows[~empty]
    for role in KEY:
        if len(lacking := rows[rows[role] == ""]):
            raise InputError(
                f"{place(lacking)} has a label and no {role} ({len(lacking):,} such rows). "
                "Fill it in, or delete the row."
            )
        if odd := [name for name in rows[role].unique() if name.lower() in LOOK_MISSING]:
            notes.append(f"{listing(odd)} is taken as the name of some {role}.")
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
        in_task = (rows["task"] == task).to_numpy()
        unified = labels[in_task]
        if not measured:
            tags = tags_of(unified.unique())
            check_limit(f"The task {task!r}", "different labels", len(tags), TOO_MANY)
        if order and (unknown := [name for name in unified.unique() if key(name) not in given]):
            where = place(rows[in_task & (labels == unknown[0])])
            raise InputError(f"{where}: {unknown[0][:60]!r} is not among --classes.")
        if not exact:
            what, remedy = f"the task {task!r}", " --exact-labels keeps them apart."
            unified = unify(unified, what, notes, decimal_comma=decimal_comma, remedy=remedy)
        names = {name: given.get(key(name), name) for name in unified.unique()}
        labels[in_task] = unified.map(names).to_numpy()
        classes[task] = list(given.values()) or sorted(names, key=_by_size)
        if not order:
            notes += _odd_labels(rows[in_task].assign(label=labels[in_task].to_numpy()), task)
    return labels, classes


def _by_size(name: str) -> tuple[float, str]:
    return float(number(name) or "inf"), spelling(name)


def _odd_labels(rows: pd.DataFrame, task: str) -> list[str]:
    """Notes on labels that may not be meant as classes."""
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


def unify_sets(rows: pd.DataFrame, task: str, notes: list[str]) -> list[str]:
    """Spell each of a task's sets in one way, whatever its members' order, and return them."""
    in_task = (rows["task"] == task).to_numpy()
    spelled = {name: as_set(members(name)) for name in rows.loc[in_task, "label"].unique()}
    rows.loc[in_task, "label"] = rows.loc[in_task, "label"].map(spelled).to_numpy()
    notes.append(f"The labels of {task!r} are read as sets of {listing(tags_of(spelled))}.")
    return sorted(set(spelled.values()))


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
            remedy = "Pass --on-conflict first, last or drop."
            if clash.index[0][0] != clash.index[1][0]:
                remedy = f"If each file is another person's, pass --file-is-annotator. {remedy}"
            raise InputError(
                f"{place(clash)} and {place(clash, 1)}: annotator {annotator!r} gives item "
                f"{item[:60]!r} the labels {listing(clash['label'].tolist())} ({count:,} such "
                f"conflicts). {remedy}"
            )
        outcome = "dropped them all" if policy == "drop" else f"kept the {policy}"
        notes.append(
            f"In {count:,} conflicts, an annotator gave an item several labels: {outcome}."
        )
    rows = rows[~conflict] if policy == "drop" else rows
    return rows.drop_duplicates(KEY, keep="last" if policy == "last" else "first")
