"""Agreement between pairs of annotators, or of groups of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.coded import Coded, Columns, level_of, names, select, split_by
from perspectives_lib.metrics.intervals import student
from perspectives_lib.metrics.reliability import distance_at, squared

# Pairs with fewer items in common get no interval.
FEWEST_FOR_INTERVAL = 10
MOST_CLASSES = 5000


@dataclass(frozen=True)
class Agreement:
    """A measure of agreement, and each item's `influence` on it. Those give its interval.

    Agreements on the same items can be averaged and subtracted, and the interval is then paired.
    `unseen` is the margin for when no item moves the estimate, as when all agree.
    """

    estimate: float
    influence: pd.Series
    unseen: float = 0.0

    @staticmethod
    def mean(parts: Sequence["Agreement"]) -> "Agreement":
        influence = pd.concat([part.influence for part in parts]).groupby(level=0).sum()
        estimate, unseen = np.mean([(part.estimate, part.unseen) for part in parts], axis=0)
        return Agreement(estimate, influence / len(parts), unseen)

    def __sub__(self, other: "Agreement") -> "Agreement":
        influence = self.influence.sub(other.influence, fill_value=0)
        return Agreement(self.estimate - other.estimate, influence)

    def interval(self) -> dict[str, float]:
        """The `estimate`, and Student's interval over items from `low` to `high`."""
        items = len(self.influence)
        if items < FEWEST_FOR_INTERVAL:
            return {"estimate": self.estimate, "low": np.nan, "high": np.nan}
        margin = student(items - 1) * self.influence.std() * np.sqrt(items)
        if margin < 1e-9:
            margin = self.unseen
        low, high = max(self.estimate - margin, -1), min(self.estimate + margin, 1)
        return {"estimate": self.estimate, "low": low, "high": high}


def cohen_kappa(first: Any, second: Any, apart: np.ndarray, items: Any = None) -> Agreement | None:
    """κ of two dense or sparse `(items, classes)` shares, with the classes so far `apart`.

    It is None if both always give the same one label.
    """
    size = first.shape[0]
    to_first, to_second = apart @ first.sum(axis=0) / size, apart @ second.sum(axis=0) / size
    expected = to_second @ first.sum(axis=0) / size
    if expected < 1e-12:
        return None
    observed = (second * (first @ apart)).sum(axis=1)
    kappa = 1 - observed.mean() / expected
    on_expected = first @ to_second + second @ to_first
    influence = ((1 - kappa) * on_expected - observed) / expected / size
    three_in_so_many = min(3 / size * apart[apart > 0].mean() / expected, 1)
    return Agreement(kappa, pd.Series(influence - influence.mean(), items), three_in_so_many)


def positive_f1(first: np.ndarray, second: np.ndarray, items: Any = None) -> Agreement | None:
    """F1 between two raters' shares of yes on each item. It is None if neither ever says yes."""
    both, either = 2 * first * second, first + second
    if not either.any():
        return None
    f1 = both.sum() / either.sum()
    return Agreement(f1, pd.Series((both - f1 * either) / either.sum(), items), 3 / either.sum())


def pairwise_agreement(
    annotations: Annotations,
    by: str = "annotator",
    *,
    condition: Columns = None,
    measure: str = "kappa",
    mean: bool = False,
    level: str | None = None,
) -> pd.DataFrame:
    """Cohen's "kappa", or the second class's "f1", for each pair of annotators or groups.

    A pair is compared on the `items` that both labelled, and the interval is over those. Where a
    group has several labels for an item, they share that item's weight. κ has the `kappa_weights`
    of the task's level, unless another is named. An undefined value is NaN, with the reason in
    `note`. With `mean`, one row a condition gives the mean over its pairs with a defined value.

    >>> from perspectives_lib.data import load_demo
    >>> two = load_demo(annotators=2, noise=0)
    >>> pairwise_agreement(two)[["first", "second", "items", "estimate"]].round(2)
              first        second  items  estimate
    0  synthetic-A1  synthetic-B1    240     -0.41
    """
    check_choice("measure", measure, ("kappa", "f1"))
    frame, coded = select(annotations, by, condition).reset_index(drop=True), Coded.of(annotations)
    if measure == "f1" and len(coded.classes) != 2:
        raise InputError(f"F1 between annotators needs two classes, not {len(coded.classes)}.")
    apart = kappa_weights(coded, level or level_of(annotations)) if measure == "kappa" else None
    results = []
    for key, rows in split_by(frame, condition):
        rater, raters = pd.factorize(rows[by], sort=True)
        pairs = _pairs(coded.only(rows.index.to_numpy()), rater, raters, apart)
        if not mean:
            results += [key | _row(*pair) for pair in pairs]
        elif defined := [agreement for *_, agreement in pairs if agreement]:
            average = Agreement.mean(defined)
            results.append(key | _row("all", "all", len(average.influence), average))
        else:
            results.append(key | _row("all", "all", 0, None))
    columns = ["first", "second", "items", "estimate", "low", "high", "note"]
    return pd.DataFrame(results, columns=[*names(condition), *columns])


def kappa_weights(coded: Coded, level: str) -> np.ndarray:
    """How far apart each two classes are: the squared gap on a scale, MASI's distance, or 1."""
    check_choice("level", level, ("nominal", *ORDERED, "set", "masi"))
    if len(coded.classes) > MOST_CLASSES:
        raise InputError(f"Cohen's κ allows {MOST_CLASSES:,} classes, not {len(coded.classes):,}.")
    distance = squared(coded.places()) if level in ORDERED else distance_at(level, coded.classes)
    every = np.arange(len(coded.classes))
    return distance(every[:, None], every)


def _pairs(
    coded: Coded, rater: np.ndarray, raters: pd.Index, apart: np.ndarray | None
) -> Iterator[tuple[Any, Any, int, Agreement | None]]:
    """Each two raters, how many items they share, and their κ; or without `apart` their F1."""
    shares, labelled = {}, {}
    for at in np.unique(rater):
        labelled[at], row = np.unique(coded.item[rater == at], return_inverse=True)
        votes = coded.counts(row, coded.label[rater == at], len(labelled[at]))
        shares[at] = (votes / votes.sum(axis=1)[:, None]).tocsr()
    for a, b in combinations(shares, 2):
        items, in_a, in_b = np.intersect1d(labelled[a], labelled[b], True, return_indices=True)
        first, second = shares[a][in_a], shares[b][in_b]
        if apart is None:
            agreement = positive_f1(first @ [0, 1], second @ [0, 1], items)
        elif len(items):
            used = np.union1d(first.indices, second.indices)  # There may be thousands of classes.
            agreement = cohen_kappa(first[:, used], second[:, used], apart[used][:, used], items)
        else:
            agreement = None
        yield raters[a], raters[b], len(items), agreement


def _row(first: Any, second: Any, items: int, agreement: Agreement | None) -> dict[str, Any]:
    pair = {"first": first, "second": second, "items": items}
    if not items:
        return pair | {"note": "no item in common"}
    if agreement is None:
        return pair | {"note": "both always give the same one label"}
    note = "" if items >= FEWEST_FOR_INTERVAL else "too few items in common for an interval"
    return pair | agreement.interval() | {"note": note}
