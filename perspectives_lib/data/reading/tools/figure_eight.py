"""The full report of Figure Eight, also called CrowdFlower and Appen."""

import re
from dataclasses import replace

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    has,
    leave_out,
    usual_text,
    varying,
)

NAME = "Figure Eight (Appen)"


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return has(sheet, "_unit_id", "_worker_id")


def read(sheet: Sheet, asked: Asked) -> Long:
    sheet = leave_out(sheet, column(sheet, "_golden") == "true", "answers to test questions")
    sheet = leave_out(sheet, column(sheet, "_tainted") == "true", "tainted answers")
    own = [name for name in sheet.columns if not re.search("^_|^orig_|_gold(_reason)?$", name)]
    differing = varying(sheet, "_unit_id", own)
    questions = [name for name in own if has(sheet, f"{name}_gold") or name in differing]

    cells = sheet.cells.copy()
    for name in questions:  # Ticked boxes stand one to a line.
        if cells[name].str.contains("\n").any():
            lists = cells[name].map(str.splitlines)
            if lists.explode().nunique() <= len(cells) / 2:
                cells[name] = lists.where(cells[name] != "", "")
    text = usual_text(sheet, {name: name for name in own if name not in questions})
    known = Columns(["_unit_id"], ["_worker_id"], text=text)
    return answers_in(replace(sheet, cells=cells), asked.columns, known, {q: q for q in questions})
