"""Two sets of tweets that were labelled under several conditions. They hold offensive language."""

import pandas as pd

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.datasets.download import Source

KERN = Source(
    "outside/annotation-sensitivity",
    "https://raw.githubusercontent.com/chkern/tweet-annotation-sensitivity/"
    "557bfa6bcb700bceb8b550208bbf78be4bfe57e6/data/",
    {
        "full_train_s.csv": "da555879a1808f644c0b577c72568eb0d4bc4ebb51842e4b0f3fe7a3298a217b",  # noqa: E501
        "full_test_s.csv": "2607470cc91c42b84a0de488c077d44bd494d47f1abdf5e2c75e73aef582aa55",  # noqa: E501
    },
)
ROETTGER = Source(
    "outside/annotation-paradigms",
    "https://raw.githubusercontent.com/paul-rottger/annotation-paradigms/"
    "47b4ae05154e95efb6cf0050feb31e903939912c/0_data/",
    {
        "annotations_g1.csv": "4e53afd7edd1105bc69fc778fd98cb848032b1e0ea7760d35694bf44c63797de",  # noqa: E501
        "annotations_g2.csv": "a73129ae17dbd9148bf4fd39c939d1ccd57d8f61c427e9e8dfe42f6f983d2077",  # noqa: E501
        "annotations_g3.csv": "9e2a8578adb1446154aef2f5ea7c60702a97992369faa48aa06dd8b8045e7915",  # noqa: E501
    },
)
KERN_TASKS = {"offensive.language": "offensive", "hate.speech": "hate"}


def load_kern() -> Annotations:
    """The labels of the 917 annotators of Kern et al. 2023. Each worked under one `condition`."""
    files = zip(("train", "test"), KERN.sha256, strict=True)
    rows = pd.concat(pd.read_csv(KERN.fetch(name), dtype=str).assign(split=s) for s, name in files)
    names = {"tweet.id": "item", "id": "annotator", "version": "condition", "tweet_hashed": "text"}
    rows = rows.rename(columns=names | KERN_TASKS)
    tasks = list(KERN_TASKS.values())
    labels = rows.melt([*names.values(), "split"], tasks, "task", "label").dropna(subset="label")
    labels["label"] = labels["label"].map({"0": "no", "1": "yes"})
    return Annotations(labels, classes=dict.fromkeys(tasks, ("no", "yes")))


def load_roettger() -> Annotations:
    """The labels of the 60 annotators of Röttger et al. 2022 (CC0), 20 for each `guideline`.

    A column's name holds its annotator's `gender`, as in `label_1_M` or `label_M_1`.
    """
    parts = []
    for number, name in enumerate(ROETTGER.sha256, start=1):
        wide = pd.read_csv(ROETTGER.fetch(name), dtype=str).rename(columns={"id": "item"})
        rows = wide.drop(columns="text").melt("item", var_name="column", value_name="label")
        column, guideline = rows.pop("column"), f"G{number}"
        parts.append(
            rows.assign(
                annotator=guideline + column.str.removeprefix("label"),
                guideline=guideline,
                gender=column.str.contains("_F").map({True: "women", False: "men"}),
            )
        )
    return Annotations(pd.concat(parts), classes={"label": ["Non-hateful", "Hateful"]})
