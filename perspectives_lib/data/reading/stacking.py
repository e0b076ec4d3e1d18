"""Several files as one long table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data.reading.bundles import unpacked
from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.items import splits_in_names
from perspectives_lib.data.reading.layout import Long
from perspectives_lib.data.reading.records import METADATA
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools import long_rows
from perspectives_lib.data.reading.tools.export import Asked
from perspectives_lib.errors import InputError


@dataclass
class Stack:
    """All files' long `rows`, indexed by their place, and any tables on the `people`."""

    rows: pd.DataFrame
    text: list[str]
    sets: set[str]
    people: list[Sheet]
    notes: list[str]
    decimal_comma: bool
    first: str
    origin: str


def stack(
    sources: Sequence[Source], asked: Asked, header: Sequence[str] | None, **options: Any
) -> Stack:
    """Read each source, and bring it into long form. `header` is `read_sheet`'s `named`."""
    sheets: list[Sheet] = []
    longs: list[Long] = []
    people = []
    for source in sources:
        with unpacked(source) as tables:
            for table in tables:
                sheet = read_sheet(table, header, **options)
                if table is not source:
                    inside = str(table).rpartition(Path(source).name + os.sep)[2]
                    sheet.name = str(Path(source) / inside)
                if sheet.name.endswith(METADATA):
                    people.append(sheet)
                    continue
                longs.append(long_rows(sheet, replace(asked, with_others=table is not source)))
                sheets.append(sheet)
    if not sheets:
        raise InputError("Give at least one file of labels.")

    notes = [note for sheet in sheets for note in sheet.notes]
    for sheet, long in zip(sheets, longs, strict=True):
        if long.text != longs[0].text:
            raise InputError(f"{sheets[0].name} and {sheet.name} have different text columns.")
    frames = [long.rows for long in longs]
    splits = splits_in_names([sheet.name for sheet in sheets])
    if splits and not any("split" in frame for frame in frames):
        notes.append("The split is taken from the files' names.")
        frames = [frame.assign(split=name) for frame, name in zip(frames, splits, strict=True)]
    rows = pd.concat(frames, keys=[f"{sheet.name}, {sheet.unit}" for sheet in sheets])
    names = ["a DataFrame" if isinstance(one, pd.DataFrame) else Path(one).name for one in sources]
    return Stack(
        rows=rows.fillna(""),
        text=longs[0].text,
        sets={task for long in longs for task in long.sets},
        people=people,
        notes=notes,
        decimal_comma=all(sheet.decimal_comma for sheet in sheets),
        first=sheets[0].name,
        origin=", ".join(names),
    )
