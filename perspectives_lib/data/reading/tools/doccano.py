"""doccano's export: a file for each annotator, who is named by the file alone."""

from dataclasses import replace
from pathlib import Path

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import usual_column
from perspectives_lib.data.reading.shapes import ANNOTATOR
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import Asked, answers_in, has
from perspectives_lib.errors import InputError

NAME = "doccano"


def recognises(sheet: Sheet, asked: Asked) -> bool:
    labelled = has(sheet, "id") and (has(sheet, "label") or has(sheet, "cats"))
    own_signature = has(sheet, "Comments") or asked.with_others
    named = asked.columns.annotator or usual_column("annotator", sheet.columns, sheet.name)
    return labelled and own_signature and not (named or has(sheet, "annotators"))


def read(sheet: Sheet, asked: Asked) -> Long:
    name, person = "cats" if has(sheet, "cats") else "label", Path(sheet.name).stem
    if person == "all":
        raise InputError(
            f"{sheet.name} is of a project with shared labels: it names no annotators."
        )
    if sheet.nested:
        chosen = [sheet.nested.get(at, {}).get(name, []) for at in sheet.cells.index]
    else:  # Its CSV joins labels with #.
        chosen = [list(filter(None, cell.split("#"))) for cell in sheet.cells[name]]
    if any(isinstance(label, list | dict) for own in chosen for label in own):
        raise InputError(f"{sheet.name} has spans, and no label of a whole item.")
    cells = sheet.cells.assign(**{ANNOTATOR: person, name: [own or "" for own in chosen]})
    known = Columns(["id"], [ANNOTATOR], text=["data"] if has(sheet, "data") else [])
    return answers_in(replace(sheet, cells=cells), asked.columns, known, {"label": name})
