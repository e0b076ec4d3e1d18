"""Whose labels follow the items, and whose are noise. A minority view is not noise."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED
from perspectives_lib.metrics.coded import Coded

MOST_PARTNERS, MOST_PAIRS = 20, 4_000_000
FEWEST_LABELS = 10
# A pair's weight is shrunk toward the annotator's usual one, as if by this many more items.
SHRINKAGE = 10
# The weighted correlation counts only if it lies this many standard errors above zero.
CLEARLY = 3
CONSISTENT, MINORITY, NOISE = "consistent", "minority view", "noise"
ONE_LABEL, UNCLEAR = "one label only", "unclear"


def competence(annotations: Annotations | Coded, *, level: str = "nominal") -> pd.DataFrame:
    """For each annotator: `competence`, from `low` to `high`; `agreement`; and their `pattern`.

    `agreement` is the mean correlation of their labels with another person's on the same item. It
    is 0 by chance, also for someone who always gives one label, and a steady bias leaves it as it
    is. `competence` is the same, unless it is higher, and clearly above 0, with each other person
    weighted by how the two relate on all other items. So it is also high for someone who agrees
    with a few, or who steadily says the opposite.

    The `pattern` is a "minority view" where that weighting finds far more than it does for most
    people, and "noise" where competence may be zero and is clearly under half the median.
    """
    from scipy.special import stdtrit

    coded = Coded.of(annotations)
    own, other = _partners(coded.item)
    products, varies = _products(coded, own, other, level)
    plain = _by_annotator(coded, own, products, np.ones(len(own)))
    weighted = _by_annotator(coded, own, products, _weights(coded, own, other, products))
    enough = plain["count"] >= FEWEST_LABELS
    is_better = weighted["mean"] > np.maximum(plain["mean"], CLEARLY * weighted["sem"])
    best = plain.mask(is_better & enough, weighted, axis=0)

    # No error counts as smaller than half of that by chance, so no interval has zero width.
    pairs = np.bincount(coded.annotator[own], minlength=len(best)).clip(min=1)
    margin = stdtrit(best["count"] - 1, 0.975) * np.maximum(best["sem"], 0.5 / np.sqrt(pairs))
    ends = {"competence": best["mean"], "low": best["mean"] - margin, "high": best["mean"] + margin}
    table = pd.DataFrame(ends | {"agreement": plain["mean"]}).clip(-1, 1)
    table["pattern"] = _patterns(table, margin, enough, varies)
    return table.set_axis(coded.annotators.rename("annotator"))


def _partners(item: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each label with each other label of its item, or with a fixed draw from many."""
    order = np.lexsort((np.random.default_rng(0).random(len(item)), item))
    sizes = np.bincount(item)
    size, start = sizes[item[order]], (sizes.cumsum() - sizes)[item[order]]
    own, other = [], []
    for step in range(1, min(MOST_PARTNERS, max(MOST_PAIRS // len(item), 1)) + 1):
        at = np.flatnonzero(size > step)
        own.append(order[at])
        other.append(order[start[at] + (at - start[at] + step) % size[at]])
    return np.concatenate(own, dtype=np.int32), np.concatenate(other, dtype=np.int32)


def _products(
    coded: Coded, own: np.ndarray, other: np.ndarray, level: str
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the product of its standardised labels; and whose own labels vary.

    The first is standardised by its annotator's labels, and the second by everyone's.
    """
    vectors = coded.vectors(level)
    counted = np.bincount(own, minlength=len(coded.label)) > 0
    habits = coded.counts(coded.annotator[counted], coded.label[counted], len(coded.annotators))
    labels = habits.sum(axis=1).clip(min=1)
    means, squares = (habits @ vectors).toarray() / labels[:, None], (vectors**2).sum(axis=1)
    variances = habits @ squares / labels - (means**2).sum(axis=1)
    everyone = habits.sum(axis=0) / max(counted.sum(), 1)
    mean = everyone @ vectors
    variance = everyone @ squares - mean @ mean

    who, first, second = coded.annotator[own], coded.label[own], coded.label[other]
    if level in ORDERED:
        places = coded.places()
        products = (places[first] - means[who, 0]) * (places[second] - mean[0])
    else:
        centred = vectors.toarray() - mean
        products = (vectors @ centred.T)[first, second] - (means @ centred.T)[who, second]
    varies = (habits > 0).sum(axis=1) > 1
    scale = varies / np.sqrt((variances * variance).clip(min=1e-24))
    return products * scale[who], varies


def _weights(coded: Coded, own: np.ndarray, other: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Each pair's mean product on all other items."""
    who = coded.annotator[own]
    rest = np.bincount(who, products)[who] - np.bincount(own, products)[own]
    usual = rest / (np.bincount(who)[who] - np.bincount(own)[own]).clip(min=1)
    pair = pd.factorize(who * len(coded.annotators) + coded.annotator[other])[0]
    elsewhere = np.bincount(pair, products)[pair] - products
    return (elsewhere + SHRINKAGE * usual) / (np.bincount(pair)[pair] - 1 + SHRINKAGE)


def _by_annotator(
    coded: Coded, own: np.ndarray, products: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """The `mean` over each annotator's labels of their weighted products, its `sem` and `count`."""
    size = len(coded.label)
    total = np.bincount(own, np.abs(weights), size)
    by_label = np.bincount(own, weights * products, size) / total.clip(min=1e-12)
    counted = pd.Series(by_label).where(np.bincount(own, minlength=size) > 0)
    return counted.groupby(coded.annotator).agg(["mean", "sem", "count"])


def _patterns(
    table: pd.DataFrame, margin: pd.Series, enough: pd.Series, varies: np.ndarray
) -> np.ndarray:
    clear = table["low"] > 0
    shared = table["agreement"] / table["competence"]
    gain = table["competence"] - table["agreement"]
    apart = (shared < 0.6 * shared[clear].quantile(0.5)) & (gain > margin)
    poor = table["high"] < table["competence"][enough & varies].quantile(0.5) / 2
    cases = [~enough, ~varies, clear & apart, clear, poor]
    return np.select(cases, [UNCLEAR, ONE_LABEL, MINORITY, CONSISTENT, NOISE], UNCLEAR)
