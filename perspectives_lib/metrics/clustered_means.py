"""Shares and means whose intervals hold with few people. Each pass is linear in the labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perspectives_lib.metrics.intervals import crossed_codes


def clustered_means(values: Any, clusters: Sequence[ArrayLike], *, shares: bool) -> pd.DataFrame:
    """For each column of sparse `(labels, columns)` values: `estimate`, `low` and `high`.

    The variance is the jackknife's over clusters. With two crossed clusterings it is their sum less
    that of their intersection, and at least the larger. The quantile is Student's, on the effective
    number of clusters. For `shares`, the interval is Wilson's at the number of independent labels
    that would vary so much. One cluster gives no interval.
    """
    from scipy.special import stdtrit

    codes, size = crossed_codes(clusters), values.shape[0]
    mean = values.sum(axis=0) / size
    counts = [np.bincount(code) for code in codes]
    if min(map(len, counts)) < 2:
        return pd.DataFrame({"estimate": mean, "low": np.nan, "high": np.nan})
    variance, *others = (_jackknife(values, mean, code) for code in codes)
    if others:
        variance = np.max([variance + others[0] - others[1], variance, others[0]], axis=0)
    effective = min(size**2 / (own**2).sum() for own in counts)
    quantile = stdtrit(max(effective - 1, 1), 0.975)
    if not shares:
        margin = quantile * np.sqrt(variance)
        return pd.DataFrame({"estimate": mean, "low": mean - margin, "high": mean + margin})

    spread = mean * (1 - mean)
    independent = np.minimum(spread / (variance + 1e-15), size)
    pull = quantile**2 / np.where(spread > 0, independent, effective)
    centre = (mean + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    low, high = np.clip(centre - margin, 0, mean), np.clip(centre + margin, mean, 1)
    return pd.DataFrame({"estimate": mean, "low": low, "high": high})


def _jackknife(values: Any, mean: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """Leaving out a cluster of n labels with sum s moves the mean by (n × mean - s) / (N - n)."""
    from scipy.sparse import csr_array

    size, labels = len(cluster), np.bincount(cluster)
    sums = csr_array((np.ones(size), (cluster, np.arange(size)))) @ values
    weight = (1 - 1 / len(labels)) / (size - labels) ** 2
    squares = weight @ sums**2 - 2 * mean * ((weight * labels) @ sums)
    return (squares + mean**2 * (weight @ labels**2)).clip(min=0)
