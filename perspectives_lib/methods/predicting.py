"""A saved model's predictions for a table of texts, as one long table."""

import logging

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.methods.classifier import PerspectiveClassifier
from perspectives_lib.methods.probabilities import POPULATION, entropy, probabilities
from perspectives_lib.methods.samples import as_rows, distinct_texts

log = logging.getLogger(__name__)


def predict(model: PerspectiveClassifier, texts: object, annotators: Names = None) -> pd.DataFrame:
    """One row for each text, annotator and task.

    The jury is `annotators`, or else all that the model knows. Each of them gets a row; but if
    none are named and `texts` has a column `annotator`, each text gets its own annotator's. So
    the predictions for `Annotations` keep their ids, and can be scored against them.

    The columns are `item`, `annotator`, `known` (False where the population stands in), `task`,
    `label`, the annotator's `p(LABEL)`, the jury's `share(LABEL)`, and `contested`.
    """
    predictor, fitted, named = model.predictor(), model.fitted_, as_names(annotators)
    if isinstance(texts, Annotations):  # With several tasks, a pair has a row for each.
        texts = texts.to_frame().drop_duplicates(["item", "annotator"])
    rows, jury = as_rows(texts, fitted.text), named or model.annotators_
    distinct, text = distinct_texts(rows)
    items = texts["item"] if isinstance(texts, pd.DataFrame) and "item" in texts else rows.index
    asked = pd.DataFrame({"item": list(items), "annotator": list(rows["annotator"]), "text": text})
    if named or not asked["annotator"].any():
        asked = asked.drop(columns="annotator").drop_duplicates()
        asked = asked.merge(pd.DataFrame({"annotator": jury}), "cross")
    who, seats = model.positions(asked["annotator"].tolist()), len(distinct) * len(jury)
    balanced, natural = probabilities(
        predictor,
        distinct,
        np.r_[np.arange(len(distinct)).repeat(len(jury)), asked["text"]],
        np.r_[np.tile(model.positions(jury), len(distinct)), who],
    )
    shares = natural[:seats].reshape(len(distinct), len(jury), -1).mean(1)[asked["text"]]
    asked = asked[["item", "annotator"]].assign(known=who != POPULATION)
    if len(strangers := asked.loc[~asked["known"], "annotator"]):
        log.warning(
            f"{len(strangers):,} predictions are the population's, for {strangers.nunique():,} "
            f"unknown annotators: {listing(strangers.unique())}."
        )
    parts = []
    tasks = fitted.classes.items(), fitted.by_task(balanced[seats:]), fitted.by_task(shares)
    for (task, names), own, joint in zip(*tasks, strict=True):
        columns = {
            "task": task,
            "label": np.array(names)[own.argmax(1)],
            "contested": entropy(joint),
        }
        columns |= {f"p({name})": values for name, values in zip(names, own.T, strict=True)}
        columns |= {f"share({name})": values for name, values in zip(names, joint.T, strict=True)}
        parts.append(asked.assign(**columns))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
