"""Do the models use the annotator? Each table reads an experiment's recorded predictions."""

from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics import f1_interval, score
from perspectives_lib.metrics.scores import macro_f1, ratio, scores_from_counts
from perspectives_lib.scoring import Runs
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, EXAMPLE, TASKS
from perspectives_lib.studies.spectrum.grid import KS


def _f1(labels: pd.DataFrame, predicted: np.ndarray) -> float:
    """Annotator-average F1, given some rows of `Annotations.codes` and a prediction for each."""
    size = max(labels["label"].max(), predicted.max()) + 1
    counts = np.zeros((len(ANNOTATORS), size, size))
    np.add.at(counts, (labels["annotator"], labels["label"], predicted), 1)
    return 100 * float(np.nanmean(macro_f1(counts)))


def permuted(experiment: Experiment) -> pd.DataFrame:
    """The F1 lost when each annotator is given the predictions meant for another.

    The four rotations give the mean over all permutations that leave nobody in place.
    """
    cells = []
    for runs in experiment.runs():
        test = runs.corpus.labels(runs.task)
        labels, losses = test.codes(), []
        for seed in runs.seeds:
            predicted = runs.for_everyone(seed).loc[test.items.index].to_numpy()
            rotations = (np.roll(predicted, by, axis=1) for by in range(len(ANNOTATORS)))
            right, *wrong = (
                _f1(labels, rotated[labels["item"], labels["annotator"]]) for rotated in rotations
            )
            losses.append(np.mean(right - np.array(wrong)))
        cells.append(runs.cell(losses))
    return pd.DataFrame(cells)


def contested(experiment: Experiment) -> pd.DataFrame:
    """Annotator-average F1 on the test items with one label only, and on those with several."""
    cells = []
    for runs in experiment.runs():
        labels = runs.corpus.labels(runs.task).codes()
        disputed = (labels.groupby("item")["label"].transform("nunique") > 1).to_numpy()
        for kind, keep in {"unanimous": ~disputed, "contested": disputed}.items():
            f1 = [_f1(labels[keep], predicted[keep]) for predicted in runs.test_codes.values()]
            cells.append(runs.cell(f1, column=f"{runs.task} {kind}"))
    return pd.DataFrame(cells)


def agreement_by_item(runs: Runs, seed: int) -> pd.DataFrame:
    """For each test item's five predictions: the share of agreeing pairs, then each class's."""
    predicted, raters = runs.for_everyone(seed), len(ANNOTATORS)
    classes = len(runs.seeds[seed][0].classes[runs.task])
    counts = np.eye(classes)[predicted.to_numpy()].sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
    return pd.DataFrame(np.column_stack([agreeing, counts / raters]), predicted.index)


def kappa_of_sums(totals: np.ndarray) -> np.ndarray:
    """Fleiss' κ from `agreement_by_item`, summed over items, along the last axis."""
    means = totals / totals[..., 1:].sum(-1, keepdims=True)
    expected = (means[..., 1:] ** 2).sum(-1)
    return ratio(means[..., 0] - expected, 1 - expected)


def predicted_kappa(experiment: Experiment) -> pd.DataFrame:
    """Fleiss' κ between the five predicted labels of each test item."""
    cells = []
    for runs in experiment.runs():
        sums = (agreement_by_item(runs, seed).sum().to_numpy() for seed in runs.seeds)
        cells.append(runs.cell([kappa for kappa in map(kappa_of_sums, sums) if np.isfinite(kappa)]))
    return pd.DataFrame(cells)


def example(experiment: Experiment) -> pd.DataFrame:
    """Table 5: the first seed's predictions for the paper's example."""
    cells = []
    for runs in experiment.runs():
        for seed in runs.seeds:
            for annotator, code in runs.for_everyone(seed).loc[EXAMPLE].items():
                cells.append({"row": runs.name, "column": annotator, "ours": code} | runs.basis)
    return pd.DataFrame(cells)


@aggregate("spectrum/length")
def length_alone() -> pd.DataFrame:
    """For each annotator, a class-balanced logistic regression on the log length of each text."""
    from sklearn.linear_model import LogisticRegression

    cells = []
    for task, corpus in TASKS.items():
        data, parts = corpus.data.where(task=task), []
        lengths = np.log(data.items[list(data.text)].map(len))
        for annotator in ANNOTATORS:
            train, test = (
                data.where(annotator=annotator, split=split).labels for split in ("train", "test")
            )
            model = LogisticRegression(class_weight="balanced")
            model.fit(lengths.loc[train["item"]], train["label"])
            parts.append(test.assign(label=model.predict(lengths.loc[test["item"]])))
        f1 = score(corpus.labels(task), pd.concat(parts)).overall[task]
        cells.append({"row": "Text length alone", "column": task, "ours": f1})
    return pd.DataFrame(cells)


def transfer(experiment: Experiment) -> pd.DataFrame:
    """PerAnnotator's F1, with the annotator trained on in rows and the one tested on in columns."""
    (runs,), cells = experiment.runs(), []
    for position, trained in enumerate(ANNOTATORS):
        counts = [records[position].confusion["test"] for records in runs.seeds.values()]
        scores = [scores_from_counts(one).by_annotator[runs.task] for one in counts]
        for tested in ANNOTATORS:
            cells.append(runs.cell([f1[tested] for f1 in scores], row=trained, column=tested))
    return pd.DataFrame(cells)


def newcomers(experiment: Experiment) -> pd.DataFrame:
    """The mean F1 over the five left-out annotators, and its gain over k = 0."""
    *held_out, trained = experiment.runs()
    trained = trained.on(trained.paired_seeds(*held_out))
    tables = {
        f"k={k}": [
            pd.concat(runs.seeds[seed][0].predictions(f"k={k}") for runs in held_out)
            for seed in trained.seeds
        ]
        for k in KS
    } | {
        "trained with all their labels": [
            record.predictions() for (record,) in trained.seeds.values()
        ]
    }
    cells, test = [], trained.corpus.labels(trained.task)

    def f1(predictions: list[pd.DataFrame]) -> np.ndarray:
        return np.array([score(test, table).overall.item() for table in predictions])

    for row, predictions in tables.items():
        for column, minus in {"F1": None, "gain over k=0": tables["k=0"]}.items():
            if predictions is minus:
                continue
            cell: dict[str, Any] = {"n": 0}
            if predictions:
                by_seed = f1(predictions) - f1(minus) if minus else f1(predictions)
                cell = trained.estimate(f1_interval(test, predictions, minus=minus), by_seed)
            cells.append(cell | {"row": row, "column": column})
    return pd.DataFrame(cells)
