"""Amazon Mechanical Turk's batch results."""

import json
import re
from dataclasses import replace

import pandas as pd

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.shapes import (
    as_ticks,
    without,
)
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    has,
    leave_out,
    prefixed,
    usual_text,
)
from perspectives_lib.errors import InputError

NAME = "MTurk"
_NUMBER = re.compile(r"(?<![\d])[_-]?(\d+)(?=$|\.)")


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return has(sheet, "HITId", "WorkerId") and bool(prefixed(sheet, "Answer."))


def read(sheet: Sheet, asked: Asked) -> Long:
    rejected = (column(sheet, "AssignmentStatus") == "rejected") | (column(sheet, "Reject") != "")
    sheet = _unpacked(leave_out(sheet, rejected, "rejected assignments"))
    if asked.numbered == "items":
        sheet = _one_item_a_row(sheet)
    elif not (asked.numbered or asked.columns.label) and len(_numbers(sheet)) > 1:
        raise InputError(
            f"{sheet.name} has numbered Input and Answer columns. If each number is an item of its "
            "own, pass --numbered items. If they are questions on one, pass --numbered questions."
        )
    sheet = _with_boxes_joined(sheet)
    known = Columns(["HITId"], ["WorkerId"], text=usual_text(sheet, prefixed(sheet, "Input.")))
    return answers_in(sheet, asked.columns, known, prefixed(sheet, "Answer."))


def _unpacked(sheet: Sheet) -> Sheet:
    """A crowd form may put all its answers in one column, as JSON."""
    if not has(sheet, "Answer.taskAnswers"):
        return sheet
    answers = pd.json_normalize([json.loads(one)[0] for one in sheet.cells["Answer.taskAnswers"]])
    answers = answers.map(as_text).add_prefix("Answer.").set_axis(sheet.cells.index)
    return replace(sheet, cells=without(sheet, ["Answer.taskAnswers"]).cells.join(answers))


def _number(name: str) -> str | None:
    found = name.startswith(("Input.", "Answer.")) and _NUMBER.search(name)
    return found[1] if found else None


def _numbers(sheet: Sheet) -> list[str]:
    """The numbers that both an Input and an Answer column have."""
    inputs, answers = (
        set(map(_number, prefixed(sheet, p).values())) for p in ("Input.", "Answer.")
    )
    return sorted(filter(None, inputs & answers), key=int)


def _one_item_a_row(sheet: Sheet) -> Sheet:
    if not _numbers(sheet):
        raise InputError(f"{sheet.name} has no numbered Input and Answer columns for --numbered.")
    parts = []
    for number in _numbers(sheet):
        own = [name for name in sheet.columns if _number(name) in (None, number)]
        names = {name: _NUMBER.sub("", name, count=1) for name in own if _number(name)}
        cells = sheet.cells[own].rename(columns=names)
        parts.append(cells.assign(HITId=cells["HITId"] + f"/{number}"))
    return replace(sheet, cells=pd.concat(parts).fillna(""))


def _with_boxes_joined(sheet: Sheet) -> Sheet:
    """A crowd form writes `Answer.QUESTION.LABEL`, true or false, for each button and box."""
    boxes: dict[str, dict[str, str]] = {}
    for key, name in prefixed(sheet, "Answer.").items():
        if "." in key and column(sheet, name).isin(["true", "false", ""]).all():
            question, _, label = name.rpartition(".")
            boxes.setdefault(question, {})[name] = label
    for question, labels in boxes.items():
        if len(labels) > 1:
            ticks = as_ticks(sheet, list(labels)).rename(columns=labels)
            sheet = without(sheet, labels)
            sheet.cells[question] = [list(ticks.columns[row]) for row in ticks.to_numpy()]
    return sheet
