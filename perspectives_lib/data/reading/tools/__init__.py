"""The exports of annotation tools. Each file here knows one tool by its own column names."""

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.shapes import reshaped
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools import (
    argilla,
    doccano,
    figure_eight,
    inception,
    label_studio,
    mturk,
    potato,
    prodigy,
    qualtrics,
    toloka,
)
from perspectives_lib.data.reading.tools.export import Asked
from perspectives_lib.errors import InputError

TOOLS = (
    mturk, figure_eight, toloka, label_studio, prodigy, argilla, potato, inception, qualtrics,
    doccano,
)  # fmt: skip


def long_rows(sheet: Sheet, asked: Asked) -> Long:
    """A sheet's labels. If the user names its layout, it is a plain table, whoever wrote it."""
    given = asked.columns
    tool = next((tool for tool in TOOLS if tool.recognises(sheet, asked)), None)
    if tool is None:
        return reshaped(sheet, given)
    if _names_the_layout(given, sheet):
        sheet.notes.append(
            f"{sheet.name} looks like an export of {tool.NAME}, but is read as the flags say. "
            "Without them, any rejected, skipped or test answers would be left out."
        )
        return reshaped(sheet, given)
    sheet.notes.append(f"{sheet.name} is read as an export of {tool.NAME}.")
    try:
        return tool.read(sheet, asked)
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{sheet.name} looks like an export of {tool.NAME}, but part of it is laid out "
            f"otherwise ({error!r}). Pass --annotator and --label to read it as a plain table."
        ) from None


def _names_the_layout(given: Columns, sheet: Sheet) -> bool:
    long = given.annotator and given.label and set(given.label) <= set(sheet.columns)
    return bool(long or given.wide or given.one_hot or given.counts)
