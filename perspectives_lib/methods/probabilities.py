"""From logits to each annotator's probabilities, and to a jury's distribution."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from perspectives_lib.methods.fitted import Fitted

if TYPE_CHECKING:
    from perspectives_lib.methods.inference import Predictor, Texts

POPULATION = -1


def probabilities(
    predictor: "Predictor", texts: "Texts", text: np.ndarray, annotator: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of positions, the class-balanced probabilities and the natural ones.

    Training weighs each annotator's classes alike, so that a rare label gets predicted at all.
    Multiplying by how often the annotator gives each label undoes that. The `POPULATION` gets the
    mean over all annotators who were trained on.
    """
    from scipy.sparse import csr_array
    from scipy.special import softmax

    from perspectives_lib.models.networks import Pairs

    fitted, unknown = predictor.fitted, annotator == POPULATION
    members = np.where(unknown, fitted.trained, 1)
    row = np.arange(len(text)).repeat(members)
    nth = np.arange(len(row)) - (members.cumsum() - members)[row]
    count = len(fitted.annotators)
    wanted = text[row] * count + np.where(unknown[row], nth, annotator[row])
    pairs, pair = np.unique(wanted, return_inverse=True)
    logits = predictor.logits(texts, Pairs(pairs // count, pairs % count))
    mean = csr_array((1 / members[row], (row, pair)))
    balanced, natural = (
        mean @ np.hstack([softmax(task, axis=1) for task in fitted.by_task(values)])
        for values in (logits, logits + np.log(_frequencies(fitted))[pairs % count])
    )
    return balanced, natural


def _frequencies(fitted: Fitted) -> np.ndarray:
    """Each annotator's class counts, smoothed by one label that is spread as everyone's are."""
    counts = np.array(fitted.counts, float)
    everyone = counts[: fitted.trained].sum(0)
    if fitted.specs[0].architecture.name == "Majority":
        counts[:] = everyone
    return counts + np.hstack([task / task.sum() for task in fitted.by_task(everyone + 1)])


def entropy(shares: np.ndarray) -> np.ndarray:
    """From 0 where one class has all the weight, to 1 where all classes have the same."""
    logs = np.log(np.where(shares > 0, shares, 1))
    return np.abs((shares * logs).sum(-1)) / np.log(max(shares.shape[-1], 2))


def by_class(fitted: Fitted, values: np.ndarray, index: Sequence[object]) -> pd.DataFrame:
    """Columns named by label; with several tasks, by task and label."""
    columns = [(task, name) for task, names in fitted.classes.items() for name in names]
    table = pd.DataFrame(values, index, pd.MultiIndex.from_tuples(columns, names=["task", "label"]))
    return table if len(fitted.classes) > 1 else table.droplevel("task", axis=1)
