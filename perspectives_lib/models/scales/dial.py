"""The dial from one reading of the text that all share, at 0, to one for each annotator, at 1.

At the setting d, an annotator's score is 1 - d times the shared score, plus a ridge regression of
their own. That learns what their labels leave after 1 - d times the items' means, with its penalty
divided by d. Where everyone labels every item, people then depart from their mean as they do in one
regression with the kernel k(text, text′) (1 - ρ + ρ [same annotator]), at a far lower cost.
"""

import numpy as np
import pandas as pd

from perspectives_lib.metrics.intervals import student
from perspectives_lib.models.model import Arrays
from perspectives_lib.models.scales.ridge import Decomposition, Ridge, RidgeFit

DIALS = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)
# An annotator's regression reads this many principal components. It takes so many of their labels,
# and only the most active get one. The others keep the shared score.
COMPONENTS, FEWEST_LABELS, MOST_READERS = 512, 20, 1000


class Readers:
    """The annotators who have a regression of their own, given each label's item and annotator."""

    def __init__(self, ridge: Ridge, item: np.ndarray, annotator: np.ndarray) -> None:
        self.ridge, self.item, self.annotator = ridge, item, annotator
        self.u, self.lengths = ridge.u[:, -COMPONENTS:], np.sqrt(ridge.values[-COMPONENTS:])
        self.components = (self.u * self.lengths).astype(np.float32)
        counts = pd.Series(np.bincount(annotator))
        self.readers = np.sort(counts[counts >= FEWEST_LABELS].nlargest(MOST_READERS).index)
        self.own, by_items = [], {}  # People who label the same items share a decomposition.
        for person in self.readers if len(self.lengths) else ():
            labels = np.flatnonzero(annotator == person)
            labels = labels[item[labels].argsort()]
            rows = item[labels]
            if rows.tobytes() not in by_items:
                x, groups = self.components[rows], ridge.groups[rows]
                by_items[rows.tobytes()] = Decomposition(x - x.mean(axis=0), groups)
            self.own.append((labels, by_items[rows.tobytes()]))

    def fit(
        self, shared: RidgeFit, values: np.ndarray, means: np.ndarray, dial: float | None
    ) -> tuple[Arrays, np.ndarray]:
        """The arrays at a setting, or at the best one with the `curve`; and the held-out scores.

        `values` are the labels', and `means` the items' means of them. Intercepts are left out of
        the held-out scores, since leaving out a high label lowers them.
        """
        of_all = (shared.held_out - self.ridge.held_out_intercepts(means))[self.item]
        values, means = self._centred(values), self._centred(means[self.item])
        penalty, found = self._best_penalty(values), {}

        def held_out(dial: float) -> np.ndarray:
            scores, rest = of_all.copy(), values - (1 - dial) * means
            for labels, own in self.own if dial else ():
                (personal,) = own.held_out(rest[labels], np.array([penalty / dial]))
                personal -= own.held_out_intercepts(rest[labels])
                scores[labels] = (1 - dial) * scores[labels] + personal
            return scores

        if dial is None:
            merits = [self._explained(self._centred(held_out(one)), values) for one in DIALS]
            group = self.ridge.groups[self.item]
            dial, found["curve"] = DIALS[clearly_best(merits, group)], _curve(merits, group)
        if not (dial and self.own):
            return found | {"dial": np.array(0.0)}, shared.held_out[self.item]
        found |= self._arrays(shared, values - (1 - dial) * means, penalty, dial)
        return found | {"dial": np.array(dial)}, held_out(dial)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        """Without each annotator's mean. That is their scale's business, and no way of reading."""
        return values - pd.DataFrame(values).groupby(self.annotator).transform("mean").to_numpy()

    def _explained(self, scores: np.ndarray, values: np.ndarray) -> np.ndarray:
        """What each label adds to R², at the slope of its annotator's other labels.

        So the dial gets no credit for what a scale can do. Slopes are shrunk toward everyone's.
        """
        sums = []
        for by_label in ((scores * values).sum(axis=1), (scores**2).sum(axis=1)):
            of_others = np.bincount(self.annotator, by_label)[self.annotator] - by_label
            sums.append(of_others + FEWEST_LABELS * by_label.mean())
        slope = sums[0].clip(min=0) / sums[1].clip(min=1e-12)
        errors = (values - slope[:, None] * scores) ** 2
        return (values**2 - errors).sum(axis=1) / max((values**2).sum(), 1e-12)

    def _best_penalty(self, values: np.ndarray) -> float:
        """The one that serves best at the dial's far end, where nothing is shared."""
        penalties = self.ridge.penalties[::2]
        errors = np.zeros(len(penalties))
        for labels, own in self.own:
            given = values[labels]
            errors += ((own.held_out(given, penalties) - given) ** 2).sum(axis=(1, 2))
        return penalties[errors.argmin()]

    def _arrays(self, shared: RidgeFit, rest: np.ndarray, penalty: float, dial: float) -> Arrays:
        """What each of the `readers` adds to the shared score, for `own_scores`."""
        slopes, intercepts = [], []
        for labels, own in self.own:
            x = self.components[self.item[labels]]
            slopes.append(x.T @ own.dual(rest[labels], penalty / dial))
            intercepts.append(-x.mean(axis=0) @ slopes[-1])
        basis = self.ridge.x.T @ self.u / self.lengths * self.ridge.gain[:, None]
        weights = np.tensordot(basis, np.stack(slopes, axis=1), 1)
        intercept = np.array(intercepts) - np.tensordot(self.ridge.mean, weights, 1)
        return {
            "readers": self.readers,
            "own_weights": (weights - dial * shared.weights[:, None]).astype(np.float32),
            "own_intercept": intercept - dial * shared.intercept,
        }


def own_scores(
    arrays: Arrays, features: np.ndarray, text: np.ndarray, annotator: np.ndarray
) -> np.ndarray:
    """What each annotator's own reading adds to the shared score of the text beside them."""
    reader = pd.Index(arrays["readers"]).get_indexer(annotator)
    by_reader = np.tensordot(features, arrays["own_weights"], 1) + arrays["own_intercept"]
    return np.where(reader[:, None] >= 0, by_reader[text, reader], 0)


def _margin(by_label: np.ndarray, group: np.ndarray) -> float:
    """Half the 95% interval of a sum over labels, whose groups are independent."""
    sums, groups = np.bincount(group, by_label - by_label.mean()), len(np.unique(group))
    freedom = max(groups - 1, 1)
    return student(freedom) * float(np.sqrt(sums @ sums * groups / freedom))


def clearly_best(merits: list[np.ndarray], group: np.ndarray, margins: float = 1) -> int:
    """The setting with the highest sum over labels, if it leads the first by so many `margins`."""
    best = int(np.argmax([merit.sum() for merit in merits]))
    lead = merits[best] - merits[0]
    return best if lead.sum() > margins * _margin(lead, group) else 0


def _curve(merits: list[np.ndarray], group: np.ndarray) -> np.ndarray:
    """For each setting: R², and the margins of its difference from each end's."""
    first, last = merits[0], merits[-1]
    return np.array(
        [[one.sum(), _margin(one - first, group), _margin(one - last, group)] for one in merits]
    )
