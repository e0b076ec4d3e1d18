"""What kind of scale a task's labels are on, and what follows from that."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from perspectives_lib.errors import InputError

LEVELS = ("nominal", "ordinal", "interval", "ratio", "set")
ORDERED = ("ordinal", "interval", "ratio")
# How a set of labels with nothing in it is spelled.
EMPTY_SET = "(none)"


def members(label: str) -> list[str]:
    """The labels in a set, which is written with commas, semicolons or bars between them."""
    parts = {part.strip() for part in re.split("[,;|]", label)}
    return sorted(parts - {"", EMPTY_SET})


def as_set(labels: Iterable[str]) -> str:
    """The one spelling of a set. A separator inside a label becomes a slash."""
    whole = {re.sub(r"\s*[,;|]\s*", "/", label.strip()) for label in labels}
    return ",".join(sorted(whole - {""})) or EMPTY_SET


def numbers(classes: Sequence[object]) -> np.ndarray | None:
    """The classes as numbers, if all are."""
    values = pd.to_numeric(pd.Series(classes, dtype=object), errors="coerce").to_numpy(float)
    return values if np.isfinite(values).all() else None


def sorted_classes(classes: Iterable[str]) -> list[str]:
    """Numbers by size, and anything else alphabetically."""
    names = sorted(classes)
    return names if numbers(names) is None else sorted(names, key=float)


def usual_level(classes: Sequence[str], *, in_order: bool = False) -> str:
    """Numbers are ordinal, and so are classes that were given `in_order`.

    Labels are sets if some have several parts, and one of those parts is a whole label too, and
    every part of them recurs. So "yes, surely" beside "yes, perhaps" makes no sets.
    """
    if (values := numbers(classes)) is not None and pd.Index(values).is_unique:
        return "ordinal"
    sets = [members(name) for name in classes]
    recurring = {name for name, count in Counter(sum(sets, [])).items() if count > 1}
    combined = {name for own in sets if len(own) > 1 for name in own}
    if combined & set(classes) and combined <= recurring:
        return "set"
    return "ordinal" if in_order else "nominal"


def at_level(
    levels: Mapping[str, str], classes: Mapping[str, Sequence[str]], level: str | None
) -> dict[str, str]:
    """Each task's level, once a user has named one. Numbers keep their order anyway."""
    for task, names in classes.items():
        unordered = names if level in ORDERED and levels[task] == "nominal" else ()
        words = [name for name in unordered if numbers([name]) is None]
        if 0 < len(words) < len(names) - len(words):
            raise InputError(
                f"The labels of {task!r} are numbers except {words[0]!r}, which has no place on "
                f"the scale. Pass --missing {words[0]!r}, or give the order with --classes."
            )
    kept = {task: own for task, own in levels.items() if own in ORDERED and level == "nominal"}
    return {task: level or own for task, own in levels.items()} | kept


def judged_as(levels: Mapping[str, str], level: str | None) -> dict[str, str]:
    """The level at which each task is scored: the one asked for, or else nominal but for sets."""
    return {task: level or ("set" if own == "set" else "nominal") for task, own in levels.items()}


def membership(classes: Sequence[str]) -> pd.DataFrame:
    """For sets of labels: a row for each set, and a column of 0 and 1 for each label."""
    sets = [members(name) for name in classes]
    labels = sorted(set(sum(sets, [])))
    return pd.DataFrame([[int(one in own) for one in labels] for own in sets], classes, labels)


def points(classes: Sequence[object]) -> np.ndarray:
    """Each class's place on its scale. Whole numbers keep their gaps, where a point is unused."""
    values = numbers(classes)
    if values is None or (values % 1).any() or (np.diff(values) <= 0).any():
        return np.arange(len(classes), dtype=float)
    return values - values[0]


def distances(classes: Sequence[object], level: str) -> np.ndarray:
    """What it costs to give one class for another, as LeWiDi 2025 counts it.

    >>> distances(["1", "2", "4"], "ordinal")[0].tolist()
    [0.0, 0.25, 0.75]
    >>> distances(["a", "a,b", "c,d"], "set")[0].tolist()
    [0.0, 0.25, 0.75]
    """
    if level in ORDERED:
        places = points(classes)
        return np.abs(places[:, None] - places) / (places[-1] + 1)
    if level == "set":
        chosen = membership(list(map(str, classes))).to_numpy()
        return (chosen @ (1 - chosen).T + (1 - chosen) @ chosen.T) / chosen.shape[1]
    return 1 - np.eye(len(classes))
