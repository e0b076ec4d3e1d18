"""A fitted model's predictions for a table of texts: as a long table, or as a LeWiDi submission."""

import json
import logging
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, membership, numbers, points, tags_of
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier, as_rows
from perspectives_lib.progress import bar
from perspectives_lib.training.predictions import named

log = logging.getLogger(__name__)


def predict(model: PerspectiveClassifier, texts: object, annotators: Names = None) -> pd.DataFrame:
    """One row for each text, annotator and task.

    The jury is `annotators`, or else all that the model knows. Each of them gets a row; but if
    none are named and `texts` has a column `annotator`, each text gets its own annotator's. So
    the predictions for `Annotations` keep their ids, and can be scored against them.

    The columns are `item`, `annotator`, `known` (False if they had no training labels), `task`,
    `label`, the annotator's `p(LABEL)`, the jury's `share(LABEL)`, and `contested`.

    >>> from perspectives_lib.data import load_demo
    >>> model = PerspectiveClassifier(profile="smoke").fit(load_demo(items=40))
    >>> predict(model, ["Prices fell."], ["synthetic-A1"])[["item", "annotator", "known", "task"]]
       item     annotator  known        task
    0     0  synthetic-A1   True  convincing
    """
    return pd.concat(predict_in_parts(model, texts, annotators), ignore_index=True)


def predict_in_parts(
    model: PerspectiveClassifier, texts: object, annotators: Names = None
) -> Iterator[pd.DataFrame]:
    """The rows of `predict` a few texts at a time, so that they need never all be in memory."""
    check_is_fitted(model)
    jury, unseen = as_names(annotators) or model.annotators_, []
    for rows in _pairs(model, texts, as_names(annotators)):
        answers = model.answers(rows, jury)
        known = pd.Index(model.annotators_).get_indexer(rows["annotator"]) >= 0
        unseen.append(rows.loc[~known, "annotator"].value_counts())
        tasks = []
        for task, names in model.fitted_.outputs.names.items():
            said = {"label": answers.labels[task], "contested": answers.contested[task]}
            pairs = rows[["item", "annotator"]].assign(known=known, task=task, **said)
            p, shares = (
                named("p", names, answers.p[task]),
                named("share", names, answers.shares[task]),
            )
            tasks.append(pd.concat([pairs, p, shares], axis=1))
        yield pd.concat(tasks).sort_index(kind="stable").reset_index(drop=True)
    if len(counts := pd.concat(unseen)):
        log.warning(
            f"{counts.sum():,} predictions are the population's, for {counts.index.nunique():,} "
            f"unknown annotators: {listing(counts.index.unique())}."
        )


def _pairs(
    model: PerspectiveClassifier, texts: object, chosen: list[str]
) -> Iterator[pd.DataFrame]:
    """One row for each item and annotator to predict for, with any attributes of theirs."""
    from perspectives_lib.methods.estimator.predictor import texts_at_once

    if isinstance(texts, Annotations):  # With several tasks, a pair has a row for each.
        texts = texts.to_frame().drop_duplicates(["item", "annotator"])
    rows = as_rows(texts, model.fitted_.text)
    if isinstance(texts, pd.DataFrame):
        rows = texts.assign(**{name: rows[name].to_numpy() for name in rows})
    rows = rows if "item" in rows else rows.assign(item=rows.index)
    if rows["annotator"].any() and not chosen:
        yield rows.reset_index(drop=True)
        return
    items = rows[["item", *model.fitted_.text]].drop_duplicates()
    jury = pd.DataFrame({"annotator": chosen or model.annotators_})
    step = texts_at_once(model.fitted_, len(jury) + 1)
    for first in bar(range(0, len(items), step), "predicting", model.progress):
        yield items[first : first + step].merge(jury, "cross")


def write_submission(
    model: PerspectiveClassifier, rows: pd.DataFrame, name: str, path: Path
) -> None:
    """A zip of `NAME_pe.tsv`, with each annotator's label, and `NAME_soft.tsv`, with the shares.

    `rows` is a file of LeWiDi 2025 as `read_texts` gives it, and `name` is as in "Paraphrase_test".
    The competition's "Paraphrase_test_clear" is entered under that name too.
    """
    fitted = model.fitted_
    if len(fitted.outputs.names) > 1 or "annotator" not in rows:
        raise InputError("A submission needs a model of one task, and a file with its annotators.")
    ((task, names),) = fitted.outputs.names.items()
    classes = list(map(as_text, names))
    rows = rows.drop_duplicates(["item", "annotator"], ignore_index=True)
    answers, level = (
        model.answers(rows),
        "set" if fitted.tags else fitted.levels.get(task, "nominal"),
    )
    lines: dict[str, list[str]] = {"pe": [], "soft": []}
    for item, pairs in rows.groupby("item", sort=False):
        labels = _labels(list(map(as_text, answers.labels[task][pairs.index])), classes, level)
        shares = _shares(answers.p[task][pairs.index].mean(axis=0), classes, level)
        files_id = str(item).split("/", 1)[-1]  # The reader has put the split before it.
        lines["pe"].append(f"{files_id}\t{json.dumps(labels)}\n")
        lines["soft"].append(f"{files_id}\t{json.dumps(shares.round(6).tolist())}\n")
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for kind, content in lines.items():
            archive.writestr(f"{name.removesuffix('_clear')}_{kind}.tsv", "".join(content))


def _labels(labels: list[str], classes: list[str], level: str) -> list[Any]:
    """One label an annotator; for sets, a list of 0 and 1 for each label."""
    if level == "set":
        return membership(labels, tags_of(classes)).to_numpy().T.tolist()
    return labels if numbers(classes) is None else list(map(json.loads, labels))


def _shares(shares: np.ndarray, classes: list[str], level: str) -> np.ndarray:
    """One share for each point of the scale; for sets, [no, yes] for each label."""
    if level == "set":
        yes = shares @ membership(classes).to_numpy()
        return np.column_stack([1 - yes, yes]).clip(0, 1)
    return np.bincount(points(classes).astype(int), shares) if level in ORDERED else shares
