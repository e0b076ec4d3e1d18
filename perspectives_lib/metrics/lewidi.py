"""The official measures of the LeWiDi shared tasks. Each is averaged within an item first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, distances, membership, points, tags_of
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.coded import classes, level_of, select
from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import predicted_codes, predicted_labels

OF_LABELS = ("error_rate", "absolute_distance", "set_error_rate")
OF_SHARES = ("manhattan", "wasserstein", "set_manhattan", "cross_entropy")


def official_measures(level: str) -> list[str]:
    """A level's measures: that of each annotator's label, then those of the item's distribution."""
    if level in ORDERED:
        return ["absolute_distance", "wasserstein"]
    return ["set_error_rate", "set_manhattan"] if level == "set" else ["error_rate", "manhattan"]


def by_item(annotations: Annotations, predictions: pd.DataFrame, measure: str) -> pd.Series:
    """A measure for each item. Those of distributions need the columns `share(LABEL)`."""
    check_choice("measure", measure, [*OF_LABELS, *OF_SHARES])
    rows, known = select(annotations), classes(annotations)
    item, true = rows["item"].to_numpy(), pd.Index(known).get_indexer(rows["label"])
    scale = level_of(annotations) if level_of(annotations) in ORDERED else "ordinal"
    if measure in OF_LABELS:
        if measure == "set_error_rate":  # A model may give a set that nobody gave.
            said = membership(predicted_labels(annotations, predictions), tags_of(known))
            cost = (membership(known).to_numpy()[true] != said.to_numpy()).mean(axis=1)
        elif measure == "absolute_distance":
            cost = distances(known, scale)[true, predicted_codes(annotations, predictions)]
        else:
            cost = true != predicted_codes(annotations, predictions)
        return pd.Series(cost).groupby(item).mean()

    vectors = membership(known) if measure == "set_manhattan" else pd.DataFrame(np.eye(len(known)))
    observed = vectors.iloc[true].groupby(item).mean()
    shares = predictions.drop_duplicates("item").set_index("item").loc[observed.index]
    of_classes = [f"share({name})" for name in known]
    if measure == "set_manhattan" and not set(of_classes) <= set(shares):
        expected = shares[[f"share({tag})" for tag in vectors]].to_numpy(float)
    else:
        expected = shares[of_classes].to_numpy(float) @ vectors.to_numpy()

    gap = observed - expected
    if measure == "wasserstein":
        return gap.cumsum(axis=1).abs().iloc[:, :-1] @ np.diff(points(known, scale))
    if measure == "set_manhattan":  # Each tag's no is as far off as its yes.
        return 2 * gap.abs().mean(axis=1)
    if measure == "cross_entropy":  # As LeWiDi 2023 clips it.
        return -(observed * np.log(expected.clip(1e-12, 1 - 1e-12) + 1e-9)).sum(axis=1)
    return gap.abs().sum(axis=1)


def lewidi_interval(
    annotations: Annotations,
    predictions: Sequence[pd.DataFrame],
    measure: str,
    *,
    minus: Sequence[pd.DataFrame] | None = None,
) -> dict[str, float]:
    """A measure on one task, from one table of predictions a seed. Lower is better.

    `minus` is another model's predictions for the same seeds, to get the paired difference.

    >>> rows = pd.DataFrame({"item": [1, 1, 2], "annotator": ["a", "b", "a"], "label": [1, 4, 2]})
    >>> always_two = [rows.assign(label=2)]
    >>> lewidi_interval(Annotations(rows), always_two, "absolute_distance")["estimate"]
    0.1875
    """
    seeds = [by_item(annotations, table, measure) for table in predictions]
    if minus:
        others = [by_item(annotations, table, measure) for table in minus]
        seeds = [first - second for first, second in zip(seeds, others, strict=True)]
    values = [seed.to_numpy()[:, None] / len(seed) for seed in seeds]
    return seed_bootstrap(values, lambda sums: sums.mean(axis=(-2, -1)), seeds[0].index)


def soft_label_distances(annotations: Annotations, shares: pd.DataFrame) -> dict[str, float]:
    """The mean `cross_entropy` (in nats) and `manhattan` distance to each item's label shares.

    `shares` has one row an item and one column a class.

    >>> split = Annotations(pd.DataFrame({"item": 1, "annotator": ["a", "b"], "label": ["x", "y"]}))
    >>> soft_label_distances(split, pd.DataFrame({"x": 0.75, "y": 0.25}, ["1"]))["manhattan"]
    0.5
    """
    predictions = shares.rename(columns="share({})".format).reset_index(names="item")
    measures = ("cross_entropy", "manhattan")
    return {name: float(by_item(annotations, predictions, name).mean()) for name in measures}


def error_rate(annotations: Annotations, predictions: pd.DataFrame) -> float:
    """The share of each item's labels that are predicted wrongly, averaged over items.

    >>> from perspectives_lib.data import load_demo
    >>> two = load_demo(annotators=2, noise=0)
    >>> error_rate(two, two.labels.assign(label="yes"))
    0.5
    """
    return float(by_item(annotations, predictions, "error_rate").mean())
