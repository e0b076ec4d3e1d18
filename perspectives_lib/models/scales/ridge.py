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


class Decomposition:
    """One decomposition of a centred `x`, for ridge regressions with any centred targets.

    It decomposes the smaller of the two Gram matrices, so large data cost time linear in items.
    Items in one of the `groups` are left out together, which takes no further fit: with H the
    hat matrix and e the residuals, a group's held-out residuals are (I - H_gg)⁻¹ e_g.
    """

    def __init__(self, x: np.ndarray, groups: np.ndarray) -> None:
        items, width = x.shape
        values, vectors = np.linalg.eigh(x @ x.T if items <= width else x.T @ x)
        kept = values > 1e-6 * max(values[-1], 1)
        self.values, vectors = values[kept].astype(float), vectors[:, kept]
        self.u = vectors if items <= width else x @ (vectors / np.sqrt(values[kept]))
        self.blocks = _blocks(groups)

    def dual(self, targets: np.ndarray, penalty: float) -> np.ndarray:
        """Each item's coefficient. The weights are `x.T` times these."""
        scaled = self.u.T @ targets.astype(self.u.dtype) / (self.values + penalty)[:, None]
        return self.u @ scaled.astype(self.u.dtype)

    def held_out(self, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """`(penalties, items, scores)`, each from a fit without the item's group."""
        projected = self.u.T @ targets.astype(self.u.dtype)
        scores = np.empty((len(penalties), *targets.shape))
        for block in self.blocks:
            u, given = self.u[block].astype(float), targets[block]
            for position, penalty in enumerate(penalties):
                shrunk = u * (self.values / (self.values + penalty))
                free = np.eye(block.shape[1]) - shrunk @ u.mT - 1 / len(targets)
                scores[position, block] = given - np.linalg.solve(free, given - shrunk @ projected)
        return scores

    def held_out_intercepts(self, targets: np.ndarray) -> np.ndarray:
        """The part of `held_out` that is only the mean of the other groups' targets."""
        means = np.empty(targets.shape)
        for block in self.blocks:
            others = len(targets) - block.shape[1]
            means[block] = -targets[block].sum(axis=1, keepdims=True) / others
        return means


class Ridge(Decomposition):
    """The regression on standardised features, each of which has an `emphasis`."""

    def __init__(self, features: np.ndarray, groups: np.ndarray, emphasis: np.ndarray) -> None:
        spread = features.std(axis=0)
        self.mean, self.gain = features.mean(axis=0), emphasis / np.where(spread > 1e-6, spread, 1)
        self.x = features - self.mean
        self.x *= self.gain
        self.groups, self.penalties = groups, PENALTIES * features.shape[1]
        super().__init__(self.x, groups)

    def fit(self, targets: np.ndarray) -> RidgeFit:
        """For `(items, scores)` targets, with the penalty whose held-out error is lowest."""
        centre = targets.mean(axis=0)
        held_out = self.held_out(targets - centre, self.penalties) + centre
        best = ((held_out - targets) ** 2).sum(axis=(1, 2)).argmin()
        weights = self.x.T @ self.dual(targets - centre, self.penalties[best]) * self.gain[:, None]
        return RidgeFit(weights, centre - self.mean @ weights, held_out[best])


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
