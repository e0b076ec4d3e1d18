"""How each source's model scores on each source's labels, with intervals paired by item."""

import math
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.methods.transferring.old import RESAMPLES, Z_95, over_seeds_and_draws
from perspectives_lib.metrics.scores import ratio

ALWAYS = "always positive"


class TransferMap:
    """One yes/no question. Every measure is taken on the same resamples of the test items.

    Args:
        predicted: `sources.probabilities`, for every seed, source and item.
        labels: A row for each test label: its `item`, its `source`, and whether it is `positive`.
    """

    def __init__(
        self, predicted: pd.DataFrame, labels: pd.DataFrame, *, resamples: int = RESAMPLES
    ) -> None:
        counts = labels.groupby(["source", "item"])["positive"].agg(["sum", "size"])
        hits, totals = (counts[name].unstack(fill_value=0) for name in counts)
        self.sources, items = list(hits.index), hits.columns
        self.hits, self.totals = hits.to_numpy(float), totals.to_numpy(float)

        self.seeds = predicted["seed"].nunique()
        wanted = pd.MultiIndex.from_product([predicted["seed"].unique(), self.sources, items])
        ordered = predicted.set_index(["seed", "source", "item"]).loc[wanted]
        shape = self.seeds, len(self.sources), len(items)
        self.p, self.said = (ordered[one].to_numpy(float).reshape(shape) for one in ("p", "said"))

        even = np.full(len(items), 1 / len(items))
        drawn = np.random.default_rng(0).multinomial(len(items), even, resamples)
        self.weights = np.vstack([np.ones(len(items)), drawn])
        self.scores = cache(self._scores)

    def _scores(self, measure: str) -> np.ndarray:
        """`(1 + resamples, seeds, trained on, tested on)`. The first is the test set itself."""
        of_model, outputs = (self._auc, self.p) if measure == "auc" else (self._f1, self.said)
        by_model = [[of_model(one) for one in seed] for seed in outputs]
        return np.moveaxis(np.array(by_model), 2, 0)

    def _f1(self, said: np.ndarray) -> np.ndarray:
        both, either = self.hits * said, self.hits + self.totals * said
        return np.nan_to_num(ratio(2 * self.weights @ both.T, self.weights @ either.T))

    def _auc(self, p: np.ndarray) -> np.ndarray:
        """The chance that a positive label's item ranks above a negative one's. Ties count half."""
        from scipy.sparse import csr_array

        rank = np.unique(p, return_inverse=True)[1]
        areas = []
        for hits, totals in zip(self.hits, self.totals, strict=True):
            positive, negative = (
                self.weights @ csr_array((counts, (np.arange(len(p)), rank)))
                for counts in (hits, totals - hits)
            )
            below = negative.cumsum(axis=1) - negative / 2
            pairs = positive.sum(axis=1) * negative.sum(axis=1)
            areas.append(ratio((positive * below).sum(axis=1), pairs))
        return np.column_stack(areas)

    def cells(self, measure: str) -> pd.DataFrame:
        """The map of "f1" or "auc". `minus_own` compares with the tested source's own model."""
        scores, rows = self.scores(measure), []
        for (a, trained), (b, tested) in product(enumerate(self.sources), repeat=2):
            gap = over_seeds_and_draws(scores[..., a, b] - scores[..., b, b])
            paired = zip(("minus_own", "minus_low", "minus_high"), gap.values(), strict=True)
            own = over_seeds_and_draws(scores[..., a, b])
            own |= {end: np.clip(own[end], 0, 1) for end in ("low", "high")}
            rows.append({"trained": trained, "tested": tested} | own | dict(paired))
        if measure == "f1":
            always = self._f1(np.ones(self.hits.shape[1]))
            for tested, draws in zip(self.sources, always.T, strict=True):
                place = {"trained": ALWAYS, "tested": tested}
                rows.append(place | over_seeds_and_draws(draws[:, None]))
        return pd.DataFrame(rows)

    def rates(self) -> pd.DataFrame:
        """For each source, the share of positives among its test labels, and among its model's."""
        given = ratio(self.weights @ self.hits.T, self.weights @ self.totals.T)[:, None]
        predicted = np.einsum("ri,sai->rsa", self.weights, self.said) / self.hits.shape[1]
        rows = []
        for (kind, rates), (at, source) in product(
            {"labels": given, "model": predicted}.items(), enumerate(self.sources)
        ):
            others = np.delete(rates, at, axis=2).mean(axis=2)
            gap = over_seeds_and_draws(rates[..., at] - others)
            paired = zip(("minus_others", "minus_low", "minus_high"), gap.values(), strict=True)
            own = over_seeds_and_draws(rates[..., at])
            rows.append({"source": source, "of": kind} | own | dict(paired))
        return pd.DataFrame(rows)

    def own_advantage(self, measure: str) -> dict[str, Any]:
        """The diagonal's mean less that of the other cells, with its interval and p-value.

        Each model and each set of labels is on both sides, so a better model or easier labels
        cancel. If the sources label alike, it is zero for any models at all. So items alone are
        resampled.
        """
        scores, own = self.scores(measure).mean(axis=1), np.eye(len(self.sources), dtype=bool)
        estimate, *draws = scores[:, own].mean(axis=1) - scores[:, ~own].mean(axis=1)
        error = np.nanstd(draws) if np.isfinite(estimate) else np.nan
        # Perfect models leave no error. The floor keeps rounding from counting as an effect.
        p = math.erfc(abs(estimate) / np.maximum(error, 1e-9) / math.sqrt(2))
        low, high = estimate - Z_95 * error, estimate + Z_95 * error
        return {"estimate": estimate, "low": low, "high": high, "p": p}
