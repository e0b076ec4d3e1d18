"""Do the models use the annotator? Each table reads an experiment's recorded predictions."""

import numpy as np
import pandas as pd

from perspectives_lib.experiment import Cells, Experiment
from perspectives_lib.metrics.scores import f1_by_annotator, ratio
from perspectives_lib.scoring import Runs
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS


def permuted(experiment: Experiment) -> Cells:
    """The F1 lost when each annotator is given the predictions meant for another.

    The four rotations give the mean over all permutations that leave nobody in place.
    """
    for runs in experiment.runs():
        test = runs.corpus.labels(runs.task)
        labels, losses = test.codes(), []
        for seed in runs.seeds:
            predicted = runs.for_everyone(seed).loc[test.items.index].to_numpy()
            rotations = (np.roll(predicted, by, axis=1) for by in range(len(ANNOTATORS)))
            right, *wrong = (
                np.nanmean(f1_by_annotator(labels, rotated[labels["item"], labels["annotator"]]))
                for rotated in rotations
            )
            losses.append(right - np.mean(wrong))
        yield runs.cell(losses)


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


def predicted_kappa(experiment: Experiment) -> Cells:
    """Fleiss' κ between the five predicted labels of each test item."""
    for runs in experiment.runs():
        sums = (agreement_by_item(runs, seed).sum().to_numpy() for seed in runs.seeds)
        yield runs.cell([kappa for kappa in map(kappa_of_sums, sums) if np.isfinite(kappa)])
