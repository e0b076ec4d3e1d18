"""Do the models use the annotator?"""

import numpy as np
import pandas as pd

from perspectives_lib.metrics import score
from perspectives_lib.metrics.scores import macro_f1
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.ablations import CONTROLS
from perspectives_lib.studies.spectrum.cells import read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, TASKS, labels_of
from perspectives_lib.studies.spectrum.grid import SPECTRUM
from perspectives_lib.studies.spectrum.tables import averages

CONTROL_ROWS = {"Majority": SPECTRUM["Majority"], **CONTROLS, "ShareREC": SPECTRUM["ShareREC"]}


def _f1(labels: pd.DataFrame, predicted: np.ndarray) -> float:
    """Annotator-average F1 on some rows of `Annotations.codes`, from `Cell.codes`."""
    item, annotator, true = labels[["item", "annotator", "label"]].to_numpy().T
    size = max(true.max(), predicted.max()) + 1
    counts = np.zeros((len(ANNOTATORS), size, size))
    np.add.at(counts, (annotator, true, predicted[item, annotator]), 1)
    return 100 * float(np.nanmean(macro_f1(counts)))


def permuted(options: Options) -> pd.DataFrame:
    """The F1 lost when each annotator is given the predictions meant for another.

    The four rotations give the mean over all permutations that leave nobody in place.
    """
    results = []
    for cell in read_cells(SPECTRUM, options):
        labels, losses = labels_of(cell.task, "test").codes(), []
        for predicted in map(cell.codes, cell.seeds):
            own, *others = (_f1(labels, np.roll(predicted, by, axis=1)) for by in range(5))
            losses.append(np.mean(own - np.array(others)))
        results.append(cell.summary(losses))
    return pd.DataFrame(results)


def contested(options: Options) -> pd.DataFrame:
    """Annotator-average F1 on the test items with one label only, and on those with several."""
    results = []
    for cell in read_cells(SPECTRUM, options):
        labels, predictions = labels_of(cell.task, "test").codes(), [*map(cell.codes, cell.seeds)]
        disputed = labels.groupby("item")["label"].transform("nunique") > 1
        for kind, keep in {"unanimous": ~disputed, "contested": disputed}.items():
            f1 = [_f1(labels[keep], predicted) for predicted in predictions]
            results.append(cell.summary(f1, column=f"{cell.task} {kind}"))
    return pd.DataFrame(results)


@aggregate("spectrum/length")
def length_alone() -> pd.DataFrame:
    """For each annotator, a class-balanced logistic regression on the log length of each text."""
    from sklearn.linear_model import LogisticRegression

    results = []
    for task in TASKS:
        data, parts = labels_of(task), []
        lengths = np.log(data.items[list(data.text)].map(len))
        for annotator in ANNOTATORS:
            train, test = (
                data.where(annotator=annotator, split=s).labels for s in ("train", "test")
            )
            model = LogisticRegression(class_weight="balanced")
            model.fit(lengths.loc[train["item"]], train["label"])
            parts.append(test.assign(label=model.predict(lengths.loc[test["item"]])))
        f1 = score(labels_of(task, "test"), pd.concat(parts)).overall[task]
        results.append({"row": "Text length alone", "column": task, "ours": f1})
    return pd.DataFrame(results)


def controls(options: Options) -> pd.DataFrame:
    """ShareREC beside models that know less about the annotator, or about the text."""
    length = length_alone.read(options).assign(seeds=[()] * len(TASKS))
    return pd.concat([length, averages(CONTROL_ROWS, options)], ignore_index=True)
