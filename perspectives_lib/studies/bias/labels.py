"""The exhibits that follow from the released labels."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations, load_mturk, load_prolific
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import Agreement, cohen_kappa
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options

SENTENCES_PER_SURVEY = 10
EASY_SENTENCES = ("10", "317", "387", "420", "427", "458")
HARD_SENTENCES = {"table8": "509", "table9": "81", "table10": "401", "table11": "511"}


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


def estimates(results: pd.DataFrame, row: str, column: str | None = None) -> pd.DataFrame:
    """A metric's results as an exhibit's cells. By default, a pair of groups names the column."""
    pairs = results[column] if column else results["first"] + "-" + results["second"]
    place = {
        "row": results[row].astype(str),
        "column": pairs.astype(str).replace("all-all", "mean"),
    }
    return pd.DataFrame(place | {"ours": results["estimate"]}).join(results[["low", "high"]])


def stack(*parts: pd.DataFrame) -> pd.DataFrame:
    """Several blocks of cells as one table."""
    return pd.concat(parts, ignore_index=True)


def with_means(study: str, measure: str) -> pd.DataFrame:
    """Agreement between each two groups within a guideline, and each guideline's mean."""
    parts = (
        metrics.pairwise_agreement(
            load(study), "group", condition="guideline", measure=measure, mean=mean
        )
        for mean in (False, True)
    )
    return stack(*(estimates(part, "guideline") for part in parts))


@aggregate("bias/fig1")
def design() -> pd.DataFrame:
    """The sentences labelled in each cell of the design."""
    return cells(load().labels.groupby(["guideline", "group"])["item"].nunique().unstack())


def guidelines(options: Options) -> pd.DataFrame:
    """Table 1's agreement, with that between groups in this study beside it."""
    means = agreement.read(options).query("column == 'mean'")
    return means.assign(column="Mean κ between groups here")


@aggregate("bias/table2")
def annotators() -> pd.DataFrame:
    """An estimate: a profile with n labels stands for at least n / 10 people."""
    labels = load().labels.groupby(["guideline", "group", "annotator"]).size()
    people = (
        np.ceil(labels / SENTENCES_PER_SURVEY).astype(int).groupby(level=[0, 1]).sum().unstack()
    )
    each = (len(load().items) / people).rename(index=lambda name: f"{name} sentences each")
    total = pd.DataFrame({"All": [int(people.sum().sum())]}, ["Total"])
    return stack(cells(people), cells(each), cells(total))


@aggregate("bias/fig2")
def rates() -> pd.DataFrame:
    """Positive rates by guideline and each attribute, and by age within politics and gender."""
    views = [("guideline", name) for name in ("group", "politics", "gender", "age")]
    views += [("politics", "age"), ("gender", "age")]
    return stack(*(estimates(metrics.label_rates(load(), view), *view) for view in views))


@aggregate("bias/fig3")
def rate_gaps() -> pd.DataFrame:
    """Absolute differences in positive rate. The interval is that of the signed one, mirrored."""
    gaps = metrics.rate_differences(load(), "group", condition="guideline", form="wald")
    flip = gaps["estimate"] < 0
    mirrored = -gaps.loc[flip, ["estimate", "high", "low"]].to_numpy()
    gaps.loc[flip, ["estimate", "low", "high"]] = mirrored
    higher = gaps["first"].where(flip, gaps["second"])
    return estimates(gaps, "guideline").assign(higher=higher)


@aggregate("bias/fig4")
def agreement() -> pd.DataFrame:
    """Cohen's κ between groups."""
    return with_means("prolific", "kappa")


@aggregate("bias/fig5")
def agreement_with_corpus() -> pd.DataFrame:
    """Cohen's κ between each set of labels and the UKP corpus's own."""
    sets = label_sets()
    results = [
        {"row": guideline, "column": group}
        | kappa(sets[f"{guideline}-{group}"], original()).interval()
        for guideline, group in product(GUIDELINES, GROUPS)
    ]
    return estimates(pd.DataFrame(results), "row", "column")


@aggregate("bias/kappa")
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


@aggregate("bias/table7")
def easy_examples() -> pd.DataFrame:
    """Each guideline's most frequent label for the paper's six sentences, and who dissents."""
    results = []
    for item in EASY_SENTENCES:
        for guideline, rows in load().where(item=item).labels.groupby("guideline"):
            usual = rows["answer"].mode()[0]
            others = " and ".join(rows.loc[rows["answer"] != usual, "group"].astype(str))
            note = f"not {others}" if others else None
            results.append(
                {"row": f"sentence {item}", "column": guideline, "ours": usual, "note": note}
            )
    return pd.DataFrame(results)


@aggregate("bias/hard-examples")
def hard_examples() -> pd.DataFrame:
    """All sixteen labels of the sentences in Tables 8 to 11."""
    parts = []
    for item in HARD_SENTENCES.values():
        answers = load().where(item=item).labels.pivot(index="guideline", columns="group")["answer"]
        parts.append(cells(answers).assign(item=item))
    return stack(*parts)


@aggregate("bias/fig10")
def pilot_annotators() -> pd.DataFrame:
    """A lower bound: the distinct demographic profiles in each cell of the pilot."""
    profiles = load("mturk").labels.groupby(["guideline", "group"])["annotator"].nunique()
    return cells(profiles.unstack())


@aggregate("bias/table12")
def pilot_rates() -> pd.DataFrame:
    """The pilot's positive rates. So few took part that the intervals cover sentences alone."""

    def by(*columns: str) -> pd.DataFrame:
        return metrics.label_rates(load("mturk"), columns, cluster="item").assign(mean="mean")

    return stack(
        estimates(by("guideline", "group"), "guideline", "group"),
        estimates(by("guideline"), "guideline", "mean"),
        estimates(by("group"), "mean", "group"),
    )


@aggregate("bias/table14")
def pilot_agreement() -> pd.DataFrame:
    """F1 of the positive class between the pilot's groups."""
    return with_means("mturk", "f1")


@aggregate("bias/reference")
def reference_f1() -> pd.DataFrame:
    """Figure 6's means for a model that always says yes, and for one label set on another."""
    parts = []
    for fixed, varied in (("group", "guideline"), ("guideline", "group")):
        rate = metrics.label_rates(load(), [fixed, varied]).set_index(fixed)["estimate"]
        always = (2 * rate / (1 + rate)).groupby(level=0, sort=False).mean()
        humans = metrics.pairwise_agreement(
            load(), varied, condition=fixed, measure="f1", mean=True
        )
        parts.append(cells(always.to_frame("Always positive")))
        parts.append(estimates(humans.assign(name="Human against human"), fixed, "name"))
    return stack(*parts)
