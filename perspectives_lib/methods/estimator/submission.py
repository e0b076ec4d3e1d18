"""Predictions as a submission to the LeWiDi 2025 shared task."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.levels import ORDERED, membership, numbers, points
from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.methods.estimator.asking import ask
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier


def write_submission(
    model: PerspectiveClassifier, rows: pd.DataFrame, name: str, path: Path
) -> None:
    """A zip of `NAME_pe.tsv`, with each annotator's label, and `NAME_soft.tsv`, with the shares.

    `rows` is a LeWiDi file as `read_texts` gives it, and `name` is as in "Paraphrase_test".
    """
    fitted = model.fitted_
    if "annotator" not in rows and "annotators" in rows:  # A file without its labels.
        people = rows["annotators"].str.findall(r"[^\s,'\[\]]+")
        rows = rows.assign(annotator=people).explode("annotator", ignore_index=True)
    if len(fitted.classes) > 1 or "annotator" not in rows:
        raise InputError("A submission needs a model of one task, and a file with its annotators.")
    ((task, classes),), answers = fitted.class_names.items(), ask(model, rows)
    level = fitted.levels.get(task, "nominal")
    lines: dict[str, list[str]] = {"pe": [], "soft": []}
    for item, own in rows.reset_index(drop=True).groupby("item", sort=False):
        labels = _labels(answers.labels[0][own.index], classes, level)
        shares = _shares(answers.probabilities.natural[own.index].mean(axis=0), classes, level)
        files_id = str(item).split("/", 1)[-1]  # The reader has put the split before it.
        lines["pe"].append(f"{files_id}\t{json.dumps(labels)}\n")
        lines["soft"].append(f"{files_id}\t{json.dumps(shares.round(6).tolist())}\n")
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for kind, content in lines.items():
            archive.writestr(f"{name}_{kind}.tsv", "".join(content))


def _labels(chosen: np.ndarray, classes: tuple[str, ...], level: str) -> list[Any]:
    """One label an annotator; for sets, a list of 0 and 1 for each label."""
    if level == "set":
        return membership(classes).to_numpy()[chosen].T.tolist()
    return [classes[at] if numbers(classes) is None else json.loads(classes[at]) for at in chosen]


def _shares(shares: np.ndarray, classes: tuple[str, ...], level: str) -> np.ndarray:
    """One share for each point of the scale; for sets, [no, yes] for each label."""
    if level == "set":
        yes = shares @ membership(classes).to_numpy()
        return np.column_stack([1 - yes, yes]).clip(0, 1)
    return np.bincount(points(classes).astype(int), shares) if level in ORDERED else shares
