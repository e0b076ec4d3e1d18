"""Cohen's κ for many pairs, plain or weighted, with intervals that need no resampling."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.metrics.coded import Coded

# Pairs with fewer items in common get no interval, and with fewer still no κ.
FEWEST_FOR_INTERVAL, FEWEST_FOR_KAPPA = 10, 4
COLUMNS = ["first", "second", "items", "estimate", "low", "high", "note"]


def kappas(coded: Coded, rater: np.ndarray, names: pd.Index, apart: np.ndarray) -> pd.DataFrame:
    """As `pairwise_agreement`, for the raters that `rater` gives each label, as positions.

    `apart` holds the distance between each two classes. The interval is Student's, from each item's
    influence on κ.
    """
    from scipy.sparse import csr_array

    shares, labelled = {}, {}
    for at in np.unique(rater):
        item, label = coded.item[rater == at], coded.label[rater == at]
        labelled[at], row, labels = np.unique(item, return_inverse=True, return_counts=True)
        shares[at] = csr_array((1 / labels[row], (row, label)), (len(labels), len(apart)))
    rows = []
    for a, b in combinations(shares, 2):
        _, in_a, in_b = np.intersect1d(labelled[a], labelled[b], True, return_indices=True)
        pair = {"first": names[a], "second": names[b], "items": len(in_a)}
        rows.append(pair | _kappa(shares[a][in_a], shares[b][in_b], apart))
    return pd.DataFrame(rows, columns=COLUMNS)


def _kappa(first: Any, second: Any, apart: np.ndarray) -> dict[str, object]:
    from scipy.special import stdtrit

    items = first.shape[0]
    if not items:
        return {"note": "no item in common"}
    to_first, to_second = (apart @ own.sum(axis=0) / items for own in (first, second))
    expected = to_second @ first.sum(axis=0) / items
    if expected < 1e-12:
        return {"note": "both always give the same one label"}
    few = f"only {items} item{'s' * (items > 1)} in common"
    if items < FEWEST_FOR_KAPPA:
        return {"note": few}
    disagreement = (second * (first @ apart)).sum(axis=1)
    kappa = 1 - disagreement.mean() / expected
    if items < FEWEST_FOR_INTERVAL:
        return {"estimate": kappa, "note": few}

    influence = ((1 - kappa) * (first @ to_second + second @ to_first) - disagreement) / expected
    margin = stdtrit(items - 1, 0.975) * influence.std(ddof=1) / np.sqrt(items)
    if margin < 1e-9:  # No item moves κ, as when all agree. Three in so many still might.
        margin = min(3 / items * apart[apart > 0].mean() / expected, 1)
    ends = {"low": max(kappa - margin, -1), "high": min(kappa + margin, 1)}
    return {"estimate": kappa, **ends, "note": ""}
