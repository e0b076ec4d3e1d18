"""Decide which column is which, and bring a long or wide sheet into long form."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from perspectives_lib.data.annotations import PERSON
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import NO_LABEL, spelling
from perspectives_lib.errors import InputError

RESERVED = ("item", "annotator", "task", "label", "split", PERSON)
MOST_WIDE_LABELS = 20
FEWEST_TO_TELL = 8
_RATER = re.compile(r"(annotator|ann|rater|coder|worker|judge|label+er)(\d+|[ _.-]+\w+)", re.I)


@dataclass
class Columns:
    """The columns that the user has named. The others are found by their usual names."""

    item: Sequence[str] = ()
    annotator: Sequence[str] = ()
    label: Sequence[str] = ()
    text: Sequence[str] = ()
    task: Sequence[str] = ()
    split: Sequence[str] = ()
    wide: Sequence[str] = ()
    group: Sequence[str] = ()
    condition: Sequence[str] = ()
    one_hot: Sequence[str] = ()
    counts: Sequence[str] = ()
    item_columns: Sequence[str] = ()

    def names(self) -> list[str]:
        return [name for names in vars(self).values() for name in names]


@dataclass
class Long:
    """Rows with `item`, `annotator`, `task` and `label`, indexed by their place in the sheet."""

    rows: pd.DataFrame
    text: list[str] = field(default_factory=list)
    sets: set[str] = field(default_factory=set)  # The tasks whose labels are known to be sets.


def usual_texts(columns: Sequence[str], place: str) -> list[str]:
    """The usual text column, or the parts of a nested one."""
    usual = usual_column("text", columns, place)
    return [usual] if usual else [name for name in columns if name.startswith("text.")]


def to_long(sheet: Sheet, given: Columns) -> Long:
    """One row a label cell, empty ones included. Other columns keep their names."""
    found, free = assign_roles(sheet, given)
    if not (found.wide or found.annotator or given.label):
        found.wide = _annotator_columns(sheet, found, free)
    if found.wide:
        free += [*found.label, *found.annotator]
    else:
        _check_long(sheet, found)

    kept = [name for name in sheet.columns if name in free and name not in found.wide]
    renamed = {n: f"{n} (column)" if n in RESERVED else n for n in [*kept, *found.text]}
    common = sheet.cells[list(renamed)].rename(columns=renamed)
    common["item"] = _items(sheet, found, given)
    for role in ("annotator", "split", "task"):
        for name in getattr(found, role):
            common[role] = sheet.cells[name]
    parts = [_labels_in(name, sheet, found, common) for name in found.wide or found.label]
    return Long(pd.concat(parts).sort_index(kind="stable"), [renamed[n] for n in found.text])


def _check_long(sheet: Sheet, found: Columns) -> None:
    choices = listing(sheet.columns, None)
    if not found.annotator:
        raise InputError(
            f"{sheet.name}: no column is clearly the annotator. Pass --annotator with one of "
            f"{choices}. For one column an annotator, pass --wide for each. For columns that "
            f"count votes, pass --counts {','.join(_counting(sheet)) or 'A,B'}."
        )
    if not found.label:
        prefixes = Counter(name.partition(".")[0] for name in sheet.columns if "." in name)
        prefix = next((name for name, count in prefixes.items() if count > 1), "FIRST..LAST")
        raise InputError(
            f"{sheet.name}: no column is clearly the label. Pass --label with one of {choices}. "
            f"For a column of 0 and 1 for each label, pass --one-hot {prefix}. For one column an "
            "item, pass --item-columns FIRST..LAST."
        )


def _whole_numbers(sheet: Sheet, columns: Sequence[str]) -> pd.DataFrame:
    """Those of some columns that could count something, in the first rows."""
    top = sheet.cells[list(columns)].head(1000)
    return top.loc[:, top.apply(lambda cells: cells.str.fullmatch(r"\d{1,9}").all())].astype(int)


def _counting(sheet: Sheet) -> list[str]:
    """The columns after a total that add up to it, if there are such."""
    counts = _whole_numbers(sheet, sheet.columns)
    for at, total in enumerate(counts):
        for side in (counts.iloc[:, at + 1 :], counts.iloc[:, :at].iloc[:, ::-1]):
            adds_up = side.cumsum(axis=1).eq(counts[total], axis=0).all().to_numpy()
            if adds_up[1:].any():
                return list(side.columns[: adds_up[1:].argmax() + 2])
    return []


def _check_not_votes(sheet: Sheet, columns: list[str]) -> None:
    """Annotators' numbers rise and fall together. Counts of votes take from one another."""
    counts = _whole_numbers(sheet, columns)
    if counts.shape[1] < len(columns) or counts.min(axis=None):
        return
    compete = len(counts) >= FEWEST_TO_TELL and counts.sum(axis=1).var() < 0.6 * counts.var().sum()
    if compete or {"total", "count", "votes"} & set(map(plain, columns)):
        votes = ",".join(_counting(sheet) or columns)
        raise InputError(
            f"{sheet.name}: {listing(columns)} may count votes. If so, pass --counts {votes}. "
            "If each is an annotator, pass --wide for each."
        )


def _labels_in(column: str, sheet: Sheet, found: Columns, common: pd.DataFrame) -> pd.DataFrame:
    """The rows of one column of labels. Its name is the annotator's if wide, or else the task's."""
    rows = common.assign(label=sheet.cells[column])
    if found.wide:
        rows["annotator"] = column
    if not found.task:
        rows["task"] = "label" if found.wide or plain(column) == "label" else column
    elif len(found.label) > 1:
        rows["task"] += f" {column}"
    return rows


def assign_roles(sheet: Sheet, given: Columns) -> tuple[Columns, list[str]]:
    """The columns of each role, and those that have none."""
    found, free = Columns(), sheet.columns
    for role in ("item", "annotator", "label", "text", "task", "split", "wide"):
        names = [named_column(n, sheet.columns, role, sheet.name) for n in getattr(given, role)]
        setattr(found, role, list(dict.fromkeys(names)))
        if role != "text" and (twice := [name for name in names if name not in free]):
            raise InputError(f"The column {twice[0]!r} is named for --{role} and for another flag.")
        free = [name for name in free if name not in names]
    attributes = {plain(name) for name in (*given.group, *given.condition)}
    for role in ("annotator", "label", "item", "task", "split"):
        candidates = [name for name in free if plain(name) not in attributes]
        if not getattr(found, role) and (usual := usual_column(role, candidates, sheet.name)):
            setattr(found, role, [usual])
            free.remove(usual)
    found.text = found.text or usual_texts(free, sheet.name)
    return found, [name for name in free if name not in found.text]


def _annotator_columns(sheet: Sheet, found: Columns, free: list[str]) -> list[str]:
    """Columns named as annotators; or all that are left, if they draw on the same few labels."""
    columns = [name for name in free if _RATER.fullmatch(name)]
    if len(columns) < 2:
        columns = [name for name in free if not name.startswith("Unnamed: ")]
        if found.label or not share_labels(sheet, columns) or _items_repeat(sheet, found):
            return []
        _check_not_votes(sheet, columns)
    sheet.notes.append(f"{sheet.name} is read as wide, with the annotators {listing(columns)}.")
    return columns


def share_labels(sheet: Sheet, columns: list[str]) -> bool:
    """Whether there are few values, and at least half of each column's occur in another too."""
    used = [
        {spelling(cell, sheet.decimal_comma) for cell in set(sheet.cells[name])} - NO_LABEL
        for name in columns
    ]
    columns_using = Counter(value for own in used for value in own)
    shared = {value for value, count in columns_using.items() if count > 1}
    alike = all(len(own & shared) >= len(own) / 2 for own in used)
    return bool(shared) and alike and len(columns_using) <= MOST_WIDE_LABELS


def _items_repeat(sheet: Sheet, found: Columns) -> bool:
    """In a wide table an item has one row."""
    return bool(found.item) and sheet.cells.drop_duplicates().duplicated(found.item).mean() > 0.25


def _items(sheet: Sheet, found: Columns, given: Columns) -> pd.Series:
    """Each row's item."""
    cells, names = sheet.cells, found.item
    remedy = f"Pass --item with one of {listing(sheet.columns, None)}."
    if not names and found.wide:
        sheet.notes.append(f"{sheet.name} has no item column, so each {sheet.unit} is an item.")
        return pd.Series([f"{sheet.name}:{number}" for number in cells.index], cells.index, object)
    if not names and not found.text:
        raise InputError(f"{sheet.name}: no column is clearly the item. {remedy}")
    if not names:
        sheet.notes.append(f"{sheet.name} has no item column, so equal texts are one item.")
        names = found.text

    first = cells[names[0]]
    guessed = found.item and not (given.item or found.wide)
    if guessed and plain(names[0]) == "id" and len(cells) > 1 and first.is_unique:
        raise InputError(
            f"{sheet.name}: {names[0]!r} differs in every row, so it may number rows and not "
            f"items. {remedy}"
        )
    if found.wide and plain(first.iloc[-1]) in ("total", "totals", "sum", "mean"):
        raise InputError(f"{sheet.name}, {sheet.unit} {cells.index[-1]} is a total. Delete it.")
    if len(names) == 1:
        return first
    rows = cells[list(names)].itertuples(index=False, name=None)
    return pd.Series([" | ".join(row) if any(row) else "" for row in rows], cells.index, object)
