"""Agreement among all annotators at once. Memory follows the labels, not items × annotators."""

from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.columns import classes, select
from perspectives_lib.metrics.scores import ratio

LEVELS = ("nominal", "ordinal", "interval")


def _counts(annotations: Annotations, least: int) -> tuple[Any, np.ndarray]:
    """Sparse `(items, classes)` counts of the items with enough labels, and their totals."""
    from scipy.sparse import csr_array

    rows, known = select(annotations), classes(annotations)
    item, label = pd.factorize(rows["item"])[0], pd.Index(known).get_indexer(rows["label"])
    counts = csr_array((np.ones(len(rows)), (item, label)), (item.max() + 1, len(known)))
    raters = counts.sum(1)
    return counts[raters >= least], raters[raters >= least]


def fleiss_kappa(annotations: Annotations, *, least: int = 2) -> float:
    """Fleiss' κ over the items with at `least` so many labels. NaN if one class alone occurs.

    The number of labels may vary between items. Each item then counts once.

    >>> from perspectives_lib.data import load_demo
    >>> fleiss_kappa(load_demo(annotators=2, noise=0))  # They agree on one item in four.
    -0.5
    """
    counts, raters = _counts(annotations, max(least, 2))
    if np.count_nonzero(counts.sum(0)) < 2:
        return np.nan
    observed = (((counts**2).sum(1) - raters) / (raters * (raters - 1))).mean()
    expected = (((1 / raters) @ counts / len(raters)) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def krippendorff_alpha(annotations: Annotations, *, level: str = "nominal") -> float:
    """Krippendorff's α. NaN if no item has two labels, or if one class alone occurs among them.

    "ordinal" takes the classes in their order, and "interval" reads them as numbers.

    >>> rows = {"item": list("xxyyzz"), "annotator": ["a", "b"] * 3, "label": [1, 1, 2, 2, 1, 2]}
    >>> round(krippendorff_alpha(Annotations(pd.DataFrame(rows))), 3)
    0.444
    """
    check_choice("level", level, LEVELS)
    counts, raters = _counts(annotations, 2)
    totals = counts.sum(0)
    distance = 1 - np.eye(len(totals))
    if level != "nominal":
        place = totals.cumsum() - totals / 2 if level == "ordinal" else _numbers(annotations)
        distance = np.subtract.outer(place, place) ** 2
    # A label paired with itself is at distance zero, so the diagonal needs no correction.
    coincidences = (counts.T @ (counts / (raters - 1)[:, None])).toarray()
    observed = (coincidences * distance).sum() * (totals.sum() - 1)
    return float(1 - ratio(observed, totals @ distance @ totals))


def _numbers(annotations: Annotations) -> np.ndarray:
    names = pd.Series(classes(annotations))
    values = pd.to_numeric(names, errors="coerce")
    if values.isna().any():
        word = names[values.isna()].iloc[0]
        raise InputError(f"The interval level needs numbers, and {word!r} is a label.")
    return values.to_numpy(float)
