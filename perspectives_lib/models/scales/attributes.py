"""Annotators' attributes as columns of numbers."""

import hashlib

import numpy as np
import pandas as pd

# An attribute with more values than this is a name or an id.
MOST_VALUES = 30


def _hashed_values(people: pd.DataFrame) -> pd.Series:
    """A number for each value that someone has of an attribute, indexed by their position."""
    values = people.reset_index(drop=True).astype(object).stack().dropna()
    pairs = zip(values.index.get_level_values(1), values, strict=True)
    texts = pd.Series(
        [f"{n}={value}" for n, value in pairs], values.index.get_level_values(0), object
    )
    digests = {text: hashlib.sha256(text.encode()).digest()[:7] for text in texts.unique()}
    return texts.map({text: int.from_bytes(one) for text, one in digests.items()}).astype("int64")


def usable(people: pd.DataFrame) -> pd.DataFrame:
    """The attributes that tell groups apart."""
    return people.loc[:, people.nunique().between(2, MOST_VALUES)]


def shared_values(people: pd.DataFrame) -> np.ndarray:
    """The values that two or more people share. A saved model keeps these, as numbers."""
    counts = _hashed_values(usable(people)).value_counts().sort_index()
    return counts.index[counts > 1].to_numpy("int64")


def indicators(people: pd.DataFrame, known: np.ndarray) -> np.ndarray:
    """A row for each person, with a 1 for each `known` value that they have."""
    values, table = _hashed_values(people), np.zeros((len(people), len(known)))
    column = pd.Index(known).get_indexer(values)
    table[values.index[column >= 0], column[column >= 0]] = 1
    return table
