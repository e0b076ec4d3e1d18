"""Where the variation in labels comes from, and how many annotators an item needs."""

import math
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.coded import Coded

SOURCES = ["item", "annotator", "rest"]
ROUNDS = 8
MOST_COLUMNS = 30


def variance_shares(
    annotations: Annotations | Coded,
    *,
    level: str = "nominal",
    attributes: pd.DataFrame | None = None,
) -> pd.Series:
    """The shares of "item", "annotator" and the "rest", in a model of crossed random effects.

    They are moment estimates, which take time linear in the labels. On a scale they are of the
    ratings. Otherwise they are of each label's yes or no, summed over labels. An annotator's share
    is their overall leaning: a different view of single items is in the rest. The item's share is
    the intraclass correlation ICC(2,1).

    Args:
        attributes: One row an annotator. Each column gets the part of the annotators' share that
            it explains alone.

    >>> rows = {"item": list("xxyy"), "annotator": list("abab"), "label": [1, 2, 4, 5]}
    >>> variance_shares(Annotations(pd.DataFrame(rows)), level="interval").round(2).tolist()
    [0.9, 0.1, 0.0]
    """
    coded = Coded.of(annotations)
    vectors = coded.vectors(level)
    parts = pd.Series(_components(coded, vectors), SOURCES)
    total = parts.sum(skipna=False)
    if not total > 1e-12:
        return parts * np.nan
    if attributes is not None and attributes.shape[1] and vectors.shape[1] <= MOST_COLUMNS:
        leanings = pd.DataFrame(annotator_leanings(coded, level), coded.annotators)
        explained = attributes.reindex(coded.annotators).apply(_between_groups, args=(leanings,))
        parts = pd.concat([parts, explained.clip(0, parts["annotator"])])
    return parts / total


def _components(coded: Coded, vectors: Any) -> np.ndarray:
    """Equate the sums of squares within items, within annotators and in all with their means."""
    size, used = len(coded.label), coded.votes.sum(axis=0)
    squares = used @ (vectors**2).sum(axis=1)
    total = squares - ((used @ vectors) ** 2).sum() / size
    within, freedom, spread = [], [], []
    for counts in (coded.votes, coded.habits):
        labels = counts.sum(axis=1)
        within.append(squares - (((counts @ vectors) ** 2).sum(axis=1) / labels).sum())
        freedom.append(size - len(labels))
        spread.append(size - (labels**2).sum() / size)
    expected = [[0, freedom[0], freedom[0]], [freedom[1], 0, freedom[1]], [*spread, size - 1]]
    if not freedom[0]:
        return np.full(3, np.nan)
    if np.linalg.matrix_rank(expected) < 3:  # Anonymous labels: nobody's leaning can be seen.
        rest = within[0] / freedom[0]
        item = (total - (size - 1) * rest) / spread[0] if spread[0] else np.nan
        return np.array([max(item, 0), 0, rest])
    return np.linalg.solve(expected, [*within, total]).clip(min=0)


def annotator_leanings(coded: Coded, level: str) -> np.ndarray:
    """`(annotators, columns of Coded.vectors)`: each one's excess over others on their items."""
    from scipy.sparse import csr_array

    vectors = coded.vectors(level)
    gave = csr_array((np.ones(len(coded.item)), (coded.item, coded.annotator)))
    by_item, by_annotator = ((counts @ vectors).toarray() for counts in (coded.votes, coded.habits))
    of_item, of_annotator = gave.sum(axis=1)[:, None], gave.sum(axis=0)[:, None]
    leanings = np.zeros_like(by_annotator)
    for _ in range(ROUNDS):
        items = (by_item - gave @ leanings) / of_item
        leanings = (by_annotator - gave.T @ items) / of_annotator
    return leanings


def _between_groups(group: pd.Series, leanings: pd.DataFrame) -> float:
    """The variance between groups' mean leanings, less what chance alone would put there."""
    known = leanings[group.notna()]
    means = known.groupby(group.dropna()).transform("mean")
    groups = group.nunique()
    if len(known) <= groups:
        return np.nan
    between = ((means - known.mean()) ** 2).to_numpy().sum()
    within = ((known - means) ** 2).to_numpy().sum() / (len(known) - groups)
    return (between - (groups - 1) * within) / len(known)


def reliability_of_mean(icc: float, annotators: Any) -> Any:
    """Spearman and Brown's formula: the reliability of the mean of so many annotators' labels."""
    return annotators * icc / (1 + (annotators - 1) * icc)


def annotators_needed(icc: float, wanted: float = 0.8) -> float:
    """How many labels an item needs for the `wanted` reliability. NaN if no number will do.

    >>> annotators_needed(0.3)
    10
    """
    if not icc > 0:
        return np.nan
    return max(math.ceil(round(wanted * (1 - icc) / (icc * (1 - wanted)), 9)), 1)
