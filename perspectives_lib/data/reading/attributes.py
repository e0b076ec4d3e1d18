"""Columns that describe annotators and conditions."""

from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY, PERSON
from perspectives_lib.data.reading.labels import LOOK_MISSING, place
from perspectives_lib.data.reading.layout import RESERVED
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import id_spelling, spelling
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
    table = table.set_index(key).rename(columns=lambda n: f"{n} (column)" if n in RESERVED else n)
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
    return pd.concat([rows, table.reindex(found).fillna("").set_axis(rows.index)], axis=1)


def apart_by_condition(rows: pd.DataFrame, condition: str, notes: list[str]) -> pd.DataFrame:
    """Someone who labels an item under two conditions is two annotators, and one `person`."""
    condition = named_column(condition, list(rows), "condition", "The table")
    if not rows.drop_duplicates([*KEY, condition]).duplicated(KEY).any():
        return rows
    notes.append(
        f"People label the same item under several values of {condition!r}, so each counts as "
        "one annotator for each. Intervals and tests cluster by person."
    )
    person = dict.fromkeys([PERSON] if "person" in rows else [PERSON, "person"], rows["annotator"])
    return rows.assign(**person, annotator=rows["annotator"] + " (" + rows[condition] + ")")


def without_missing(values: pd.Series, missing: Sequence[str], notes: list[str]) -> pd.Series:
    """Empty the cells of an attribute that are named as `missing`, and point out likely ones."""
    spelled = {value: spelling(value) for value in values.unique()}
    named = {spelling(value) for value in missing if not value.isdigit()}  # A group may be 0.
    blanks = [value for value, own in spelled.items() if own in named]
    if odd := [v for v, own in spelled.items() if own in LOOK_MISSING and v not in blanks]:
        notes.append(
            f"In the column {values.name!r}, {listing(odd)} counts as a value. "
            f"If it means none, pass --missing {odd[0]}."
        )
    return values.mask(values.isin(blanks), "")


def changing_groups(rows: pd.DataFrame, group: str) -> list[str]:
    """A note on annotators who are in several groups, where most are in one."""
    given = rows.loc[rows[group] != "", ["annotator", group]]
    values = given.groupby("annotator")[group].nunique()
    several = values.index[values > 1]
    if not 0 < len(several) <= len(values) / 2:
        return []
    own = given[given["annotator"] == several[0]]
    counts = own[group].value_counts()
    return [
        f"{place(own[own[group] == counts.index[-1]])}: annotator {several[0]!r} is in the groups "
        f"{listing(list(counts.index))} of {group!r} ({len(several):,} such annotators). Each "
        "label counts for the group in its own row."
    ]
