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
# Up to this many different sets are each a class to a model. More are learnt tag by tag.
MOST_WHOLE_SETS = 16
# Whether numbers are ratings is judged on at most this many bins, against this many other orders.
BINS, OTHER_ORDERS = 10, 500
# Ratings disagree less as numbers than this share of their disagreement as classes.
CLOSER = 0.9
# An annotator's habits are shrunk toward everyone's, as if by this many more labels.
SHRINKAGE = 10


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


def usual_level(classes: Sequence[str], *, in_order: bool = False) -> str | None:
    """The level that the classes' names settle, or None where `are_ratings` must decide.

    Labels are sets if some have several parts, one of those parts is a whole label too, and nearly
    every part recurs. So "yes, surely" beside "yes, perhaps" makes no sets. Three or more classes
    that were given `in_order` are ordinal, and so are numbers with fractions or with several
    below zero.
    """
    sets = [members(name) for name in classes]
    counts = Counter(tag for tags in sets for tag in tags)
    combined = {tag for tags in sets if len(tags) > 1 for tag in tags}
    recurring = [tag for tag in combined if counts[tag] > 1]
    if combined & set(classes) and len(recurring) >= 0.9 * len(combined):
        return "set"
    if len(classes) < 3:
        return "nominal"
    if in_order:
        return "ordinal"
    values = numbers(classes)
    if values is None or not pd.Index(values).is_unique:
        return "nominal"
    return "ordinal" if (values % 1).any() or (values < 0).sum() > 1 else None


def are_ratings(labels: pd.DataFrame) -> bool:
    """Whether the numbers in `label` behave as points of a scale, and not as codes.

    Disagreement is the share of the variance that lies within items, once each annotator's habits
    are taken out. Codes disagree as much as numbers as they do as classes. Ratings disagree clearly
    less, and few other orders of them would do better (Mantel's test).
    """
    labels = labels[labels["item"].duplicated(keep=False)]
    value = pd.to_numeric(labels["label"])
    if value.nunique() > BINS:
        value = pd.qcut(value, BINS, labels=False, duplicates="drop")
    if value.nunique() < 3:
        return False
    item, annotator = (pd.factorize(labels[name])[0] for name in ("item", "annotator"))
    given = pd.get_dummies(value.to_numpy(), dtype=float)
    habits = given.groupby(annotator).transform("sum") + SHRINKAGE * given.mean()
    unusual = given - habits.div(habits.sum(axis=1), axis=0)
    size = np.bincount(item)[item, None]
    within = (unusual - unusual.groupby(item).transform("mean")) * np.sqrt(size / (size - 1))

    ranks = np.arange(given.shape[1])
    as_numbers = (within @ ranks) ** 2 / ((unusual @ ranks) ** 2).sum()
    as_classes = (within**2).sum(axis=1) / (unusual**2).sum().sum()
    by_item = np.bincount(item, CLOSER * as_classes - as_numbers)
    if not by_item.sum() > 2 * np.linalg.norm(by_item):  # two standard errors
        return False

    rng = np.random.default_rng(0)
    orders = np.array([ranks, *(rng.permutation(ranks) for _ in range(OTHER_ORDERS))])
    inside, total = ((orders @ np.dot(x.T, x) * orders).sum(axis=1) for x in (within, unusual))
    disagreement = inside / total
    return bool(disagreement[0] <= np.quantile(disagreement, 0.1) + 1e-9)


def at_level(
    levels: Mapping[str, str | None], classes: Mapping[str, Sequence[str]], level: str | None
) -> dict[str, str | None]:
    """Each task's level once a user has named one. Words need an order to be on a scale."""
    for task, names in classes.items():
        needs_order = level in ORDERED and levels[task] not in ORDERED and len(names) > 2
        if not needs_order or numbers(names) is not None:
            continue
        words = [name for name in names if numbers([name]) is None]
        if len(words) < len(names) / 2:
            raise InputError(
                f"The labels of {task!r} are numbers except {words[0]!r}, which has no place on "
                f"the scale. Pass --missing {words[0]!r}, or give the order with --classes."
            )
        raise InputError(
            f"--level {level} needs an order, and the labels of {task!r} are words, such as "
            f"{words[0][:60]!r}. List them with --classes, lowest first."
        )
    return {task: level or decided for task, decided in levels.items()}


def level_note(task: str, classes: Sequence[str], level: str) -> str | None:
    """A sentence on how a task's labels are read, unless they could be read in no other way."""
    are_numbers = numbers(classes) is not None
    subject = f"The labels of {task!r} are read as"
    if level in ORDERED:
        order = f"from {classes[0]} to {classes[-1]}" if are_numbers else " < ".join(classes)
        return f"{subject} {level} ratings, {order}. --level nominal reads them as unordered."
    if level == "nominal" and are_numbers and len(classes) > 2:
        return f"{subject} nominal codes, with no order. --level ordinal reads them as ratings."
    return None


def tags_of(classes: Iterable[str]) -> list[str]:
    """The labels that occur in some sets, sorted."""
    return sorted({tag for name in classes for tag in members(name)})


def tag_task(task: str, tag: str) -> str:
    """The name of the yes/no task for one tag of a task's sets."""
    return f"{task}: {tag}"


def membership(sets: Sequence[str] | pd.Series, tags: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each set, and a column of 0 and 1 for each tag, by default those that occur."""
    row, distinct = pd.factorize(pd.Index(sets))
    columns = tags_of(distinct) if tags is None else list(tags)
    chosen = np.zeros((len(distinct), len(columns)), int)
    for at, name in enumerate(distinct):
        held = set(members(name))
        chosen[at] = [tag in held for tag in columns]
    return pd.DataFrame(chosen[row], list(sets), columns)


def points(classes: Sequence[object], level: str = "ordinal") -> np.ndarray:
    """Each class's distance from the first one.

    Interval and ratio labels keep their values. Ordinal ones count by rank, except that whole
    numbers keep the gap where a point of the scale is unused.

    >>> points(["0.5", "1", "10"], "interval").tolist(), points(["0.5", "1", "10"]).tolist()
    ([0.0, 0.5, 9.5], [0.0, 1.0, 2.0])
    """
    values, ranks = numbers(classes), np.arange(len(classes), dtype=float)
    if values is None or (level == "ordinal" and (values % 1).any()):
        return ranks
    places = np.abs(values - values[0])
    return places if (np.diff(places) > 0).all() else ranks


def distances(classes: Sequence[object], level: str) -> np.ndarray:
    """What it costs to give one class for another, as LeWiDi 2025 counts it.

    A gap on a scale is divided by the number of points, or by the range where values are not whole.

    >>> distances(["1", "2", "4"], "ordinal")[0].tolist()
    [0.0, 0.25, 0.75]
    >>> distances(["a", "a,b", "c,d"], "set")[0].tolist()
    [0.0, 0.25, 0.75]
    """
    if level in ORDERED:
        places = points(classes, level)
        width = places[-1] if (places % 1).any() else places[-1] + 1
        return np.abs(places[:, None] - places) / width
    if level == "set":
        chosen = membership(list(map(str, classes))).to_numpy()
        return (chosen @ (1 - chosen).T + (1 - chosen) @ chosen.T) / chosen.shape[1]
    return 1 - np.eye(len(classes))
