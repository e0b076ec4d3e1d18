"""INCEpTION's agreement export, with a column for each annotator after `Flags`."""

from dataclasses import replace

from perspectives_lib.data.reading.layout import Long, to_long
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.shapes import without
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import Asked, column, has, leave_out
from perspectives_lib.errors import InputError

NAME = "INCEpTION"
NOT_PEOPLE = ("CURATION_USER", "INITIAL_CAS")


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return has(sheet, "Document", "Layer", "Feature", "Position", "Flags")


def read(sheet: Sheet, asked: Asked) -> Long:
    sheet = leave_out(sheet, column(sheet, "Flags").str.contains("stacked"), "stacked annotations")
    after = sheet.columns[sheet.columns.index("Flags") + 1 :]
    if others := [name for name in after if name in NOT_PEOPLE]:
        sheet.notes.append(f"{sheet.name}: left out {listing(others)}, which is no annotator.")
    people = [name for name in after if name not in others]
    if not people or "Position" in people:
        raise InputError(f"{sheet.name}: the annotators' columns must be those after 'Flags'.")
    sheet.notes.append(f"{sheet.name}: the annotators are {listing(people)}.")
    cells = without(sheet, others).cells
    cells["text"] = cells["Position"].str.extract(r"(?s)\[(.*)\]", expand=False).fillna("")
    given = asked.columns
    roles = replace(
        given,
        item=given.item or ["Document", "Position"],
        text=given.text or ["text"],
        task=given.task or ["Feature"],
        wide=people,
    )
    return to_long(replace(sheet, cells=cells), roles)
