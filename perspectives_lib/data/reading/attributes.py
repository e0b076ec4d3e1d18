"""Columns that describe annotators and conditions."""

from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import id_spelling
from perspectives_lib.errors import InputError


def join_attributes(
    rows: pd.DataFrame, sheet: Sheet, named: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Add the columns of a table with one row an annotator."""
    keys = [c for c in sheet.columns if plain(c) in map(plain, named)]
    keys += filter(None, [usual_column("annotator", sheet.columns, sheet.name)])
    key = [*keys, *(c for c in sheet.columns if plain(c) in ("id", "name")), sheet.columns[0]][0]
    table = sheet.cells.drop_duplicates()
    if len(twice := table[table.duplicated(key)]):
        raise InputError(
            f"{sheet.name}, {sheet.unit} {twice.index[0]}: a second, different row for "
            f"{twice[key].iloc[0]!r} in the column {key!r}. Keep one row an annotator."
        )
    table = table.set_index(key)
    if both := [name for name in table if name in rows]:
        raise InputError(f"{sheet.name} and the labels both have {listing(both)}. Rename one.")
    ids = {id_spelling(name): name for name in table.index}
    match = {
        name: name if name in table.index else ids.get(id_spelling(name))
        for name in rows["annotator"].unique()
    }
    absent = [name for name, found in match.items() if found is None]
    if len(absent) == len(match):
        raise InputError(
            f"{sheet.name}: the column {key!r} holds none of the annotators {listing(absent, 3)}. "
            "Name the column with their ids 'annotator'."
        )
    if absent:
        notes.append(f"{sheet.name} has no row for the annotators {listing(absent)}.")
    found = rows["annotator"].map(match)
    return rows.assign(**{name: found.map(table[name]).fillna("") for name in table})


def apart_by_condition(rows: pd.DataFrame, condition: str, notes: list[str]) -> pd.DataFrame:
    """Someone who labels an item under two conditions is two annotators, and one `person`."""
    condition = named_column(condition, list(rows), "condition", "The table")
    if not rows.drop_duplicates([*KEY, condition]).duplicated(KEY).any():
        return rows
    notes.append(
        f"People label the same item under several values of {condition!r}, so each counts as "
        "one annotator for each. Intervals and tests cluster by person."
    )
    annotator = rows["annotator"] + " (" + rows[condition] + ")"
    return rows.assign(person=rows["annotator"], annotator=annotator)
