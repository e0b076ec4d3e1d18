"""Decide which column is which, and bring a long or wide sheet into long form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import spelling
from perspectives_lib.errors import InputError

RESERVED = ("item", "annotator", "task", "label", "split")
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

    def names(self) -> list[str]:
        return [name for names in vars(self).values() for name in names]


@dataclass
class Long:
    """Rows with `item`, `annotator`, `task` and `label`, indexed by their place in the sheet."""

    rows: pd.DataFrame
    text: list[str] = field(default_factory=list)


def usual_texts(columns: Sequence[str], place: str) -> list[str]:
    """The usual text column, or the parts of a nested one."""
    usual = usual_column("text", columns, place)
    return [usual] if usual else [name for name in columns if name.startswith("text.")]


def to_long(sheet: Sheet, given: Columns) -> Long:
    """One row a label cell, empty ones included. Other columns keep their names."""
    found, free = _assign(sheet, given)
    cells = sheet.cells
    if not (found.wide or found.annotator):
        found.wide = [] if given.label else _annotator_columns(sheet, found, free)
    if found.wide:
        free += [*found.label, *found.annotator]
    elif not (found.annotator and found.label):
        role = "label" if found.annotator else "annotator"
        raise InputError(
            f"{sheet.name}: no column is clearly the {role}. Pass --{role} with one of "
            f"{listing(sheet.columns, 30)}."
            + " For one column an annotator, pass --wide for each."
            * (not found.annotator)
        )
    kept = [name for name in sheet.columns if name in free and name not in found.wide]
    renamed = {n: f"{n} (column)" if n in RESERVED else n for n in [*kept, *found.text]}
    base = cells[list(renamed)].rename(columns=renamed).assign(item=_items(sheet, found, given))
    for role in ("annotator", "split", "task"):
        for name in getattr(found, role):
            base[role] = cells[name]
    parts = [base.assign(label=cells[name]) for name in found.wide or found.label]
    for part, name in zip(parts, found.wide or found.label, strict=True):
        if found.wide:
            part["annotator"] = name
        if not found.task:
            part["task"] = "label" if found.wide or plain(name) == "label" else name
        elif len(found.label) > 1:
            part["task"] += f" {name}"
    return Long(pd.concat(parts).sort_index(kind="stable"), [renamed[n] for n in found.text])


def _assign(sheet: Sheet, given: Columns) -> tuple[Columns, list[str]]:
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
        columns = [] if found.label else [n for n in free if not n.startswith("Unnamed: ")]
        values = [{spelling(v, sheet.decimal_comma) for v in set(sheet.cells[n])} for n in columns]
        counts = pd.Series([v for own in values for v in own - {""}], dtype=object).value_counts()
        common = set(counts.index[counts > 1])
        alike = all(2 * len(own & common) >= len(own - {""}) for own in values)
        repeats = found.item and sheet.cells.drop_duplicates().duplicated(found.item).mean() > 0.25
        if not (common and alike and len(counts) <= 20) or repeats:
            return []
    sheet.notes.append(f"{sheet.name} is read as wide, with the annotators {listing(columns)}.")
    return columns


def _items(sheet: Sheet, found: Columns, given: Columns) -> pd.Series:
    cells, names = sheet.cells, found.item
    if names and not (given.item or found.wide) and len(cells) > 1 and cells[names[0]].is_unique:
        if plain(names[0]) == "id":
            raise InputError(
                f"{sheet.name}: {names[0]!r} differs in every row, so it may number rows and not "
                f"items. Pass --item with one of {listing(sheet.columns, 30)}."
            )
    elif not names and found.wide:
        sheet.notes.append(f"{sheet.name} has no item column, so each {sheet.unit} is an item.")
        return pd.Series([f"{sheet.name}:{number}" for number in cells.index], cells.index, object)
    elif not names and found.text:
        sheet.notes.append(f"{sheet.name} has no item column, so equal texts are one item.")
        names = found.text
    elif not names:
        raise InputError(
            f"{sheet.name}: no column is clearly the item. Pass --item with one of "
            f"{listing(sheet.columns, 30)}."
        )
    if found.wide and plain(cells[names[0]].iloc[-1]) in ("total", "totals", "sum", "mean"):
        raise InputError(f"{sheet.name}, {sheet.unit} {cells.index[-1]} is a total. Delete it.")
    if len(names) == 1:
        return cells[names[0]]
    rows = cells[list(names)].itertuples(index=False, name=None)
    return pd.Series([" | ".join(row) if any(row) else "" for row in rows], cells.index, object)
