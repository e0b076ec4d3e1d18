"""Intervals on models' F1, and on paired differences, over seeds and test items."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.columns import classes, select
from perspectives_lib.metrics.intervals import RESAMPLES, seed_bootstrap
from perspectives_lib.metrics.scores import macro_f1, predicted_codes

OVER_ANNOTATORS: dict[str, Any] = {"overall": np.nanmean, "worst": np.nanmin, "best": np.nanmax}


def f1_interval(
    annotations: Annotations,
    predictions: Sequence[pd.DataFrame],
    *,
    minus: Sequence[pd.DataFrame] | None = None,
    over: str = "overall",
    cluster: str = "item",
    resamples: int = RESAMPLES,
) -> dict[str, float]:
    """A model's F1 on one task, from one table of predictions a seed: `estimate`, `low`, `high`.

    >>> from perspectives_lib.data import load_demo
    >>> test = load_demo().where(split="test")
    >>> f1_interval(test, [test.labels])
    {'estimate': 100.0, 'low': 100.0, 'high': 100.0}

    Args:
        minus: Another model's predictions for the same seeds, to get the paired difference.
        over: The annotators' mean ("overall"), or the "worst" or "best" of them.
        cluster: The column whose values are resampled with all their items.
    """
    models = [predictions, minus] if minus else [predictions]
    coded = [[predicted_codes(annotations, table) for table in tables] for tables in models]
    return coded_f1_interval(annotations, coded, over=over, cluster=cluster, resamples=resamples)


def coded_f1_interval(
    annotations: Annotations,
    models: Sequence[Sequence[np.ndarray]],
    *,
    over: str = "overall",
    cluster: str = "item",
    relative: bool = False,
    resamples: int = RESAMPLES,
) -> dict[str, float]:
    """As `f1_interval`, from the class positions that one model or two predict in each seed.

    `relative` gives the first model's lead in per cent of the second one's F1.
    """
    from scipy.sparse import csr_array

    check_choice("over", over, OVER_ANNOTATORS)
    unit, names = pd.factorize(select(annotations, cluster)[cluster])
    codes, size = annotations.codes(), len(classes(annotations))
    shape = (len(models), len(annotations.annotators), size, size)
    counts = []
    for seed in zip(*models, strict=True):
        cells = [
            np.ravel_multi_index((model, codes["annotator"], codes["label"], predicted), shape)
            for model, predicted in enumerate(seed)
        ]
        places = np.tile(unit, len(models)), np.concatenate(cells)
        counts.append(csr_array((np.ones(len(places[0])), places), (len(names), np.prod(shape))))

    def statistic(sums: np.ndarray) -> np.ndarray:
        by_annotator = 100 * macro_f1(sums.reshape(*sums.shape[:-1], *shape)).mean(-3)
        scores = OVER_ANNOTATORS[over](by_annotator, axis=-1)
        lead = scores[..., 0] - scores[..., 1:].sum(-1)
        return 100 * lead / scores[..., 1] if relative else lead

    interval = seed_bootstrap(counts, statistic, names, resamples=resamples)
    if len(models) == 1:
        return {key: min(max(score, 0.0), 100.0) for key, score in interval.items()}
    return interval
