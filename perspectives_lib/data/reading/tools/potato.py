"""Potato's `annotated_instances`, with a `SCHEMA:::LABEL` column for each label."""

from dataclasses import replace
from pathlib import Path

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import usual_column
from perspectives_lib.data.reading.shapes import without
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import Asked, answers_in, column, has, leave_out

NAME = "Potato"
NESTED = "label_annotations."


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return any(":::" in name or name.startswith(NESTED) for name in sheet.columns)


def read(sheet: Sheet, asked: Asked) -> Long:
    schemas: dict[str, dict[str, str]] = {}
    for name in sheet.columns:
        flat = name.removeprefix(NESTED).replace(".", ":::", name.startswith(NESTED))
        schema, joined, label = flat.partition(":::")
        if joined and not schema.startswith("span_annotation"):
            schemas.setdefault(schema, {})[name] = label.removeprefix("scale_")

    cells = without(sheet, [name for own in schemas.values() for name in own]).cells
    for schema, labels in schemas.items():
        given = sheet.cells[list(labels)].rename(columns=labels)
        if typed := [name for name in given if name in ("slider", "number", "text_box")]:
            cells[schema] = given[typed[0]]
        else:
            ticks = given.apply(lambda own: ~own.str.lower().isin(["", "false"])).to_numpy()
            cells[schema] = [list(given.columns[row]) or "" for row in ticks]
    if not usual_column("annotator", list(cells), sheet.name):  # A file in one user's folder.
        cells["user"] = Path(sheet.name).resolve().parent.name
    sheet = replace(sheet, cells=cells)
    item = "instance_id" if has(sheet, "instance_id") else "id"
    screening = column(sheet, item).str.contains(r"_testing|^prestudy|\.html")
    sheet = leave_out(sheet, screening, "answers to test questions and survey pages")
    known = Columns([item], text=["displayed_text"] if has(sheet, "displayed_text") else [])
    return answers_in(sheet, asked.columns, known, {schema: schema for schema in schemas})
