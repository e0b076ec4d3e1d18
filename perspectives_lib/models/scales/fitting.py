"""Fit SepScale's two steps, and predict with them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, membership
from perspectives_lib.metrics.scores import macro_f1
from perspectives_lib.models.model import Arrays
from perspectives_lib.models.scales import dial, pooling
from perspectives_lib.models.scales.links import Link, Ordered, Unordered
from perspectives_lib.models.scales.pooling import Observed, Scales
from perspectives_lib.models.scales.ridge import Ridge

# An annotator's mean offset is shrunk as if they had this many more labels without one.
OFFSET_SHRINKAGE = 5
POWERS = SHARES_KEPT = np.linspace(0, 1, 5)
FOLDS = 5
# The fields of `Scales`, as saved models name them.
STORED = ("parameters", "doubt", "effects", "spread")


class Question(NamedTuple):
    """What one scale answers: a task, or one label of a task's sets.

    `answers` holds, for each of the task's classes, the answer that it gives to this question.
    """

    key: str
    task: str
    label: str
    link: Link
    answers: np.ndarray

    def scales(self, arrays: Arrays) -> Scales:
        return Scales(*(arrays[f"{self.key}/{name}"] for name in STORED))

    def scores(self, arrays: Arrays, features: np.ndarray) -> np.ndarray:
        weights, intercept = (arrays[f"{self.key}/{name}"] for name in ("weights", "intercept"))
        return (features @ weights + intercept).astype(float)

    def part(self, arrays: Arrays) -> Arrays:
        """Its own arrays, without its key in their names."""
        prefix = f"{self.key}/"
        return {n.removeprefix(prefix): one for n, one in arrays.items() if n.startswith(prefix)}

    def named(self, values: Arrays) -> Arrays:
        return {f"{self.key}/{name}": array for name, array in values.items()}


def questions(classes: dict[str, tuple[str, ...]], levels: dict[str, str]) -> Iterator[Question]:
    """The questions of all tasks."""
    for position, (task, names) in enumerate(classes.items()):
        if levels[task] == "set":
            for part, (label, chosen) in enumerate(membership(names).items()):
                yield Question(f"{position}.{part}", task, label, Ordered(2), chosen.to_numpy())
            continue
        ordered = len(names) == 2 or (levels[task] in ORDERED and len(names) > 1)
        link = Ordered(len(names)) if ordered else Unordered(len(names))
        yield Question(str(position), task, "", link, np.arange(len(names)))


def _labels_for(question: Question, data: Annotations) -> tuple[np.ndarray, ...]:
    """The item, annotator and answer of each label that bears on a question."""
    codes = data.codes()[(data.labels["task"] == question.task).to_numpy()]
    item, annotator, label = codes[["item", "annotator", "label"]].to_numpy().T
    return item, annotator, question.answers[label]


def _stored(scales: Scales) -> Arrays:
    return dict(zip(STORED, scales, strict=True))


def _observed(scores: np.ndarray, annotator: np.ndarray, answer: np.ndarray) -> Observed:
    return Observed(torch.tensor(scores), torch.tensor(annotator), torch.tensor(answer))


def _targets(
    values: np.ndarray, item: np.ndarray, annotator: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each value less its annotator's shrunken offset, and each item's mean of those.

    Both are in units in which the items' means are standardised.
    """
    frame, offsets = pd.DataFrame(values), 0.0
    shrunk_count = np.bincount(annotator)[annotator, None] + OFFSET_SHRINKAGE
    for _ in range(3):
        by_item = (frame - offsets).groupby(item).transform("mean")
        offsets = (frame - by_item).groupby(annotator).transform("sum") / shrunk_count
    of_labels, of_items = (frame - offsets).to_numpy(), (frame - offsets).groupby(item).mean()
    centre, unit = of_items.mean().to_numpy(), max(of_items.std(ddof=0).mean(), 1e-6)
    return (of_labels - centre) / unit, (of_items.to_numpy() - centre) / unit


def fit(
    data: Annotations,
    features: np.ndarray,
    emphasis: np.ndarray,
    groups: np.ndarray,
    attributes: np.ndarray,
    *,
    personal: bool,
    setting: float | None = 0.0,
) -> Arrays:
    """Each question's scores and scales, and each task's `power` and `alike`. See `SepScale`.

    `setting` is the dial's. None chooses it, and how far to shrink the scales, on held-out items.
    """
    arrays: Arrays = {}
    powers, alike = dict.fromkeys(data.classes, 0.0), dict.fromkeys(data.classes, False)
    fitter = None
    for question in questions(data.classes, data.levels):
        item, annotator, answer = _labels_for(question, data)
        if fitter is None or not np.array_equal(fitter.item, item):
            fitter = Fitter(item, features, emphasis, groups)
        found, scores = fitter.fit(question.link, annotator, answer, attributes, personal, setting)
        is_alike = not (personal and (found["kept"] or found["dial"]))
        if personal and is_alike:  # It is OneScale, except that a newcomer may still differ.
            nothing = np.zeros_like(attributes)
            for_all, scores = fitter.fit(question.link, annotator, answer, nothing, False, 0)
            found |= for_all | {"spread": found["spread"], "kept": found["kept"]}
        arrays |= question.named(found)
        if not question.label:
            expected = pooling.predict(question.link, question.scales(arrays), scores, annotator)
            alike[question.task] = is_alike
            powers[question.task] = _best_power(
                expected, fitter.row, annotator, answer, not is_alike
            )
    return arrays | {"power": np.array([*powers.values()]), "alike": np.array([*alike.values()])}


class Fitter:
    """Fits the questions whose labels are on these items, which share their decompositions."""

    def __init__(
        self, item: np.ndarray, features: np.ndarray, emphasis: np.ndarray, groups: np.ndarray
    ) -> None:
        items, self.row = np.unique(item, return_inverse=True)
        subset = features if len(items) == len(features) else features[items]
        self.item, self.group, self.ridge = (
            item,
            groups[item],
            Ridge(subset, groups[items], emphasis),
        )
        self.readers: dial.Readers | None = None

    def fit(
        self,
        link: Link,
        annotator: np.ndarray,
        answer: np.ndarray,
        attributes: np.ndarray,
        personal: bool,
        setting: float | None,
    ) -> tuple[Arrays, np.ndarray]:
        """A question's arrays, and each label's held-out score."""
        who = annotator if personal else np.zeros_like(annotator)
        of_labels, of_items = _targets(link.targets(answer), self.row, who)
        shared = self.ridge.fit(of_items)
        found, scores = {"dial": np.array(0.0)}, shared.held_out[self.row]
        if setting != 0:
            if self.readers is None or not np.array_equal(self.readers.annotator, annotator):
                self.readers = dial.Readers(self.ridge, self.row, annotator)
            found, scores = self.readers.fit(shared, of_labels, of_items, setting)

        seen, kept = _observed(scores, annotator, answer), 1.0
        scales = pooling.fit_scales(link, seen, attributes, personal=personal)
        if setting is None:
            merits = pooling.held_out_fits(link, scales, seen, attributes, self.group, SHARES_KEPT)
            # The scales are shrunk already, so keeping them takes only about one standard error.
            kept = SHARES_KEPT[dial.clearly_best(merits, self.group, margins=0.5)]
            scales = pooling.shrunk(scales, kept)
        found |= {"weights": shared.weights, "intercept": shared.intercept, "kept": np.array(kept)}
        return found | _stored(scales), scores


def _best_power(
    expected: np.ndarray, item: np.ndarray, annotator: np.ndarray, label: np.ndarray, personal: bool
) -> float:
    """Dividing by class counts to which power gives the best macro F1 on the held-out scores?

    F1 is taken on folds about as large as a test set. On few labels it rewards rare classes less.
    """
    classes = expected.shape[1]
    counts = np.zeros((annotator.max() + 1, classes))
    np.add.at(counts, (annotator, label), 1)
    everyone = counts.sum(axis=0) + 1
    others = counts[annotator] - np.eye(classes)[label] if personal else everyone
    frequency = others + everyone / everyone.sum()

    sample = pd.factorize(annotator * FOLDS + item % FOLDS)[0]
    f1 = []
    for power in POWERS:
        confusion = np.zeros((sample.max() + 1, classes, classes), np.float32)
        np.add.at(confusion, (sample, label, (expected / frequency**power).argmax(axis=1)), 1)
        f1.append(np.nanmean(macro_f1(confusion)))
    return float(POWERS[np.argmax(f1)])


def log_probabilities(
    arrays: Arrays,
    asked: list[Question],
    features: np.ndarray,
    text: np.ndarray,
    annotator: np.ndarray,
) -> np.ndarray:
    """The tasks side by side. A set's probability is the product over its labels' yes or no."""
    by_task: dict[str, np.ndarray] = {}
    for question in asked:
        scores = question.scores(arrays, features)[text]
        if "readers" in (part := question.part(arrays)):
            scores += dial.own_scores(part, features, text, annotator)
        expected = pooling.predict(question.link, question.scales(arrays), scores, annotator)
        own = np.log(expected.clip(min=1e-12))[:, question.answers]
        by_task[question.task] = by_task.get(question.task, 0) + own
    return np.hstack(list(by_task.values()))


def with_newcomers(
    arrays: Arrays,
    asked: list[Question],
    attributes: np.ndarray,
    labelled: tuple[Annotations, np.ndarray] | None,
) -> Arrays:
    """Further annotators' scales, from their attributes, and any labels with their features."""
    arrays = dict(arrays)
    for question in asked:
        scores = np.zeros((0, len(arrays[f"{question.key}/intercept"])))
        annotator = answer = np.zeros(0, int)
        if labelled:
            item, annotator, answer = _labels_for(question, labelled[0])
            scores = question.scores(arrays, labelled[1])[item]
        seen = _observed(scores, annotator, answer)
        scales = pooling.with_newcomers(question.link, question.scales(arrays), seen, attributes)
        arrays |= question.named(_stored(scales))
    return arrays
