"""What follows from the two sets of labels alone."""

from functools import cache

import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations, load_kern, load_roettger
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import cells

TASKS = ("offensive", "hate")
kern, roettger = cache(load_kern), cache(load_roettger)


def _as_cells(table: pd.DataFrame, row: str, column: str) -> pd.DataFrame:
    named = table.assign(row=table[row], column=table[column], ours=table["estimate"])
    return named[["row", "column", "ours", "low", "high"]].reset_index(drop=True)


def _p(data: Annotations, group: str) -> dict[str, float]:
    return {
        "χ²": metrics.chi_square(data, group)["p"].item(),
        "clustered": metrics.clustered_test(data, group)["p"].item(),
    }


@aggregate("sensitivity/rates")
def rates() -> pd.DataFrame:
    """Kern et al.: each condition's share of positive labels."""
    parts = (metrics.label_rates(kern().where(task=t), "condition").assign(task=t) for t in TASKS)
    return _as_cells(pd.concat(parts), "condition", "task")


@aggregate("sensitivity/kappa")
def kappa() -> pd.DataFrame:
    """Kern et al.: Cohen's κ between one annotator of each of two conditions."""
    pairs = pd.concat(
        metrics.pairwise_agreement(kern().where(task=task), "condition").assign(task=task)
        for task in TASKS
    )
    return _as_cells(pairs.assign(pair=pairs["first"] + "-" + pairs["second"]), "pair", "task")


@aggregate("sensitivity/tests")
def tests() -> pd.DataFrame:
    """Do the rates differ? Each question by plain χ², and clustered by item and annotator."""
    p = {f"Kern, {task}: by condition": _p(kern().where(task=task), "condition") for task in TASKS}
    p["Röttger: by guideline"] = _p(roettger(), "guideline")
    for name in roettger().labels["guideline"].unique():
        p[f"Röttger, {name}: by gender"] = _p(roettger().where(guideline=name), "gender")
    crossed = metrics.interaction_test(roettger(), "gender", "guideline")
    p["Röttger: gender × guideline"] = {"clustered": crossed["p"]}
    return cells(pd.DataFrame(p).T)


@aggregate("sensitivity/guidelines")
def guidelines() -> pd.DataFrame:
    """Röttger et al.: agreement under each guideline, and how often each gender says hateful."""
    data = roettger()
    kappas = {
        name: metrics.fleiss_kappa(data.where(guideline=name))
        for name in data.labels["guideline"].unique()
    }
    everyone = metrics.label_rates(data, "guideline").assign(gender="all")
    by_gender = metrics.label_rates(data, ["guideline", "gender"])
    gaps = metrics.rate_differences(data, "gender", condition="guideline")
    shares = pd.concat([everyone, by_gender, gaps.assign(gender="women minus men")])
    parts = [cells(pd.DataFrame({"Fleiss' κ": kappas})), _as_cells(shares, "guideline", "gender")]
    return pd.concat(parts, ignore_index=True)
