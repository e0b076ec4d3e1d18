"""A seeded split by item, for data that lack one."""

import re
import unicodedata

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import SPLITS, Annotations
from perspectives_lib.errors import InputError

HELD_BACK = 0.15


def with_split(annotations: Annotations, *, seed: int = 0) -> Annotations:
    """The annotations with train, dev and test. Each lacking one takes 15% of the training texts.

    Items with the same text, or nearly the same, stay together. The rows' order does not matter.
    """
    items = annotations.items
    split = items["split"].copy() if "split" in items else pd.Series("train", items.index)
    lacking = [name for name in ("dev", "test") if not (split == name).any()]
    texts = twins(annotations)
    pool = sorted(set(texts[split == "train"]))
    size = max(round(HELD_BACK * len(pool)), 1)
    if len(pool) <= size * len(lacking):
        raise InputError(f"There are {len(pool)} different texts to train on, which is too few.")
    if not lacking:
        return annotations
    order = np.random.default_rng(seed).permutation(len(pool))
    for part, name in enumerate(lacking):
        drawn = [pool[at] for at in order[part * size : (part + 1) * size]]
        split[texts.isin(drawn) & (split == "train")] = name
    sizes = " and ".join(f"{(split == name).sum():,} items for {name}" for name in lacking)
    notes = [*annotations.notes, f"Drew {sizes} at random, with seed {seed}."]
    return annotations.replace(items=items.assign(split=split).reset_index(), notes=notes)


def twins(annotations: Annotations) -> pd.Series:
    """For each item, one text that stands for all that differ only in case, spacing or marks."""
    texts = pd.Series([" ".join(parts) for parts in annotations.texts], annotations.items.index)
    return texts.groupby(texts.map(_bare)).transform("min")


def _bare(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.findall(r"\w+", folded)) or folded


def leak_notes(annotations: Annotations) -> list[str]:
    """Say how many dev and test texts are also training texts."""
    texts, split, notes = twins(annotations), annotations.items["split"], []
    for name in ("test", "dev"):
        own = texts[split == name]
        if seen := own.isin(set(texts[split == "train"])).sum():
            notes.append(
                f"{seen:,} of {len(own):,} {name} texts are also in train, so the {name} scores "
                "flatter a model that memorises."
            )
    return notes


def split_sizes(annotations: Annotations) -> str:
    """In words, as in "144 train, 48 dev and 48 test items"."""
    sizes = annotations.items["split"].value_counts()
    *others, last = (f"{sizes[name]:,} {name}" for name in SPLITS if name in sizes)
    return f"{', '.join(others)} and {last} items"
