"""What the tools' readers share: leaving rows out, and telling questions from other columns."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.levels import members
from perspectives_lib.data.reading.layout import Layout, Long, to_long
from perspectives_lib.data.reading.names import is_usual, listing, named_column
from perspectives_lib.data.reading.sheet import Sheet, as_list, parsed
from perspectives_lib.data.reading.values import NOT_AVAILABLE, number
from perspectives_lib.errors import InputError, NoLabelsError

_REMARK = re.compile(
    r"(comment|feedback|note|remark|reason|explanation|suggestion|text.?box)s?$|explain|why", re.I
)


def leave_out(sheet: Sheet, rows: pd.Series, what: str) -> Sheet:
    """Drop some rows, and say so."""
    if rows.all():
        raise NoLabelsError(f"{sheet.name} holds nothing but {what}.")
    if rows.any():
        first = f"{sheet.unit} {rows.index[rows][0]}"
        sheet.notes.append(f"{sheet.name}: left out {what}: {rows.sum():,}, the first at {first}.")
    return sheet.with_cells(sheet.cells[~rows.to_numpy()])


def varying(sheet: Sheet, within: str, columns: Sequence[str]) -> list[str]:
    """The columns that differ within an item or a worker, as answers do and uploads do not.

    A text that was edited in a few rows is still the text.
    """
    groups = sheet.cells[list(columns)].groupby(sheet.cells[within].to_numpy())
    differing = (groups.nunique() > 1).mean()

    def is_edited_text(name: str) -> bool:
        mostly_filled = (sheet.cells[name] != "").mean() > 0.5
        return is_usual("text", name) and mostly_filled and differing[name] < 0.5

    return [name for name in columns if differing[name] and not is_edited_text(name)]


def usual_text(uploaded: dict[str, str]) -> list[str]:
    """Among an item's columns by their plain names: the only one, or one named as a text."""
    return [name for key, name in uploaded.items() if len(uploaded) == 1 or is_usual("text", key)]


def _is_no_label(question: str, cells: pd.Series, *, is_alone: bool) -> bool:
    """Whether a question's answers are absent, spans or free text.

    Free text is told by its title, or by answers that occur once, whatever stock phrase the rest
    repeat. Where there is no other question, only whole phrases count, as the file may be small.
    """
    counts = Counter(cell for cell in cells if cell)
    structured = [cell for cell in counts if not isinstance(parsed(cell), str)]
    if structured or not counts:
        return not counts or any(as_list(cell) is None for cell in structured)
    if all(number(cell) or cell.lower() in NOT_AVAILABLE for cell in counts):
        return not any(map(number, counts))
    parts = Counter(part for cell in counts.elements() for part in members(cell))
    once = [part for part, count in parts.items() if count == 1]
    phrases = [part for part in once if len(part.split()) > 3]
    if len(phrases) >= max(2, len(parts) / 3):
        return True
    is_scattered = len(parts) > counts.total() / 2 or len(once) > max(4, len(parts) / 2)
    return not is_alone and (is_scattered or bool(_REMARK.search(question)))


def _chosen_questions(
    sheet: Sheet, questions: dict[str, str], within: Sequence[str]
) -> dict[str, str]:
    """The questions that hold labels, less any that never vary `within` an item or a worker."""
    chosen = {
        question: name
        for question, name in questions.items()
        if not _is_no_label(question, sheet.cells[name], is_alone=len(questions) == 1)
    }
    if questions and not any(map(sheet.first_filled, questions.values())):
        raise NoLabelsError(f"{sheet.name} holds no answers.")
    if not chosen:
        raise InputError(
            f"{sheet.name}: no column is clearly a label, and not free text, spans or an upload. "
            f"Pass --label with one of {listing(list(questions) or sheet.columns, None)}."
        )
    for column in within:
        differing = varying(sheet, column, list(chosen.values()))
        chosen = {q: name for q, name in chosen.items() if name in differing} or chosen
    if others := [q for q in questions if q not in chosen and sheet.first_filled(questions[q])]:
        sheet.notes.append(
            f"Left out {listing(others)}, as free text, spans or never varying. --label adds one."
        )
    if len(chosen) > 1:
        sheet.notes.append(f"The questions are {listing(list(chosen))}. --label picks among them.")
    return chosen


def answers_in(
    sheet: Sheet,
    given: Layout,
    known: Layout,
    questions: dict[str, str],
    varying_within: Sequence[str] = (),
) -> Long:
    """An export's long rows. The tool's `known` layout fills the roles that no flag has named.

    `questions` gives each one's column, whose cells are labels or lists of them.
    """
    tasks = {name: question for question, name in questions.items()}
    choices = list(dict.fromkeys([*questions, *sheet.columns]))
    named = [named_column(name, choices, "label", sheet.name) for name in given.label]
    columns = [questions.get(name, name) for name in named]
    columns = columns or list(_chosen_questions(sheet, questions, varying_within).values())
    layout = Layout(**{role: value or vars(known)[role] for role, value in vars(given).items()})
    layout.label = columns
    if given.file_is_annotator:
        layout.annotator = given.annotator
    unused = [name for name in tasks if name not in (*layout.names(), *columns)]
    sheet = sheet.with_cells(sheet.cells.drop(columns=unused))
    return to_long(sheet, layout, {name: tasks.get(name, name) for name in columns})
