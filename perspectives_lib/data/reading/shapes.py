"""Tables that are neither long nor wide: one-hot columns, votes, lists, and raters in rows."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import ANONYMOUS
from perspectives_lib.data.levels import as_set
from perspectives_lib.data.reading.layout import Columns, Long, assign_roles, share_labels, to_long
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import listing, named_columns
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.values import number, spelling
from perspectives_lib.errors import InputError

TICKED, UNTICKED = ("1", "true", "yes", "x"), ("", "0", "false", "no")
LIST = r"\[.*\]"
# The columns that a reshaped table gains. A user's names come to us stripped, so none is theirs.
ITEM, ANNOTATOR, TASK, LABEL, TEXT = " item", " annotator", " task", " label", "text"


@dataclass
class Answers:
    """A column of labels for each question, and the questions whose labels are `sets`."""

    labels: dict[str, pd.Series] = field(default_factory=dict)
    sets: set[str] = field(default_factory=set)

    def add_chosen(self, question: str, chosen: pd.Series, *, several: bool = False) -> None:
        """From a list of labels in each row, or None. An empty list counts only among sets."""
        several = several or any(len(own or ()) > 1 for own in chosen)
        spell = as_set if several else "".join
        self.labels[question] = chosen.map(lambda own: "" if own is None else spell(own))
        self.sets |= {question} if several else set()

    def add_ticked(self, question: str, ticks: pd.DataFrame) -> None:
        """From a column of True and False for each label."""
        names = ticks.columns.to_numpy(object)
        chosen = pd.Series([list(names[row]) for row in ticks.to_numpy()], ticks.index, object)
        self.add_chosen(question, chosen)

    def to_long(self, sheet: Sheet, given: Columns) -> Long:
        """With a task for each question. `sheet` has the other columns."""
        parts = (
            sheet.cells.assign(**{TASK: question, LABEL: labels.to_numpy()})
            for question, labels in self.labels.items()
        )
        roles = replace(given, label=[LABEL], task=[TASK, *given.task][-1:])
        long = to_long(replace(sheet, cells=pd.concat(parts)), roles)
        return Long(long.rows.drop(columns=TASK, errors="ignore"), long.text, self.sets)


def without(sheet: Sheet, columns: Iterable[str]) -> Sheet:
    """A sheet less some columns."""
    return replace(sheet, cells=sheet.cells.drop(columns=list(columns)))


def reshaped(sheet: Sheet, given: Columns) -> Long:
    """Any table's long rows, by the flags that name its shape, or else by its own columns."""
    if given.one_hot:
        return _from_one_hot(sheet, given)
    if given.counts:
        return _from_counts(sheet, given)
    if given.item_columns:
        items = named_columns(given.item_columns, sheet.columns, "item-columns", sheet.name)
        return from_item_columns(sheet, given, items)
    found, free = assign_roles(sheet, given)
    if not found.wide and found.label and all(_are_lists(sheet.cells[n]) for n in found.label):
        return _from_lists(sheet, given, found)
    in_rows = found.annotator and not (found.item or found.label or found.text or found.wide)
    items = [name for name in free if name not in (*given.group, *given.condition)]
    if in_rows and sheet.cells[found.annotator[0]].is_unique and are_items(sheet, items):
        sheet.notes.append(f"{sheet.name} is read with an annotator a row, and an item a column.")
        return from_item_columns(sheet, given, items)
    return to_long(sheet, given)


def are_items(sheet: Sheet, columns: list[str]) -> bool:
    """Columns with the same few words; or numbers, if they are named as parts of one question."""
    values = set(sheet.cells[columns].to_numpy().ravel()) - {""}
    if len(columns) < 2 or not values:
        return False
    if not all(map(number, values)):
        return share_labels(sheet, columns)
    stems = {re.sub(r"^\d+_|[ _.-]?\d+$", "", name, count=1).casefold() for name in columns}
    return len(stems) == 1 and not stems & {"q", "qid", "question", "v", "var"}


def from_item_columns(
    sheet: Sheet, given: Columns, items: list[str], texts: pd.Series | None = None
) -> Long:
    """A row is an annotator, whose other columns are attributes."""
    people = without(sheet, items).cells
    if not assign_roles(replace(sheet, cells=people), given)[0].annotator:
        sheet.notes.append(f"{sheet.name} has no annotator column, so each {sheet.unit} is one.")
        people[ANNOTATOR] = [f"{sheet.unit} {at}" for at in people.index]
        given = replace(given, annotator=[ANNOTATOR])
    cells = people.iloc[np.arange(len(people)).repeat(len(items))].copy()
    cells[ITEM], cells[LABEL] = np.tile(items, len(people)), sheet.cells[items].to_numpy().ravel()
    if texts is not None:
        cells[TEXT] = cells[ITEM].map(texts)
    return to_long(replace(sheet, cells=cells), replace(given, item=[ITEM], label=[LABEL]))


def as_ticks(sheet: Sheet, columns: Sequence[str]) -> pd.DataFrame:
    """Columns of yes and no, as True and False."""
    cells = sheet.cells[list(columns)]
    spelled = cells.replace({value: spelling(value) for value in set(cells.to_numpy().ravel())})
    _refuse_any(sheet, ~spelled.isin([*TICKED, *UNTICKED]), "is neither 0 nor 1")
    return spelled.isin(TICKED)


def _refuse_any(sheet: Sheet, wrong: pd.DataFrame, cause: str) -> None:
    for row, column in np.argwhere(wrong.to_numpy())[:1]:
        name = wrong.columns[column]
        place = f"{sheet.name}, {sheet.unit} {wrong.index[row]}"
        raise InputError(f"{place}: {sheet.cells[name].iloc[row][:60]!r} in {name!r} {cause}.")


def _from_one_hot(sheet: Sheet, given: Columns) -> Long:
    """Each prefix is a task. Columns that are named one by one make one task together."""
    tasks: dict[str, dict[str, str]] = {}
    for name in given.one_hot:
        prefix = re.compile(re.escape(name.rstrip("._:*")) + "[._:]+(.+)")
        own = {column: found[1] for column in sheet.columns if (found := prefix.fullmatch(column))}
        if own and name not in sheet.columns:
            tasks[name.rstrip("._:*")] = own
        else:
            listed = named_columns([name], sheet.columns, "one-hot", sheet.name)
            tasks.setdefault("label", {}).update({column: column for column in listed})
    answers = Answers()
    for task, labels in tasks.items():
        answers.add_ticked(task, as_ticks(sheet, list(labels)).rename(columns=labels))
    return answers.to_long(without(sheet, {c for own in tasks.values() for c in own}), given)


def _from_counts(sheet: Sheet, given: Columns) -> Long:
    names = named_columns(given.counts, sheet.columns, "counts", sheet.name)
    counts = sheet.cells[names].replace("", "0").apply(pd.to_numeric, errors="coerce")
    _refuse_any(sheet, ~((counts >= 0) & (counts % 1 == 0)), "is not a count of votes")
    check_limit(sheet.name, "cells", counts.sum(axis=None) * len(sheet.columns))
    votes = [list(np.repeat(names, row)) for row in counts.to_numpy(int)]
    return _anonymous(without(sheet, names), given, {"label": votes})


def _anonymous(sheet: Sheet, given: Columns, votes: dict[str, list[list[str]]]) -> Long:
    """Each of a row's votes becomes a label, by an annotator of its own."""
    found = assign_roles(sheet, given)[0]
    cells = sheet.cells.copy()
    if not found.item:
        sheet.notes.append(f"{sheet.name} has no item column, so each {sheet.unit} is an item.")
        cells[ITEM] = [f"{sheet.name}:{at}" for at in cells.index]
    parts = (cells.assign(**{TASK: task, LABEL: own}).explode(LABEL) for task, own in votes.items())
    cells = pd.concat(parts).fillna("")
    cells[ANNOTATOR] = [f"{ANONYMOUS}{sheet.name} {at}" for at in range(len(cells))]
    sheet.notes.append(f"{sheet.name} is read as votes by unknown annotators.")
    roles = replace(given, item=found.item or [ITEM], annotator=[ANNOTATOR], label=[LABEL])
    return to_long(replace(sheet, cells=cells), replace(roles, task=[TASK]))


def _are_lists(cells: pd.Series) -> bool:
    first = next(filter(None, cells), "")
    return bool(re.fullmatch(LIST, first, re.DOTALL)) and as_list(first) is not None


def as_list(cell: str) -> list[str] | None:
    """The labels in a list, as Python or JSON writes it."""
    try:
        parts = ast.literal_eval(re.sub(r"(?<=[\[ ,])(null|nan)(?=[,\]])", "None", cell))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    flat = isinstance(parts, list) and not any(isinstance(one, list | dict) for one in parts)
    return list(map(as_text, parts)) if flat else None


def _lists(sheet: Sheet, name: str) -> pd.Series:
    cells = sheet.cells[name]
    lists = cells.map({cell: as_list(cell) for cell in set(cells)}.get)
    _refuse_any(sheet, (lists.isna() & (cells != "")).to_frame(), "is no list, as the others are")
    return lists


def _from_lists(sheet: Sheet, given: Columns, found: Columns) -> Long:
    """One annotator's list is a set. Without an annotator, a list holds an item's votes."""
    if found.annotator and _are_lists(sheet.cells[found.annotator[0]]):
        return _from_parallel_lists(sheet, given, [*found.annotator, *found.label])
    tasks = {"label" if name.lower() == "labels" else name: name for name in found.label}
    lists = pd.DataFrame({task: _lists(sheet, name) for task, name in tasks.items()})
    repeats = lists.map(lambda own: isinstance(own, list) and len(set(own)) < len(own))
    rest = without(sheet, found.label)
    if found.annotator:
        _refuse_any(sheet, repeats.rename(columns=tasks), "is a list with repeats, and so no set")
        answers = Answers()
        for task in tasks:
            answers.add_chosen(task, lists[task])
        return answers.to_long(rest, given)
    if not repeats.any(axis=None):
        raise InputError(
            f"{sheet.name}: no list in {listing(found.label)} repeats a label, so they seem to be "
            f"sets and not votes. Pass --annotator with one of {listing(rest.columns, None)}."
        )
    return _anonymous(rest, given, {task: [own or [] for own in lists[task]] for task in tasks})


def _from_parallel_lists(sheet: Sheet, given: Columns, names: list[str]) -> Long:
    lists = pd.DataFrame({name: _lists(sheet, name) for name in names})
    sizes = lists.map(lambda own: len(own or ()))
    _refuse_any(sheet, sizes.ne(sizes[names[0]], axis=0), "is not as long as the annotators' list")
    cells = pd.concat([sheet.cells.drop(columns=names), lists], axis=1).explode(names).fillna("")
    return to_long(replace(sheet, cells=cells), given)
