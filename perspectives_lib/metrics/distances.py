"""How far apart two labels are, for Krippendorff's α and for weighted κ."""

from collections.abc import Callable

import numpy as np

from perspectives_lib.data.levels import membership, numbers
from perspectives_lib.errors import InputError
from perspectives_lib.metrics.scores import ratio

# From two arrays of class positions, which broadcast.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]
ROWS_AT_ONCE = 256


def as_numbers(classes: tuple[str, ...], level: str) -> np.ndarray:
    """The classes as the numbers that the interval and ratio levels need."""
    values = numbers(classes)
    if values is None:
        word = next((name for name in classes if numbers([name]) is None), classes[-1])
        raise InputError(f"The {level} level needs numbers, and {word!r} is a label.")
    if level == "ratio" and values.min() < 0:
        raise InputError(f"The ratio level allows no negative number, such as {values.min():g}.")
    return values


def masi(classes: tuple[str, ...]) -> np.ndarray:
    """Passonneau's distance between sets: 1 less Jaccard's index times a weight.

    The weight is 1 for equal sets, 2/3 where one holds the other, and 1/3 where they overlap.

    >>> masi(("a", "a,b", "b,c"))[1].round(3).tolist()
    [0.667, 0.0, 0.889]
    """
    chosen = membership(classes).to_numpy(float)
    common, sizes = chosen @ chosen.T, chosen.sum(axis=1)
    either = np.add.outer(sizes, sizes) - common
    weight = np.where(common == np.minimum.outer(sizes, sizes), 2 / 3, 1 / 3)
    return np.where(common == either, 0, 1 - weight * common / either.clip(min=1))


def squared(places: np.ndarray) -> Distance:
    """The squared gap between classes at these places."""
    return lambda first, second: (places[first] - places[second]) ** 2


def distance_at(level: str, classes: tuple[str, ...]) -> Distance:
    """The "nominal", "ratio" or "masi" distance."""
    if level == "masi":
        table = masi(classes)
        return lambda first, second: table[first, second]
    if level == "ratio":
        x = as_numbers(classes, level)
        return lambda a, b: np.nan_to_num(ratio(x[a] - x[b], x[a] + x[b])) ** 2
    return lambda first, second: (first != second).astype(float)


def to_each_class(distance: Distance, weights: np.ndarray) -> np.ndarray:
    """Each class's summed distance to the weighted classes, without holding all their pairs."""
    every = np.arange(len(weights))
    blocks = np.split(every, range(ROWS_AT_ONCE, len(every), ROWS_AT_ONCE))
    return np.concatenate([distance(rows[:, None], every) @ weights for rows in blocks])
