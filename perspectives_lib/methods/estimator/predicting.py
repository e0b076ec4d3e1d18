"""A saved model's predictions for a table of texts, as one long table."""

import logging

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.methods.estimator.asking import ask
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.estimator.probabilities import entropy
from perspectives_lib.methods.estimator.samples import as_rows
from perspectives_lib.training.decoding import named

log = logging.getLogger(__name__)


def predict(model: PerspectiveClassifier, texts: object, annotators: Names = None) -> pd.DataFrame:
    """One row for each text, annotator and task.

    The jury is `annotators`, or else all that the model knows. Each of them gets a row; but if
    none are named and `texts` has a column `annotator`, each text gets its own annotator's. So
    the predictions for `Annotations` keep their ids, and can be scored against them.

    The columns are `item`, `annotator`, `known` (False if they had no training labels), `task`,
    `label`, the annotator's `p(LABEL)`, the jury's `share(LABEL)`, and `contested`.

    >>> from perspectives_lib.data import load_demo
    >>> model = PerspectiveClassifier(profile="smoke", epochs=1).fit(load_demo(items=40))
    >>> predict(model, ["Prices fell."], ["synthetic-A1"])[["item", "annotator", "known", "task"]]
       item     annotator  known        task
    0     0  synthetic-A1   True  convincing
    """
    check_is_fitted(model)
    fitted, jury = model.fitted_, as_names(annotators) or model.annotators_
    asked = _asked(texts, fitted.text, as_names(annotators), jury)
    answers = ask(model, asked, jury)
    pairs = asked[["item", "annotator"]].assign(known=answers.known)
    _warn_of_strangers(pairs.loc[~pairs["known"], "annotator"])

    own, shares = fitted.by_task(answers.probabilities.own), fitted.by_task(answers.jury_shares)
    parts = []
    for at, (task, names) in enumerate(fitted.classes.items()):
        label = np.array(names)[answers.labels[at]]
        part = pairs.assign(task=task, label=label, contested=entropy(shares[at]))
        parts.append(part.assign(**named("p", names, own[at]), **named("share", names, shares[at])))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _asked(texts: object, parts: list[str], chosen: list[str], jury: list[str]) -> pd.DataFrame:
    """One row for each item and annotator to predict for, with any attributes of theirs."""
    if isinstance(texts, Annotations):  # With several tasks, a pair has a row for each.
        texts = texts.to_frame().drop_duplicates(["item", "annotator"])
    rows = as_rows(texts, parts)
    if isinstance(texts, pd.DataFrame):
        rows = texts.assign(**{name: rows[name].to_numpy() for name in rows})
    rows = rows if "item" in rows else rows.assign(item=rows.index)
    if chosen or not rows["annotator"].any():
        once = rows[["item", *parts]].drop_duplicates()
        return once.merge(pd.DataFrame({"annotator": jury}), "cross")
    return rows.reset_index(drop=True)


def _warn_of_strangers(strangers: pd.Series) -> None:
    if len(strangers):
        log.warning(
            f"{len(strangers):,} predictions are the population's, for {strangers.nunique():,} "
            f"unknown annotators: {listing(strangers.unique())}."
        )
