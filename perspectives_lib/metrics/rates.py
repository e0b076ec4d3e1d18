"""How often groups give a label."""

from itertools import combinations

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.clustered_means import clustered_means
from perspectives_lib.metrics.columns import Columns, names, positive_class, select, split_by
from perspectives_lib.metrics.intervals import RESAMPLES, bootstrap
from perspectives_lib.metrics.scores import ratio


def _rate(sums: np.ndarray) -> np.ndarray:
    return ratio(sums[..., 0], sums[..., 1])


def _difference(sums: np.ndarray) -> np.ndarray:
    return _rate(sums[..., 2:]) - _rate(sums[..., :2])


def _hits_and_trials(rows: pd.DataFrame, positive: str) -> np.ndarray:
    return np.column_stack([rows["label"] == positive, np.ones(len(rows))])


def label_rates(
    annotations: Annotations,
    by: Columns,
    *,
    positive: str | None = None,
    cluster: Columns = ("item", "annotator"),
    resamples: int = RESAMPLES,
) -> pd.DataFrame:
    """The share of `positive` labels for each value of `by`: `estimate`, `low` and `high`.

    The intervals are those of `clustered_means`. They draw nothing, and `resamples=0` omits them.

    >>> from perspectives_lib.data import load_demo
    >>> label_rates(load_demo(noise=0), "group", positive="yes")["estimate"].tolist()
    [0.625, 0.375]
    """
    from scipy.sparse import csr_array

    frame, positive = select(annotations, by, cluster), positive_class(annotations, positive)
    results = []
    for key, rows in split_by(frame, by):
        hits = csr_array(_hits_and_trials(rows, positive)[:, :1])
        found = clustered_means(hits, [rows[name] for name in names(cluster)], shares=True)
        rate = found.iloc[0].to_dict() | ({} if resamples else {"low": np.nan, "high": np.nan})
        results.append(key | {"labels": len(rows)} | rate)
    return pd.DataFrame(results)


def rate_differences(
    annotations: Annotations,
    group: str,
    *,
    condition: Columns = None,
    positive: str | None = None,
    cluster: Columns = ("item", "annotator"),
    resamples: int = RESAMPLES,
) -> pd.DataFrame:
    """For each pair of groups in each condition, the `second`'s rate minus the `first`'s.

    >>> from perspectives_lib.data import load_demo
    >>> rate_differences(load_demo(noise=0), "group")[["first", "second", "estimate"]]
      first second  estimate
    0     A      B     -0.25
    """
    frame = select(annotations, group, condition, cluster)
    positive = positive_class(annotations, positive)
    results = []
    for key, rows in split_by(frame, condition):
        for (first, a), (second, b) in combinations(rows.groupby(group, observed=True), 2):
            both = pd.concat([a, b])
            values = _hits_and_trials(both, positive)
            in_first = (np.arange(len(both)) < len(a))[:, None]
            values = np.hstack([values * in_first, values * ~in_first])
            clusters = [both[name] for name in names(cluster)]
            gap = bootstrap(values, _difference, clusters, resamples=resamples)
            results.append(key | {"first": first, "second": second} | gap)
    columns = [*names(condition), "first", "second", "estimate", "low", "high"]
    return pd.DataFrame(results, columns=columns)
