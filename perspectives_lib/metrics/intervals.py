"""Cluster-bootstrap intervals for statistics that are functions of sums."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perspectives_lib.errors import InputError

RESAMPLES = 1000
Z_95 = 1.959964
Statistic = Callable[[np.ndarray], np.ndarray]


def _resample(
    values: np.ndarray,
    statistic: Statistic,
    codes: np.ndarray,
    rng: np.random.Generator,
    count: int,
) -> np.ndarray:
    size = codes.max() + 1
    sums = np.zeros((size, values.shape[1]))
    np.add.at(sums, codes, values)
    totals = [
        np.bincount(rng.integers(size, size=size), minlength=size) @ sums for _ in range(count)
    ]
    draws = statistic(np.array(totals))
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
    if len(clusters) not in (1, 2):
        raise InputError(f"Cluster by one column or by two; got {len(clusters)}.")
    estimate = float(statistic(values.sum(0)))
    codes = [pd.factorize(np.asarray(cluster))[0] for cluster in clusters]
    if not resamples or np.isnan(estimate) or min(code.max() for code in codes) < 1:
        return {"estimate": estimate, "low": np.nan, "high": np.nan}
    if len(codes) == 2:
        codes.append(pd.factorize(codes[0] * (codes[1].max() + 1) + codes[1])[0])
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
    values: np.ndarray,
    statistic: Statistic,
    cluster: ArrayLike,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, float]:
    """As `bootstrap`, for `(seeds, rows, sums)` values: seeds and clusters are both resampled.

    `statistic` takes `(..., seeds, sums)`. To pair two models, put their sums side by side. With
    few seeds the interval is too narrow, and with one it covers the rows alone.
    """
    codes = pd.factorize(np.asarray(cluster))[0]
    size, seeds, rng = codes.max() + 1, len(values), np.random.default_rng(seed)
    weights = rng.multinomial(size, np.full(size, 1 / size), resamples)[:, codes].astype(float)
    totals = (weights @ values).swapaxes(0, 1)
    drawn = rng.integers(seeds, size=(resamples, seeds, 1))
    low, high = np.nanquantile(statistic(np.take_along_axis(totals, drawn, 1)), [0.025, 0.975])
    return {"estimate": float(statistic(values.sum(1))), "low": float(low), "high": float(high)}
