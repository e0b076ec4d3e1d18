"""What the tools' readers share: leaving rows out, and telling questions from other columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from perspectives_lib.data.levels import members
from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.shapes import Answers
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.values import number
from perspectives_lib.errors import InputError

_REMARK = re.compile("(comment|feedback|note|remark|reason|explanation|suggestion|textbox)s?$")


@dataclass
class Asked:
    """The user's flags, and whether the file came `with_others` in a folder or a zip."""

    columns: Columns
    numbered: str | None = None
    with_others: bool = False


def has(sheet: Sheet, *columns: str) -> bool:
    """Whether a sheet has all these columns."""
    return set(columns) <= set(sheet.columns)


def column(sheet: Sheet, name: str) -> pd.Series:
    """A column in lower case, or empty cells if the export lacks it."""
    return sheet.cells.get(name, pd.Series("", sheet.cells.index, object)).str.lower()


def prefixed(sheet: Sheet, prefix: str) -> dict[str, str]:
    """The columns with a prefix, by the rest of their names."""
    return {name.removeprefix(prefix): name for name in sheet.columns if name.startswith(prefix)}


def leave_out(sheet: Sheet, rows: pd.Series, what: str) -> Sheet:
    """Drop some rows, and say so."""
    if rows.all():
        raise InputError(f"{sheet.name} holds nothing but {what}.")
    if rows.any():
        first = f"{sheet.unit} {rows.index[rows][0]}"
        sheet.notes.append(f"{sheet.name}: left out {what}: {rows.sum():,}, the first at {first}.")
    return replace(sheet, cells=sheet.cells[~rows.to_numpy()])


def from_records(sheet: Sheet, rows: Iterable[tuple[int, dict[str, Any]]]) -> Sheet:
    """A sheet of numbered rows, whose cells may still be lists."""
    found = list(rows)
    if not found:
        raise InputError(f"{sheet.name} holds no answers.")
    cells = pd.DataFrame([row for _, row in found], [at for at, _ in found], dtype=object)
    return replace(sheet, cells=cells.map(lambda one: one if type(one) is list else as_text(one)))


def varying(sheet: Sheet, item: str, columns: Sequence[str]) -> list[str]:
    """The columns that differ within an item, which what was uploaded with it should not.

    A text that was edited in a few rows is still the text.
    """
    values = sheet.cells[list(columns)].astype(str).groupby(sheet.cells[item].to_numpy()).nunique()
    differing = (values > 1).mean()

    def is_edited_text(name: str) -> bool:
        mostly_filled = (sheet.cells[name] != "").mean() > 0.5
        is_text = usual_column("text", [name], sheet.name) is not None
        return is_text and mostly_filled and differing[name] < 0.5

    return [name for name in columns if differing[name] and not is_edited_text(name)]


def usual_text(sheet: Sheet, uploaded: dict[str, str]) -> list[str]:
    """Among an item's columns by their plain names: the only one, or one named as a text."""
    if len(uploaded) == 1:
        return list(uploaded.values())
    return [name for key, name in uploaded.items() if usual_column("text", [key], sheet.name)]


def _is_free_text(question: str, cells: pd.Series) -> bool:
    filled = [one for one in cells if one != ""]
    if any(type(one) is list for one in filled) or (filled and all(map(number, set(filled)))):
        return False
    distinct = {part for one in set(filled) for part in members(one)}
    return not filled or bool(_REMARK.search(plain(question))) or len(distinct) > len(filled) / 2


def _questions(sheet: Sheet, given: Columns, questions: dict[str, str]) -> dict[str, str]:
    if given.label:
        by_column = {name: question for question, name in questions.items()}
        known = [*sheet.columns, *(one for one in questions if one not in sheet.columns)]
        named = (named_column(name, known, "label", sheet.name) for name in given.label)
        columns = [questions.get(name, name) for name in named]
        return {by_column.get(name, name): name for name in columns}
    chosen = {q: name for q, name in questions.items() if not _is_free_text(q, sheet.cells[name])}
    if not chosen and len(questions) != 1:
        choices = listing(list(questions) or sheet.columns, None)
        raise InputError(f"{sheet.name}: no column is clearly a label. Pass --label: {choices}.")
    if chosen and (others := [question for question in questions if question not in chosen]):
        sheet.notes.append(
            f"{sheet.name}: left out {listing(others)}, as free text or empty. --label adds one."
        )
    if len(chosen) > 1:
        sheet.notes.append(
            f"{sheet.name}: the questions are {listing(list(chosen))}. --label picks among them."
        )
    return chosen or questions


def answers_in(
    sheet: Sheet,
    given: Columns,
    known: Columns,
    questions: dict[str, str],
    sets: Iterable[str] = (),
) -> Long:
    """An export's long rows. The tool's `known` columns fill the roles that no flag has named.

    `questions` gives each one's column, whose cells are labels or lists of them.
    """
    answers = Answers()
    for question, name in _questions(sheet, given, questions).items():
        chosen = sheet.cells[name].map(
            lambda one: one if type(one) is list else [one] if one else None
        )
        answers.add_chosen(question, chosen, several=question in sets)
    roles = {role: getattr(given, role) or getattr(known, role) for role in vars(given)}
    kept = [name for name in sheet.columns if name not in questions.values()]
    rest = replace(sheet, cells=sheet.cells[kept].map(as_text))
    return answers.to_long(rest, Columns(**roles))
