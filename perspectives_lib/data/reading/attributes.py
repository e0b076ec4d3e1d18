"""What rows say beside their labels: annotators' attributes, and items' texts and splits."""

from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY, PERSON, Annotations
from perspectives_lib.data.reading import values
from perspectives_lib.data.reading.labels import Rules, place
from perspectives_lib.data.reading.layout import RESERVED, Layout
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import LOOK_MISSING, id_spelling, spelling, unify
from perspectives_lib.errors import LIMITS, InputError

SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLIT_NAMES |= dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev")


def join_attributes(
    rows: pd.DataFrame, sheet: Sheet, named: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Add the columns of a table with one row an annotator."""
    notes += sheet.notes
    table = sheet.cells.drop_duplicates()
    keys = [name for name in sheet.columns if plain(name) in map(plain, named)]
    keys = keys or usual_column("annotator", sheet.columns, sheet.name)
    key = (keys or [name for name in table if plain(name) in ("id", "name")] or sheet.columns)[0]
    if len(twice := table[table.duplicated(key)]):
        raise InputError(
            f"{sheet.name}, {sheet.unit} {twice.index[0]}: a second, different row for "
            f"{twice[key].iloc[0]!r} in the column {key!r}. Keep one row an annotator."
        )
    table = table.set_index(key).rename(columns=lambda n: f"{n} (column)" if n in RESERVED else n)
    if both := [name for name in table if name in rows]:
        raise InputError(f"{sheet.name} and the labels both have {listing(both)}. Rename one.")
    ids = {id_spelling(name): name for name in table.index}
    match = {name: ids.get(id_spelling(name)) for name in rows["annotator"].unique()}
    match |= {name: name for name in table.index if name in match}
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


def clean_attributes(
    rows: pd.DataFrame, text: list[str], given: Layout, rules: Rules, notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """One spelling for each attribute's values; and the attributes that the user has not named."""
    names = [name for name in rows if name not in (*KEY, "label", "split", *text)]
    groups = {"group", *map(plain, given.group)}
    shown = {"condition", *groups, *map(plain, given.condition)}
    missing = {spelling(one) for one in rules.missing if not one.isdigit()}  # A group may be 0.
    for name in (name for name in names if rows[name].nunique() <= LIMITS["different labels"]):
        heard = notes if plain(name) in shown else []
        cells = unify(rows[name], f"the column {name!r}", heard, decimal_comma=rules.decimal_comma)
        used = set(cells.unique())
        blanks = {c for c in used if spelling(c) in missing or values.is_r_missing(c, used)}
        rows[name] = cells.mask(cells.isin(blanks), "")
        if odd := sorted(one for one in used - blanks if spelling(one) in LOOK_MISSING):
            heard.append(f"In {name!r}, {odd[0]!r} counts as a value. If none, pass --missing.")
        if plain(name) in groups:
            notes += _changing_groups(rows, name)
    for name in given.condition or [name for name in names if plain(name) == "condition"][:1]:
        rows = _apart_by_condition(rows, name, notes)
    return rows, [name for name in [*names, "person"] if plain(name) not in shown]


def _apart_by_condition(rows: pd.DataFrame, condition: str, notes: list[str]) -> pd.DataFrame:
    """Someone who labels an item under two conditions is two annotators, and one `person`."""
    condition = named_column(condition, list(rows), "condition", "The table")
    if not rows.drop_duplicates([*KEY, condition]).duplicated(KEY).any():
        return rows
    notes.append(
        f"People label the same item under several values of {condition!r}, so each counts as "
        "one annotator for each. Intervals and tests cluster by person."
    )
    person = {PERSON: rows["annotator"], "person": rows.get("person", rows["annotator"])}
    return rows.assign(**person, annotator=rows["annotator"] + " (" + rows[condition] + ")")


def _changing_groups(rows: pd.DataFrame, group: str) -> list[str]:
    """A note on annotators who are in several groups, where most are in one."""
    pairs = rows.loc[rows[group] != "", ["annotator", group]].drop_duplicates()
    second = pairs.loc[pairs.duplicated("annotator").to_numpy(), "annotator"]
    if not 0 < second.nunique() <= pairs["annotator"].nunique() / 2:
        return []
    return [
        f"{place(second)}: {second.iloc[0]!r} is in several groups of {group!r} "
        f"({second.nunique():,} such annotators). A label counts for the group in its row."
    ]


def with_usable_split(rows: pd.DataFrame, named: bool, notes: list[str]) -> pd.DataFrame:
    """Spell the split as train, dev and test. One that cannot be used is an error if `named`."""
    split = rows["split"].map({v: SPLIT_NAMES.get(spelling(v)) for v in rows["split"].unique()})
    first = split.groupby(rows["item"].to_numpy()).transform("first")
    if len(wrong := rows[split.isna()]):
        cause = f"{place(wrong)}: the split {wrong['split'].iloc[0]!r} is not train, dev or test."
    elif len(wrong := rows[split != first]):
        cause = f"{place(wrong)}: item {wrong['item'].iloc[0][:60]!r} is in two splits."
    else:
        return rows.assign(split=split)
    if named:
        raise InputError(f"{cause} Correct it, or leave --split out.")
    notes.append(f"{cause} So that column is not used as the split.")
    return rows.rename(columns={"split": "split (column)"})


def item_table(rows: pd.DataFrame, text: Sequence[str]) -> pd.DataFrame:
    """One row an item. Its text need stand in only one of its rows, and must not vary."""
    items = rows[["item", *(["split"] if "split" in rows else [])]].drop_duplicates("item")
    for name in text:
        texts = rows.loc[rows[name] != "", ["item", name]].drop_duplicates()
        several = texts[texts.duplicated("item", keep=False).to_numpy()]
        several = several.assign(**{name: several[name].map(id_spelling)}).drop_duplicates()
        if len(clash := several[several.duplicated("item").to_numpy()]):
            item = clash["item"].iloc[0]
            raise InputError(
                f"{place(several[several['item'] == item])} and {place(clash)}: item {item!r} has "
                f"two texts in {name!r}. Make them equal, or pass --item for each part of the id."
            )
        first = texts.drop_duplicates("item").set_index("item")[name]
        items[name] = items["item"].map(first).astype(object).fillna("")
    return items


def attribute_columns(annotations: Annotations, names: list[str], role: str) -> list[str]:
    """The named columns, or else the one that is called as the `role` is."""
    have = [*annotations.labels, *annotations.items]
    names = names or [name for name in have if plain(name) == role][:1]
    # The reader renames a column whose name it needs itself.
    names = [f"{name} (column)" if f"{name} (column)" in have else name for name in names]
    return list(dict.fromkeys(named_column(name, have, role, "The table") for name in names))
