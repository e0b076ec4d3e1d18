"""The rule that turns evidence into a verdict. A claim is put as a difference above zero."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

REPRODUCED = "reproduced"
SMALLER = "smaller than published"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced"
NOT_TESTED = "not tested"
VERDICTS = (REPRODUCED, SMALLER, INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED)
LEAST_SEEDS = 3
# A share of an interval's width: about two standard errors of a 2.5% quantile of 1,000 resamples.
BORDER = 0.05


def verdict(evidence: Mapping[str, Any], published: float | None, profile: str = "") -> str:
    """Judge a claimed difference by our 95% interval on it, from `low` to `high`.

    - reproduced: the interval is above zero, and reaches the published size if there is one.
    - smaller than published: it is above zero, and ends below that size.
    - inconclusive: it holds both zero and that size (or some effect, where none is published).
    - not reproduced: it is not above zero, and ends below that size.
    - not tested: the evidence comes from a `profile`'s runs, and has fewer than three seeds.
    """
    if profile and evidence.get("n", 0) < LEAST_SEEDS:
        return NOT_TESTED
    reaches = evidence["high"] >= published if published else evidence["high"] > 0
    if evidence["low"] > 0:
        return REPRODUCED if reaches else SMALLER
    return INCONCLUSIVE if reaches else NOT_REPRODUCED


def is_borderline(low: float, high: float, published: float | None) -> bool:
    """Whether the verdict would change if the interval moved by `BORDER` of its width."""
    shift = BORDER * (high - low)
    lowered = verdict({"low": low - shift, "high": high - shift}, published)
    raised = verdict({"low": low + shift, "high": high + shift}, published)
    return lowered != raised


def verdict_of_no_effect(evidence: Mapping[str, Any], whole: float) -> str:
    """Judge a claim that some cause explains none of a difference of size `whole`.

    A wide interval holds zero too, so ours must also rule out half of the whole.
    """
    if evidence["low"] > 0:
        return NOT_REPRODUCED
    return REPRODUCED if evidence["high"] < whole / 2 else INCONCLUSIVE


def strongest(by_profile: pd.DataFrame) -> pd.DataFrame:
    """One row a cell: all layers if those runs have enough seeds, and else the most seeds."""
    place, seeds = ["row", "column"], by_profile["n"].fillna(0)
    decides = (by_profile["profile"] == "paper") & (seeds >= LEAST_SEEDS)
    rank = pd.DataFrame({"decides": decides, "seeds": seeds})
    best_first = rank.sort_values(["decides", "seeds"], ascending=False).index
    best = by_profile.loc[best_first].drop_duplicates(place)
    return by_profile[place].drop_duplicates().merge(best, on=place)
