"""The exports of annotation tools. Each is known by its own column names."""

import hashlib
import re
from collections.abc import Callable

from perspectives_lib.data.reading.layout import Layout, Long
from perspectives_lib.data.reading.shapes import reshaped
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools import crowds, editors
from perspectives_lib.errors import InputError


def _with(*patterns: str) -> Callable[[Sheet], bool]:
    """The signature of a tool that always writes a column for each of some patterns."""
    return lambda sheet: all(any(re.fullmatch(p, name) for name in sheet.columns) for p in patterns)


# Each tool's signature, and its reader.
TOOLS: dict[str, tuple[Callable[[Sheet], bool], Callable[[Sheet, Layout], Long]]] = {
    "MTurk": (_with("HITId", "WorkerId", r"Answer\..*"), crowds.read_mturk),
    "Figure Eight (Appen)": (_with("_unit_id", "_worker_id"), crowds.read_figure_eight),
    "Toloka": (_with("ASSIGNMENT:(worker|user)_id", "OUTPUT:.*"), crowds.read_toloka),
    "Qualtrics": (_with("ResponseId", "StartDate", "Status"), crowds.read_qualtrics),
    "Label Studio": (editors.is_label_studio, editors.read_label_studio),
    "Prodigy": (_with("answer", "_(input|task)_hash"), editors.read_prodigy),
    "Argilla": (editors.is_argilla, editors.read_argilla),
    "Potato": (editors.is_potato, editors.read_potato),
    "INCEpTION": (_with("Document", "Feature", "Position", "Flags"), editors.read_inception),
    "doccano": (editors.is_doccano, editors.read_doccano),
}


def long_rows(sheet: Sheet, given: Layout) -> Long:
    """A sheet's labels. If the user names its layout, it is a plain table, whoever wrote it."""
    tool = next((name for name, (recognises, _) in TOOLS.items() if recognises(sheet)), None)
    if tool is None:
        return reshaped(sheet, given)
    is_long = given.annotator and given.label and sheet.has(*given.annotator, *given.label)
    if is_long or given.wide or given.one_hot or given.counts:
        sheet.notes.append(
            f"{sheet.name} looks like an export of {tool}, but is read as the flags say. "
            "Without them, any rejected, skipped or test answers would be left out."
        )
        return reshaped(sheet, given)
    _, read = TOOLS[tool]
    try:
        long = read(sheet, given)
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"{sheet.name} looks like an export of {tool}, but part of it is laid out otherwise "
            f"({error!r}). Pass --annotator and --label to read it as a plain table."
        ) from None
    long.tool = tool
    addresses = [one for one in long.rows["annotator"].unique() if re.search(r"\S@\S+\.\w", one)]
    if addresses and not given.annotator:
        codes = {one: f"user-{hashlib.sha256(one.encode()).hexdigest()[:8]}" for one in addresses}
        long.rows["annotator"] = long.rows["annotator"].replace(codes)
        sheet.notes.append("Codes replace e-mail addresses. To keep them, pass --annotator.")
    return long
