"""The rule that turns evidence into a verdict. Every claim is put as a difference above zero."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

LEAST_SEEDS = 3


def verdict(evidence: Mapping[str, Any], published: float | None, profile: str = "") -> str:
    """Judge a claimed difference by our 95% interval on it, from `low` to `high`.

    - reproduced: the interval is above zero, and reaches the published size if there is one.
    - not reproduced: it is not above zero, and rules out the published size (or any size).
    - partly: the effect is there but smaller, or the interval cannot tell it from none.
    - not tested: fewer than three seeds. Also where only `laptop` runs speak against a claim,
      since the papers' claims are about fine-tuning all layers.
    """
    if profile and evidence.get("n", 0) < LEAST_SEEDS:
        return "not tested"
    above_zero, reaches = evidence["low"] > 0, evidence["high"] >= (published or 0)
    if above_zero and reaches:
        return "reproduced"
    if above_zero or reaches:
        return "partly"
    return "not reproduced" if profile in ("", "paper") else "not tested"


def verdict_of_no_effect(evidence: Mapping[str, Any]) -> str:
    """Judge a claim that there is no difference: it stands if the interval includes zero."""
    return "reproduced" if evidence["low"] <= 0 <= evidence["high"] else "not reproduced"


def strongest(by_profile: pd.DataFrame) -> pd.DataFrame:
    """One row a claim: its `paper` profile evidence if that has enough seeds, else the other's."""
    enough = (by_profile["profile"] == "paper") & (by_profile["n"].fillna(0) >= LEAST_SEEDS)
    ranked = by_profile.assign(enough=enough).sort_values("enough", ascending=False, kind="stable")
    best = ranked.drop_duplicates(["row", "column"]).set_index(["row", "column"])
    order = pd.MultiIndex.from_frame(by_profile[["row", "column"]].drop_duplicates())
    return best.loc[order].reset_index().drop(columns="enough")
