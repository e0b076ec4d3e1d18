"""The exhibits that follow from the released labels."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations, load_mturk, load_prolific
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import Agreement, cohen_kappa
from perspectives_lib.studies.exhibit import cells, estimates, of_labels, stack

SENTENCES_PER_SURVEY = 10


@cache
def load(study: str = "prolific") -> Annotations:
    """The main study's labels, or the "mturk" pilot's."""
    return {"prolific": load_prolific, "mturk": load_mturk}[study]()


def by_label_set(study: str) -> Annotations:
    """A study's labels, with each guideline and group, such as G1-FL, as one annotator."""
    rows = load(study).labels
    names = rows["guideline"].astype(str) + "-" + rows["group"].astype(str)
    return load(study).with_labels(rows.assign(annotator=names))


def label_sets(study: str = "prolific", column: str = "label") -> pd.DataFrame:
    """Sentences in rows, and sets of labels in columns. An "answer" is not yet made binary."""
    return by_label_set(study).labels.pivot(index="item", columns="annotator", values=column)


def original() -> pd.Series:
    """The corpus's own label of each sentence."""
    return (load().items["original"] == "NoArgument").map({True: "negative", False: "positive"})


def kappa(first: pd.Series, second: pd.Series) -> Agreement:
    """Cohen's κ of two labels a sentence. In the interval, a repeated sentence counts once."""
    first, second = first.align(second)
    both = pd.get_dummies(pd.concat([first, second]), dtype=float).to_numpy()
    found = cohen_kappa(
        both[: len(first)], both[len(first) :], 1 - np.eye(both.shape[1]), first.index
    )
    return Agreement.mean([found] if found else [])


def with_means(study: str, measure: str) -> pd.DataFrame:
    """Agreement between each two groups within a guideline, and each guideline's mean."""
    parts = (
        metrics.pairwise_agreement(
            load(study), "group", condition="guideline", measure=measure, mean=mean
        )
        for mean in (False, True)
    )
    return stack(*(estimates(part, "guideline", "pair") for part in parts))


@of_labels("bias/fig1", "Figure 1: sentences labelled in each cell", decimals=0)
def design() -> pd.DataFrame:
    return cells(load().labels.groupby(["guideline", "group"])["item"].nunique().unstack())


@of_labels("bias/table1", "Table 1: agreement under each guideline", decimals=3)
def guidelines() -> pd.DataFrame:
    return agreement().query("column == 'mean'").assign(column="Mean κ between groups here")


@of_labels("bias/table2", "Table 2: annotators (ours are estimates)", decimals=1)
def annotators() -> pd.DataFrame:
    """An estimate: a profile with n labels stands for at least n / 10 people."""
    labels = load().labels.groupby(["guideline", "group", "annotator"]).size()
    people = (
        np.ceil(labels / SENTENCES_PER_SURVEY).astype(int).groupby(level=[0, 1]).sum().unstack()
    )
    each = (len(load().items) / people).rename(index=lambda name: f"{name} sentences each")
    total = pd.DataFrame({"All": [int(people.sum().sum())]}, ["Total"])
    return stack(cells(people), cells(each), cells(total))


@of_labels("bias/fig2", "Figure 2: positive rates", decimals=3)
def rates() -> pd.DataFrame:
    """Positive rates by guideline and each attribute, and by age within politics and gender."""
    views = [("guideline", name) for name in ("group", "politics", "gender", "age")]
    views += [("politics", "age"), ("gender", "age")]
    return stack(*(estimates(metrics.label_rates(load(), view), *view) for view in views))


@of_labels("bias/fig3", "Figure 3: absolute differences in positive rate", decimals=3)
def rate_gaps() -> pd.DataFrame:
    """Each interval is that of the signed difference, mirrored."""
    gaps = metrics.rate_differences(load(), "group", condition="guideline", form="wald")
    flip = gaps["estimate"] < 0
    mirrored = -gaps.loc[flip, ["estimate", "high", "low"]].to_numpy()
    gaps.loc[flip, ["estimate", "low", "high"]] = mirrored
    higher = gaps["first"].where(flip, gaps["second"])
    return estimates(gaps, "guideline", "pair").assign(higher=higher)


@of_labels("bias/fig4", "Figure 4: Cohen's κ between groups", decimals=3)
def agreement() -> pd.DataFrame:
    return with_means("prolific", "kappa")


@of_labels("bias/fig5", "Figure 5: Cohen's κ with the original corpus", decimals=3)
def agreement_with_corpus() -> pd.DataFrame:
    sets = label_sets()
    results = [
        {"row": guideline, "column": group}
        | kappa(sets[f"{guideline}-{group}"], original()).interval()
        for guideline, group in product(GUIDELINES, GROUPS)
    ]
    return estimates(pd.DataFrame(results), "row", "column")


@of_labels("bias/kappa", "The κ values in the prose", decimals=3)
def kappas_in_prose() -> pd.DataFrame:
    """κ between coarser groups, and between pilot and main study.

    A coarse group holds two labels a sentence, and the paper does not say which meets which.
    Both pairings are given. The interval is over sentences, with both their pairs.
    """
    pairings = {
        "female-male, same politics": [("FL", "ML"), ("FC", "MC")],
        "female-male, other politics": [("FL", "MC"), ("FC", "ML")],
        "liberal-conservative, same gender": [("FL", "FC"), ("ML", "MC")],
        "liberal-conservative, other gender": [("FL", "MC"), ("ML", "FC")],
    }
    sets, main, pilot = label_sets(), label_sets(column="answer"), label_sets("mturk", "answer")
    results = []
    for guideline in GUIDELINES:
        for name, pairs in pairings.items():
            first = pd.concat(sets[f"{guideline}-{group}"] for group, _ in pairs)
            second = pd.concat(sets[f"{guideline}-{group}"] for _, group in pairs)
            results.append({"row": name, "column": guideline} | kappa(first, second).interval())
        same_group = [kappa(main[name], pilot[name]) for name in main.filter(like=guideline)]
        best = max(same_group, key=lambda found: found.estimate).interval()
        results.append({"row": "pilot-main, original labels", "column": guideline} | best)
    table = estimates(pd.DataFrame(results), "row", "column")
    highest = table.groupby("row", sort=False)["ours"].max().reset_index()
    return stack(table, highest.assign(column="highest"))


@of_labels("bias/fig10", "Figure 10: the pilot's annotators, at least", decimals=0)
def pilot_annotators() -> pd.DataFrame:
    """A lower bound: the distinct demographic profiles in each cell of the pilot."""
    profiles = load("mturk").labels.groupby(["guideline", "group"])["annotator"].nunique()
    return cells(profiles.unstack())


@of_labels("bias/table12", "Table 12: the pilot's positive rates", decimals=3)
def pilot_rates() -> pd.DataFrame:
    """So few took part that the intervals cover sentences alone."""

    def by(*columns: str) -> pd.DataFrame:
        return metrics.label_rates(load("mturk"), columns, cluster="item").assign(mean="mean")

    return stack(
        estimates(by("guideline", "group"), "guideline", "group"),
        estimates(by("guideline"), "guideline", "mean"),
        estimates(by("group"), "mean", "group"),
    )


@of_labels("bias/table14", "Table 14: F1 between the pilot's groups", decimals=3)
def pilot_agreement() -> pd.DataFrame:
    return with_means("mturk", "f1")
