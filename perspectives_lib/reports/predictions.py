"""The dev and test predictions of a comparison, read from its records."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.estimator.fitted import class_counts
from perspectives_lib.estimator.probabilities import named, unbalancing
from perspectives_lib.training import Record
from perspectives_lib.training.population import POPULATION, as_logits, softmax
from perspectives_lib.training.record import by_task


def recorded_predictions(records: list[Record], data: Annotations) -> pd.DataFrame:
    """One row for each dev and test label, from the runs that make one model.

    As in `predict`, there are the annotator's `label` and `p(LABEL)`, and a jury's `share(LABEL)`.
    Here the jury are those who labelled the item.
    """
    training = data.where(split="train")
    counts = class_counts(training)
    model = records[0].spec.architecture.model
    shift = unbalancing(model, counts, len(counts), data.classes)
    shift = np.vstack([shift, shift.mean(axis=0)])  # The last row is the population's.

    parts = []
    for split in ("dev", "test"):
        pairs = data.where(split=split).labels[["item", "annotator", "task"]]
        who = pd.Index(training.annotators).get_indexer(pairs["annotator"])
        logits = _logits(records, split, pairs, who)
        own = by_task(softmax(logits, data.classes), data.classes)
        natural = by_task(softmax(logits + shift[who], data.classes), data.classes)
        for (task, names), p, expected in zip(data.classes.items(), own, natural, strict=True):
            rows = (pairs["task"] == task).to_numpy()
            part = pairs[rows].assign(split=split, label=np.array(names)[p[rows].argmax(axis=1)])
            shares = pd.DataFrame(named("share", names, expected[rows]), part.index)
            shares = shares.groupby(part["item"]).transform("mean")
            parts.append(part.assign(**named("p", names, p[rows]), **shares))
    return pd.concat(parts, ignore_index=True)


def _logits(records: list[Record], split: str, pairs: pd.DataFrame, who: np.ndarray) -> np.ndarray:
    """Each pair's logits. Where annotators have a run each, a stranger gets their mean."""
    first = records[0]
    rows = first.rows(split, pairs)
    by_run = np.array([record.logits[split]["values"] for record in records])
    if not first.spec.architecture.model.alone:
        return by_run[0, rows]
    population = as_logits(softmax(by_run, first.classes).mean(axis=0))
    return np.where(who[:, None] == POPULATION, population[rows], by_run[who, rows])
