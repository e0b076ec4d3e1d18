"""Two-step scoring: macro F1 for each annotator, then the mean over annotators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import hstack

from perspectives_lib.data.annotations import KEY, Annotations, check_annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.coded import classes, select
from perspectives_lib.metrics.intervals import RESAMPLES, indicators, seed_bootstrap

Counts = dict[str, dict[str, list[list[int]]]]
OVER_ANNOTATORS: dict[str, Any] = {"overall": np.nanmean, "worst": np.nanmin, "best": np.nanmax}


@dataclass(frozen=True)
class Scores:
    """Macro F1 from 0 to 100. `by_annotator` has annotators in rows and tasks in columns."""

    by_annotator: pd.DataFrame

    @property
    def overall(self) -> pd.Series:
        """Each task's mean over the annotators who labelled it."""
        return self.by_annotator.mean()


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    """Macro F1 of `(..., true, predicted)` counts, over the classes that are true or predicted."""
    correct = np.diagonal(confusion, axis1=-2, axis2=-1)
    return _macro_f1(correct, confusion.sum(-1) + confusion.sum(-2))


def _macro_f1(correct: np.ndarray, involved: np.ndarray) -> np.ndarray:
    """`involved` counts how often each class is true, plus how often it is predicted."""
    f1 = 2 * correct / np.maximum(involved, 1)
    # einsum adds along a short last axis several times faster than sum does.
    return ratio(np.einsum("...c->...", f1), np.einsum("...c->...", np.sign(involved)))


def f1_by_annotator(labels: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
    """Macro F1 from 0 to 100, given one task's `Annotations.codes` and a class for each row."""
    size = max(labels["label"].max(), predicted.max()) + 1
    counts = np.zeros((labels["annotator"].max() + 1, size, size))
    np.add.at(counts, (labels["annotator"], labels["label"], predicted), 1)
    return 100 * macro_f1(counts)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """A quotient that is NaN where it is undefined."""
    return above / np.where(below == 0, np.nan, below)


def predicted_labels(annotations: Annotations, predictions: pd.DataFrame) -> pd.Series:
    """The prediction for each label, in order. Predictions without a label are not scored."""
    check_annotations(annotations)
    tasks = annotations.labels["task"].unique()
    if "task" not in predictions and len(tasks) == 1:
        predictions = predictions.assign(task=tasks[0])
    if absent := [name for name in (*KEY, "label") if name not in predictions]:
        have = ", ".join(map(str, predictions.columns))
        raise InputError(f"The predictions need a column {absent[0]!r}; they have: {have}.")
    joined = annotations.labels[KEY].merge(predictions[[*KEY, "label"]].astype(str), "left", on=KEY)
    if len(joined) > len(annotations.labels):
        raise InputError("A label has more than one prediction. Keep one.")
    if (lacking := joined["label"].isna()).any():
        item, annotator, task = joined.loc[lacking, KEY].iloc[0]
        raise InputError(
            f"No prediction for item {item!r}, annotator {annotator!r}, task {task!r}."
        )
    return joined["label"]


def predicted_codes(annotations: Annotations, predictions: pd.DataFrame) -> np.ndarray:
    """The `predicted_labels` as positions among their tasks' classes."""
    labels = predicted_labels(annotations, predictions)
    codes = np.full(len(labels), -1)
    for task, names in annotations.classes.items():
        in_task = (annotations.labels["task"] == task).to_numpy()
        codes[in_task] = pd.Index(names).get_indexer(labels[in_task])
        for unknown in labels[in_task & (codes < 0)]:
            check_choice(f"A label of task {task!r}", unknown, names)
    return codes


def confusion_counts(annotations: Annotations, predictions: pd.DataFrame) -> Counts:
    """`[task][annotator]` confusion matrices, true classes in rows."""
    predicted, codes = predicted_codes(annotations, predictions), annotations.codes()
    most = max(map(len, annotations.classes.values()))
    counts = np.zeros((len(annotations.classes), len(annotations.annotators), most, most), int)
    np.add.at(counts, (codes["task"], codes["annotator"], codes["label"], predicted), 1)
    return {
        task: {
            annotator: matrix[: len(names), : len(names)].tolist()
            for annotator, matrix in zip(annotations.annotators, matrices, strict=True)
            if matrix.any()
        }
        for (task, names), matrices in zip(annotations.classes.items(), counts, strict=True)
        if matrices.any()
    }


def scores_from_counts(counts: Counts) -> Scores:
    """Scores from confusion counts, such as a record's."""
    columns = {
        task: pd.Series(100 * macro_f1(np.array(list(matrices.values()))), list(matrices))
        for task, matrices in counts.items()
    }
    return Scores(pd.DataFrame(columns).rename_axis(index="annotator", columns="task"))


def score(annotations: Annotations, predictions: pd.DataFrame) -> Scores:
    """Score predictions (`item`, `annotator`, `label`, and for several tasks `task`).

    Every label given needs a prediction.

    >>> labels = pd.DataFrame({"item": [1, 2], "annotator": "ann", "label": ["no", "yes"]})
    >>> round(score(Annotations(labels), labels.assign(label="no")).overall.item(), 1)
    33.3
    """
    return scores_from_counts(confusion_counts(annotations, predictions))


def f1_interval(
    annotations: Annotations,
    predictions: Sequence[pd.DataFrame],
    *,
    minus: Sequence[pd.DataFrame] | None = None,
    over: str = "overall",
    cluster: str = "item",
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
    return coded_f1_interval(annotations, coded, over=over, cluster=cluster)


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
    check_choice("over", over, OVER_ANNOTATORS)
    clusters, codes = select(annotations, cluster)[cluster], annotations.codes()
    shape = len(annotations.annotators), len(classes(annotations))
    first_column = shape[1] * codes["annotator"].to_numpy()
    true = indicators(first_column + codes["label"].to_numpy(), shape[0] * shape[1])

    def counts(predicted: np.ndarray) -> Any:
        """For each label, what it adds to its annotator's `correct` and `involved` counts."""
        said = indicators(first_column + predicted, true.shape[1])
        return hstack([true * said, true + said])

    def statistic(sums: np.ndarray) -> np.ndarray:
        sums = sums.reshape(*sums.shape[:-1], len(models), 2, *shape)
        by_seed = _macro_f1(sums[..., 0, :, :], sums[..., 1, :, :])
        scores = OVER_ANNOTATORS[over](100 * by_seed.mean(axis=-3), axis=-1)
        if len(models) == 1:
            return scores[..., 0]
        lead = scores[..., 0] - scores[..., 1]
        return 100 * lead / scores[..., 1] if relative else lead

    by_seed = [hstack([counts(model) for model in seed]) for seed in zip(*models, strict=True)]
    interval = seed_bootstrap(by_seed, statistic, clusters, resamples=resamples)
    if len(models) == 1:
        return {key: min(max(f1, 0.0), 100.0) for key, f1 in interval.items()}
    return interval
