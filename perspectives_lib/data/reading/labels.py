"""From long rows of text cells to one clean label for each item, annotator and task."""

import re
from dataclasses import dataclass

import pandas as pd

from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import ORDERED, as_set, members, tags_of, usual_level
from perspectives_lib.data.reading import values
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.sheet import as_list, parsed
from perspectives_lib.data.reading.values import LOOK_MISSING, NO_LABEL, number, spelling
from perspectives_lib.errors import InputError, check_limit

CONFLICT_POLICIES = ("error", "first", "last", "drop")
# What surveys write for no answer, such as -99, 999 or 77.
_MISSING_CODE = re.compile(r"-1|-?(9+[6-8]?|88+|77+|66+)")
TOO_MANY = "Check --label. If they are measurements, audit them with --level interval."


@dataclass
class Rules:
    """How labels are read. With `are_choices`, a tool's form offered them, so N/A is an answer."""

    order: list[str]
    missing: list[str]
    level: str | None
    exact: bool
    decimal_comma: bool
    are_choices: bool


def place(rows: pd.DataFrame | pd.Series, position: int = 0) -> str:
    """The file and line of a row."""
    return "{} {}".format(*rows.index[position])


def read_labels(
    rows: pd.DataFrame, sets: set[str], rules: Rules, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, list[str]], dict[str, str | None]]:
    """The rows that have a label, in one spelling; each task's classes; and its usual level."""
    labels, classes, levels = pd.Series("", rows.index, object), {}, {}
    for task, positions in sorted(rows.groupby("task").indices.items()):
        cells, is_set = _from_lists(rows["label"].iloc[positions], task in sets)
        is_given = ~cells.isin(_missing(cells, rules)).to_numpy()
        if is_given.any():
            cells, names, level = _spelled(cells[is_given], str(task), is_set, rules, notes)
            labels.iloc[positions[is_given]] = cells.to_numpy()
            classes[str(task)], levels[str(task)] = names, level
    if not classes:
        raise InputError(f"{place(rows)} and on: every label is empty. Check --label.")
    if len(empty := rows.loc[(labels == "").to_numpy(), "label"]):
        notes.append(
            f"{len(empty):,} label cells are empty or missing ({listing(sorted(set(empty)))}); "
            f"the first is at {place(empty)}."
        )
    rows = rows.assign(label=labels)[labels != ""]
    for role in KEY:
        if len(lacking := rows[rows[role] == ""]):
            raise InputError(
                f"{place(lacking)} has a label and no {role} ({len(lacking):,} such rows). "
                "Fill it in, or delete the row."
            )
        if odd := [name for name in rows[role].unique() if name.lower() in LOOK_MISSING]:
            notes.append(f"{listing(odd)} is taken as the name of some {role}.")
    return rows, classes, levels


def _from_lists(cells: pd.Series, is_set: bool) -> tuple[pd.Series, bool]:
    """Spell lists as labels. They are sets if some list holds several."""
    lists: dict[str, list[str]] = {}
    for cell in (cell for cell in cells.unique() if parsed(cell) != cell):
        if (parts := as_list(cell)) is None or len(set(parts)) < len(parts):
            raise InputError(
                f"{place(cells[cells == cell])}: {cell[:60]!r} holds spans, objects or repeats, "
                "and so is no set of labels. For a list of votes, pass --anonymous."
            )
        lists[cell] = parts
    is_set = is_set or any(len(parts) > 1 for parts in lists.values())
    spell = as_set if is_set else "".join
    if lists:
        cells = cells.map({c: spell(lists.get(c, [c])) if c else "" for c in cells.unique()})
    return cells, is_set


def _missing(cells: pd.Series, rules: Rules) -> set[str]:
    """The values that stand for no label. Stop at one that could as well be a label."""
    spelled = {cell: spelling(cell, rules.decimal_comma) for cell in cells.unique()}
    named = {*NO_LABEL, *map(spelling, rules.missing)}
    missing = {cell for cell in spelled if spelled[cell] in named}
    settled = {*named, *map(spelling, rules.order)}
    labels = {cell: one for cell, one in spelled.items() if not (one in settled or rules.exact)}
    numbers = {cell: float(one) for cell, one in labels.items() if number(one)}
    suspects = {cell for cell, one in labels.items() if one in LOOK_MISSING}
    if numbers and len(numbers) + len(suspects) == len(labels):
        unclear = {cell for cell in suspects if labels[cell] == "none"} | _missing_codes(numbers)
    else:
        words = () if rules.are_choices else values.NOT_AVAILABLE
        suspects = {cell for cell in suspects if labels[cell] in words}
        # A file that has empty cells too did not need NA to say that a label is missing.
        unclear = {c for c in suspects if "" in spelled or not values.is_r_missing(c, labels)}
    if cell := min(unclear, default=None):
        raise InputError(
            f"{place(cells[cells == cell])}: {cell!r} may be a label, or stand for none. If none, "
            f"pass --missing {cell}. If a label, pass --exact-labels or list the --classes."
        )
    return missing | suspects


def _missing_codes(numbers: dict[str, float]) -> set[str]:
    """Codes such as -99 that lie further from the other numbers than those do from each other."""
    codes = {cell for cell, value in numbers.items() if _MISSING_CODE.fullmatch(f"{value:g}")}
    others = {value for cell, value in numbers.items() if cell not in codes}
    if len(others) < 2:
        return set()
    width = max(others) - min(others)
    lowest = min(others) - width if min(others) < 0 else min(min(others) - 1, 0)
    return {cell for cell in codes if not lowest <= numbers[cell] <= max(others) + width}


def _spelled(
    cells: pd.Series, task: str, is_set: bool, rules: Rules, notes: list[str]
) -> tuple[pd.Series, list[str], str | None]:
    """A task's labels in one spelling each; its classes, numbers first by size; and its level."""
    what, distinct = f"the task {task!r}", list(cells.unique())
    is_set = rules.level == "set" or (not rules.level and is_set)
    order = [] if is_set else rules.order
    if rules.level not in ORDERED:
        counted = tags_of(distinct) if is_set or usual_level(distinct) == "set" else distinct
        check_limit(f"The task {task!r}", "different labels", len(counted), TOO_MANY)
    exact = rules.exact or len(set(map(spelling, order))) < len(set(order))
    key = str if exact else spelling
    given = {key(name): name if exact else number(name) or name for name in order}
    if not exact:
        remedy = " --exact-labels keeps them apart."
        cells = values.unify(cells, what, notes, decimal_comma=rules.decimal_comma, remedy=remedy)
    names = {name: given.get(key(name), name) for name in cells.unique()}
    if order and (unknown := [name for name in names if key(name) not in given]):
        where = place(cells[cells == unknown[0]])
        raise InputError(f"{where}: {unknown[0][:60]!r} is not among --classes.")
    by_size = sorted(names, key=lambda name: (float(number(name) or "inf"), spelling(name)))
    classes = list(given.values()) or by_size
    level = "set" if is_set else usual_level(classes, in_order=bool(order))
    if (rules.level or level) == "set":
        names = {name: as_set(members(name)) for name in names}
        classes = sorted(set(names.values()))
        notes.append(f"The labels of {what} are read as sets of {listing(tags_of(classes))}.")
    elif not order:
        notes += _odd_labels(cells, classes)
    return cells.map(names), classes, level


def _odd_labels(cells: pd.Series, classes: list[str]) -> list[str]:
    """A note on the first label of each kind that may not be meant as a class."""
    words = [name for name in classes if not number(name)]
    are_few = len(words) < len(classes) / 2
    kinds = {
        "means no label, pass --missing": [w for w in words if spelling(w) in LOOK_MISSING],
        "should be a number, correct it or pass --missing": words if are_few else [],
        "is several, pass --level set": [w for w in words if re.search("[;|]", w)],
    }
    return [
        f"{place(cells[cells == odd[0]])}: {odd[0][:60]!r} counts as a label. If it {advice}."
        for advice, odd in kinds.items()
        if odd
    ]


def once_each(rows: pd.DataFrame, policy: str, notes: list[str]) -> pd.DataFrame:
    """One label for each item, annotator and task. Exact repeats go; conflicts follow `policy`."""
    distinct = rows.drop_duplicates([*KEY, "label"], keep="last" if policy == "last" else "first")
    if repeats := len(rows) - len(distinct):
        notes.append(f"Dropped {repeats:,} exact repeats of an annotator's label for an item.")
    in_conflict = distinct[distinct.duplicated(KEY, keep=False)]
    count = len(in_conflict.drop_duplicates(KEY))
    if count and policy == "error":
        clash = in_conflict[(in_conflict[KEY] == in_conflict[KEY].iloc[0]).all(axis=1)]
        item, annotator, _ = clash[KEY].iloc[0]
        remedy = "Pass --on-conflict first, last or drop."
        if clash.index[0][0] != clash.index[1][0]:
            remedy = f"If each file is another person's, pass --file-is-annotator. {remedy}"
        raise InputError(
            f"{place(clash)} and {place(clash, 1)}: annotator {annotator!r} gives item "
            f"{item[:60]!r} the labels {listing(list(clash['label']))} ({count:,} such "
            f"conflicts). {remedy}"
        )
    if count:
        outcome = "dropped them all" if policy == "drop" else f"kept the {policy}"
        notes.append(f"In {count:,} conflicts, someone gave an item several labels: {outcome}.")
    keep = {"drop": False, "last": "last"}.get(policy, "first")
    return distinct.drop_duplicates(KEY, keep=keep)
