"""The route from run records to scores: a corpus, a model's runs on one task, and their F1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.scores import (
    OVER_ANNOTATORS,
    coded_f1_interval,
    score,
    scores_from_counts,
)
from perspectives_lib.models import Architecture, NetworkModel
from perspectives_lib.training import Record, RunSpec, Store, profiles
from perspectives_lib.training.predictions import baselines, recorded_predictions
from perspectives_lib.training.record import Decoder

# Enough that another draw moves an interval's end by under 1% of its width.
RESAMPLES = 10_000


@dataclass(frozen=True)
class Variant:
    """A model with settings of its own, which are fields of `RunSpec`.

    A `decoder` scores the same runs in another way, without training them again.
    """

    architecture: Architecture
    settings: dict[str, Any] = field(default_factory=dict)
    decoder: Decoder | None = None

    def changed(self, **settings: Any) -> "Variant":
        """The same with further settings."""
        return replace(self, settings=self.settings | settings)


class Corpus:
    """Annotations with a split, to train on.

    Args:
        name: The runs' folder in the store.
        cluster: The column whose values an interval resamples, with all their items.
    """

    ties = "random"
    # Whether recorded aggregates stand in for data that are not at hand.
    recorded = False

    def __init__(self, annotations: Annotations, name: str = "own", cluster: str = "item") -> None:
        self.data, self.name, self.cluster = annotations.by_tag(), name, cluster

    @cached_property
    def tasks(self) -> list[str]:
        """The names of its tasks."""
        return list(self.data.classes)

    @cached_property
    def annotators(self) -> list[str]:
        """Everyone who has a label."""
        return self.data.annotators

    @property
    def store(self) -> Store:
        """Where its runs are kept unless a folder is named."""
        return Store("results")

    def specs(self, architecture: Architecture, profile: str, **settings: Any) -> list[RunSpec]:
        """The runs that make one model."""
        return profiles.specs_for(architecture, self.data, profile, dataset=self.name, **settings)

    def stand_ins(self, profile: str) -> list[dict[str, Any]]:
        """Other settings whose runs are read where a model has none with the profile's own."""
        return []

    def baseline(self) -> pd.DataFrame:
        """The test F1 of each annotator's most frequent label, with tasks in columns."""
        labels = baselines(self.data, dict.fromkeys(self.tasks, "nominal"), ties=self.ties)
        return score(self.data.where(split="test"), labels["Baseline"]).by_annotator

    def labels(self, task: str, split: str = "test") -> Annotations:
        """One task's labels in one split."""
        return _labels(self.data, task, split)


@lru_cache(maxsize=32)
def _labels(data: Annotations, task: str, split: str) -> Annotations:
    return data.where(task=task, split=split)


@dataclass(frozen=True, eq=False)
class Runs:
    """A named model's recorded seeds on one task. A seed has one record, or one an annotator."""

    name: str
    task: str
    corpus: Corpus
    seeds: dict[int, list[Record]]
    decoder: Decoder | None = None

    def records(self) -> Iterator[Record]:
        """Those of every seed."""
        return (record for records in self.seeds.values() for record in records)

    @cached_property
    def basis(self) -> dict[str, Any]:
        """What a table's cell says of its runs: their number, encoder and precision."""
        specs = [record.spec for record in self.records()]
        precisions = " and ".join(sorted({spec.precision for spec in specs}))
        encoder = specs[0].encoder if specs else None
        return {"n": len(self.seeds), "encoder": encoder, "precision": precisions or None}

    def _gives_labels_itself(self, seed: int) -> bool:
        """Whether the largest logit is the label. Other models also weigh their training labels."""
        records = self.seeds[seed]
        model = records[0].spec.architecture.model
        covers_everyone = not model.alone or len(records) == len(self.corpus.annotators)
        return isinstance(model, NetworkModel) and covers_everyone

    def codes(self, seed: int, pairs: pd.DataFrame, split: str = "test") -> np.ndarray:
        """One seed's class position, chosen for F1, for each `item` and `annotator` of `pairs`."""
        records = self.seeds[seed]
        if not self._gives_labels_itself(seed):
            nominal = dict.fromkeys(self.corpus.tasks, "nominal")
            table = recorded_predictions(records, self.corpus.data, nominal)
            table = table[table["task"] == self.task]
            labels = pairs[["item", "annotator"]].merge(table, "left")["label"]
            return pd.Index(self.corpus.data.classes[self.task]).get_indexer(labels)
        codes = np.zeros(len(pairs), int)
        for record in records:
            annotator = record.spec.annotator
            its = slice(None) if annotator is None else (pairs["annotator"] == annotator).to_numpy()
            recorded = record.codes(split, decoder=self.decoder)[self.task]
            codes[its] = recorded[record.rows(split, pairs[its])]
        return codes

    def for_everyone(self, seed: int) -> pd.DataFrame:
        """A network's class positions, with test items in rows and every annotator in columns."""
        items = list(dict.fromkeys(self.seeds[seed][0].logits["test"]["item"]))
        pairs = list(product(items, self.corpus.annotators))
        codes = self.codes(seed, pd.DataFrame(pairs, columns=["item", "annotator"], dtype=object))
        return pd.DataFrame(codes.reshape(len(items), -1), items, self.corpus.annotators)

    @cached_property
    def test_codes(self) -> dict[int, np.ndarray]:
        """For each seed, the class position that is predicted for each test label."""
        return {seed: self.codes(seed, self.corpus.labels(self.task).labels) for seed in self.seeds}

    def f1(self, split: str = "test") -> pd.DataFrame:
        """Macro F1, with seeds in rows and annotators in columns."""
        scores = {seed: self._f1(seed, split) for seed in self.seeds}
        return pd.DataFrame(scores, self.corpus.annotators, dtype=float).T

    def _f1(self, seed: int, split: str) -> pd.Series:
        """A record's own confusion counts serve where they can, since they need no labels."""
        if self.decoder or not self._gives_labels_itself(seed):
            labels = self.corpus.labels(self.task, split)
            predicted = np.array(labels.classes[self.task])[self.codes(seed, labels.labels, split)]
            return score(labels, labels.labels.assign(label=predicted)).by_annotator[self.task]
        counts = {
            annotator: matrix
            for record in self.seeds[seed]
            for annotator, matrix in record.confusion[split][self.task].items()
            if record.spec.annotator in (None, annotator)
        }
        return scores_from_counts({self.task: counts}).by_annotator[self.task]

    def cell(self, by_seed: Sequence[float] | pd.Series, **fields: Any) -> dict[str, Any]:
        """A table's cell, from one value a seed."""
        values = pd.Series(by_seed, dtype=float)
        summary = {"ours": values.mean(), "sd": values.std(), "seeds": tuple(values)}
        place = {"row": self.name, "column": self.task}
        return place | summary | self.basis | {"n": len(values)} | fields

    def paired_seeds(self, *others: "Runs") -> list[int]:
        """The seeds that the others have too, with the same encoder."""
        if any(other.basis["encoder"] != self.basis["encoder"] for other in others):
            return []
        return [seed for seed in self.seeds if all(seed in other.seeds for other in others)]

    def on(self, seeds: Sequence[int]) -> "Runs":
        """These runs, on some of their seeds."""
        if list(seeds) == list(self.seeds):
            return self
        return replace(self, seeds={seed: self.seeds[seed] for seed in seeds})

    def minus(self, other: "Runs", over: str = "overall", relative: bool = False) -> dict[str, Any]:
        """A cell with the paired difference in F1, on the seeds that both have.

        Args:
            over: The annotators' mean ("overall"), or the "worst" or "best" of them.
            relative: Give it in per cent of the other's F1.
        """
        seeds = self.paired_seeds(other)
        if not seeds:
            return {"row": self.name, "column": self.task, "n": 0}
        pair = self.on(seeds), other.on(seeds)
        codes = np.array([list(runs.test_codes.values()) for runs in pair], np.int64)
        test, cluster = self.corpus.labels(self.task), self.corpus.cluster
        interval = _paired_interval(test, codes.tobytes(), over, cluster, relative)
        first, second = (OVER_ANNOTATORS[over](runs.f1(), axis=1) for runs in pair)
        by_seed = 100 * (first / second - 1) if relative else first - second
        return pair[0].estimate(interval, by_seed, pair[1])

    def estimate(
        self, interval: dict[str, float], by_seed: np.ndarray, *others: "Runs"
    ) -> dict[str, Any]:
        """A table's cell, from an interval that rests on these runs and on any others."""
        used = {record.spec.precision for runs in (self, *others) for record in runs.records()}
        cell = self.cell(by_seed.tolist(), precision=" and ".join(sorted(used)))
        del cell["sd"]
        ends = {"low": interval["low"], "high": interval["high"]}
        return cell | {"ours": interval["estimate"]} | ends


def predictions_by_source(runs: Runs) -> pd.DataFrame:
    """What each annotator's model says of every test item, with the `seed`'s number."""
    training = runs.corpus.data
    items = training.items.index[training.items["split"] == "test"]
    asked = pd.MultiIndex.from_product([items, training.annotators, list(training.classes)])
    test = asked.to_frame(index=False, name=["item", "annotator", "task"])
    test["label"] = test["task"].map(lambda task: training.classes[task][0])  # It is never read.
    everything = training.with_labels(pd.concat([training.where(split="train").labels, test]))
    tables = [recorded_predictions(one, everything, training.levels) for one in runs.seeds.values()]
    return pd.concat(table.assign(seed=seed) for seed, table in enumerate(tables))


@lru_cache(maxsize=256)
def _paired_interval(
    test: Annotations, codes: bytes, over: str, cluster: str, relative: bool
) -> dict[str, float]:
    """Several tables ask for the same difference, so the predictions come in a hashable form."""
    by_model = np.frombuffer(codes, np.int64).reshape(2, -1, len(test.labels))
    models = [list(seeds) for seeds in by_model]
    return coded_f1_interval(
        test, models, over=over, cluster=cluster, relative=relative, resamples=RESAMPLES
    )
