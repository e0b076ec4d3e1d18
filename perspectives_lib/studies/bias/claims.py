"""The paper's tests, how they stand once labels are not taken to be independent, and its claims."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import Agreement
from perspectives_lib.metrics.group_tests import LinearModel
from perspectives_lib.studies.aggregates import aggregate, of_runs
from perspectives_lib.studies.bias import experiments, labels
from perspectives_lib.studies.bias.labels import estimates, stack
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.verdicts import (
    INCONCLUSIVE,
    REPRODUCED,
    verdict,
    verdict_of_no_effect,
)

ATTRIBUTES = {"Political spectrum": "politics", "Gender": "gender", "Age": "age"}
BOTH = ("item", "annotator")
CLUSTERS = {"sentence": ("item",), "sentence and annotator": BOTH}
Interval = dict[str, float]
TITLE_CLAIM, TITLE_TEST = "Bias depends on the guideline", "guideline × group"
WITHOUT_MC = [("FL", "ML"), ("FL", "FC"), ("ML", "FC")]
WITH_MC = [("FL", "MC"), ("ML", "MC"), ("FC", "MC")]
SIMPLE, COMPLEX = GUIDELINES[:2], GUIDELINES[2:]
# The κ of non-experts in Stab et al. 2018, as Table 1 gives it.
NON_EXPERT_KAPPA = 0.4
# Each claim about models: the exhibit and cell that test it, and the sign that it claims.
MODEL_CLAIMS = {
    "Models of MC's labels transfer better across guidelines than FL's": ("table4", "FL-MC", 1),
    "Cross-group F1 is higher under G3 than under G4": ("table4", "G3-G4", -1),
    "A model of the whole corpus serves MC worst": ("fig7", "Others minus MC", 1),
}


def level(p: float) -> str:
    """A p-value as the paper prints it."""
    return next((f"≤ {bound}" for bound in (0.0001, 0.001, 0.01, 0.05) if p <= bound), "ns")


def answers() -> Annotations:
    """The labels as the guidelines name them, before they are made binary."""
    rows = labels.load().labels
    return Annotations(rows.assign(label=rows["answer"]))


def with_mc() -> Annotations:
    """The main study, with a column `mc`: male conservatives against the rest."""
    rows = labels.load().labels
    return labels.load().with_labels(rows.assign(mc=rows["group"] == "MC"))


def _chi_squares(data: Annotations) -> pd.DataFrame:
    tests = {
        name: metrics.chi_square(data, column, condition="guideline").set_index("guideline")
        for name, column in ATTRIBUTES.items()
    }
    return cells(pd.DataFrame({name: test["p"] for name, test in tests.items()}).T)


@aggregate("bias/table3")
def chi_squares() -> pd.DataFrame:
    """χ² tests on the labels before they are made binary."""
    table = _chi_squares(answers())
    return table.assign(level=table["ours"].map(level))


def _twelve_p(data: Annotations, cluster: tuple[str, ...], form: str) -> pd.Series:
    """The p-values of Table 3's twelve tests, with clustered errors."""
    tests = (
        metrics.clustered_test(data, column, condition="guideline", cluster=cluster, form=form)
        for column in ATTRIBUTES.values()
    )
    rows = [f"{name}, {guideline}" for name in ATTRIBUTES for guideline in GUIDELINES]
    return stack(*tests)["p"].set_axis(rows)


def _clustered(data: Annotations) -> pd.DataFrame:
    columns = {}
    for title, cluster in CLUSTERS.items():
        p = _twelve_p(data, cluster, "score")
        columns[f"by {title}"] = p
        columns[f"by {title}, Holm"] = metrics.adjust_p(p, "holm")
        columns[f"by {title}, BH"] = metrics.adjust_p(p, "benjamini-hochberg")
    columns["Wald form"] = _twelve_p(data, BOTH, "wald")
    columns["Rao–Scott form"] = _twelve_p(data, BOTH, "rao-scott")
    return cells(pd.DataFrame(columns))


@aggregate("bias/clustered")
def clustered() -> pd.DataFrame:
    """Table 3's twelve tests with clustered errors, in the score form, on the same labels."""
    return _clustered(answers())


@aggregate("bias/clustered-binary")
def clustered_binary() -> pd.DataFrame:
    """The same on binary labels: are the positive rates equal?"""
    return _clustered(labels.load())


@aggregate("bias/ladder")
def ladder() -> pd.DataFrame:
    """How many of Table 3's twelve tests are significant at 5%, as the analysis gets stricter."""
    rungs = {
        "χ²": "χ², as in the paper",
        "by sentence": "Clustered by sentence",
        "by sentence and annotator": "Clustered by sentence and annotator",
        "by sentence and annotator, BH": "The same, with Benjamini–Hochberg",
        "by sentence and annotator, Holm": "The same, with Holm",
        "Wald form": "Clustered by both, Wald form, uncorrected",
    }
    counts = {}
    for coding, data in {"original labels": answers(), "yes/no labels": labels.load()}.items():
        tests = stack(_chi_squares(data).assign(column="χ²"), _clustered(data))
        significant = (tests["ours"] < 0.05).groupby(tests["column"]).sum()
        counts[coding] = significant[list(rungs)].rename(rungs)
    return cells(pd.DataFrame(counts))


def _direct_tests(form: str) -> pd.DataFrame:
    data = with_mc()
    others = data.where(mc=False)

    def by_guideline(some: Annotations, group: str) -> pd.Series:
        return metrics.interaction_test(some, group, "guideline", form=form)

    def controlled(some: Annotations, group: str, *control: str) -> pd.Series:
        return metrics.clustered_test(some, group, control=control, form=form).iloc[0]

    tests = {
        "guideline × group": by_guideline(data, "group"),
        "guideline × politics": by_guideline(data, "politics"),
        "guideline × gender": by_guideline(data, "gender"),
        "guideline × MC": by_guideline(data, "mc"),
        "guideline × group, without MC": by_guideline(others, "group"),
        "group, without MC": controlled(others, "group", "guideline"),
        "age, given group": controlled(data, "age", "guideline", "group"),
    }
    return pd.DataFrame(tests).T


@aggregate("bias/interaction")
@cache
def interactions() -> pd.DataFrame:
    """Direct tests on binary labels, clustered by sentence and annotator, in the score form."""
    table = _direct_tests("score")[["statistic", "df", "p"]].rename(columns={"statistic": "χ²"})
    table["p, Wald form"] = _direct_tests("wald")["p"]
    table["p, Rao–Scott form"] = _direct_tests("rao-scott")["p"]
    return cells(table)


@aggregate("bias/mc")
def male_conservatives() -> pd.DataFrame:
    """Their positive rate minus that of the other three groups."""
    gaps = metrics.rate_differences(with_mc(), "mc", condition="guideline", form="wald")
    return estimates(gaps.assign(name="MC minus the rest"), "guideline", "name")


@aggregate("bias/mediation")
@cache
def mediation() -> pd.DataFrame:
    """Does age carry the male conservatives' higher rate? Two readings of age."""
    rows = labels.load().labels
    data = labels.load().with_labels(rows.assign(middle=rows["age"] == "31–40"))
    parts = (
        metrics.mediation(data, "group", "MC", column).reset_index(names="effect").assign(name=name)
        for name, column in {"age as a scale": "age", "aged 31–40 or not": "middle"}.items()
    )
    return stack(*(estimates(part, "name", "effect") for part in parts))


def _gap(*sides: pd.Series, within: pd.Series | None = None) -> Interval:
    """The positive rate on one side of a split less that on the other.

    With two splits, it is by how much the first gap is wider on the second's true side.
    """
    rows, splits = labels.load().labels, {f"split {at}": side for at, side in enumerate(sides)}
    rows = rows.assign(label=(rows["label"] == "positive").astype(float), **splits)
    main_effects = list(splits) if len(sides) > 1 else []
    rows = rows if within is None else rows[within]
    return LinearModel(rows, list(splits), main_effects, list(BOTH), "wald").interval()


def _between(pairs: list[tuple[str, str]], guidelines: tuple[str, ...] = GUIDELINES) -> Agreement:
    """The mean κ between some pairs of groups, under some guidelines."""
    sets = labels.label_sets()
    return Agreement.mean(
        [labels.kappa(sets[f"{g}-{a}"], sets[f"{g}-{b}"]) for g in guidelines for a, b in pairs]
    )


def _with_corpus(groups: tuple[str, ...], guidelines: tuple[str, ...] = GUIDELINES) -> Agreement:
    """The mean κ between some groups and the corpus's own labels."""
    sets, original = labels.label_sets(), labels.original()
    return Agreement.mean(
        [labels.kappa(sets[f"{g}-{p}"], original) for g in guidelines for p in groups]
    )


def _title_claim() -> dict[str, Any]:
    """The test of guideline × group. It has nine degrees of freedom, and so a p but no interval."""
    p = interactions().set_index(["row", "column"]).at[(TITLE_TEST, "p"), "ours"]
    place = {"row": TITLE_CLAIM, "column": f"p of {TITLE_TEST}", "see": "firmness"}
    return place | {"verdict": REPRODUCED if p < 0.05 else INCONCLUSIVE, "estimate": p, "p": p}


def _differences() -> Iterator[tuple[str, str, str, Interval]]:
    """Each claim of a difference: its words, our measure, its page, and what we find."""
    rows = labels.load().labels
    mc, later = rows["group"] == "MC", rows["guideline"] != "G1"
    yield TITLE_CLAIM, "MC's gap, G2–G4 minus G1, post hoc", "firmness", _gap(mc, later)
    for who, side in {
        "Male conservatives": mc,
        "Conservatives": rows["politics"] == "conservative",
        "Men": rows["gender"] == "male",
    }.items():
        yield f"{who} say yes more often", "rate, G2–G4", "fig2", _gap(side, within=later)
    yield "People aged 31–40 say yes more often", "rate", "fig2", _gap(rows["age"] == "31–40")
    gap = _gap(rows["guideline"] != "G4")
    yield "G4 has the lowest positive rate", "rate, G1–G3 minus G4", "fig2", gap
    gap = (_between(WITHOUT_MC) - _between(WITH_MC)).interval()
    yield "Male conservatives agree least with others", "κ, without minus with", "fig4", gap
    gap = (_with_corpus(GROUPS[:2]) - _with_corpus(GROUPS[2:])).interval()
    yield "Liberals match the original labels best", "κ, minus conservatives'", "fig4", gap
    under_g3 = _with_corpus(GROUPS, ("G3",)).interval()
    gap = {name: value - NON_EXPERT_KAPPA for name, value in under_g3.items()}
    yield "G3 matches the corpus better than its non-experts", "mean κ minus 0.4", "fig4", gap


def _no_effects() -> Iterator[tuple[str, str, str, Interval, float]]:
    """As `_differences`, for claims of no effect, with the size of what the effect might explain.

    The split into simple and complex guidelines is the paper's (Section 5.3). To be explained is
    the range over the four guidelines.
    """
    age = mediation().query("row == 'age as a scale'").set_index("column")
    age = age.rename(columns={"ours": "estimate"})[["estimate", "low", "high"]]
    mediated, total = age.loc["Mediated"].to_dict(), age.at["Total", "estimate"]
    yield "Age does not mediate MC's rate", "age as a scale", "table3", mediated, total

    rows, claim = labels.load().labels, "Task complexity does not explain the differences"
    gap = _gap(rows["group"] == "MC", rows["guideline"].isin(COMPLEX))
    whole = np.ptp(male_conservatives()["ours"])
    yield claim, "MC's gap, G3–G4 minus G1–G2", "firmness", gap, whole
    pairs = WITHOUT_MC + WITH_MC
    gap = (_between(pairs, SIMPLE) - _between(pairs, COMPLEX)).interval()
    whole = np.ptp(labels.agreement().query("column == 'mean'")["ours"])
    yield claim, "κ, G1–G2 minus G3–G4", "firmness", gap, whole


@aggregate("bias/label-claims")
@cache
def label_claims() -> pd.DataFrame:
    """The claims that the released labels can test."""
    results = [_title_claim()]
    for row, column, see, found in _differences():
        judged = verdict(found, None)
        results.append({"row": row, "column": column, "see": see, "verdict": judged, **found})
    for row, column, see, found, whole in _no_effects():
        judged = verdict_of_no_effect(found, whole)
        results.append({"row": row, "column": column, "see": see, "verdict": judged, **found})
    return pd.DataFrame(results).rename(columns={"estimate": "ours"})


def _model_evidence(exhibit: str, row: str, sign: int, options: Options) -> dict[str, Any]:
    compute = {"table4": experiments.table4, "fig7": experiments.figure7}[exhibit]
    table = of_runs(f"bias/{exhibit}", compute, options)
    if table.empty:
        return {"n": 0}
    cell = table[table["row"] == row].iloc[0]
    low, high = sorted(sign * cell[["low", "high"]])
    return {"ours": sign * cell["ours"], "low": low, "high": high, **cell[["n", "encoder"]]}


def claims(options: Options) -> pd.DataFrame:
    """All claims. Those about models rest on one profile's runs on the user's corpus."""
    results = label_claims.read(options).to_dict("records")
    for text, (exhibit, row, sign) in MODEL_CLAIMS.items():
        printed = published(f"bias/{exhibit}").query("row == @row")["paper"]
        size = sign * printed.iloc[0] if len(printed) else None
        evidence = _model_evidence(exhibit, row, sign, options)
        results.append(
            {"row": text, "column": "F1", "paper": size, **evidence, "see": exhibit}
            | {"verdict": verdict(evidence, size, options.profile)}
        )
    return pd.DataFrame(results)
