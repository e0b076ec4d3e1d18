"""The baseline that reads no text."""

import pandas as pd

from perspectives_lib.data import Annotations


def predict_baseline(annotations: Annotations, *, split: str = "test") -> pd.DataFrame:
    """Predict each annotator's most frequent training label. Ties go to the lowest class.

    Someone without training labels gets the most frequent label of all annotators.

    >>> from perspectives_lib.data import load_demo
    >>> two = load_demo(annotators=2, noise=0)
    >>> predict_baseline(two).groupby("annotator")["label"].first().to_dict()
    {'synthetic-A1': 'yes', 'synthetic-B1': 'no'}
    """
    train = annotations.where(split="train").labels
    pairs = annotations.where(split=split).labels[["item", "annotator", "task"]]
    parts = []
    for (annotator, task), rows in pairs.groupby(["annotator", "task"]):
        pool = train[train["task"] == task]
        own = pool[pool["annotator"] == annotator]
        counts = (own if len(own) else pool)["label"].value_counts()
        parts.append(rows.assign(label=counts.reindex(annotations.classes[task]).idxmax()))
    return pd.concat(parts).sort_index()
