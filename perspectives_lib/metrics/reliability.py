"""Agreement among all annotators at once, and how far apart two labels are at each level."""

from collections.abc import Callable
from typing import Any

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import membership, numbers
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.coded import Coded, level_of
from perspectives_lib.metrics.scores import ratio

# The levels at which any numbers can be read.
LEVELS = ("nominal", "ordinal", "interval")
# From two arrays of class positions, which broadcast.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]
PAIRS_AT_ONCE = 1_000_000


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


def krippendorff_alpha(annotations: Annotations | Coded, *, level: str | None = None) -> float:
    """Krippendorff's α. NaN if no item has two labels, or if one class alone occurs among them.

    The `level` is the task's unless one is named. "ordinal" takes the classes in their order,
    "interval" and "ratio" read them as numbers, and "masi" as sets.

    >>> import pandas as pd
    >>> rows = {"item": list("xxyyzz"), "annotator": ["a", "b"] * 3, "label": [1, 1, 2, 2, 1, 2]}
    >>> round(krippendorff_alpha(Annotations(pd.DataFrame(rows))), 3)
    0.444
    """
    coded = Coded.of(annotations)
    if level is None:
        level = level_of(annotations) if isinstance(annotations, Annotations) else "nominal"
    if level == "set":
        level = "masi"
    check_choice("level", level, (*LEVELS, "ratio", "masi"))
    counts, raters = _counts(coded, 2)
    totals = counts.sum(0)
    if level in ("ordinal", "interval"):
        ranks = totals.cumsum() - totals / 2
        places = ranks if level == "ordinal" else _as_numbers(coded.classes, level)
        distance, centre = squared(places), totals @ places / max(totals.sum(), 1)
        expected = 2 * totals.sum() * (totals @ (places - centre) ** 2)
    else:
        distance = distance_at(level, coded.classes)
        apart = totals.sum() - totals if level == "nominal" else _to_each_class(distance, totals)
        expected = totals @ apart
    if np.count_nonzero(totals) < 2:
        return np.nan
    # A label paired with itself is at distance zero, so the diagonal needs no correction.
    coincidences = (counts.T @ (counts / (raters - 1)[:, None])).tocoo()
    observed = coincidences.data @ distance(coincidences.row, coincidences.col)
    return float(1 - observed * (totals.sum() - 1) / expected)


def squared(places: np.ndarray) -> Distance:
    """The squared gap between classes at these places."""
    return lambda first, second: (places[first] - places[second]) ** 2


def distance_at(level: str, classes: tuple[str, ...]) -> Distance:
    """The "nominal", "ratio" or "masi" distance."""
    if level in ("masi", "set"):
        return _masi(classes)
    if level == "ratio":
        x = _as_numbers(classes, level)
        return lambda a, b: np.nan_to_num(ratio(x[a] - x[b], x[a] + x[b])) ** 2
    return lambda first, second: (first != second).astype(float)


def _masi(classes: tuple[str, ...]) -> Distance:
    """Passonneau's distance between sets: 1 less Jaccard's index times a weight.

    The weight is 1 for equal sets, 2/3 where one holds the other, and 1/3 where they overlap.

    >>> _masi(("a", "a,b", "b,c"))(np.array(1), np.arange(3)).round(3).tolist()
    [0.667, 0.0, 0.889]
    """
    tags = membership(classes).to_numpy(float)
    size = tags.sum(axis=1)

    def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        common = np.einsum("...t,...t->...", tags[first], tags[second])
        either = size[first] + size[second] - common
        weight = np.where(common == np.minimum(size[first], size[second]), 2 / 3, 1 / 3)
        return np.where(common == either, 0, 1 - weight * common / either.clip(min=1))

    return distance


def _as_numbers(classes: tuple[str, ...], level: str) -> np.ndarray:
    """The classes as the numbers that the interval and ratio levels need."""
    values = numbers(classes)
    if values is None:
        word = next((name for name in classes if numbers([name]) is None), classes[-1])
        raise InputError(f"The {level} level needs numbers, and {word!r} is a label.")
    if level == "ratio" and values.min() < 0:
        raise InputError(f"The ratio level allows no negative number, such as {values.min():g}.")
    return values


def _to_each_class(distance: Distance, weights: np.ndarray) -> np.ndarray:
    """Each class's summed distance to the weighted classes, without holding all their pairs."""
    every = np.arange(len(weights))
    blocks = np.array_split(every, 1 + len(every) ** 2 // PAIRS_AT_ONCE)
    return np.concatenate([distance(rows[:, None], every) @ weights for rows in blocks])
