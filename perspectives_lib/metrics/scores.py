"""Two-step scoring: macro F1 for each annotator, then the mean over annotators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import KEY, Annotations, check_annotations
from perspectives_lib.errors import InputError, check_choice

Counts = dict[str, dict[str, list[list[int]]]]


@dataclass(frozen=True)
class Scores:
    """Macro F1 from 0 to 100. `by_annotator` has annotators in rows and tasks in columns."""

    by_annotator: pd.DataFrame

    @property
    def overall(self) -> pd.Series:
        """Each task's mean over the annotators who labelled it."""
        return self.by_annotator.mean()

    @property
    def worst(self) -> pd.Series:
        """Each task's lowest annotator."""
        return self.by_annotator.min()

    @property
    def best(self) -> pd.Series:
        """Each task's highest annotator."""
        return self.by_annotator.max()


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    """Macro F1 of `(..., true, predicted)` counts, over the classes that are true or predicted."""
    involved = confusion.sum(-1) + confusion.sum(-2)
    f1 = 2 * np.diagonal(confusion, axis1=-2, axis2=-1) / np.maximum(involved, 1)
    return ratio(f1.sum(-1), (involved > 0).sum(-1))


def positive_f1(confusion: np.ndarray) -> np.ndarray:
    """F1 of the second class of `(..., 2, 2)` counts. NaN if it is neither true nor predicted."""
    return ratio(2 * confusion[..., 1, 1], confusion[..., 1, :].sum(-1) + confusion[..., 1].sum(-1))


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """A quotient that is NaN where it is undefined."""
    return above / np.where(below == 0, np.nan, below)


def predicted_codes(annotations: Annotations, predictions: pd.DataFrame) -> np.ndarray:
    """The predicted class position for each label. Predictions without a label are not scored."""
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
    codes = np.full(len(joined), -1)
    for task, names in annotations.classes.items():
        own = (joined["task"] == task).to_numpy()
        codes[own] = pd.Index(names).get_indexer(joined["label"][own])
    for task, label in joined.loc[codes < 0, ["task", "label"]].to_numpy()[:1]:
        check_choice(f"A label of task {task!r}", label, annotations.classes[task])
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
