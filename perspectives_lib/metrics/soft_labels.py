"""Plain distances between labels and predictions. `lewidi` has the shared tasks' measures."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.columns import classes, select
from perspectives_lib.metrics.scores import predicted_codes

SMALLEST_SHARE = 1e-12


def soft_label_distances(annotations: Annotations, shares: pd.DataFrame) -> dict[str, float]:
    """The mean `cross_entropy` (in nats) and `manhattan` distance to each item's label shares.

    `shares` has one row an item and one column a class.

    >>> split = Annotations(pd.DataFrame({"item": 1, "annotator": ["a", "b"], "label": ["x", "y"]}))
    >>> soft_label_distances(split, pd.DataFrame({"x": 0.75, "y": 0.25}, ["1"]))["manhattan"]
    0.5
    """
    rows, known = select(annotations), list(classes(annotations))
    true = rows.groupby("item")["label"].value_counts(normalize=True).unstack(fill_value=0)
    true = true.reindex(columns=known, fill_value=0)
    predicted = shares.loc[true.index, known].to_numpy()
    return {
        "cross_entropy": float(-(true * np.log(predicted.clip(SMALLEST_SHARE))).sum(axis=1).mean()),
        "manhattan": float((true - predicted).abs().sum(axis=1).mean()),
    }


def error_rate(annotations: Annotations, predictions: pd.DataFrame) -> float:
    """The share of each annotator's labels that are predicted wrongly, averaged over annotators.

    >>> from perspectives_lib.data import load_demo
    >>> two = load_demo(annotators=2, noise=0)
    >>> error_rate(two, two.labels.assign(label="yes"))
    0.5
    """
    predicted, codes = predicted_codes(annotations, predictions), annotations.codes()
    wrong = codes["label"] != predicted
    return float(wrong.groupby(codes["annotator"]).mean().mean())
