"""Each source's training labels, its runs, and what they predict."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.methods.transferring.maps import TransferMap
from perspectives_lib.models import Architecture
from perspectives_lib.training import Record, RunSpec, profiles
from perspectives_lib.training.population import softmax
from perspectives_lib.training.record import by_task


def by_source(data: Annotations, source: str) -> Annotations:
    """Each value of the column `source` as one annotator, who gives its most frequent label.

    Ties are drawn by lot, with a fixed seed. Giving them to one class would shift its rate.

    >>> from perspectives_lib.data import load_demo
    >>> by_source(load_demo(), "group").annotators
    ['A', 'B']
    """
    rows = data.labels[[*KEY, "label"]].assign(annotator=data.column(source).astype(str))
    votes = rows.groupby([*KEY, "label"]).size()
    votes = votes + np.random.default_rng(0).random(len(votes))
    chosen = votes.sort_values().reset_index(name="votes").drop_duplicates(KEY, keep="last")
    return data.with_labels(chosen[[*KEY, "label"]].sort_values(KEY))


def source_runs(
    data: Annotations, seeds: Iterable[int], *, shared: bool = False, **settings: Any
) -> list[RunSpec]:
    """Seed by seed, a model for each source of `by_source`; or one `shared` by all.

    That one has a head for each. Where sources share no items, each batch is from one of them.
    """
    architecture = Architecture("SepHeads" if shared else "PerAnnotator")
    usual: dict[str, Any] = {"checksum": data.checksum, "text_pairs": len(data.text) > 1}
    if shared and data.labels.groupby("item")["annotator"].nunique().max() == 1:
        usual["batching"] = "perspectives_lib.training.examples:one_annotator_a_batch"
    return [
        spec
        for seed in seeds
        for spec in profiles.run_specs(architecture, data.annotators, seed=seed, **usual | settings)
    ]


def probabilities(records: Iterable[Record], task: str, label: str) -> pd.DataFrame:
    """For each `seed`, `source` and test `item`: a label's probability `p`, and if it is `said`."""
    parts = []
    for record in records:
        logits, classes = record.logits["test"], record.classes
        tasks = by_task(softmax(np.array(logits["values"]), classes), classes)
        own, at = tasks[list(classes).index(task)], classes[task].index(label)
        source = logits["annotator"] or record.spec.annotator or "all"
        place = {"seed": record.spec.seed, "source": source, "item": logits["item"]}
        parts.append(pd.DataFrame(place | {"p": own[:, at], "said": own.argmax(axis=1) == at}))
    return pd.concat(parts, ignore_index=True)


def map_of(
    records: Iterable[Record], data: Annotations, source: str, task: str, label: str
) -> TransferMap:
    """Some runs' predictions of one label, against each single test label of each source."""
    test = data.where(split="test", task=task)
    given = {"source": test.column(source).astype(str), "positive": test.labels["label"] == label}
    return TransferMap(probabilities(records, task, label), test.labels[["item"]].assign(**given))
