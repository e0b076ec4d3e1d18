"""The claims of Thorn Jakobsen et al. 2022, each as a difference or a test."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics import interaction_test, mediation
from perspectives_lib.metrics.agreement import Agreement
from perspectives_lib.metrics.group_tests import LinearModel
from perspectives_lib.studies.bias import labels
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.verdicts import (
    INCONCLUSIVE,
    REPRODUCED,
    verdict,
    verdict_of_no_effect,
)
from perspectives_lib.tables import Table, with_columns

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


def _gap(*sides: pd.Series, within: pd.Series | None = None) -> Interval:
    """The positive rate on one side of a split less that on the other.

    With two splits, it is by how much the first gap is wider on the second's true side.
    """
    rows, splits = labels.load().labels, {f"split {at}": side for at, side in enumerate(sides)}
    rows = rows.assign(label=(rows["label"] == "positive").astype(float), **splits)
    main_effects = list(splits) if len(sides) > 1 else []
    rows = rows if within is None else rows[within]
    return LinearModel(rows, list(splits), main_effects, ["item", "annotator"], "wald").interval()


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
    p = interaction_test(labels.load(), "group", "guideline", form="score")["p"]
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
    yield "Male conservatives agree least with others", "κ, other pairs minus MC's", "fig4", gap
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
    age = mediation(labels.load(), "group", "MC", "age")
    mediated, total = age.loc["Mediated"].to_dict(), age.at["Total", "estimate"]
    yield "Age does not mediate MC's rate", "age as a scale", "table3", mediated, total

    rows, claim = labels.load().labels, "Task complexity does not explain the differences"
    mc, guideline = rows["group"] == "MC", rows["guideline"]
    gap = _gap(mc, guideline.isin(COMPLEX))
    whole = np.ptp([_gap(mc, within=guideline == one)["estimate"] for one in GUIDELINES])
    yield claim, "MC's gap, G3–G4 minus G1–G2", "firmness", gap, whole
    pairs = WITHOUT_MC + WITH_MC
    gap = (_between(pairs, SIMPLE) - _between(pairs, COMPLEX)).interval()
    whole = np.ptp([_between(pairs, (one,)).estimate for one in GUIDELINES])
    yield claim, "κ, G1–G2 minus G3–G4", "firmness", gap, whole


@cache
def _label_claims() -> pd.DataFrame:
    """The claims that the released labels can test."""
    results = [_title_claim()]
    for row, column, see, found in _differences():
        judged = verdict(found, None)
        results.append({"row": row, "column": column, "see": see, "verdict": judged, **found})
    for row, column, see, found, whole in _no_effects():
        judged = verdict_of_no_effect(found, whole)
        results.append({"row": row, "column": column, "see": see, "verdict": judged, **found})
    return pd.DataFrame(results).rename(columns={"estimate": "ours"})


OF_LABELS = Exhibit("bias/label-claims", "", lambda _: _label_claims())


def _model_claims(exhibits: Mapping[str, Exhibit], options: Options) -> Iterator[dict[str, Any]]:
    """On one profile's runs on the user's corpus."""
    for text, (exhibit, row, sign) in MODEL_CLAIMS.items():
        table = exhibits[f"bias/{exhibit}"].table(options).only(rows=f"^{row}$")
        found = with_columns(table.frame, "low", "high", "encoder").to_dict("records")
        evidence, size = {"n": 0}, None
        for cell in found[:1]:
            size = None if pd.isna(cell["paper"]) else sign * cell["paper"]
            if cell["n"]:
                low, high = sorted([sign * cell["low"], sign * cell["high"]])
                evidence = {"ours": sign * cell["ours"], "low": low, "high": high}
                evidence |= {"n": cell["n"], "encoder": cell["encoder"]}
        judged = {"see": exhibit, "verdict": verdict(evidence, size, options.profile)}
        yield {"row": text, "column": "F1", "paper": size} | evidence | judged


def verdicts(exhibits: Mapping[str, Exhibit]) -> Exhibit:
    """All claims, for each profile. Those about models are read from the study's `exhibits`."""

    def claims(options: Options) -> Table:
        of_data, parts = OF_LABELS.table(options), []
        for profile in options.profiles:
            of_models = pd.DataFrame(_model_claims(exhibits, replace(options, profile=profile)))
            parts.append(pd.concat([of_data.frame, of_models]).assign(profile=profile))
        return replace(of_data, frame=pd.concat(parts, ignore_index=True))

    title = "Verdicts on Thorn Jakobsen et al. 2022"
    return Exhibit("bias/claims", title, claims, lambda _: [], {"decimals": 3}, needs_labels=False)
