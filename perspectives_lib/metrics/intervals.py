"""The two sources of 95% intervals: the bootstrap, and the jackknife over items and people.

Statistics of model scores are resampled. Those whose change with each label is known, such as
rates, κ and AUC, use the jackknife, which draws nothing and holds with few people.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack
from scipy.special import stdtrit

from perspectives_lib.errors import InputError

RESAMPLES = 1000
# How many numbers a batch of resamples may hold, and a dense table of the clusters' sums.
BATCH_CELLS, DENSE_CELLS = 200_000, 4_000_000
# With so many degrees of freedom, a variance needs none of the guards for small samples.
MANY = 30
Statistic = Callable[[np.ndarray], np.ndarray]


def seed_bootstrap(
    values: Sequence[Any],
    statistic: Statistic,
    cluster: ArrayLike,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, float]:
    """The `estimate` of a statistic of column sums, and its interval over seeds and clusters.

    `values` has one dense or sparse array a seed, and `cluster` names each row's cluster.
    `statistic` takes `(..., seeds, sums)`. To pair two models, put their columns side by side.

    Each side of the interval joins two margins as the root of their summed squares. One is the
    percentile bootstrap's over clusters, measured from its median because resampling biases macro
    F1 where an annotator has few labels. The other is the `seed_margin`.
    """
    (code,), rng = crossed_codes([cluster]), np.random.default_rng(seed)
    sums = indicators(code, code.max() + 1).T @ hstack([csr_array(rows) for rows in values])
    clusters, columns = sums.shape
    if clusters * columns <= DENSE_CELLS:
        sums = sums.toarray()
    draws, batch = [], max(BATCH_CELLS // max(clusters, columns), 8)
    for start in range(0, resamples, batch):
        drawn = rng.integers(clusters, size=(min(batch, resamples - start), clusters))
        times_drawn = np.array([np.bincount(one, minlength=clusters) for one in drawn], float)
        draws.append(statistic((times_drawn @ sums).reshape(len(drawn), len(values), -1)))

    totals = sums.sum(axis=0).reshape(len(values), -1)
    estimate, over_seeds = float(statistic(totals)), seed_margin(totals, statistic)
    low, middle, high = np.nanquantile(np.concatenate(draws), [0.025, 0.5, 0.975])
    return {
        "estimate": estimate,
        "low": estimate - math.hypot(middle - low, over_seeds),
        "high": estimate + math.hypot(high - middle, over_seeds),
    }


def seed_margin(by_seed: np.ndarray, statistic: Statistic) -> float:
    """Student's t times the jackknife's standard error over seeds, which for a mean is s / √n.

    Resampling a few seeds would give too narrow a margin. One seed gives none.
    """
    seeds = len(by_seed)
    if seeds == 1:
        return 0.0
    left_out = statistic(np.stack([np.delete(by_seed, one, axis=0) for one in range(seeds)]))
    return student(seeds - 1) * math.sqrt((seeds - 1) * left_out.var())


def student(df: float) -> float:
    """The 97.5% quantile of Student's t."""
    return float(stdtrit(df, 0.975))


@dataclass(frozen=True)
class Variance:
    """The covariance of some estimates, and the degrees of freedom that it rests on."""

    matrix: np.ndarray
    df: float

    def margin(self) -> float:
        """Half the width of a single estimate's interval."""
        return student(self.df) * math.sqrt(max(self.matrix.item(), 0))


class Jackknife:
    """Leaves out one cluster at a time, for a statistic that compares the means of some cells.

    All arguments have a value for each label. `weight` is how much the label counts in the
    statistic, by default one over its cell's size. `leverage` is how far a regression follows the
    label's cluster, where that is more than the cluster's share of the cell.

    It omits the usual factor (n - 1) / n, which makes it the CR3 estimator. That keeps a test's
    level where the people of a small group differ more than the others.
    """

    def __init__(
        self, cluster: np.ndarray, cell: np.ndarray, weight: Any = None, leverage: Any = 0
    ) -> None:
        # A part is what one cluster has in one cell.
        self.cluster, self.part = cluster, intersection(cluster, cell)
        self.sizes, self.cells = np.bincount(self.part), cell.max() + 1
        cell_of_part = np.zeros(len(self.sizes), int)
        cell_of_part[self.part] = cell
        share = self.sizes / np.bincount(cell)[cell_of_part]
        self.scale = 1 / (1 - np.maximum(share[self.part], leverage)).clip(min=1e-6)

        # Satterthwaite's degrees of freedom, from each cell's effective number of clusters.
        part_weight = share if weight is None else np.bincount(self.part, weight)
        cell_variance = np.bincount(cell_of_part, part_weight**2)
        cell_df = (1 / np.bincount(cell_of_part, share**2) - 1).clip(min=1)
        self.df = cell_variance.sum() ** 2 / (cell_variance**2 / cell_df).sum()
        if len(self.sizes) > cluster.max() + 1:  # A cluster in several cells counts once.
            self.df = min(self.df, max(_effective(np.bincount(cluster)) - 1, 1))

    def variance(self, influence: np.ndarray, kind: np.ndarray) -> Variance:
        """Of estimates that each label moves by `influence[kind]`."""
        return Variance(outer_sums(influence, kind, self.cluster, self.scale), self.df)

    def pooled_variance(self, residuals: np.ndarray, kind: np.ndarray) -> Variance:
        """Of a cluster's mean residual in a cell, if that is the same in every cell."""
        matrix = outer_sums(residuals, kind, self.part, self.scale) / (self.sizes @ self.sizes)
        return Variance(matrix, max(_effective(self.sizes) - self.cells, self.df))


def clustered_variances(
    influence: np.ndarray, kind: np.ndarray, jackknives: Sequence[Jackknife]
) -> list[Variance]:
    """The variance by each clustering of `crossed_codes`, and of two also that by both.

    That is their sum less their intersection's (Cameron, Gelbach and Miller 2011). It can come out
    too small, even negative, so callers take the least favourable of the three.
    """
    variances = [jackknife.variance(influence, kind) for jackknife in jackknives]
    if len(variances) == 1:
        return variances
    first, second, common = variances
    both = first.matrix + second.matrix - common.matrix
    uncertainty = sum(one.matrix.trace() ** 2 / one.df for one in (first, second)) or np.inf
    fewest, most = sorted([first.df, second.df])
    df = np.clip(both.trace() ** 2 / uncertainty, fewest, most)
    return [
        _without_cancelled(first, both, jackknives[0].cluster, jackknives[1].cluster),
        _without_cancelled(second, both, jackknives[1].cluster, jackknives[0].cluster),
        Variance(both, df),
    ]


def _without_cancelled(
    variance: Variance, both: np.ndarray, cluster: np.ndarray, other: np.ndarray
) -> Variance:
    """People who label few items differ by their items too, which cancels where groups share those.

    The variance by `both` leaves that part out. It is trusted as far as a cluster lacks the `other`
    clusters, and only if what remains still has `MANY` degrees of freedom.
    """
    covered = min(np.bincount(cluster)[cluster].mean() / (other.max() + 1), 1)
    reduced = covered * variance.matrix + (1 - covered) * both
    if not 0 < reduced.trace() < variance.matrix.trace():
        return variance
    df = variance.df * (reduced.trace() / variance.matrix.trace()) ** 2
    return Variance(reduced, df) if df >= MANY else variance


def outer_sums(
    values: np.ndarray, kind: np.ndarray, cluster: np.ndarray, scale: Any = 1
) -> np.ndarray:
    """Sum `scale × values[kind]` in each cluster, and add up the outer products of those sums."""
    members = csr_array(
        (scale * np.ones(len(kind)), (cluster, kind)), (cluster.max() + 1, len(values))
    )
    if members.shape[0] * values.shape[1] > DENSE_CELLS and len(values) < members.shape[0]:
        return values.T @ ((members.T @ members) @ values)  # The same, without holding the sums.
    sums = members @ values
    return sums.T @ sums


def crossed_codes(clusters: Sequence[ArrayLike]) -> list[np.ndarray]:
    """One clustering as codes; or two, and their intersection."""
    if len(clusters) not in (1, 2):
        raise InputError(f"Cluster by one column or by two; got {len(clusters)}.")
    codes = [pd.factorize(pd.Series(cluster))[0] for cluster in clusters]
    return codes if len(codes) == 1 else [*codes, intersection(*codes)]


def indicators(code: np.ndarray, columns: int) -> Any:
    """A sparse row for each code, with a 1 in that column."""
    return csr_array((np.ones(len(code)), code, np.arange(len(code) + 1)), (len(code), columns))


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each pair of codes that occurs."""
    return pd.factorize(first * (second.max() + 1) + second)[0]


def _effective(sizes: np.ndarray) -> float:
    """Kish's effective number of clusters: as many equal ones would give as precise a mean."""
    return sizes.sum() ** 2 / (sizes @ sizes)
