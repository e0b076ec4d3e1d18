"""A ridge regression that also gives each training item a score from a fit that left it out."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# As multiples of the number of features, which are standardised.
PENALTIES = np.logspace(-2.5, 2, 19)
LARGEST_GROUP = 500
ROWS_AT_ONCE = 2048


class RidgeFit(NamedTuple):
    """A score is `features @ weights + intercept`. `held_out` has the training items' scores."""

    weights: np.ndarray
    intercept: np.ndarray
    held_out: np.ndarray


class Ridge:
    """One decomposition of the features, for any number of targets and penalties.

    It decomposes the smaller of the two Gram matrices, so large data cost time linear in items.
    Items in one of the `groups` are left out together, which takes no further fit: with H the
    hat matrix and e the residuals, a group's held-out residuals are (I - H_gg)⁻¹ e_g.
    """

    def __init__(self, features: np.ndarray, groups: np.ndarray, emphasis: np.ndarray) -> None:
        spread = features.std(axis=0)
        self.mean, self.gain = features.mean(axis=0), emphasis / np.where(spread > 1e-6, spread, 1)
        self.x = features - self.mean
        self.x *= self.gain
        items, width = self.x.shape
        gram = self.x @ self.x.T if items <= width else self.x.T @ self.x
        values, vectors = np.linalg.eigh(gram)
        kept = values > 1e-6 * max(values[-1], 1)
        self.values, vectors = values[kept].astype(float), vectors[:, kept]
        self.u = vectors if items <= width else self.x @ (vectors / np.sqrt(values[kept]))
        self.shrinkage = self.values[:, None] / (self.values[:, None] + PENALTIES * width)
        self.blocks = _blocks(groups)

    def fit(self, targets: np.ndarray) -> RidgeFit:
        """For `(items, scores)` targets, with the penalty whose held-out error is lowest."""
        centre = targets.mean(axis=0)
        projected = self.u.T @ (targets - centre).astype(self.u.dtype)
        held_out = self._held_out(targets - centre, projected) + centre
        best = ((held_out - targets) ** 2).sum(axis=(1, 2)).argmin()
        scaled = projected * (self.shrinkage[:, best] / self.values)[:, None]
        dual = self.u @ scaled.astype(self.u.dtype)
        weights = self.x.T @ dual * self.gain[:, None]
        return RidgeFit(weights, centre - self.mean @ weights, held_out[best])

    def _held_out(self, targets: np.ndarray, projected: np.ndarray) -> np.ndarray:
        """`(penalties, items, scores)`."""
        scores = np.empty((len(PENALTIES), *targets.shape))
        for block in self.blocks:
            u, own = self.u[block].astype(float), targets[block]
            for penalty, shrinkage in enumerate(self.shrinkage.T):
                shrunk = u * shrinkage
                free = np.eye(block.shape[1]) - shrunk @ u.mT - 1 / len(targets)
                residuals = own - shrunk @ projected
                scores[penalty, block] = own - np.linalg.solve(free, residuals)
        return scores


def _blocks(groups: np.ndarray) -> list[np.ndarray]:
    """`(groups, size)` arrays of rows. Groups of one size are solved together."""
    largest = max(min(LARGEST_GROUP, len(groups) // 2), 1)
    part = pd.Series(groups).groupby(groups).cumcount() // largest
    by_size: dict[int, list[np.ndarray]] = {}
    for rows in part.groupby([groups, part]).indices.values():
        by_size.setdefault(len(rows), []).append(rows)
    return [
        chunk
        for size, same in by_size.items()
        for chunk in np.array_split(np.array(same), -(-size * len(same) // ROWS_AT_ONCE))
    ]
