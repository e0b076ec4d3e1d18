"""Each item's text and split, from rows that repeat them."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from perspectives_lib.data.reading.labels import place
from perspectives_lib.data.reading.values import spelling
from perspectives_lib.errors import InputError

SPLIT_NAMES = {
    name: split
    for split, names in {
        "train": "train training",
        "dev": "dev devel development val valid validation",
        "test": "test testing",
    }.items()
    for name in names.split()
}


def splits_in_names(files: Sequence[str]) -> list[str]:
    """The split of each of several files, if each one's name gives one and they differ."""
    words = (re.findall("[a-z]+", Path(file).stem.lower()) for file in files)
    found = [{SPLIT_NAMES[word] for word in own if word in SPLIT_NAMES} for own in words]
    clear = all(len(own) == 1 for own in found) and len(set().union(*found)) > 1
    return [own.pop() for own in found] if clear else []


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
        several = texts[texts.duplicated("item", keep=False)]
        several = several.assign(**{name: several[name].map(spelling)}).drop_duplicates()
        if len(clash := several[several.duplicated("item")]):
            item = clash["item"].iloc[0]
            raise InputError(
                f"{place(several[several['item'] == item])} and {place(clash)}: item {item!r} has "
                f"two texts in {name!r}. Make them equal, or pass --item for each part of the id."
            )
        first = texts.drop_duplicates("item").set_index("item")[name]
        items[name] = items["item"].map(first).astype(object).fillna("")
    return items
