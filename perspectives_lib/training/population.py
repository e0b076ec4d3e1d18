"""Whoever has no training labels gets the mean prediction of those who have."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.training.record import by_task

# Their position among the annotators, as `pandas.Index.get_indexer` gives it.
POPULATION = -1
SHUFFLES = 3


def without_strangers(data: Annotations) -> Annotations:
    """All items, with the labels of those who have training labels."""
    if "split" not in data.items:
        raise InputError("To train, the items need a column 'split' with train, dev or test.")
    known = data.where(split="train").annotators
    if known == data.annotators:
        return data
    labels = data.labels[data.labels["annotator"].isin(known)]
    return data.replace(labels=labels)


def shuffled_ids(who: np.ndarray, members: int) -> list[np.ndarray]:
    """A few ways to give each annotator another's position. The population keeps its own."""
    order = np.random.default_rng(0).permutation(members)
    place = order.argsort()[who]
    turns = range(1, min(SHUFFLES, members - 1) + 1)
    return [np.where(who == POPULATION, who, order[(place + turn) % members]) for turn in turns]


def pairs_behind(
    text: np.ndarray, annotator: np.ndarray, members: int
) -> tuple[np.ndarray, np.ndarray, Any]:
    """The distinct, sorted pairs to predict when each of the `members` stands in for a stranger.

    The third value is the matrix that averages their predictions into one for each pair asked.
    """
    from scipy.sparse import csr_array

    unknown = annotator == POPULATION
    asked = pd.DataFrame({"row": np.arange(len(text)), "text": text, "annotator": annotator})
    everyone = pd.DataFrame({"annotator": np.arange(members)})
    stand_ins = asked.loc[unknown, ["row", "text"]].merge(everyone, how="cross")
    needed = pd.concat([asked[~unknown].assign(share=1.0), stand_ins.assign(share=1 / members)])

    pairs = needed.groupby(["text", "annotator"])
    mean = csr_array((needed["share"], (needed["row"], pairs.ngroup())))
    distinct = pairs.size().index.to_frame()
    return distinct["text"].to_numpy(copy=True), distinct["annotator"].to_numpy(copy=True), mean


def softmax(logits: np.ndarray, classes: Mapping[str, Sized]) -> np.ndarray:
    """Probabilities that sum to one within each task."""
    from scipy import special

    tasks = [special.softmax(task, axis=-1) for task in by_task(logits, classes)]
    return np.concatenate(tasks, axis=-1)


def as_logits(probabilities: np.ndarray) -> np.ndarray:
    """Finite logits that give these probabilities."""
    return np.log(probabilities.clip(min=1e-12))
