"""Decide which column is which, and bring a sheet into long form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import PERSON
from perspectives_lib.data.reading.names import listing, named_columns, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.errors import InputError, check_limit

RESERVED = ("item", "annotator", "task", "label", "split", PERSON)
TOTALS = {"total", "totals", "sum", "mean", "average"}
OTHER_SHAPES = {
    "annotator": "For a column an annotator, pass --wide; for a file each, --file-is-annotator; "
    "for votes by anyone, --anonymous; for columns that count votes, --counts A,B. Name a column "
    "of labels with --label. Flags may also name the keys of nested objects.",
    "label": "For a column of 0 and 1 for each label, pass --one-hot with their prefix.",
}


@dataclass
class Layout:
    """What flags, or a tool's format, say about a table. See `read_annotations`."""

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
    numbered: str | None = None
    file_is_annotator: bool = False
    anonymous: bool = False

    def names(self) -> list[str]:
        """All the columns that are named."""
        return [name for value in vars(self).values() if isinstance(value, list) for name in value]


@dataclass
class Long:
    """Rows with `item`, `task`, `label` and, if known, `annotator`, indexed by their place.

    `roles` says in words what was taken as the item, the annotator and the label. `sets` are the
    tasks whose labels are known to be sets.
    """

    rows: pd.DataFrame
    text: list[str]
    roles: dict[str, str]
    sets: set[str] = field(default_factory=set)
    anonymous: bool = False
    tool: str = ""


def usual_texts(columns: Sequence[str], place: str) -> list[str]:
    """The usual text column, or the parts of a nested one."""
    parts = [name for name in columns if name.startswith("text.")]
    return usual_column("text", [n for n in columns if "(column " not in n], place) or parts


def assign_roles(sheet: Sheet, given: Layout) -> tuple[Layout, list[str]]:
    """The columns of each role, as named or else by their usual names; and those with no role."""
    found, free, place = replace(given), sheet.columns, sheet.name
    for role in ("item", "annotator", "label", "text", "task", "split", "wide", "item_columns"):
        flag = role.replace("_", "-")
        names = named_columns(getattr(given, role), sheet.columns, flag, place)
        if role not in ("wide", "item_columns") and len(names) > len(getattr(given, role)):
            raise InputError(f"{place}: pass --{flag} for each of {listing(names)} that you mean.")
        setattr(found, role, names)
        if role != "text" and (twice := [name for name in names if name not in free]):
            raise InputError(f"The column {twice[0]!r} is named for --{flag} and for another flag.")
        free = [name for name in free if name not in names]

    sought = ["annotator", "label", "item", "task", "split"]
    if given.item_columns:
        sought = ["annotator"]
    elif given.wide:
        sought = ["item", "task", "split"]
    attributes = {plain(name) for name in (*given.group, *given.condition)}
    for role in sought:
        is_ruled_out = role == "annotator" and (given.file_is_annotator or given.anonymous)
        if not (getattr(found, role) or is_ruled_out):
            usual = usual_column(role, [n for n in free if plain(n) not in attributes], place)
            setattr(found, role, usual)
            free = [name for name in free if name not in usual]
    if not (given.text or given.item_columns):
        found.text = usual_texts(free, place)
    return found, [name for name in free if name not in found.text]


def to_long(sheet: Sheet, given: Layout, tasks: Mapping[str, str] | None = None) -> Long:
    """One row a label cell, empty ones included. Columns without a role keep their names.

    The title of a column of labels is its annotator in a wide table, or its item, or else its
    task, unless `tasks` gives the column's task.
    """
    found, free = assign_roles(sheet, given)
    columns = list(found.wide or found.item_columns or found.label)
    if not columns:
        raise not_found(sheet, "label" if found.annotator or given.anonymous else "annotator")
    last = sheet.cells.iloc[-1]
    may_be_summed = found.item_columns or not found.annotator
    if may_be_summed and TOTALS & {plain(last[n]) for n in (last.index[0], *found.item)}:
        raise InputError(f"{sheet.name}, {sheet.unit} {last.name} is a total. Delete it.")
    renamed = {n: f"{n} (column)" if n in RESERVED else n for n in [*free, *found.text]}
    check_limit(sheet.name, "cells", len(sheet.cells) * len(columns) * max(len(renamed), 1))
    rows = sheet.cells[list(renamed)].rename(columns=renamed)
    roles = {"label": listing(columns), "annotator": listing(found.annotator)}
    for role in ("annotator", "split", "task"):
        for name in getattr(found, role):
            rows[role] = sheet.cells[name]
    if given.file_is_annotator and not found.annotator:
        rows["annotator"], roles["annotator"] = sheet.owner, "the file's name"
    elif found.item_columns and not found.annotator:
        rows["annotator"] = [f"{sheet.owner} {sheet.unit} {at}" for at in sheet.cells.index]
        roles["annotator"] = f"each {sheet.unit}"
    if not found.item_columns:
        rows["item"], roles["item"] = _items(sheet, found, given)

    titles = np.tile(np.array(columns, object), len(rows))
    rows = rows.iloc[np.arange(len(rows)).repeat(len(columns))]
    rows["label"] = pd.Series(sheet.cells[columns].to_numpy().ravel(), rows.index, object)
    if found.wide or found.item_columns:
        role = "annotator" if found.wide else "item"
        rows[role], rows["task"] = titles, rows.get("task", "label")
        roles |= {role: f"the columns {listing(columns, 4)}", "label": "their cells"}
    elif not found.task:
        is_nameless = len(columns) == 1 and plain(columns[0]) in ("label", "labels")
        names = tasks or {name: "label" if is_nameless else name for name in columns}
        rows["task"] = [names[title] for title in titles]
    elif len(columns) > 1:
        rows["task"] += " " + titles
    return Long(rows, [renamed[name] for name in found.text], roles)


def not_found(sheet: Sheet, role: str) -> InputError:
    """The error for a table in which no column has a role, with the shapes that lack one."""
    return InputError(
        f"{sheet.name}: no column is clearly the {role}. Pass --{role} with one of "
        f"{listing(sheet.columns, None)}. For a row an annotator and a column an item, pass "
        f"--item-columns FIRST..LAST. {OTHER_SHAPES.get(role, '')}".strip()
    )


def _items(sheet: Sheet, found: Layout, given: Layout) -> tuple[Sequence[str], str]:
    """Each row's item, and what was taken for it."""
    cells, names = sheet.cells, list(found.item or found.text)
    if not found.item and (found.wide or given.counts):
        sheet.notes.append(f"{sheet.name} has no item column, so each {sheet.unit} is an item.")
        return [f"{sheet.name}:{number}" for number in cells.index], f"each {sheet.unit}"
    if not names:
        raise not_found(sheet, "item")
    if not found.item:
        sheet.notes.append(f"{sheet.name} has no item column, so equal texts are one item.")

    first = cells[names[0]]
    has_several_people = found.annotator and cells[found.annotator[0]].nunique() > 1
    if has_several_people and not given.item and plain(names[0]) == "id" and first.is_unique:
        raise InputError(
            f"{sheet.name}: {names[0]!r} differs in every row, so it may number rows and not "
            f"items. Pass --item with one of {listing(sheet.columns, None)}."
        )
    parts = cells[names].itertuples(index=False, name=None)
    ids = first if len(names) == 1 else [" | ".join(row) if any(row) else "" for row in parts]
    return ids, listing(names)
