"""Toloka's table of assignments."""

from dataclasses import replace

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.shapes import as_list
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    has,
    leave_out,
    prefixed,
    usual_text,
)

NAME = "Toloka"
WORKERS = ("ASSIGNMENT:worker_id", "ASSIGNMENT:user_id")


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return any(has(sheet, name) for name in WORKERS) and bool(prefixed(sheet, "OUTPUT:"))


def read(sheet: Sheet, asked: Asked) -> Long:
    unusable = column(sheet, "ASSIGNMENT:status").isin(["rejected", "skipped", "expired"])
    sheet = leave_out(sheet, unusable, "rejected, skipped or expired answers")
    golden = sheet.cells[list(prefixed(sheet, "GOLDEN:").values())]
    sheet = leave_out(sheet, (golden != "").any(axis=1), "answers to control tasks")

    inputs, outputs = prefixed(sheet, "INPUT:"), prefixed(sheet, "OUTPUT:")
    cells = sheet.cells.copy()
    for name in outputs.values():
        cells[name] = cells[name].map(lambda one: one.startswith("[") and as_list(one) or one)
    item = ["ASSIGNMENT:task_id"] if has(sheet, "ASSIGNMENT:task_id") else list(inputs.values())
    worker = [name for name in WORKERS if has(sheet, name)][:1]
    known = Columns(item, worker, text=usual_text(sheet, inputs))
    return answers_in(replace(sheet, cells=cells), asked.columns, known, outputs)
