"""A user's own models in a comparison: scikit-learn estimators, and files of predictions."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import as_set, distances, members, membership, tags_of
from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.values import spelling
from perspectives_lib.errors import InputError
from perspectives_lib.models.model import Context
from perspectives_lib.training.predictions import (
    ByTask,
    Outputs,
    as_table,
    held_back_pairs,
    held_back_predictions,
)

PROBABILITY = r"^p\(.*\)$"


def name_of(estimator: Any) -> str:
    """An estimator's class, or that of a pipeline's last step."""
    return type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__


def _first_step(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        return _first_step(estimator[0])
    if isinstance(estimator, FeatureUnion):
        return _first_step(estimator.transformer_list[0][1])
    inner = getattr(estimator, "estimator", None)
    return estimator if inner is None else _first_step(inner)


def _inputs(estimator: Any, rows: pd.DataFrame, data: Annotations, context: Context) -> Any:
    """Texts for a vectoriser, numbers for scikit-learn's other steps, and else a DataFrame."""
    step, parts = _first_step(estimator), list(data.text)
    rows = rows.assign(**{part: rows["item"].map(data.items[part]).fillna("") for part in parts})
    takes_a_table = isinstance(step, ColumnTransformer | FunctionTransformer | DummyClassifier)
    if takes_a_table or not type(step).__module__.startswith("sklearn."):
        return rows[[*parts, "annotator"]].join(data.attributes(), on="annotator")
    if not get_tags(step).input_tags.two_d_array:
        return [" ".join(text) for text in rows[parts].to_numpy()]
    features = context.features(data.texts)[data.items.index.get_indexer(rows["item"])]
    return np.hstack([features, rows["annotator"].to_numpy()[:, None] == np.array(data.annotators)])


def estimator_predictions(estimator: Any, data: Annotations, context: Context) -> pd.DataFrame:
    """Fit a copy for each task on the training labels, and predict dev and test."""
    training, fits = data.where(split="train").by_tag(), {}
    outputs = Outputs(training.classes, data.tags)
    for task in training.classes:
        rows = training.where(task=task).labels
        able = estimator if rows["label"].nunique() > 1 else DummyClassifier()  # An unused tag.
        fits[task] = clone(able).fit(_inputs(estimator, rows, data, context), rows["label"])

    def predict(split: str, pairs: pd.DataFrame) -> tuple[ByTask, ByTask]:
        X = _inputs(estimator, pairs, data, context)
        answers = [_answers(fits[t], X, training.classes[t], training.levels[t]) for t in fits]
        chosen, p = zip(*answers, strict=True)
        return outputs.labels(chosen), outputs.probabilities(np.hstack(p))

    return held_back_predictions(data, predict, shuffle=True)


def _answers(fitted: Any, X: Any, names: tuple[str, ...], level: str) -> tuple[Any, Any]:
    """Class positions and probabilities. Off the nominal level, labels follow the probabilities."""
    if not hasattr(fitted, "classes_"):
        raise InputError(f"{name_of(fitted)} is no classifier: it has no classes_ once fitted.")
    chosen = pd.Index(names).get_indexer(fitted.predict(X))
    if not hasattr(fitted, "predict_proba"):
        return chosen, np.eye(len(names))[chosen]
    p = pd.DataFrame(fitted.predict_proba(X), columns=fitted.classes_)
    p = p.reindex(columns=names, fill_value=0).to_numpy()
    return chosen if level == "nominal" else (p @ distances(names, level)).argmin(axis=1), p


def file_predictions(source: Source, data: Annotations) -> pd.DataFrame:
    """Read `item`, `annotator`, `label`, and for several tasks `task`. `p(LABEL)` is optional.

    Without `annotator`, an item's prediction is everyone's. All test labels need one, and all dev
    labels or none.
    """
    sheet = read_sheet(source, [], encoding=None)
    if len({*map(spelling, sheet.columns)}) < len(sheet.columns):
        raise InputError(f"{sheet.name} has two columns that differ only in case or spacing.")
    given = sheet.cells.rename(columns=spelling)
    needed = ["item", "label", "task"] if len(data.classes) > 1 else ["item", "label"]
    if lacking := [name for name in needed if name not in given]:
        raise InputError(
            f"{sheet.name} needs a column {lacking[0]!r}. It has {listing(sheet.columns)}."
        )
    key = [name for name in KEY if name in given and (name != "task" or "task" in needed)]
    if given.duplicated(key).any():
        line = given.index[given.duplicated(key)][0]
        raise InputError(f"{sheet.name}, {sheet.unit} {line}: a second prediction. Keep one.")
    wanted = [*key, "label", *given.filter(regex=PROBABILITY)]
    rows = held_back_pairs(data).merge(given[wanted], "left", on=key)
    if rows.loc[rows["split"] == "dev", "label"].isna().all():
        rows = rows[rows["split"] == "test"]
    if len(absent := rows[rows["label"].isna()]):
        item, annotator, _, split = absent.iloc[0, :4]
        raise InputError(
            f"{sheet.name} has no prediction for the {split} item {item!r} and annotator "
            f"{annotator!r} ({len(absent):,} are missing). compare-predictions.csv lists all."
        )
    tasks = (_from_file(part, data, str(task), sheet) for task, part in rows.groupby("task"))
    return pd.concat(tasks, ignore_index=True)


def _from_file(rows: pd.DataFrame, data: Annotations, task: str, sheet: Sheet) -> pd.DataFrame:
    names, file = data.tags.get(task, data.classes[task]), sheet.name

    def plainly(label: str) -> str:
        return spelling(as_set(members(label)) if data.levels[task] == "set" else label)

    spellings, said = list(map(plainly, names)), rows["label"].map(plainly)
    for label in tags_of(said) if task in data.tags else said.unique():
        if label not in spellings:
            raise InputError(f"{file}: {label!r} is not among the labels {listing(names)}.")
    if task in data.tags:
        p = membership(said, spellings).to_numpy()
        labels = np.array([as_set(compress(names, row)) for row in p])
    else:
        chosen = pd.Index(spellings).get_indexer(said)
        labels, p = np.array(names)[chosen], np.eye(len(names))[chosen]

    given = rows.filter(regex=PROBABILITY)
    if (given != "").any(axis=None):
        given = given.rename(columns=lambda column: plainly(column[2:-1]))
        cells = given.reindex(columns=spellings).astype(object).fillna("")
        if sheet.decimal_comma:
            cells = cells.replace(",", ".", regex=True)
        p = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float)
        columns = listing([f"p({name})" for name in names])
        if task not in data.tags and not (np.abs(p.sum(axis=1) - 1) < 0.02).all():
            raise InputError(f"{file}: the columns {columns} must sum to 1 in each row.")
        if not ((p >= 0) & (p <= 1)).all():
            raise InputError(f"{file}: the columns {columns} must hold numbers from 0 to 1.")
    return as_table(rows[[*KEY, "split"]], names, labels, p)
