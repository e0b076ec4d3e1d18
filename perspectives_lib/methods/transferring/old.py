"""Cluster-bootstrap intervals for statistics that are functions of sums."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perspectives_lib.errors import InputError

RESAMPLES = 1000
AT_ONCE = 50
Z_95 = 1.959964
Statistic = Callable[[np.ndarray], np.ndarray]


def crossed_codes(clusters: Sequence[ArrayLike]) -> list[np.ndarray]:
    """One clustering as codes; or two, and their intersection."""
    if len(clusters) not in (1, 2):
        raise InputError(f"Cluster by one column or by two; got {len(clusters)}.")
    codes = [pd.factorize(pd.Series(cluster))[0] for cluster in clusters]
    if len(codes) == 2:
        codes.append(pd.factorize(codes[0] * (codes[1].max() + 1) + codes[1])[0])
    return codes


def _resample(
    values: np.ndarray,
    statistic: Statistic,
    codes: np.ndarray,
    rng: np.random.Generator,
    count: int,
) -> np.ndarray:
    """Clusters with equal sums are drawn as one kind, so that large data cost little more."""
    sums, kinds = np.unique(pd.DataFrame(values).groupby(codes).sum(), axis=0, return_counts=True)
    shares = kinds / kinds.sum()
    sizes = np.diff(np.r_[0:count:AT_ONCE, count])
    draws = np.concatenate(
        [statistic(rng.multinomial(kinds.sum(), shares, n) @ sums) for n in sizes]
    )
    return draws[np.isfinite(draws)]


def bootstrap(
    values: np.ndarray,
    statistic: Statistic,
    clusters: Sequence[ArrayLike],
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, float]:
    """The `estimate` of `statistic(values.sum(0))`, and a 95% interval from `low` to `high`.

    With one clustering of the rows, the interval is the percentile one. With two crossed ones it
    is normal, with the variance of Cameron, Gelbach and Miller (2011): the two one-way variances,
    less that of their intersection, and at least the smaller of the two. A single cluster, or no
    `resamples`, gives no interval.
    """
    estimate, codes = float(statistic(values.sum(0))), crossed_codes(clusters)
    if not resamples or np.isnan(estimate) or min(code.max() for code in codes) < 1:
        return {"estimate": estimate, "low": np.nan, "high": np.nan}
    rng = np.random.default_rng(seed)
    draws = [_resample(values, statistic, code, rng, resamples) for code in codes]
    if len(draws) == 1:
        low, high = np.quantile(draws[0], [0.025, 0.975])
    else:
        first, second, both = (draw.var() for draw in draws)
        margin = Z_95 * np.sqrt(max(first + second - both, min(first, second)))
        low, high = estimate - margin, estimate + margin
    return {"estimate": estimate, "low": float(low), "high": float(high)}


def seed_bootstrap(
    values: Sequence[Any],
    statistic: Statistic,
    cluster: ArrayLike,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, float]:
    """As `bootstrap`, for one dense or sparse array a seed. It covers seeds and clusters.

    `statistic` takes `(..., seeds, sums)`. To pair two models, put their sums side by side.

    Each side of the interval joins two margins as the root of their summed squares. One is the
    percentile bootstrap's over clusters, measured from its median because resampling biases macro
    F1 where an annotator has few labels. The other is Student's over seeds: resampling a few seeds
    would make the interval too narrow. With one seed the interval covers the clusters alone.
    """
    (codes,), rng = crossed_codes([cluster]), np.random.default_rng(seed)
    size, draws = codes.max() + 1, []
    for count in np.diff(np.r_[0:resamples:AT_ONCE, resamples]):
        weights = rng.multinomial(size, np.full(size, 1 / size), count)[:, codes].astype(float)
        draws.append(statistic(np.stack([weights @ rows for rows in values], axis=1)))
    totals = np.stack([rows.sum(0) for rows in values])
    return _joined(float(statistic(totals)), np.concatenate(draws), _seed_margin(totals, statistic))


def over_seeds_and_draws(values: np.ndarray) -> dict[str, float]:
    """As `seed_bootstrap`, from `(1 + resamples, seeds)` values. The first row is not resampled."""
    estimate, *draws = values.mean(axis=1)
    if np.isnan(estimate) or not draws:
        return {"estimate": estimate, "low": np.nan, "high": np.nan}
    return _joined(estimate, np.array(draws), _seed_margin(values[0], lambda own: own.mean(-1)))


def _joined(estimate: float, draws: np.ndarray, over_seeds: float) -> dict[str, float]:
    low, middle, high = np.nanquantile(draws, [0.025, 0.5, 0.975])
    return {
        "estimate": estimate,
        "low": estimate - math.hypot(middle - low, over_seeds),
        "high": estimate + math.hypot(high - middle, over_seeds),
    }


def _seed_margin(totals: np.ndarray, statistic: Statistic) -> float:
    """Student's t times the jackknife's standard error, which for a mean is s / √n."""
    from scipy.special import stdtrit

    seeds = len(totals)
    if seeds == 1:
        return 0.0
    left_out = statistic(np.stack([np.delete(totals, one, axis=0) for one in range(seeds)]))
    error = math.sqrt((seeds - 1) * left_out.var())
    return float(stdtrit(seeds - 1, 0.975)) * error
