"""The paper's tests, and how they stand once labels are not taken to be independent."""

import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import GUIDELINES
from perspectives_lib.studies.bias import labels
from perspectives_lib.studies.exhibit import cells, estimates, of_labels, stack

ATTRIBUTES = {"Political spectrum": "politics", "Gender": "gender", "Age": "age"}
BOTH = ("item", "annotator")
CLUSTERS = {"sentence": ("item",), "sentence and annotator": BOTH}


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


@of_labels("bias/table3", "Table 3: p-values of χ² tests", decimals=4)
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


def twelve_tests(data: Annotations) -> pd.DataFrame:
    """Table 3's twelve p-values with clustered errors, in the score form unless named."""
    columns = {}
    for title, cluster in CLUSTERS.items():
        p = _twelve_p(data, cluster, "score")
        columns[f"by {title}"] = p
        columns[f"by {title}, Holm"] = metrics.adjust_p(p, "holm")
        columns[f"by {title}, BH"] = metrics.adjust_p(p, "benjamini-hochberg")
    columns["Wald form"] = _twelve_p(data, BOTH, "wald")
    columns["Rao–Scott form"] = _twelve_p(data, BOTH, "rao-scott")
    return cells(pd.DataFrame(columns))


@of_labels("bias/ladder", "Significant cells of Table 3, of twelve", decimals=0)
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
        tests = stack(_chi_squares(data).assign(column="χ²"), twelve_tests(data))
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


@of_labels("bias/interaction", "Does the bias depend on the guideline?", decimals=4)
def interactions() -> pd.DataFrame:
    """Direct tests on binary labels, clustered by sentence and annotator, in the score form."""
    table = _direct_tests("score")[["statistic", "df", "p"]].rename(columns={"statistic": "χ²"})
    table["p, Wald form"] = _direct_tests("wald")["p"]
    table["p, Rao–Scott form"] = _direct_tests("rao-scott")["p"]
    return cells(table)


@of_labels("bias/mc", "Male conservatives' positive rate", decimals=3)
def male_conservatives() -> pd.DataFrame:
    """Their positive rate minus that of the other three groups."""
    gaps = metrics.rate_differences(with_mc(), "mc", condition="guideline", form="wald")
    return estimates(gaps.assign(name="MC minus the rest"), "guideline", "name")


@of_labels("bias/mediation", "Age as a mediator of MC's positive rate", decimals=3)
def mediation() -> pd.DataFrame:
    """Does age carry the male conservatives' higher rate? Two readings of age."""
    rows = labels.load().labels
    data = labels.load().with_labels(rows.assign(middle=rows["age"] == "31–40"))
    parts = (
        metrics.mediation(data, "group", "MC", column).reset_index(names="effect").assign(name=name)
        for name, column in {"age as a scale": "age", "aged 31–40 or not": "middle"}.items()
    )
    return stack(*(estimates(part, "name", "effect") for part in parts))
