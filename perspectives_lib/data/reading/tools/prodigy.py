"""Prodigy's `db-out`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.records import Record
from perspectives_lib.data.reading.shapes import ANNOTATOR
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    has,
    leave_out,
    varying,
)
from perspectives_lib.errors import InputError

NAME = "Prodigy"


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return has(sheet, "answer") and (has(sheet, "_input_hash") or has(sheet, "_task_hash"))


def read(sheet: Sheet, asked: Asked) -> Long:
    choices = has(sheet, "accept")
    marks_spans = column(sheet, "_view_id").str.contains("manual|relations|text_input").any()
    if has(sheet, "versions") or (marks_spans and not choices and not asked.columns.label):
        raise InputError(
            f"{sheet.name} holds spans, free text or reviews. Only Prodigy's choice and binary "
            "tasks have labels of whole items."
        )
    sheet = leave_out(sheet, column(sheet, "answer") == "ignore", "ignored tasks")
    of_input = has(sheet, "_input_hash") and (choices or not has(sheet, "spans"))
    item = "_input_hash" if of_input else "_task_hash"
    sheet = replace(sheet, cells=sheet.cells.assign(**{ANNOTATOR: _annotators(sheet)}))
    known = Columns([item], [ANNOTATOR])
    if choices:
        sheet = leave_out(sheet, column(sheet, "answer") == "reject", "rejected tasks")
        sheet.cells["accept"] = [_chosen(sheet.nested.get(at, {})) for at in sheet.cells.index]
        several = (column(sheet, "config.choice_style") == "multiple").any()
        return answers_in(
            sheet, asked.columns, known, {"label": "accept"}, ["label"] * int(several)
        )
    if has(sheet, "label") and varying(sheet, item, ["label"]):  # Each label is a question.
        known.task = ["label"]
        questions = listing(sheet.cells["label"].unique().tolist())
        sheet.notes.append(f"{sheet.name}: the questions are {questions}.")
    return answers_in(sheet, asked.columns, known, {"answer": "answer"})


def _annotators(sheet: Sheet) -> pd.Series:
    """Without named sessions, a file is one person's."""
    who = pd.Series(Path(sheet.name).stem, sheet.cells.index, object)
    for name in ("_session_id", "_annotator_id"):
        who = who.mask(column(sheet, name) != "", sheet.cells.get(name))
    return who


def _chosen(record: Record) -> list[str] | str:
    return list(map(as_text, record["accept"])) if "accept" in record else ""
