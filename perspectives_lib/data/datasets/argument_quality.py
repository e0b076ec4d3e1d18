"""ValNov and Concreteness, in the splits of Heinisch et al. 2023."""

import pandas as pd

from perspectives_lib.data.annotations import SPLITS, Annotations
from perspectives_lib.data.datasets.download import fetch_all


def load_valnov() -> Annotations:
    """Validity and novelty of English conclusions, by the annotators of Heinisch et al. 2022.

    An abstention is no label. Annotators #1 to #5 are the files' 101, 102, 103, 111 and 112.
    """
    rows = _read("valnov").rename(columns={"ID": "item"})
    classes = {"Validity": {"-1": "not valid", "1": "valid"}}
    classes["Novelty"] = {"-1": "not novel", "1": "novel"}
    labels = _labels(rows, classes, ["101", "102", "103", "111", "112"])
    return Annotations(
        labels,
        rows[["item", "topic", "premise", "conclusion", "split"]],
        text=("premise", "conclusion"),
        classes={task: list(names.values()) for task, names in classes.items()},
    )


def load_concreteness() -> Annotations:
    """Concreteness of German arguments, by the annotators of Romberg et al. 2022 (CC BY-SA 4.0)."""
    rows = _read("concreteness").rename(columns={"unit_id": "item"})
    names = {"0": "low", "1": "intermediate", "2": "high"}
    labels = _labels(rows, {"Concreteness": names}, ["1", "2", "3", "4", "5"])
    classes = {"Concreteness": list(names.values())}
    return Annotations(labels, rows[["item", "text", "split"]], classes=classes)


def _read(folder: str) -> pd.DataFrame:
    parts = [
        pd.read_csv(file, dtype=str, keep_default_na=False).assign(split=split)
        for split, file in zip(SPLITS, fetch_all(folder), strict=True)
    ]
    return pd.concat(parts, ignore_index=True)


def _labels(rows: pd.DataFrame, classes: dict[str, dict[str, str]], ids: list[str]) -> pd.DataFrame:
    parts = [
        rows[["item"]].assign(
            annotator=f"#{number}",
            task=task,
            label=rows[f"{task.lower()}_{name}"].str.strip().map(names),
        )
        for task, names in classes.items()
        for number, name in enumerate(ids, start=1)
    ]
    return pd.concat(parts).dropna()
