"""The audit's tables on a task as a whole, and on its annotators."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.levels import ORDERED
from perspectives_lib.methods.auditing.audited import MOST_VALUES, Audited
from perspectives_lib.metrics import competence, fleiss_kappa, krippendorff_alpha, variance_shares
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.kappas import kappas
from perspectives_lib.metrics.scores import ratio
from perspectives_lib.metrics.variance import SOURCES, annotator_leanings, reliability_of_mean

MOST_PAIRED = 30
PANELS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50])


def reliability(coded: Coded, levels: list[str], anonymous: bool) -> dict[str, Any]:
    """Counts, α at each level, and Fleiss' κ; or why they are undefined."""
    alphas = {f"alpha_{level}": krippendorff_alpha(coded, level=level) for level in levels}
    note = ""
    if np.isnan(alphas["alpha_nominal"]):
        overlap = len(coded.label) > len(coded.items)
        note = "undefined: " + ("only one label is used" if overlap else "no item has two labels")
    people = None if anonymous else len(coded.annotators)
    counts = {"items": len(coded.items), "annotators": people, "labels": len(coded.label)}
    return {**counts, **alphas, "fleiss_kappa": fleiss_kappa(coded), "note": note}


def label_counts(task: Audited) -> pd.DataFrame:
    """How often each label is used, α on its yes or no, and how often a second person gives it."""
    coded, members = task.coded, task.members
    used = coded.votes.sum(axis=0).astype(int)
    if members.empty:
        return pd.DataFrame({"label": coded.classes, "count": used, "share": used / used.sum()})
    votes = coded.votes @ members.to_numpy()
    labels, counts = coded.votes.sum(axis=1), used @ members.to_numpy()
    votes, labels = votes[labels > 1], labels[labels > 1, None]
    given, everyone = votes.sum(axis=0), labels.sum()
    disputed = (votes * (labels - votes) / (labels - 1)).sum(axis=0)
    agreement = {
        "alpha": 1 - ratio(disputed * (everyone - 1), given * (everyone - given)),
        "agreement": 1 - ratio(disputed, given),
    }
    shares = {"label": members.columns, "count": counts, "share": counts / used.sum()}
    return pd.DataFrame(shares | agreement)


def annotators(task: Audited) -> pd.DataFrame:
    """Each annotator's competence and bias, the least competent first."""
    coded = task.coded
    table = competence(coded, level=task.scale)
    table.insert(0, "labels", np.bincount(coded.annotator))
    leanings = annotator_leanings(coded, task.scale)
    if task.scale in ORDERED or (task.scale == "nominal" and len(coded.classes) == 2):
        table["bias"], table["toward"] = leanings[:, -1], coded.classes[-1]
    else:
        names = task.members.columns if task.scale == "set" else coded.classes
        table["bias"], table["toward"] = leanings.max(axis=1), np.array(names)[leanings.argmax(1)]
    table.loc[table["agreement"].isna(), ["bias", "toward"]] = np.nan

    same = coded.votes[coded.item, coded.label] - 1
    matching = pd.Series(ratio(same, np.bincount(coded.item)[coded.item] - 1))
    table["classes_used"] = (coded.habits > 0).sum(axis=1)
    table["matching"] = matching.groupby(coded.annotator).mean().to_numpy()
    return table.sort_values("competence", kind="stable").reset_index()


def annotator_pairs(task: Audited) -> pd.DataFrame:
    """Cohen's κ between the most active annotators."""
    coded = task.coded
    if len(coded.annotators) > MOST_PAIRED:
        task.notes.append(f"κ between annotators covers the {MOST_PAIRED} with the most labels.")
        active = pd.Series(np.bincount(coded.annotator)).nlargest(MOST_PAIRED).index
        coded = coded.only(np.isin(coded.annotator, active))
    return kappas(coded, coded.annotator, coded.annotators, task.apart)


def variation(task: Audited, attributes: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The shares of the variance, and the reliability that follows for larger panels."""
    attributes = attributes.loc[:, attributes.nunique().between(2, MOST_VALUES)]
    shares = variance_shares(task.coded, level=task.scale, attributes=attributes)
    if np.isnan(icc := shares.iloc[0]):
        return
    table = pd.DataFrame({"level": task.scale, "source": shares.index, "share": shares.to_numpy()})
    table["part_of"] = [""] * len(SOURCES) + ["annotator"] * (len(table) - len(SOURCES))
    yield "variance", table[table["source"] != "annotator"] if task.data.anonymous else table
    panels = {"level": task.scale, "annotators": PANELS}
    yield "enough", pd.DataFrame(panels | {"icc": reliability_of_mean(icc, PANELS)})
