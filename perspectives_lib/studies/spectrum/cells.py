"""The recorded runs behind one cell of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.metrics.model_intervals import OVER_ANNOTATORS, coded_f1_interval
from perspectives_lib.metrics.scores import score, scores_from_counts
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, CLUSTERS, TASKS, labels_of
from perspectives_lib.training import Record
from perspectives_lib.training.record import Decoder


@dataclass(frozen=True)
class Cell:
    """The recorded seeds of one row on one task. A seed has one record, or PerAnnotator's five."""

    row: str
    task: str
    seeds: dict[int, list[Record]]
    decoder: Decoder | None = None

    def f1(self, split: str = "test") -> pd.DataFrame:
        """Macro F1, seeds in rows and annotators in columns."""
        scores = {seed: self._f1(seed, split) for seed in self.seeds}
        return pd.DataFrame(scores, ANNOTATORS, dtype=float).T

    def _f1(self, seed: int, split: str) -> pd.Series:
        if self.decoder:
            scores = score(labels_of(self.task, split), self.predictions(seed, split))
            return scores.by_annotator[self.task]
        counts = {
            annotator: matrix
            for record in self.seeds[seed]
            for annotator, matrix in record.confusion[split][self.task].items()
            if record.spec.annotator in (None, annotator)
        }
        return scores_from_counts({self.task: counts}).by_annotator[self.task]

    def predictions(self, seed: int, split: str = "test") -> pd.DataFrame:
        """One seed's predictions, for every item and annotator."""
        parts = []
        for record in self.seeds[seed]:
            rows = record.predictions(split, decoder=self.decoder)
            own = [record.spec.annotator] if record.spec.annotator else ANNOTATORS
            parts.append(rows[rows["annotator"].isin(own) & (rows["task"] == self.task)])
        return pd.concat(parts, ignore_index=True)

    def codes(self, seed: int) -> np.ndarray:
        """One seed's class positions, test items in rows and annotators in columns."""
        items, people = labels_of(self.task, "test").items.index, pd.Index(ANNOTATORS)
        matrix = np.full((len(items), len(people)), -1)
        for record in self.seeds[seed]:
            logits, codes = record.logits["test"], record.codes(decoder=self.decoder)[self.task]
            rows = items.get_indexer(logits["item"])
            if logits["annotator"]:
                matrix[rows, people.get_indexer(logits["annotator"])] = codes
            elif record.spec.annotator:
                matrix[rows, people.get_loc(record.spec.annotator)] = codes
            else:
                matrix[rows] = codes[:, None]
        return matrix

    @property
    def encoder(self) -> str | None:
        """The encoder of the runs, if there are any."""
        return next((records[0].spec.encoder for records in self.seeds.values()), None)

    def minus(
        self, other: "Cell", over: str = "overall", *, relative: bool = False
    ) -> dict[str, Any]:
        """The paired difference in F1 on the seeds that both have, with its interval.

        `relative` gives it in per cent of the other's F1. ValNov's conclusions share premises, so
        it is resampled by premise.
        """
        seeds = self.seeds_shared_with(other)
        if not seeds:
            return {"n": 0}
        test = labels_of(self.task, "test")
        item, annotator = test.codes()[["item", "annotator"]].to_numpy().T
        models = [[cell.codes(seed)[item, annotator] for seed in seeds] for cell in (self, other)]
        cluster = CLUSTERS[TASKS[self.task]]
        gap = coded_f1_interval(test, models, over=over, cluster=cluster, relative=relative)

        first, second = (OVER_ANNOTATORS[over](c.f1().loc[seeds], axis=1) for c in (self, other))
        by_seed = 100 * (first / second - 1) if relative else first - second
        return self.difference(gap, by_seed)

    def difference(self, interval: dict[str, float], by_seed: np.ndarray) -> dict[str, Any]:
        """A table cell's values, from a paired interval and each seed's own difference."""
        return {
            "ours": interval["estimate"],
            "low": interval["low"],
            "high": interval["high"],
            "n": len(by_seed),
            "encoder": self.encoder,
            "seeds": tuple(by_seed.tolist()),
        }

    def seeds_shared_with(self, other: "Cell") -> list[int]:
        """The seeds that both cells have, with the same encoder."""
        return [
            seed for seed in self.seeds if seed in other.seeds and self.encoder == other.encoder
        ]

    def summary(self, values: Sequence[float] | pd.Series, **place: str) -> dict[str, Any]:
        """A table cell from one value a seed."""
        seeds = pd.Series(values, dtype=float)
        return {
            "row": self.row,
            "column": self.task,
            "ours": seeds.mean(),
            "sd": seeds.std(),
            "n": len(seeds),
            "encoder": self.encoder,
            "seeds": tuple(seeds),
        } | place


def read_cells(rows: dict[str, grid.Row], options: Options) -> Iterator[Cell]:
    """Each row on each of its tasks."""
    for name, row in rows.items():
        records = {dataset: grid.recorded(row, dataset, options) for dataset in row.datasets}
        for task, dataset in TASKS.items():
            if dataset in records:
                yield Cell(name, task, records[dataset], row.decoder)


def on_shared_seeds(cells: list[Cell]) -> list[Cell]:
    """The cells, cut to the seeds that all of them have with one encoder."""
    seeds = [s for s in cells[0].seeds if all(s in cells[0].seeds_shared_with(c) for c in cells)]
    return [replace(cell, seeds={seed: cell.seeds[seed] for seed in seeds}) for cell in cells]


def gaps(pairs: dict[str, tuple[grid.Row, grid.Row]], options: Options) -> pd.DataFrame:
    """For each named pair of rows, the first one's F1 minus the second's, with its interval."""
    results = []
    for name, pair in pairs.items():
        cells = (read_cells({name: row}, options) for row in pair)
        results += [
            {"row": name, "column": a.task} | a.minus(b) for a, b in zip(*cells, strict=True)
        ]
    return pd.DataFrame(results)
