"""Ask a fitted model about rows of texts and annotators."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import judged_as
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.methods.estimator.probabilities import probabilities, with_jury
from perspectives_lib.methods.estimator.rebuilt_arrays import RebuiltArrays
from perspectives_lib.methods.estimator.samples import as_rows, distinct_texts
from perspectives_lib.training.decoding import Probabilities
from perspectives_lib.training.population import POPULATION, shuffled_ids

if TYPE_CHECKING:
    from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier

ITEMS_CHECKED = 60
# A model ignores the annotator if the right id adds less than this to the true label's probability.
LEAST_GAIN = 0.005


@dataclass
class Answers:
    """For each row: whether its annotator is `known`, and each task's `labels` as positions."""

    known: np.ndarray
    probabilities: Probabilities
    labels: list[np.ndarray]
    jury_shares: np.ndarray


def ask(model: "PerspectiveClassifier", X: Any, jury: list[str] | None = None) -> Answers:
    """The answers for each row of `X`, and if there is a `jury`, its shares for each row's text."""
    predictor = model.predictor()
    rows = as_rows(X, model.fitted_.text)
    names = [*rows["annotator"], *(jury or [])]
    known = model.positions(names) != POPULATION
    strangers = sorted(set(np.array(names)[~known]) - {""})
    if strangers and isinstance(predictor, RebuiltArrays) and predictor.model.adapts:
        predictor = replace(predictor, fitted=predictor.with_newcomers(_people(X, strangers)))

    who, seats = np.split(pd.Index(predictor.fitted.annotators).get_indexer(names), [len(rows)])
    if jury:
        found, shares = with_jury(predictor, *distinct_texts(rows), who, seats)
    else:
        found = probabilities(predictor, *distinct_texts(rows), who)
        shares = found.natural
    levels = {task: model.fitted_.levels.get(task, "nominal") for task in model.fitted_.classes}
    labels = predictor.fitted.decoding.labels(found, who, judged_as(levels, model.level))
    return Answers(known[: len(rows)], found, labels, shares)


def _people(X: Any, names: list[str]) -> pd.DataFrame:
    """Whatever `X` says of some annotators."""
    rows = X.labels if isinstance(X, Annotations) else X
    if not isinstance(rows, pd.DataFrame) or "annotator" not in rows:
        return pd.DataFrame(index=names)
    return rows.groupby(rows["annotator"].map(as_text).to_numpy()).first().reindex(names)


def ignores_the_annotator(model: "PerspectiveClassifier", training: Annotations) -> bool:
    """Whether shuffled ids leave the probabilities of some training labels as they are."""
    codes = training.codes()
    items = codes["item"].drop_duplicates()
    checked = np.sort(items.sample(min(ITEMS_CHECKED, len(items)), random_state=0))
    item, who, task, label = codes[codes["item"].isin(checked)].to_numpy().T
    versions = [who, *shuffled_ids(who, len(training.annotators))]
    texts, text = [training.texts[at] for at in checked], checked.searchsorted(item)
    found = probabilities(
        model.predictor(), texts, np.tile(text, len(versions)), np.concatenate(versions)
    )
    column = np.cumsum([0, *map(len, training.classes.values())])[task] + label
    by_version = found.own.reshape(len(versions), len(who), -1)[:, np.arange(len(who)), column]
    return by_version[0].mean() - by_version[1:].mean() < LEAST_GAIN
