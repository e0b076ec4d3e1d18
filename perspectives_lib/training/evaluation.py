"""From any trained model's logits to its record."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.scores import confusion_counts
from perspectives_lib.training.population import POPULATION, as_logits, pairs_behind, softmax
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RunSpec

# From sorted positions of items, and of the annotators trained on, to one row of logits a pair.
Logits = Callable[[np.ndarray, np.ndarray], np.ndarray]
# With more annotators than this, only the labelled pairs are predicted.
MANY_ANNOTATORS = 20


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
) -> Record:
    """A record with the predictions and confusion counts of some splits."""
    classes = {task: list(names) for task, names in data.classes.items()}
    record, blind = Record(spec, {}, classes, data.annotators), spec.architecture.blind
    for split in splits:
        item, annotator = _pairs(data, split, blind, labelled_only)
        values = logits(item, annotator) if blind else _for_anyone(logits, data, item, annotator)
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
    pairs = np.unique(data.codes()[["item", "annotator"]].to_numpy(), axis=0)
    item, annotator = pairs[np.isin(pairs[:, 0], items)].T.copy()
    return item, annotator


def _for_anyone(
    logits: Logits, data: Annotations, item: np.ndarray, annotator: np.ndarray
) -> np.ndarray:
    """As `logits`, for positions among all annotators."""
    known = pd.Index(data.where(split="train").annotators)
    position = known.get_indexer(data.annotators)[annotator]
    if (position != POPULATION).all():
        return logits(item, position)
    needed_item, needed_annotator, mean = pairs_behind(item, position, len(known))
    values = logits(needed_item, needed_annotator)
    population = as_logits(mean @ softmax(values, data.classes))
    return np.where(position[:, None] == POPULATION, population, mean @ values)
