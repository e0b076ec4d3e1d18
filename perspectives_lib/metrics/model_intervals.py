"""Intervals on models' F1, and on paired differences, over seeds and test items."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.columns import classes, select
from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import macro_f1, predicted_codes

OVER_ANNOTATORS = {"overall": np.nanmean, "worst": np.nanmin, "best": np.nanmax}


def f1_interval(
    annotations: Annotations,
    predictions: Sequence[pd.DataFrame],
    *,
    minus: Sequence[pd.DataFrame] | None = None,
    over: str = "overall",
    cluster: str = "item",
) -> dict[str, float]:
    """A model's F1 on one task, from one table of predictions a seed: `estimate`, `low`, `high`.

    Args:
        minus: Another model's predictions for the same seeds, to get the paired difference.
        over: The annotators' mean ("overall"), or the "worst" or "best" of them.
        cluster: The column whose values are resampled with all their items.
    """
    check_choice("over", over, OVER_ANNOTATORS)
    unit, names = pd.factorize(select(annotations, cluster)[cluster])
    codes, size = annotations.codes(), len(classes(annotations))
    models = [predictions] if minus is None else [predictions, minus]
    shape = (len(models), len(annotations.annotators), size, size)
    counts = np.zeros((len(predictions), len(names), *shape))
    for seed, tables in enumerate(zip(*models, strict=True)):
        for model, table in enumerate(tables):
            predicted = predicted_codes(annotations, table)
            np.add.at(counts[seed], (unit, model, codes["annotator"], codes["label"], predicted), 1)

    def statistic(sums: np.ndarray) -> np.ndarray:
        by_annotator = 100 * macro_f1(sums.reshape(*sums.shape[:-1], *shape)).mean(-3)
        scores = OVER_ANNOTATORS[over](by_annotator, axis=-1)
        return scores[..., 0] - scores[..., 1:].sum(-1)

    return seed_bootstrap(counts.reshape(*counts.shape[:2], -1), statistic, names)
