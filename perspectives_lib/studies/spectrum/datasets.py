"""The study's two data sets, and what follows from their labels alone."""

from functools import cache

import pandas as pd

from perspectives_lib.data import Annotations, load_concreteness, load_valnov
from perspectives_lib.data.annotations import SPLITS
from perspectives_lib.metrics import fleiss_kappa, pairwise_agreement, score
from perspectives_lib.models import predict_baseline
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options

TASKS = {"Concreteness": "concreteness", "Validity": "valnov", "Novelty": "valnov"}
NAMES = {"concreteness": "Concreteness", "valnov": "ValNov"}
CLUSTERS = {"concreteness": "item", "valnov": "premise"}
ANNOTATORS = ("#1", "#2", "#3", "#4", "#5")
EXAMPLE = "E1462_1"


@cache
def load(dataset: str) -> Annotations:
    """A data set by its name in the store."""
    return {"concreteness": load_concreteness, "valnov": load_valnov}[dataset]()


@aggregate("spectrum/checksums")
@cache
def checksums() -> pd.DataFrame:
    """Each data set's checksum, which finds its runs in the store."""
    return pd.DataFrame([{name: load(name).checksum for name in NAMES}])


def load_all(options: Options) -> dict[str, Annotations]:
    """Both data sets, for training."""
    return {name: load(name) for name in NAMES}


@cache
def labels_of(task: str, split: str | None = None) -> Annotations:
    """One task's labels, in one split or in all."""
    return load(TASKS[task]).where(task=task, **({"split": split} if split else {}))


@aggregate("spectrum/table1")
def sizes() -> pd.DataFrame:
    """Table 1."""
    counts = {
        title: {"Classes": max(map(len, load(name).classes.values()))}
        | {split.title(): (load(name).items["split"] == split).sum() for split in SPLITS}
        for name, title in NAMES.items()
    }
    return cells(pd.DataFrame(counts).T)


@aggregate("spectrum/table2")
def labels_per_annotator() -> pd.DataFrame:
    """Table 2."""
    counts = {
        f"{task} {split.title()}": labels_of(task, split).labels.groupby("annotator").size()
        for task in ("Validity", "Novelty")
        for split in SPLITS
    }
    return cells(pd.DataFrame(counts).T)


@aggregate("spectrum/agreement")
def agreement() -> pd.DataFrame:
    """Cohen's κ between annotators, on all splits."""
    pairs = pd.concat(pairwise_agreement(labels_of(task)).assign(column=task) for task in TASKS)
    pairs = pairs.assign(row=pairs["first"] + "-" + pairs["second"], ours=pairs["estimate"])
    return pairs[["row", "column", "ours", "low", "high", "items"]].reset_index(drop=True)


@aggregate("spectrum/baseline")
def baseline() -> pd.DataFrame:
    """The Baseline's test F1, annotators in rows and tasks in columns."""
    scores = [
        score(load(name).where(split="test"), predict_baseline(load(name))).by_annotator
        for name in NAMES
    ]
    return cells(pd.concat(scores, axis=1))


@aggregate("spectrum/humans")
def humans() -> pd.DataFrame:
    """On the test set: Fleiss' κ, and the F1 of a model that knew each item's majority label."""
    columns = {}
    for task in TASKS:
        test = labels_of(task, "test")
        majority = test.majority().labels.drop(columns="annotator")
        oracle = test.labels.drop(columns="label").merge(majority, on=["item", "task"])
        columns[task] = {
            "Fleiss' κ, fully labelled items": fleiss_kappa(
                test, least=test.labels["item"].value_counts().max()
            ),
            "F1 of each item's majority label": score(test, oracle).overall[task],
        }
    return cells(pd.DataFrame(columns))


@aggregate("spectrum/example")
def example() -> pd.DataFrame:
    """The human labels of Table 5's item."""
    codes = load("concreteness").where(item=EXAMPLE).codes().sort_values("annotator")
    return cells(pd.DataFrame([codes["label"].tolist()], ["Human Annotations"], ANNOTATORS))
