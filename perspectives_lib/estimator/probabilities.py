"""From logits to each annotator's probabilities, and to a jury's distribution."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
import pandas as pd

from perspectives_lib.estimator.fitted import Fitted
from perspectives_lib.models.model import ArrayModel, Model, Texts
from perspectives_lib.training.population import pairs_behind, softmax
from perspectives_lib.training.record import by_task
from perspectives_lib.training.run import array_logits


class Predictor(Protocol):
    """A fitted model that is ready to read texts."""

    fitted: Fitted

    def logits(self, texts: Texts, pairs: Any) -> np.ndarray:
        """One row for each pair of a text's and an annotator's position."""


@dataclass
class ArrayPredictor:
    """A fitted `ArrayModel`."""

    fitted: Fitted

    def logits(self, texts: Texts, pairs: Any) -> np.ndarray:
        fitted, (text, annotator) = self.fitted, pairs
        model = cast(ArrayModel, fitted.model)
        run = annotator if model.alone else np.zeros_like(annotator)
        logits = np.empty((len(text), len(fitted.counts[0])))
        for position in np.unique(run):
            rows, arrays = run == position, fitted.arrays_of(position)
            own_texts = [texts[at] for at in text[rows]]
            who = np.zeros(rows.sum(), int) if model.blind else annotator[rows]
            logits[rows] = array_logits(model, arrays, own_texts, who, logits.shape[1])
        return logits


class Probabilities(NamedTuple):
    """The model's `own` probabilities, and `natural` ones, with any class balancing undone."""

    own: np.ndarray
    natural: np.ndarray


def probabilities(
    predictor: Predictor, texts: Texts, text: np.ndarray, annotator: np.ndarray
) -> Probabilities:
    """For each pair of positions. The population gets the mean of all who were trained on."""
    from perspectives_lib.models.networks.pairs import Pairs

    fitted = predictor.fitted
    text, annotator, mean = pairs_behind(text, annotator, fitted.trained)
    logits = predictor.logits(texts, Pairs(text, annotator))
    shift = unbalancing(fitted.model, np.array(fitted.counts), fitted.trained, fitted.classes)
    return Probabilities(
        own=mean @ softmax(logits, fitted.classes),
        natural=mean @ softmax(logits + shift[annotator], fitted.classes),
    )


def with_jury(
    predictor: Predictor, texts: Texts, text: np.ndarray, annotator: np.ndarray, jury: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's own probabilities, and the share of a jury expected to give each label.

    Both come from one reading of the texts.
    """
    seat_text, seat_annotator = np.arange(len(texts)).repeat(len(jury)), np.tile(jury, len(texts))
    both = probabilities(predictor, texts, np.r_[text, seat_text], np.r_[annotator, seat_annotator])
    seats = both.natural[len(text) :].reshape(len(texts), len(jury), -1)
    return both.own[: len(text)], seats.mean(axis=1)[text]


def unbalancing(
    model: Model, counts: np.ndarray, trained: int, classes: Mapping[str, Sized]
) -> np.ndarray:
    """What to add to each annotator's logits, to undo the balancing of their classes.

    It is the logarithm of their class `counts`, smoothed by one label that is spread as those of
    the first `trained` annotators are.
    """
    if not model.balanced:
        return np.zeros(counts.shape)
    everyone = by_task(counts[:trained].sum(axis=0) + 1, classes)
    one_label = np.hstack([task / task.sum() for task in everyone])
    return np.log(model.label_counts(counts) + one_label)


def entropy(shares: np.ndarray) -> np.ndarray:
    """From 0 where one class has all the weight, to 1 where all classes have the same."""
    logs = np.log(np.where(shares > 0, shares, 1))
    return np.abs((shares * logs).sum(-1)) / np.log(max(shares.shape[-1], 2))


def by_class(fitted: Fitted, values: np.ndarray, index: Sequence[object]) -> pd.DataFrame:
    """Columns named by label; with several tasks, by task and label."""
    columns = [(task, name) for task, names in fitted.classes.items() for name in names]
    table = pd.DataFrame(values, index, pd.MultiIndex.from_tuples(columns, names=["task", "label"]))
    return table if len(fitted.classes) > 1 else table.droplevel("task", axis=1)


def named(kind: str, classes: Sequence[object], values: np.ndarray) -> dict[str, np.ndarray]:
    """One column a class, named as in "p(yes)"."""
    return {f"{kind}({name})": column for name, column in zip(classes, values.T, strict=True)}
