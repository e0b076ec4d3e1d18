"""The official measures of the LeWiDi shared tasks. Each is averaged within an item first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, distances, membership, points
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.columns import classes, select
from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import predicted_codes, ratio

# The level that each measure of annotators' own labels stands for.
OF_LABELS = {"error_rate": "nominal", "absolute_distance": "ordinal", "set_error_rate": "set"}
OF_SHARES = ("manhattan", "wasserstein", "set_manhattan", "cross_entropy")


def official_measures(level: str) -> list[str]:
    """A level's measures: that of each annotator's label, then those of the item's distribution."""
    if level in ORDERED:
        return ["absolute_distance", "wasserstein"]
    return ["set_error_rate", "set_manhattan"] if level == "set" else ["error_rate", "manhattan"]


def by_item(annotations: Annotations, predictions: pd.DataFrame, measure: str) -> pd.Series:
    """A measure for each item. Those of distributions need the columns `share(LABEL)`."""
    check_choice("measure", measure, [*OF_LABELS, *OF_SHARES])
    rows, known = select(annotations), classes(annotations)
    true = pd.Index(known).get_indexer(rows["label"])
    if measure in OF_LABELS:
        cost = distances(known, OF_LABELS[measure])[true, predicted_codes(annotations, predictions)]
        return pd.Series(cost).groupby(rows["item"].to_numpy()).mean()

    observed = pd.DataFrame(np.eye(len(known))[true]).groupby(rows["item"].to_numpy()).mean()
    shares = predictions.drop_duplicates("item").set_index("item")
    expected = shares.loc[observed.index, [f"share({name})" for name in known]].to_numpy()
    return pd.Series(_apart(observed.to_numpy(), expected, known, measure), observed.index)


def _apart(
    observed: np.ndarray, expected: np.ndarray, known: tuple[str, ...], measure: str
) -> np.ndarray:
    gap = observed - expected
    if measure == "wasserstein":
        return np.abs(gap.cumsum(axis=1))[:, :-1] @ np.diff(points(known))
    if measure == "set_manhattan":  # Each label's no is as far off as its yes.
        return 2 * np.abs(gap @ membership(known).to_numpy()).mean(axis=1)
    if measure == "cross_entropy":  # As LeWiDi 2023 clips it.
        return -(observed * np.log(expected.clip(1e-12, 1 - 1e-12) + 1e-9)).sum(axis=1)
    return np.abs(gap).sum(axis=1)


def lewidi_interval(
    annotations: Annotations,
    predictions: Sequence[pd.DataFrame],
    measure: str,
    *,
    minus: Sequence[pd.DataFrame] | None = None,
) -> dict[str, float]:
    """A measure on one task, from one table of predictions a seed. Lower is better.

    `minus` is another model's predictions for the same seeds, to get the paired difference.

    >>> rows = pd.DataFrame({"item": [1, 1, 2], "annotator": ["a", "b", "a"], "label": [1, 4, 2]})
    >>> always_two = [rows.assign(label=2)]
    >>> lewidi_interval(Annotations(rows), always_two, "absolute_distance")["estimate"]
    0.1875
    """
    seeds = [by_item(annotations, table, measure) for table in predictions]
    if minus:
        others = [by_item(annotations, table, measure) for table in minus]
        seeds = [own - other for own, other in zip(seeds, others, strict=True)]
    values = [np.column_stack([seed, np.ones(len(seed))]) for seed in seeds]
    return seed_bootstrap(values, lambda sums: ratio(*sums.T).T.mean(axis=-1), seeds[0].index)
