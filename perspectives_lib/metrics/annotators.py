"""How annotators differ: in competence, in their leanings, and in their share of the variance."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtrit

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.coded import Coded

MOST_PARTNERS, MOST_PAIRS = 20, 4_000_000
FEWEST_LABELS = 10
# A pair's weight is shrunk toward the annotator's usual one, as if by this many more items.
SHRINKAGE = 10
# The weighted correlation counts only if it lies this many standard errors above zero.
CLEARLY = 3
# A competence that is clearly under this is noise, however others do.
NEGLIGIBLE = 0.05
CONSISTENT, MINORITY, NOISE = "consistent", "minority view", "noise"
ONE_LABEL, UNCLEAR = "one label only", "unclear"
SOURCES = ["item", "annotator", "rest"]
LEANING_STEPS, MOST_COLUMNS = 8, 30


def competence(annotations: Annotations | Coded, *, level: str = "nominal") -> pd.DataFrame:
    """For each annotator: `competence`, from `low` to `high`; `agreement`; and their `pattern`.

    `agreement` is the mean correlation of their labels with another person's on the same item. It
    is 0 by chance, also for someone who always gives one label, and a steady bias leaves it as it
    is. `competence` is the same, unless it is higher, and clearly above 0, with each other person
    weighted by how the two relate on all other items. So it is also high for someone who agrees
    with a few, or who steadily says the opposite.

    The `pattern` is a "minority view" where that weighting finds far more than it does for most
    people, and "noise" where competence may be zero and is clearly under half the typical one.
    """
    coded = Coded.of(annotations)
    first, second = _partners(coded.item)
    products, varies = _products(coded, first, second, level)
    plain = _by_annotator(coded, first, products, np.ones(len(first)))
    weighted = _by_annotator(coded, first, products, _weights(coded, first, second, products))
    enough = plain["count"] >= FEWEST_LABELS
    is_better = weighted["mean"] > np.maximum(plain["mean"], CLEARLY * weighted["sem"])
    best = plain.mask(is_better & enough, weighted, axis=0)

    # No error counts as smaller than half of that by chance, so no interval has zero width.
    pairs = np.bincount(coded.annotator[first], minlength=len(best)).clip(min=1)
    margin = stdtrit(best["count"] - 1, 0.975) * np.maximum(best["sem"], 0.5 / np.sqrt(pairs))
    ends = {"competence": best["mean"], "low": best["mean"] - margin, "high": best["mean"] + margin}
    table = pd.DataFrame(ends | {"agreement": plain["mean"]}).clip(-1, 1)
    table["pattern"] = _patterns(table, margin, enough, varies)
    return table.set_axis(coded.annotators.rename("annotator"))


def _partners(item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of labels on one item, as two arrays of positions.

    An item's labels stand in a shuffled ring, and each is paired with those that follow it.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(item)), item))
    _, starts, sizes = np.unique(item[order], return_index=True, return_counts=True)
    ring_start, ring_size = starts.repeat(sizes), sizes.repeat(sizes)
    place: np.ndarray = np.arange(len(item)) - ring_start
    first, second = [], []
    for step in range(1, np.clip(MOST_PAIRS // len(item), 1, MOST_PARTNERS) + 1):
        follower = ring_start + (place + step) % ring_size
        first.append(order[ring_size > step])
        second.append(order[follower[ring_size > step]])
    return np.concatenate(first, dtype=np.int32), np.concatenate(second, dtype=np.int32)


def _products(
    coded: Coded, first: np.ndarray, second: np.ndarray, level: str
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the product of its standardised labels; and whose own labels vary.

    The first is standardised by its annotator's labels, and the second by everyone's.
    """
    vectors = coded.vectors(level)
    counted = np.bincount(first, minlength=len(coded.label)) > 0
    habits = coded.counts(coded.annotator[counted], coded.label[counted], len(coded.annotators))
    labels = habits.sum(axis=1).clip(min=1)
    means, squares = (habits @ vectors).toarray() / labels[:, None], (vectors**2).sum(axis=1)
    variances = habits @ squares / labels - (means**2).sum(axis=1)
    everyone = habits.sum(axis=0) / max(counted.sum(), 1)
    mean = everyone @ vectors
    variance = everyone @ squares - mean @ mean

    who, one, another = coded.annotator[first], coded.label[first], coded.label[second]
    dense = vectors.toarray()
    centred = dense - mean
    if level == "nominal":
        products = centred[another, one] - (means @ centred.T)[who, another]
    else:
        columns = range(dense.shape[1])
        products = sum((dense[one, k] - means[who, k]) * centred[another, k] for k in columns)
    varies = (habits > 0).sum(axis=1) > 1
    scale = np.where(varies, 1 / np.sqrt((variances * variance).clip(min=1e-24)), 0)
    return products * scale[who], varies


def _weights(
    coded: Coded, first: np.ndarray, second: np.ndarray, products: np.ndarray
) -> np.ndarray:
    """For each pair of labels, how their two annotators relate on all other items."""
    who = coded.annotator[first]
    rest = np.bincount(who, products)[who] - np.bincount(first, products)[first]
    usual = rest / (np.bincount(who)[who] - np.bincount(first)[first]).clip(min=1)
    pair = pd.factorize(who * len(coded.annotators) + coded.annotator[second])[0]
    elsewhere = np.bincount(pair, products)[pair] - products
    return (elsewhere + SHRINKAGE * usual) / (np.bincount(pair)[pair] - 1 + SHRINKAGE)


def _by_annotator(
    coded: Coded, first: np.ndarray, products: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """The `mean` over each annotator's labels of their weighted products, its `sem` and `count`."""
    size = len(coded.label)
    total = np.bincount(first, np.abs(weights), size)
    by_label = np.bincount(first, weights * products, size) / total.clip(min=1e-12)
    counted = pd.Series(by_label).where(np.bincount(first, minlength=size) > 0)
    return counted.groupby(coded.annotator).agg(["mean", "sem", "count"])


def _patterns(
    table: pd.DataFrame, margin: pd.Series, enough: pd.Series, varies: np.ndarray
) -> np.ndarray:
    """Each annotator's pattern, from their competence and its `margin` of error."""
    clear = table["low"] > 0
    least_of_able = table["low"][clear & enough].quantile(0.5)
    shared = table["agreement"] / table["competence"]
    gain = table["competence"] - table["agreement"]
    apart = (shared < 0.6 * shared[clear].quantile(0.5)) & (gain > margin)
    # Where most people guess the median is 0, so those who clearly do not also set a bar.
    typical = np.fmax(table["competence"][enough & varies].quantile(0.5), least_of_able)
    poor = table["high"] < np.fmax(typical / 2, NEGLIGIBLE)
    cases = [~enough, ~varies, clear & apart, clear, poor]
    return np.select(cases, [UNCLEAR, ONE_LABEL, MINORITY, CONSISTENT, NOISE], UNCLEAR)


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
    """The three variances, by equating sums of squares with their expectations (Henderson's I)."""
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
    vectors = coded.vectors(level)
    gave = csr_array((np.ones(len(coded.item)), (coded.item, coded.annotator)))
    by_item, by_annotator = ((counts @ vectors).toarray() for counts in (coded.votes, coded.habits))
    of_item, of_annotator = gave.sum(axis=1)[:, None], gave.sum(axis=0)[:, None]
    leanings = np.zeros_like(by_annotator)
    for _ in range(LEANING_STEPS):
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
