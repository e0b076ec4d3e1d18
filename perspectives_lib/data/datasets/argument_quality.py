"""ValNov and Concreteness, in the splits of Heinisch et al. 2023."""

import pandas as pd

from perspectives_lib.data.annotations import SPLITS, Annotations
from perspectives_lib.data.datasets.download import Source

_URL = (
    "https://raw.githubusercontent.com/phhei/RelatePerspectives-sweetspots/"
    "47ce77d81bf7eefef8b74a3992a4426e6ae5076a/Datasets/"
)
VALNOV = Source(
    "valnov",
    _URL + "ValNov-new_split/",
    {
        "ValNov_train_non-aggr_v2.csv": "5168c50ecf6da2ca89dc40766f6d270b090c7bcc6ca8d5404d1c4674a0976e25",  # noqa: E501
        "ValNov_dev_non-aggr_v2.csv": "074f657aa5e02ddf2382bfd17f8cf3907882901da6b0a2eda052ee612e88fa18",  # noqa: E501
        "ValNov_test_non-aggr_v2.csv": "1c3b7434751d0387e5ff9ca963c23c8fa66d07c1e05f1bc0bf20c67000fd258b",  # noqa: E501
    },
)
CONCRETENESS = Source(
    "concreteness",
    _URL + "cimt_argument_concreteness-dataset-selected_split/",
    {
        "Concreteness_train_non-aggr.csv": "2ac895fe98c336d047aaa415f8631c23b9b1c2224060bc012326f2c7813d1d62",  # noqa: E501
        "Concreteness_dev_non-aggr.csv": "e3d58955b04e12d33e0f76e9b9b455e10eee3b3469788f2fa1176ab33e835689",  # noqa: E501
        "Concreteness_test_non-aggr.csv": "bb47e2d015306a58a96b75e9dd90a729d4c9354b9a035c38b7233aec433d5bc9",  # noqa: E501
    },
)


def load_valnov() -> Annotations:
    """Validity and novelty of English conclusions, by the annotators of Heinisch et al. 2022.

    An abstention is no label. Annotators #1 to #5 are the files' 101, 102, 103, 111 and 112.
    """
    rows = _read(VALNOV).rename(columns={"ID": "item"})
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
    rows = _read(CONCRETENESS).rename(columns={"unit_id": "item"})
    names = {"0": "low", "1": "intermediate", "2": "high"}
    labels = _labels(rows, {"Concreteness": names}, ["1", "2", "3", "4", "5"])
    classes = {"Concreteness": list(names.values())}
    return Annotations(labels, rows[["item", "text", "split"]], classes=classes)


def _read(source: Source) -> pd.DataFrame:
    parts = [
        pd.read_csv(source.fetch(name), dtype=str, keep_default_na=False).assign(split=split)
        for split, name in zip(SPLITS, source.sha256, strict=True)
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
