"""A saved model's predictions for a table of texts, as one long table."""

import logging

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.estimator.classifier import PerspectiveClassifier
from perspectives_lib.estimator.probabilities import entropy, named, with_jury
from perspectives_lib.estimator.samples import as_rows, distinct_texts
from perspectives_lib.training.population import POPULATION

log = logging.getLogger(__name__)


def predict(model: PerspectiveClassifier, texts: object, annotators: Names = None) -> pd.DataFrame:
    """One row for each text, annotator and task.

    The jury is `annotators`, or else all that the model knows. Each of them gets a row; but if
    none are named and `texts` has a column `annotator`, each text gets its own annotator's. So
    the predictions for `Annotations` keep their ids, and can be scored against them.

    The columns are `item`, `annotator`, `known` (False where the population stands in), `task`,
    `label`, the annotator's `p(LABEL)`, the jury's `share(LABEL)`, and `contested`.

    >>> from perspectives_lib.data import load_demo
    >>> model = PerspectiveClassifier(profile="smoke", epochs=1).fit(load_demo(items=40))
    >>> predict(model, ["Prices fell."], ["synthetic-A1"])[["item", "annotator", "known", "task"]]
       item     annotator  known        task
    0     0  synthetic-A1   True  convincing
    """
    predictor, fitted = model.predictor(), model.fitted_
    if isinstance(texts, Annotations):  # With several tasks, a pair has a row for each.
        texts = texts.to_frame().drop_duplicates(["item", "annotator"])
    rows = as_rows(texts, fitted.text)
    distinct, text = distinct_texts(rows)
    items = texts["item"] if isinstance(texts, pd.DataFrame) and "item" in texts else rows.index
    asked = pd.DataFrame({"item": list(items), "annotator": list(rows["annotator"]), "text": text})

    jury = as_names(annotators) or model.annotators_
    if as_names(annotators) or not asked["annotator"].any():
        asked = asked[["item", "text"]].drop_duplicates()
        asked = asked.merge(pd.DataFrame({"annotator": jury}), "cross")
    who = model.positions(asked["annotator"].tolist())
    pairs = asked[["item", "annotator"]].assign(known=who != POPULATION)
    _warn_of_strangers(pairs.loc[~pairs["known"], "annotator"])

    own, shares = with_jury(
        predictor, distinct, asked["text"].to_numpy(), who, model.positions(jury)
    )
    parts = []
    for task, p, share in zip(fitted.classes, *map(fitted.by_task, (own, shares)), strict=True):
        names = fitted.classes[task]
        part = pairs.assign(task=task, label=np.array(names)[p.argmax(1)], contested=entropy(share))
        parts.append(part.assign(**named("p", names, p), **named("share", names, share)))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _warn_of_strangers(strangers: pd.Series) -> None:
    if len(strangers):
        log.warning(
            f"{len(strangers):,} predictions are the population's, for {strangers.nunique():,} "
            f"unknown annotators: {listing(strangers.unique())}."
        )
