"""The one measure by which a task's models are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.lewidi import by_item, lewidi_interval, official_measures
from perspectives_lib.metrics.scores import f1_interval, score

Seeds = Sequence[pd.DataFrame]


@dataclass(frozen=True)
class Headline:
    """Annotator-average macro F1 at the nominal level, and else LeWiDi's distance."""

    level: str
    cluster: str = "item"  # What the intervals of F1 resample.

    @property
    def measure(self) -> str:
        return "f1" if self.level == "nominal" else official_measures(self.level)[0]

    def of(self, labels: Annotations, predictions: pd.DataFrame) -> float:
        """One table's score."""
        if self.measure == "f1":
            return score(labels, predictions).overall.item()
        return by_item(labels, predictions, self.measure).mean()

    def merit(self, value: float) -> float:
        """A score from 0 to 100 on which more is better, so that tasks can be averaged."""
        return value if self.measure == "f1" else 100 * (1 - value)

    def interval(self, labels: Annotations, seeds: Seeds) -> dict[str, float]:
        """The score over some seeds, with its interval."""
        if self.measure == "f1":
            return f1_interval(labels, seeds, cluster=self.cluster)
        return lewidi_interval(labels, seeds, self.measure)

    def lead(self, labels: Annotations, first: Seeds, second: Seeds) -> dict[str, float]:
        """By how much the first model is better, paired. One without seeds meets every seed."""
        count = max(len(first), len(second))
        first, second = ([*seeds] * (count // len(seeds)) for seeds in (first, second))
        if self.measure == "f1":
            return f1_interval(labels, first, minus=second, cluster=self.cluster)
        return lewidi_interval(labels, second, self.measure, minus=first)

    def lost_when_shuffled(self, labels: Annotations, seeds: Seeds) -> float:
        """By how much the score worsens under other people's ids. NaN if they were not tried."""
        losses = [
            self.of(labels, seed) - self.of(labels, seed.assign(label=seed[column]))
            for seed in (table[table["split"] == "test"] for table in seeds)
            for column in seed.filter(like="shuffled ").dropna(axis=1)
        ]
        loss = float(np.mean(losses or np.nan))
        return loss if self.measure == "f1" else 0 - loss  # A plain minus would give -0.0.

    def text(self, value: float, sign: str = "") -> str:
        """A score or a lead, to the digits that mean something."""
        return f"{value:{sign}z.{1 if self.measure == 'f1' else 3}f}"
