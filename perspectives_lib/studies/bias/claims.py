"""The main claims of Thorn Jakobsen et al. 2022, each as a difference with its interval."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import item_confusions, of_confusions
from perspectives_lib.metrics.intervals import bootstrap
from perspectives_lib.metrics.scores import ratio
from perspectives_lib.studies.aggregates import aggregate, of_runs
from perspectives_lib.studies.bias import experiments, labels, significance
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.verdicts import (
    INCONCLUSIVE,
    REPRODUCED,
    verdict,
    verdict_of_no_effect,
)

Pairs = list[tuple[str, str]]
# For each claim, measure and page: the effect's interval, and the size of what it might explain.
NoEffects = dict[tuple[str, str, str], tuple[dict[str, float], float]]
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


def _rate_contrast(plus: list[pd.Series], minus: list[pd.Series]) -> dict[str, float]:
    """Positive rates of some selections of labels, less those of others. Two-way clustered."""
    rows = labels.load().labels
    masks = np.column_stack([*plus, *minus]).astype(float)
    values = np.hstack([masks * (rows["label"] == "positive").to_numpy()[:, None], masks])
    signs = np.repeat([1, -1], [len(plus), len(minus)])
    clusters = [rows["item"], rows["annotator"]]
    return bootstrap(values, lambda sums: ratio(*np.split(sums, 2, axis=-1)) @ signs, clusters)


def _kappa_contrast(plus: Pairs, minus: Pairs, offset: float = 0) -> dict[str, float]:
    """The mean κ of some pairs of label sets, less that of others. Sentences are resampled."""
    truth = experiments.truth("prolific").assign(original=experiments.original())
    shares = {name: np.eye(2)[column.astype(int)] for name, column in truth.items()}
    values = np.hstack([item_confusions(shares[a], shares[b]) for a, b in [*plus, *minus]])
    kappa, cut = of_confusions("kappa", 2), 4 * len(plus)

    def statistic(sums: np.ndarray) -> np.ndarray:
        return kappa(sums[..., :cut]) - (kappa(sums[..., cut:]) if minus else offset)

    return bootstrap(values, statistic, [truth.index])


def _between(groups: Pairs, guidelines: tuple[str, ...] = GUIDELINES) -> Pairs:
    """The label sets of some pairs of groups, under some guidelines."""
    return [(f"{g}-{a}", f"{g}-{b}") for g in guidelines for a, b in groups]


def _title_claim() -> dict[str, Any]:
    """The test of guideline × group. It has nine degrees of freedom, and so a p but no interval."""
    p = significance.interactions().set_index(["row", "column"]).at[(TITLE_TEST, "p"), "ours"]
    place = {"row": TITLE_CLAIM, "column": f"p of {TITLE_TEST}", "see": "firmness"}
    return place | {"verdict": REPRODUCED if p < 0.05 else INCONCLUSIVE, "estimate": p, "p": p}


def _age() -> NoEffects:
    """The part of MC's gap that age carries, with its bands taken as a scale."""
    effects = significance.mediation().query("row == 'age as a scale'").set_index("column")
    mediated = effects.rename(columns={"ours": "estimate"}).loc["Mediated"]
    place = "Age does not mediate MC's rate", "age as a scale", "table3"
    return {place: (mediated[["estimate", "low", "high"]].to_dict(), effects.at["Total", "ours"])}


def _complexity() -> NoEffects:
    """Do the groups lie further apart under the two complex guidelines than under the others?

    The split is the paper's (Section 5.3). To be explained is the range over the four guidelines.
    """
    rows, claim = labels.load().labels, "Task complexity does not explain the differences"
    mc, harder = rows["group"] == "MC", rows["guideline"].isin(COMPLEX)
    in_rate = _rate_contrast([mc & harder, ~mc & ~harder], [~mc & harder, mc & ~harder])
    pairs = WITHOUT_MC + WITH_MC
    in_kappa = _kappa_contrast(_between(pairs, SIMPLE), _between(pairs, COMPLEX))
    gaps = significance.male_conservatives()["ours"]
    kappas = labels.agreement().query("column == 'mean'")["ours"]
    return {
        (claim, "MC's gap, G3–G4 minus G1–G2", "firmness"): (in_rate, np.ptp(gaps)),
        (claim, "κ, G1–G2 minus G3–G4", "firmness"): (in_kappa, np.ptp(kappas)),
    }


@aggregate("bias/label-claims")
@cache
def label_claims() -> pd.DataFrame:
    """The claims that the released labels can test."""
    rows = labels.load().labels
    mc, later = rows["group"] == "MC", rows["guideline"] != "G1"

    def gap(side: pd.Series, within: pd.Series = later) -> dict[str, float]:
        return _rate_contrast([side & within], [~side & within])

    def with_corpus(groups: tuple[str, ...], guidelines: tuple[str, ...] = GUIDELINES) -> Pairs:
        return [(f"{g}-{group}", "original") for g in guidelines for group in groups]

    everywhere = later | ~later
    evidence = {
        (TITLE_CLAIM, "MC's gap, G2–G4 minus G1, post hoc", "firmness"): _rate_contrast(
            [mc & later, ~mc & ~later], [~mc & later, mc & ~later]
        ),
        ("Male conservatives say yes more often", "rate, G2–G4", "fig2"): gap(mc),
        ("Conservatives say yes more often", "rate, G2–G4", "fig2"): gap(
            rows["politics"] == "conservative"
        ),
        ("Men say yes more often", "rate, G2–G4", "fig2"): gap(rows["gender"] == "male"),
        ("People aged 31–40 say yes more often", "rate", "fig2"): gap(
            rows["age"] == "31–40", everywhere
        ),
        ("G4 has the lowest positive rate", "rate, G1–G3 minus G4", "fig2"): gap(
            rows["guideline"] != "G4", everywhere
        ),
        ("Male conservatives agree least with others", "κ, without minus with", "fig4"): (
            _kappa_contrast(_between(WITHOUT_MC), _between(WITH_MC))
        ),
        ("Liberals match the original labels best", "κ, minus conservatives'", "fig4"): (
            _kappa_contrast(with_corpus(GROUPS[:2]), with_corpus(GROUPS[2:]))
        ),
        ("G3 matches the corpus better than its non-experts", "mean κ minus 0.4", "fig4"): (
            _kappa_contrast(with_corpus(GROUPS, ("G3",)), [], NON_EXPERT_KAPPA)
        ),
    }
    results = [_title_claim()] + [
        {"row": row, "column": column, "see": see, "verdict": verdict(found, None), **found}
        for (row, column, see), found in evidence.items()
    ]
    for (row, column, see), (found, whole) in (_age() | _complexity()).items():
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
