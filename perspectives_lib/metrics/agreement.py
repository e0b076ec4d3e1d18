"""Agreement between annotators, or between groups of them."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.columns import Columns, classes, names, select, split_by
from perspectives_lib.metrics.intervals import RESAMPLES, Statistic, bootstrap
from perspectives_lib.metrics.scores import positive_f1, ratio


def cohen_kappa(confusion: np.ndarray) -> np.ndarray:
    """Cohen's κ of `(..., classes, classes)` counts. NaN if both raters give one same label."""
    total = confusion.sum((-2, -1))
    observed = np.trace(confusion, axis1=-2, axis2=-1) * total
    expected = (confusion.sum(-1) * confusion.sum(-2)).sum(-1)
    return ratio(observed - expected, total**2 - expected)


MEASURES = {"kappa": cohen_kappa, "f1": positive_f1}


def item_confusions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`(items, classes²)`: each item's part of the confusion of two `(items, classes)` shares."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), first.shape[1] ** 2)


def of_confusions(measure: str, size: int) -> Statistic:
    """A measure of summed `item_confusions`. Of several side by side, the mean of the measure."""
    return lambda sums: MEASURES[measure](sums.reshape(*sums.shape[:-1], -1, size, size)).mean(-1)


def pairwise_agreement(
    annotations: Annotations,
    by: str = "annotator",
    *,
    condition: Columns = None,
    measure: str = "kappa",
    mean: bool = False,
    resamples: int = RESAMPLES,
) -> pd.DataFrame:
    """Cohen's "kappa", or the second class's "f1", for each pair of annotators or groups.

    A pair is compared on the `items` that both labelled, and the interval resamples those. Where
    a group has several labels for an item, they share that item's weight. An undefined value is
    NaN, with the reason in `note`. With `mean`, one row a condition gives the mean over its pairs
    with a defined value.

    >>> from perspectives_lib.data import load_demo
    >>> two = load_demo(annotators=2, noise=0)
    >>> pairwise_agreement(two)[["first", "second", "items", "estimate"]].round(2)
              first        second  items  estimate
    0  synthetic-A1  synthetic-B1    240     -0.41
    """
    check_choice("measure", measure, MEASURES)
    frame, known = select(annotations, by, condition), classes(annotations)
    if measure == "f1" and len(known) != 2:
        raise InputError(f"F1 between annotators needs two classes; there are {len(known)}.")
    statistic = of_confusions(measure, len(known))
    results = []
    for key, rows in split_by(frame, condition):
        shares = {rater: _shares(own, known) for rater, own in rows.groupby(by, observed=True)}
        pairs: Iterable[tuple[tuple[str, str], pd.DataFrame]] = (
            ((a, b), _common_items(shares[a], shares[b])) for a, b in combinations(shares, 2)
        )
        if mean:
            defined = [x for _, x in pairs if np.isfinite(statistic(x.to_numpy().sum(0)))]
            joined = pd.concat(defined, axis=1).fillna(0) if defined else pd.DataFrame()
            pairs = [(("all", "all"), joined)]
        for (first, second), values in pairs:
            pair = {"first": first, "second": second, "items": len(values)}
            results.append(key | pair | _estimate(values, statistic, resamples))
    columns = ["first", "second", "items", "estimate", "low", "high", "note"]
    return pd.DataFrame(results, columns=[*names(condition), *columns])


def _shares(rows: pd.DataFrame, known: tuple[str, ...]) -> pd.DataFrame:
    shares = rows.groupby("item")["label"].value_counts(normalize=True).unstack(fill_value=0)
    return shares.reindex(columns=known, fill_value=0)


def _common_items(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    first, second = first.align(second, join="inner")
    return pd.DataFrame(item_confusions(first.to_numpy(), second.to_numpy()), first.index)


def _estimate(values: pd.DataFrame, statistic: Statistic, resamples: int) -> dict[str, object]:
    if values.empty:
        return {"estimate": np.nan, "note": "no item in common"}
    result = bootstrap(values.to_numpy(), statistic, [values.index], resamples=resamples)
    undefined = np.isnan(result["estimate"])
    return {**result, "note": "both always give the same one label" if undefined else ""}
