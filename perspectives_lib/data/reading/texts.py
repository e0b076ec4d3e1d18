"""Read texts to predict for."""

import logging
from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.layout import usual_texts
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.errors import InputError

log = logging.getLogger(__name__)


def read_texts(
    source: Source,
    parts: Sequence[str] = ("text",),
    *,
    text: Sequence[str] = (),
    item: str | None = None,
    annotator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """A table's rows as `item`, the text `parts` and, if it has that column, `annotator`.

    `text` names the columns of the parts, where they are neither the parts' own names nor usual
    ones. Without an item column, an item is its line number.
    """
    ids = {"item": item, "annotator": annotator}
    named = [*parts, *text, *filter(None, ids.values())]
    table = read_sheet(source, named, encoding=encoding, sheet=sheet)
    for note in table.notes:
        log.warning(note)
    own_names = set(map(plain, parts)) <= set(map(plain, table.columns))
    text = text or (parts if own_names else usual_texts(table.columns, table.name))
    if len(text) != len(parts):
        raise InputError(
            f"{table.name}: the model reads {listing(parts)}. Pass --text for each, from "
            f"{listing(table.columns, None)}."
        )
    rows = pd.DataFrame({"item": table.cells.index.astype(str)}, table.cells.index)
    for role, name in ids.items():
        if name := name or usual_column(role, table.columns, table.name):
            rows[role] = table.cells[named_column(name, table.columns, role, table.name)]
    for part, name in zip(parts, text, strict=True):
        rows[part] = table.cells[named_column(name, table.columns, "text", table.name)]
    if len(empty := rows.index[(rows[list(parts)] == "").all(axis=1)]):
        raise InputError(f"{table.name}, {table.unit} {empty[0]} has no text. Fill or delete it.")
    others = table.cells.drop(columns=[*rows, *text], errors="ignore")  # such as attributes
    return pd.concat([rows, others], axis=1).reset_index(drop=True)
