"""From any trained model's logits to its record.

Whoever has no training labels gets the population's prediction: the mean over those who have.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.metrics.scores import confusion_counts
from perspectives_lib.training.record import Record, as_logits, softmax
from perspectives_lib.training.spec import RunSpec

# From sorted positions of items, and of the annotators trained on, to one row of logits a pair.
Logits = Callable[[np.ndarray, np.ndarray], np.ndarray]
# With more annotators than this, only labelled pairs are predicted, and on test those pairs with
# shuffled ids.
MANY_ANNOTATORS = 20
# The position of an annotator without training labels, as `pandas.Index.get_indexer` gives it.
POPULATION = -1
SHUFFLES = 3


def held_back(data: Annotations) -> list[str]:
    """Those of dev and test that have labels."""
    return [split for split in ("dev", "test") if (data.column("split") == split).any()]


def evaluate(
    spec: RunSpec,
    data: Annotations,
    logits: Logits,
    splits: Sequence[str],
    *,
    labelled_only: bool = False,
    newcomers: Sequence[str] = (),
) -> Record:
    """A record with the predictions and confusion counts of some splits.

    `logits` knows those with training labels, and after them any `newcomers`.
    """
    classes = {task: list(names) for task, names in data.classes.items()}
    record, blind = Record(spec, {}, classes, data.annotators), spec.architecture.model.blind
    known = [*data.where(split="train").annotators, *newcomers]
    position = pd.Index(known).get_indexer(data.annotators)
    for split in splits:
        item, annotator = _pairs(data, split, blind, labelled_only)
        who = annotator if blind else position[annotator]
        values = _for_anyone(logits, item, who, len(known), classes)
        if not np.isfinite(values).all():
            raise FloatingPointError(f"The {split} logits are not finite. Lower the learning rate.")
        record.logits[split] = {
            "item": data.items.index[item].tolist(),
            "annotator": None if blind else np.array(data.annotators)[annotator].tolist(),
            "values": values.round(3).tolist(),
        }
        labelled = data.where(split=split)
        predicted = record.predictions(split, pairs=labelled.labels)
        record.confusion[split] = confusion_counts(labelled, predicted)
    return record


def _pairs(data: Annotations, split: str, blind: bool, labelled_only: bool) -> tuple[Any, Any]:
    items = np.flatnonzero(data.items["split"] == split)
    count = 1 if blind else len(data.annotators)
    if count == 1 or (count <= MANY_ANNOTATORS and not labelled_only):
        return items.repeat(count), np.tile(np.arange(count), len(items))
    item, annotator = data.codes()[["item", "annotator"]].to_numpy().T
    in_split = np.isin(item, items)
    item, annotator = item[in_split], annotator[in_split]
    versions = [annotator]
    if split == "test":
        trained = pd.Index(data.annotators).get_indexer(data.where(split="train").annotators)
        others = shuffled_ids(pd.Index(trained).get_indexer(annotator), len(trained))
        versions += [np.where(who == POPULATION, annotator, trained[who]) for who in others]
    pairs = np.column_stack([np.tile(item, len(versions)), np.concatenate(versions)])
    return tuple(np.unique(pairs, axis=0).T.copy())


def _for_anyone(
    logits: Logits, item: np.ndarray, who: np.ndarray, members: int, classes: dict[str, list[str]]
) -> np.ndarray:
    """As `logits`, also for the population."""
    if (who != POPULATION).all() and (np.lexsort((who, item)) == np.arange(len(item))).all():
        return logits(item, who)
    needed_item, needed_annotator, mean = pairs_behind(item, who, members)
    values = logits(needed_item, needed_annotator)
    population = as_logits(mean @ softmax(values, classes))
    return np.where(who[:, None] == POPULATION, population, mean @ values)


def with_trained_annotators(data: Annotations) -> Annotations:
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
    circle = np.random.default_rng(0).permutation(members)
    seat = circle.argsort()[who]
    steps = range(1, min(SHUFFLES, members - 1) + 1)
    neighbours = [circle[(seat + step) % members] for step in steps]
    return [np.where(who == POPULATION, who, other) for other in neighbours]


def pairs_behind(
    text: np.ndarray, annotator: np.ndarray, members: int
) -> tuple[np.ndarray, np.ndarray, Any]:
    """The distinct, sorted pairs to predict when the `members` stand in for the population.

    The third value is the matrix that averages their predictions into one for each pair asked.
    """
    unknown = annotator == POPULATION
    asked = pd.DataFrame({"row": np.arange(len(text)), "text": text, "annotator": annotator})
    everyone = pd.DataFrame({"annotator": np.arange(members)})
    stand_ins = asked.loc[unknown, ["row", "text"]].merge(everyone, how="cross")
    needed = pd.concat([asked[~unknown].assign(share=1.0), stand_ins.assign(share=1 / members)])

    pairs = needed.groupby(["text", "annotator"])
    mean = csr_array((needed["share"], (needed["row"], pairs.ngroup())))
    distinct = pairs.size().index.to_frame()
    return distinct["text"].to_numpy(copy=True), distinct["annotator"].to_numpy(copy=True), mean
