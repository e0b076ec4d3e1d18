"""The general shapes of a table. Each is named by a flag, or recognised where no other fits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from perspectives_lib.data.reading.layout import Layout, Long, assign_roles, to_long
from perspectives_lib.data.reading.names import ITEM, RATER, listing, named_columns, usual_column
from perspectives_lib.data.reading.records import flattened
from perspectives_lib.data.reading.sheet import Sheet, as_list, as_objects, as_text
from perspectives_lib.data.reading.values import NO_LABEL, NOT_AVAILABLE, number, spelling
from perspectives_lib.errors import InputError, check_limit

TICKED, UNTICKED = ("1", "true", "yes", "x"), ("", "0", "false", "no")
MOST_WIDE_LABELS = 20
FEWEST_TO_TELL = 8


def reshaped(sheet: Sheet, given: Layout) -> Long:
    """Any table's long rows, by the flags that name its shape, or else by its own columns."""
    if given.one_hot:
        return _from_one_hot(sheet, given)
    if given.counts:
        return _from_counts(sheet, given)
    if given.wide or given.item_columns:
        return to_long(sheet, given)
    if nested := _nested_column(sheet, given):
        return _from_nested(sheet, given, nested)
    found, free = assign_roles(sheet, given)
    if found.annotator:
        return _from_annotators_rows(sheet, given, found, free)
    if given.file_is_annotator:
        return to_long(sheet, given)
    if found.label and all(_holds_votes(sheet, name, given) for name in found.label):
        return _from_votes(sheet, replace(given, label=found.label))
    if not (given.label or given.anonymous):
        given = replace(given, wide=_annotator_columns(sheet, found, free))
    return to_long(sheet, given)


def _refuse_any(sheet: Sheet, wrong: pd.DataFrame, cause: str) -> None:
    """Stop at the first cell that is marked as wrong."""
    if wrong.any(axis=None):
        row, column = np.argwhere(wrong.to_numpy())[0]
        name = wrong.columns[column]
        place = f"{sheet.name}, {sheet.unit} {wrong.index[row]}"
        raise InputError(f"{place}: {sheet.cells[name].iloc[row][:60]!r} in {name!r} {cause}.")


def _from_annotators_rows(sheet: Sheet, given: Layout, found: Layout, free: list[str]) -> Long:
    """With an annotator column, a row is a label, or an item with lists, or all of one's labels."""
    annotators = found.annotator[0]
    if as_list(sheet.first_filled(annotators)) is not None:
        names = [annotators, *found.label]
        lists = sheet.cells[names].map(lambda cell: as_list(cell) or [])
        sizes = lists.map(len)
        _refuse_any(sheet, sizes.ne(sizes[annotators], axis=0), "does not match the annotators")
        cells = sheet.cells.assign(**dict(lists.items())).explode(names).fillna("")
        return to_long(sheet.with_cells(cells), given)
    items = [name for name in free if name not in (*given.group, *given.condition)]
    has_roles = found.item or found.label or found.text
    if not has_roles and sheet.cells[annotators].is_unique and are_items(sheet, items):
        sheet.notes.append(f"{sheet.name} is read with an annotator a row, and an item a column.")
        given = replace(given, item_columns=items)
    return to_long(sheet, given)


def _labels_in(sheet: Sheet, column: str) -> set[str]:
    spellings = {spelling(cell, sheet.decimal_comma) for cell in set(sheet.cells[column])}
    return spellings - NO_LABEL - NOT_AVAILABLE


def _share_labels(sheet: Sheet, columns: list[str]) -> bool:
    """Whether there are few values, and at least half of each column's occur in another too."""
    used = [_labels_in(sheet, name) for name in columns]
    columns_using = Counter(label for labels in used for label in labels)
    shared = {label for label, count in columns_using.items() if count > 1}
    alike = all(len(labels & shared) >= len(labels) / 2 for labels in used)
    return bool(shared) and alike and len(columns_using) <= MOST_WIDE_LABELS


def are_items(sheet: Sheet, columns: list[str]) -> bool:
    """Whether columns hold the same few words, or numbers under the titles of one question.

    Numbers under other titles could as well be an age or a participant's code.
    """
    if not any(number(label) for name in columns for label in _labels_in(sheet, name)):
        return _share_labels(sheet, columns)
    return len(columns) > 1 and _stem(columns) not in ("", "q", "qid", "question", "v", "var")


def _stem(columns: list[str]) -> str:
    """What is left of titles that differ only in a number, or else ""."""
    stems = {re.sub(r"^\d+_|[ _.-]?\d+$| \(column \d+\)$", "", name, count=1) for name in columns}
    return stems.pop().casefold() if len(stems) == 1 else ""


def _annotator_columns(sheet: Sheet, found: Layout, free: list[str]) -> list[str]:
    """Columns named as annotators; or all that are left, if they draw on the same few labels."""
    columns = [name for name in free if RATER.fullmatch(name)]
    if len(columns) < 2:
        columns = [name for name in free if not name.startswith("Unnamed: ")]
        rows = sheet.cells.drop_duplicates()
        items_repeat = found.item and rows.duplicated(list(found.item)).mean() > 0.25
        if found.label or items_repeat or not _share_labels(sheet, columns):
            return []
        _check_wide(sheet, found, columns)
    sheet.notes.append(f"{sheet.name} is read as wide, with the annotators {listing(columns)}.")
    return columns


def _check_wide(sheet: Sheet, found: Layout, columns: list[str]) -> None:
    """Stop if columns that could be annotators could as well be items, or counts of votes."""
    outnumber_rows = len(columns) > len(sheet.cells) and not found.text and found.item != ["item"]
    are_numbered = len(_stem(columns)) > 1 and not (found.item or found.text)
    other = ""
    if outnumber_rows or are_numbered or all(map(ITEM.match, columns)):
        other = f"be items or questions. If items, pass --item-columns {columns[0]}..{columns[-1]}"
    top = sheet.cells[columns].head(1000)
    if top.map(str.isdecimal).all(axis=None) and (top == "0").any(axis=None):
        # Annotators' numbers rise and fall together. Counts of votes take from one another.
        counts = top.astype(float)
        compete = len(top) >= FEWEST_TO_TELL and counts.sum(axis=1).var() < 0.6 * counts.var().sum()
        if compete or {"total", "count", "votes"} & set(map(str.lower, columns)):
            other = f"count votes. If so, pass --counts {','.join(columns)}, less any total"
    if other:
        raise InputError(
            f"{sheet.name}: {listing(columns)} may {other}. If each is an annotator, pass --wide "
            f"{columns[0]}..{columns[-1]}."
        )


def _says_who(cell: str, given: Layout) -> bool:
    """Whether a cell's objects, or objects within them, have an annotator or a named key."""
    named = {name.rpartition(".")[2] for name in (*given.annotator, *given.label)}
    return any(
        usual_column("annotator", [key], "") or key in named or _says_who(value, given)
        for first in as_objects(cell)[:1]
        for key, value in flattened(first).items()
    )


def _nested_column(sheet: Sheet, given: Layout) -> str | None:
    """The column whose cells are lists of objects that each say who and what."""
    found = [name for name in sheet.columns if _says_who(sheet.first_filled(name), given)]
    if named := [name for name in sheet.columns if name in given.label]:
        found = [name for name in found if name in named]
    if len(found) > 1:
        raise InputError(f"{sheet.name}: {listing(found)} each hold labels. Pass --label with one.")
    return found[0] if found else None


def _from_nested(sheet: Sheet, given: Layout, column: str) -> Long:
    """Each object becomes a row. Its keys become columns called COLUMN.KEY."""
    prefix = f"{column}."
    rows = (
        (at, record | flattened(one, prefix))
        for at, record in sheet.records()
        for one in as_objects(record.pop(column))
    )
    sheet = sheet.with_records(rows)
    keys = [name.removeprefix(prefix) for name in sheet.columns if name.startswith(prefix)]
    if {"start", "start_offset"} & set(keys):
        raise InputError(f"{sheet.name} has spans in {column!r}, and no label of a whole item.")
    if _nested_column(sheet, replace(given, label=())):
        return reshaped(sheet, given)
    who = given.annotator or usual_column("annotator", keys, sheet.name)
    others = [key for key in keys if key not in who]
    what = [name for name in given.label if name != column]
    what = what or (others if len(others) == 1 else usual_column("label", others, sheet.name))
    if not what:
        raise InputError(f"{sheet.name}: name the label's key with --label: {listing(others)}.")
    who, what = ([prefix + n if n in keys else n for n in names] for names in (who, what))
    tasks = {name: name.removeprefix(prefix) for name in what}
    return to_long(sheet, replace(given, annotator=who, label=what), tasks)


def _votes(cell: str, decimal_comma: bool) -> list[str]:
    """The labels in a cell, with or without brackets. Numbers may have only spaces between."""
    if (labels := as_list(cell)) is not None:
        return labels
    if number(cell, decimal_comma):
        return [cell]
    bare = cell.strip("[]()")
    parts = bare.split() if all(map(number, bare.split())) else re.split("[,;|]", bare)
    return [part.strip(" '\"") for part in parts]


def _holds_votes(sheet: Sheet, column: str, given: Layout) -> bool:
    """Whether most cells hold several labels, and some repeat one, as a set would not."""
    cells = filter(None, sheet.cells[column].head(1000))
    lists = [_votes(cell, sheet.decimal_comma) for cell in cells]
    mostly_several = sum(len(labels) > 1 for labels in lists) > len(lists) / 2
    repeats = any(len(set(labels)) < len(labels) for labels in lists)
    is_listed = as_list(sheet.first_filled(column)) is not None
    return (mostly_several or is_listed) and (repeats or given.anonymous)


def _from_votes(sheet: Sheet, given: Layout) -> Long:
    """A row is an item, as it is in a table of counts, and each vote in its cell a label."""
    long = to_long(sheet, replace(given, counts=given.label, anonymous=True))
    votes = long.rows["label"].map(lambda cell: _votes(cell, sheet.decimal_comma))
    long.rows = long.rows.assign(label=votes).explode("label").fillna("")
    return replace(long, anonymous=True)


def _from_counts(sheet: Sheet, given: Layout) -> Long:
    names = named_columns(given.counts, sheet.columns, "counts", sheet.name)
    counts = sheet.cells[names].replace("", "0").apply(pd.to_numeric, errors="coerce")
    _refuse_any(sheet, ~((counts >= 0) & (counts % 1 == 0)), "is not a count of votes")
    check_limit(sheet.name, "cells", counts.sum(axis=None) * len(sheet.columns))
    cells = sheet.cells.drop(columns=names).assign(labels=listed_labels(counts, names))
    long = _from_votes(sheet.with_cells(cells), replace(given, label=["labels"]))
    return replace(long, roles=long.roles | {"label": f"counted in {listing(names)}"})


def listed_labels(counts: pd.DataFrame, labels: Sequence[str]) -> list[str]:
    """From a column of counts or ticks for each label, each row's list of labels."""
    return [as_text(np.repeat(labels, row)) for row in counts.to_numpy(int)]


def _from_one_hot(sheet: Sheet, given: Layout) -> Long:
    """Each prefix is a task. Columns that are named one by one make one task together."""
    tasks: dict[str, dict[str, str]] = {}
    for name in given.one_hot:
        prefix = re.compile(re.escape(name.rstrip("._:*")) + "[._:]+(.+)")
        labels = {c: found[1] for c in sheet.columns if (found := prefix.fullmatch(c))}
        if labels and name not in sheet.columns:
            tasks[name.rstrip("._:*")] = labels
        else:
            listed = named_columns([name], sheet.columns, "one-hot", sheet.name)
            tasks.setdefault("label", {}).update({column: column for column in listed})
    cells, columns = sheet.cells, {}
    for task, labels in tasks.items():
        spelled = sheet.cells[list(labels)].map(cache(spelling))
        _refuse_any(sheet, ~spelled.isin([*TICKED, *UNTICKED]), "is neither 0 nor 1")
        span = f"{min(labels)}..{max(labels)}"
        cells = cells.drop(columns=list(labels), errors="ignore")
        cells[span] = listed_labels(spelled.isin(TICKED), list(labels.values()))
        columns[span] = task
    return to_long(sheet.with_cells(cells), replace(given, label=list(columns)), columns)
