"""The dev and test predictions of a comparison, as one table for each model and seed.

There is a row for each label. As in `predict`, it has the annotator's `label` and `p(LABEL)`, and a
jury's `share(LABEL)`. Here the jury are those who labelled the item. On test, the columns
`shuffled N` hold the label that is given under someone else's id.
"""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import distances
from perspectives_lib.training.decoding import Decoding, class_counts, named
from perspectives_lib.training.population import POPULATION, as_logits, shuffled_ids, softmax
from perspectives_lib.training.record import Record, by_task

HELD_BACK = ("dev", "test")


def as_table(
    pairs: pd.DataFrame,
    names: tuple[str, ...],
    chosen: np.ndarray,
    own: np.ndarray,
    natural: np.ndarray,
) -> pd.DataFrame:
    """One task's rows, from the chosen classes and the two kinds of probability."""
    shares = pd.DataFrame(named("share", names, natural), pairs.index)
    shares = shares.groupby(pairs["item"].to_numpy()).transform("mean")
    own_columns = pd.DataFrame(named("p", names, own), pairs.index)
    return pd.concat([pairs.assign(label=np.array(names)[chosen]), own_columns, shares], axis=1)


def held_back_pairs(data: Annotations) -> pd.DataFrame:
    """The `item`, `annotator`, `task` and `split` of each dev and test label."""
    pairs = data.labels[KEY].assign(split=data.column("split"))
    return pairs[pairs["split"] != "train"]


def recorded_predictions(
    records: list[Record], data: Annotations, levels: dict[str, str]
) -> pd.DataFrame:
    """From the runs that make one model, with labels chosen for each task's level."""
    training, first = data.where(split="train"), records[0]
    known, counts = pd.Index(training.annotators), class_counts(training)
    powers = [first.measures.get(f"power {task}", 0) for task in data.classes]
    decoding = Decoding(first.spec, data.classes, counts, len(known), powers)

    parts = []
    for split, pairs in held_back_pairs(data).groupby("split"):
        who = known.get_indexer(pairs["annotator"])
        found = decoding.probabilities(_logits(records, str(split), pairs, who), who)
        shuffled = []
        for other in shuffled_ids(who, len(known)) if split == "test" else []:
            renamed = pairs.assign(
                annotator=np.where(who == POPULATION, pairs["annotator"], known[other])
            )
            mistaken = decoding.probabilities(_logits(records, "test", renamed, other), other)
            shuffled.append(decoding.labels(mistaken, other, levels))
        chosen = decoding.labels(found, who, levels)
        own, natural = (by_task(kind, data.classes) for kind in found)
        for at, (task, names) in enumerate(data.classes.items()):
            rows = (pairs["task"] == task).to_numpy()
            part = as_table(pairs[rows], names, chosen[at][rows], own[at][rows], natural[at][rows])
            for number, labels in enumerate(shuffled, start=1):
                part[f"shuffled {number}"] = np.array(names)[labels[at][rows]]
            parts.append(part)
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


def baselines(data: Annotations, levels: dict[str, str]) -> dict[str, pd.DataFrame]:
    """What can be had without reading a text.

    "Baseline" gives each annotator their most frequent label, and for sets decides each label so.
    On a scale, their median is a stronger one. "One label for all" does not know who is labelling.
    """
    training, pairs = data.where(split="train"), held_back_pairs(data)
    tasks = zip(data.classes, by_task(class_counts(training), data.classes), strict=True)
    found: dict[str, list[pd.DataFrame]] = {}
    for task, counts in tasks:
        names, own = data.classes[task], pairs[pairs["task"] == task]
        everyone = np.tile(counts.sum(axis=0), (len(own), 1))
        who = pd.Index(training.annotators).get_indexer(own["annotator"])
        theirs = np.where(
            (who != POPULATION)[:, None] & counts[who].any(1, keepdims=True), counts[who], everyone
        )
        plain_level = "set" if levels[task] == "set" else "nominal"
        kinds = {"Baseline": (theirs, plain_level), "One label for all": (everyone, plain_level)}
        if levels[task] != plain_level:
            kinds["Baseline, median"] = theirs, levels[task]
        for name, (votes, level) in kinds.items():
            chosen = (votes @ distances(names, level)).round(9).argmin(axis=1)
            shares = votes / votes.sum(axis=1, keepdims=True)
            found.setdefault(name, []).append(as_table(own, names, chosen, shares, shares))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}
