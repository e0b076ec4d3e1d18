"""Agreement among all annotators at once. Memory follows the labels, not items × annotators."""

from typing import Any

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.distances import as_numbers, distance_at, squared, to_each_class

# The levels at which any numbers can be read.
LEVELS = ("nominal", "ordinal", "interval")


def _counts(coded: Coded, least: int) -> tuple[Any, np.ndarray]:
    """Sparse `(items, classes)` counts of the items with enough labels, and their totals."""
    raters = coded.votes.sum(1)
    return coded.votes[raters >= least], raters[raters >= least]


def fleiss_kappa(annotations: Annotations | Coded, *, least: int = 2) -> float:
    """Fleiss' κ over the items with at `least` so many labels. NaN if one class alone occurs.

    The number of labels may vary between items. Each item then counts once.

    >>> from perspectives_lib.data import load_demo
    >>> fleiss_kappa(load_demo(annotators=2, noise=0))  # They agree on one item in four.
    -0.5
    """
    counts, raters = _counts(Coded.of(annotations), max(least, 2))
    if np.count_nonzero(counts.sum(0)) < 2:
        return np.nan
    observed = (((counts**2).sum(1) - raters) / (raters * (raters - 1))).mean()
    expected = (((1 / raters) @ counts / len(raters)) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def krippendorff_alpha(annotations: Annotations | Coded, *, level: str = "nominal") -> float:
    """Krippendorff's α. NaN if no item has two labels, or if one class alone occurs among them.

    "ordinal" takes the classes in their order, "interval" and "ratio" read them as numbers, and
    "masi" as sets.

    >>> import pandas as pd
    >>> rows = {"item": list("xxyyzz"), "annotator": ["a", "b"] * 3, "label": [1, 1, 2, 2, 1, 2]}
    >>> round(krippendorff_alpha(Annotations(pd.DataFrame(rows))), 3)
    0.444
    """
    level, coded = "masi" if level == "set" else level, Coded.of(annotations)
    check_choice("level", level, (*LEVELS, "ratio", "masi"))
    counts, raters = _counts(coded, 2)
    totals = counts.sum(0)
    if level in ("ordinal", "interval"):
        ranks = totals.cumsum() - totals / 2
        places = ranks if level == "ordinal" else as_numbers(coded.classes, level)
        distance, centre = squared(places), totals @ places / max(totals.sum(), 1)
        expected = 2 * totals.sum() * (totals @ (places - centre) ** 2)
    else:
        distance = distance_at(level, coded.classes)
        apart = totals.sum() - totals if level == "nominal" else to_each_class(distance, totals)
        expected = totals @ apart
    if np.count_nonzero(totals) < 2:
        return np.nan
    # A label paired with itself is at distance zero, so the diagonal needs no correction.
    coincidences = (counts.T @ (counts / (raters - 1)[:, None])).tocoo()
    observed = coincidences.data @ distance(coincidences.row, coincidences.col)
    return float(1 - observed * (totals.sum() - 1) / expected)
