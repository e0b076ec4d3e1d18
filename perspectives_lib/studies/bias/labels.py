"""The exhibits that follow from the released labels."""

from functools import cache

import numpy as np
import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations, load_mturk, load_prolific
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import item_confusions, of_confusions
from perspectives_lib.metrics.intervals import bootstrap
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


def answers(study: str = "prolific") -> Annotations:
    """The labels as the guidelines name them, before they are made binary."""
    labels = load(study).labels
    return Annotations(labels.assign(label=labels["answer"]))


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
    gaps = metrics.rate_differences(load(), "group", condition="guideline")
    flip = gaps["estimate"] < 0
    gaps.loc[flip, ["estimate", "low", "high"]] = -gaps.loc[
        flip, ["estimate", "high", "low"]
    ].values
    higher = gaps["first"].where(flip, gaps["second"])
    return estimates(gaps, "guideline").assign(higher=higher)


@aggregate("bias/fig4")
def agreement() -> pd.DataFrame:
    """Cohen's κ between groups."""
    return with_means("prolific", "kappa")


def _kappa_between(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
    """κ of two sets of `item` and `label`, with its interval."""
    both = pd.concat([first.assign(annotator="first"), second.assign(annotator="second")])
    pair = metrics.pairwise_agreement(Annotations(both[["item", "annotator", "label"]]))
    return pair.iloc[0][["estimate", "low", "high"]].astype(float)


@aggregate("bias/fig5")
def agreement_with_corpus() -> pd.DataFrame:
    """Cohen's κ between each set of labels and the UKP corpus's own."""
    items = load().items.reset_index()
    original = items.assign(
        label=np.where(items["original"] == "NoArgument", "negative", "positive")
    )
    sets = load().labels.groupby(["guideline", "group"])
    return estimates(sets.apply(_kappa_between, original).reset_index(), "guideline", "group")


@aggregate("bias/kappa")
def kappas_in_prose() -> pd.DataFrame:
    """κ between coarser groups, and between pilot and main study.

    A coarse group holds two labels a sentence, and the paper does not say which meets which.
    Both pairings are given. The interval resamples sentences, with both their pairs.
    """
    pairings = {
        "female-male, same politics": [("FL", "ML"), ("FC", "MC")],
        "female-male, other politics": [("FL", "MC"), ("FC", "ML")],
        "liberal-conservative, same gender": [("FL", "FC"), ("ML", "MC")],
        "liberal-conservative, other gender": [("FL", "MC"), ("ML", "FC")],
    }
    results = []
    for guideline in GUIDELINES:
        wide = (
            load().where(guideline=guideline).labels.pivot(index="item", columns="group")["label"]
        )
        shares = {group: np.eye(2)[(wide[group] == "positive").astype(int)] for group in GROUPS}
        for name, pairs in pairings.items():
            counts = sum(item_confusions(shares[a], shares[b]) for a, b in pairs)
            kappa = bootstrap(np.asarray(counts), of_confusions("kappa", 2), [wide.index])
            results.append({"row": name, "column": guideline} | kappa)
        same_group = [
            _kappa_between(
                *(
                    answers(s).where(guideline=guideline, group=g).labels
                    for s in ("prolific", "mturk")
                )
            )
            for g in GROUPS
        ]
        best = max(same_group, key=lambda kappa: kappa["estimate"]).to_dict()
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
    parts = (
        cells(
            load().where(item=item).labels.pivot(index="guideline", columns="group")["answer"]
        ).assign(item=item)
        for item in HARD_SENTENCES.values()
    )
    return stack(*parts)


@aggregate("bias/fig10")
def pilot_annotators() -> pd.DataFrame:
    """A lower bound: the distinct demographic profiles in each cell of the pilot."""
    profiles = load("mturk").labels.groupby(["guideline", "group"])["annotator"].nunique()
    return cells(profiles.unstack())


@aggregate("bias/table12")
def pilot_rates() -> pd.DataFrame:
    """The pilot's positive rates. So few took part that only sentences are resampled."""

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
    results = {}
    for fixed, varied in (("group", "guideline"), ("guideline", "group")):
        rate = metrics.label_rates(load(), [fixed, varied], resamples=0).set_index(fixed)[
            "estimate"
        ]
        always = (2 * rate / (1 + rate)).groupby(level=0, sort=False).mean()
        humans = metrics.pairwise_agreement(
            load(), varied, condition=fixed, measure="f1", mean=True
        )
        results[fixed] = stack(
            cells(always.to_frame("Always positive")),
            estimates(humans.assign(name="Human against human"), fixed, "name"),
        )
    return stack(*results.values())
