"""Do the intervals keep their level with few seeds? A simulation, on synthetic predictions."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtr

from perspectives_lib.metrics.intervals import seed_bootstrap

ITEMS, RESAMPLES = 200, 200
ACCURACIES = np.array([0.7, 0.6])
Shifts = Callable[[np.random.Generator, int], np.ndarray]


def _normal(sd: float) -> Shifts:
    return lambda rng, seeds: rng.normal(0, sd, (seeds, 2))


def _collapsing(rng: np.random.Generator, seeds: int) -> np.ndarray:
    collapsed = rng.random(seeds) < 0.2
    return np.column_stack([np.zeros(seeds), -0.2 * (collapsed - 0.2)])


# How each seed shifts the two models' accuracy. Every shift has a mean of zero.
SEED_EFFECTS: dict[str, Shifts] = {
    "Seeds vary by 1 point": _normal(0.01),
    "Seeds vary by 10 points": _normal(0.1),
    "One seed in five loses 20 points": _collapsing,
}


def _results(rng: np.random.Generator, shifts: np.ndarray) -> np.ndarray:
    """`(seeds, items, 3)`: whether each model is right, and a one. Some items are always hard."""
    hardness, luck = rng.normal(size=(ITEMS, 2)), rng.normal(size=(len(shifts), ITEMS, 2))
    right = ndtr((hardness + luck) / np.sqrt(2)) < (ACCURACIES + shifts)[:, None]
    return np.dstack([right, np.ones(right.shape[:2])])


def _lead(totals: np.ndarray) -> np.ndarray:
    return ((totals[..., 0] - totals[..., 1]) / totals[..., 2]).mean(-1)


def _resampling_seeds(rng: np.random.Generator, results: np.ndarray) -> np.ndarray:
    """The percentile interval that draws seeds, as it does items, with replacement."""
    leads = results[..., 0] - results[..., 1]
    seeds, items = (rng.multinomial(n, np.full(n, 1 / n), RESAMPLES) / n for n in leads.shape)
    return np.quantile((seeds @ leads * items).sum(1), [0.025, 0.975])


def interval_coverage(shifts: Shifts, seeds: int, *, trials: int = 400) -> pd.Series:
    """The per cent of simulated studies whose 95% interval holds the true lead."""
    rng, truth, held = np.random.default_rng(0), ACCURACIES[0] - ACCURACIES[1], []
    for trial in range(trials):
        results = _results(rng, shifts(rng, seeds))
        ours = seed_bootstrap(
            list(results), _lead, np.arange(ITEMS), resamples=RESAMPLES, seed=trial
        )
        low, high = _resampling_seeds(rng, results)
        held.append({"ours": ours["low"] < truth < ours["high"], "resampling": low < truth < high})
    return 100 * pd.DataFrame(held).mean()


def all_coverages() -> pd.DataFrame:
    """`interval_coverage` for each kind of seed effect, at three seeds and at ten."""
    rows = {
        (name, f"{seeds} seeds"): interval_coverage(shifts, seeds)
        for name, shifts in SEED_EFFECTS.items()
        for seeds in (3, 10)
    }
    return pd.DataFrame(rows).T
