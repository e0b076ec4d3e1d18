"""Each annotator's probabilities, and a jury's distribution."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd

from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.models.model import Texts
from perspectives_lib.training.decoding import Probabilities
from perspectives_lib.training.population import pairs_behind


class Predictor(Protocol):
    """A fitted model that is ready to read texts."""

    fitted: Fitted

    def logits(self, texts: Texts, pairs: Any) -> np.ndarray:
        """One row for each pair of a text's and an annotator's position."""


def probabilities(
    predictor: Predictor, texts: Texts, text: np.ndarray, annotator: np.ndarray
) -> Probabilities:
    """For each pair of positions. The population gets the mean of all who were trained on."""
    from perspectives_lib.models.networks.heads import Pairs

    fitted = predictor.fitted
    text, annotator, mean = pairs_behind(text, annotator, fitted.trained)
    logits = predictor.logits(texts, Pairs(text, annotator))
    own, natural = fitted.decoding.probabilities(logits, annotator)
    return Probabilities(mean @ own, mean @ natural)


def with_jury(
    predictor: Predictor, texts: Texts, text: np.ndarray, annotator: np.ndarray, jury: np.ndarray
) -> tuple[Probabilities, np.ndarray]:
    """Each pair's probabilities, and the share of a jury expected to give each label.

    Both come from one reading of the texts.
    """
    seat_text, seat_annotator = np.arange(len(texts)).repeat(len(jury)), np.tile(jury, len(texts))
    both = probabilities(predictor, texts, np.r_[text, seat_text], np.r_[annotator, seat_annotator])
    seats = both.natural[len(text) :].reshape(len(texts), len(jury), -1)
    return Probabilities(*(kind[: len(text)] for kind in both)), seats.mean(axis=1)[text]


def entropy(shares: np.ndarray) -> np.ndarray:
    """From 0 where one class has all the weight, to 1 where all classes have the same."""
    logs = np.log(np.where(shares > 0, shares, 1))
    return np.abs((shares * logs).sum(-1)) / np.log(max(shares.shape[-1], 2))


def by_class(fitted: Fitted, values: np.ndarray, index: Sequence[object]) -> pd.DataFrame:
    """Columns named by label; with several tasks, by task and label."""
    columns = [(task, name) for task, names in fitted.classes.items() for name in names]
    table = pd.DataFrame(values, index, pd.MultiIndex.from_tuples(columns, names=["task", "label"]))
    return table if len(fitted.classes) > 1 else table.droplevel("task", axis=1)
