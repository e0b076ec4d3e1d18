"""A seeded split by item, for data that lack one."""

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.errors import InputError

HELD_BACK = 0.15


def with_split(annotations: Annotations, *, seed: int = 0) -> Annotations:
    """The annotations with train, dev and test. Each lacking one takes 15% of the training texts.

    Items with the same text stay together, and the order of the rows does not matter.

    >>> rows = {"item": range(20), "annotator": "ann", "label": "yes", "text": range(20)}
    >>> with_split(Annotations(pd.DataFrame(rows))).notes
    ['Drew 3 items for dev and 3 items for test at random, with seed 0.']
    """
    items = annotations.items
    split = items["split"].copy() if "split" in items else pd.Series("train", items.index)
    lacking = [name for name in ("dev", "test") if not (split == name).any()]
    texts = pd.Series([" ".join(parts) for parts in annotations.texts], items.index)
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
    return Annotations(
        annotations.labels,
        items.assign(split=split).reset_index(),
        text=annotations.text,
        classes=annotations.classes,
        notes=[*annotations.notes, f"Drew {sizes} at random, with seed {seed}."],
    )
