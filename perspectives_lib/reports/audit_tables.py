"""The audit's tables on annotators and items. Each takes the labels of one task."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import fleiss_kappa, krippendorff_alpha, pairwise_agreement
from perspectives_lib.metrics.columns import classes

MOST_PAIRED = 30
MOST_CONTESTED = 20


def reliability(data: Annotations, levels: list[str]) -> dict[str, object]:
    """Counts, α at each level, and Fleiss' κ; or why they are undefined."""
    labels = data.labels
    alphas = {f"alpha_{level}": krippendorff_alpha(data, level=level) for level in levels}
    note = ""
    if np.isnan(alphas["alpha_nominal"]):
        overlap = labels["item"].duplicated().any()
        note = "undefined: " + ("only one label is used" if overlap else "no item has two labels")
    counts = {"items": len(data.items), "annotators": len(data.annotators), "labels": len(labels)}
    return {**counts, **alphas, "fleiss_kappa": fleiss_kappa(data), "note": note}


def label_counts(data: Annotations) -> pd.DataFrame:
    """How often each class is used."""
    counts = data.labels["label"].value_counts().reindex(classes(data), fill_value=0)
    return counts.reset_index().assign(share=(counts / counts.sum()).to_numpy())


def annotators(data: Annotations) -> pd.DataFrame:
    """Each annotator's labels, and the share of others' labels on those items that match."""
    labels = data.labels
    same, everyone = (
        labels.groupby(by)["label"].transform("size") - 1 for by in (["item", "label"], "item")
    )
    own = labels.assign(matching=same / everyone.where(everyone > 0)).groupby("annotator")
    table = own.agg(
        labels=("label", "size"), classes_used=("label", "nunique"), matching=("matching", "mean")
    )
    return table.sort_values("matching").reset_index()


def annotator_pairs(data: Annotations, resamples: int, notes: list[str]) -> pd.DataFrame:
    """Cohen's κ between the most active annotators."""
    if len(data.annotators) > MOST_PAIRED:
        notes.append(f"κ between annotators covers the {MOST_PAIRED} with the most labels.")
        active = data.labels.groupby("annotator").size().nlargest(MOST_PAIRED).index
        data = data.with_labels(data.labels[data.labels["annotator"].isin(active)])
    return pairwise_agreement(data, resamples=resamples)


def contested(data: Annotations) -> pd.DataFrame:
    """The items whose labels have the highest entropy; among equals, those with more labels."""
    votes = data.labels.groupby(["item", "label"]).size()
    shares = votes / votes.groupby("item").transform("sum")
    entropy = (-shares * np.log2(shares)).groupby("item").sum().round(9)
    table = pd.DataFrame({"entropy": entropy, "labels": votes.groupby("item").sum()})
    table = table[entropy > 0].nlargest(MOST_CONTESTED, ["entropy", "labels"])
    table["votes"] = [
        ", ".join(f"{n} × {label}" for label, n in votes[item].items()) for item in table.index
    ]
    if set(data.text) <= set(data.items):
        texts = data.items.loc[table.index, list(data.text)].fillna("").astype(str)
        table["text"] = [" | ".join(parts) for parts in texts.to_numpy()]
    return table.reset_index()
