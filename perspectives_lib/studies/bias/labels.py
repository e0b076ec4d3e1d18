"""The released labels, as the sixteen sets that the paper compares."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations, load_mturk, load_prolific
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import Agreement, cohen_kappa

# What the paper's Table 3 tests, and the column that holds each.
ATTRIBUTES = {"Political spectrum": "politics", "Gender": "gender", "Age": "age"}


@cache
def load(study: str = "prolific") -> Annotations:
    """The main study's labels, or the "mturk" pilot's."""
    return {"prolific": load_prolific, "mturk": load_mturk}[study]()


def answers() -> Annotations:
    """The main study's labels as the guidelines name them, before they are made binary."""
    return Annotations(load().labels.assign(label=load().labels["answer"]))


def by_label_set(study: str) -> Annotations:
    """A study's labels, with each guideline and group, such as G1-FL, as one annotator."""
    rows = load(study).labels
    names = rows["guideline"].astype(str) + "-" + rows["group"].astype(str)
    return load(study).with_labels(rows.assign(annotator=names))


def label_sets(study: str = "prolific", column: str = "label") -> pd.DataFrame:
    """Sentences in rows, and sets of labels in columns. An "answer" is not yet made binary."""
    return by_label_set(study).labels.pivot(index="item", columns="annotator", values=column)


def by_cell(value: Callable[[str], float]) -> pd.DataFrame:
    """A value for each set's name, with guidelines in rows and groups in columns."""
    rows = [[value(f"{guideline}-{group}") for group in GROUPS] for guideline in GUIDELINES]
    return pd.DataFrame(rows, GUIDELINES, GROUPS)


def original() -> pd.Series:
    """The corpus's own label of each sentence."""
    return (load().items["original"] == "NoArgument").map({True: "negative", False: "positive"})


def kappa(first: pd.Series, second: pd.Series) -> Agreement:
    """Cohen's κ of two labels a sentence. In the interval, a repeated sentence counts once."""
    first, second = first.align(second)
    both = pd.get_dummies(pd.concat([first, second]), dtype=float).to_numpy()
    found = cohen_kappa(
        both[: len(first)], both[len(first) :], 1 - np.eye(both.shape[1]), first.index
    )
    return Agreement.mean([found] if found else [])
