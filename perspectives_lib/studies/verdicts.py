"""The rule that turns evidence into a verdict. A claim is put as a difference above zero."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from perspectives_lib.tables import PLACE, PROFILE_NAMES, Table, counted
from perspectives_lib.web import Html

REPRODUCED = "reproduced"
SMALLER = "smaller than published"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced"
NOT_TESTED = "not tested"
LEAST_SEEDS = 3
# A share of an interval's width. One more seed can easily move an end this far.
BORDER = 0.05
# For a claim that is judged by a test: how near to 0.05 its p is borderline.
P_BORDER = 0.01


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


def strongest(by_profile: pd.DataFrame, least_seeds: int = LEAST_SEEDS) -> pd.DataFrame:
    """One row a cell: all layers if those runs have enough seeds, and else the most seeds."""
    seeds = by_profile["n"].fillna(0)
    decides = (by_profile["profile"] == "paper") & (seeds >= least_seeds)
    rank = pd.DataFrame({"decides": decides, "seeds": seeds})
    best_first = rank.sort_values(["decides", "seeds"], ascending=False).index
    best = by_profile.loc[best_first].drop_duplicates(PLACE)
    return by_profile[PLACE].drop_duplicates().merge(best, on=PLACE)


def qualifier(claim: pd.Series) -> str:
    """Whether a verdict is "indicative", "borderline", both or neither."""
    if pd.notna(claim.get("p")):
        return "borderline" if abs(claim["p"] - 0.05) < P_BORDER else ""
    if pd.isna(claim["n"]) or claim["verdict"] == NOT_TESTED:
        return ""
    published = None if pd.isna(claim["paper"]) else claim["paper"]
    applies = {
        "indicative": claim["profile"] != "paper",
        "borderline": is_borderline(claim["low"], claim["high"], published),
    }
    return ", ".join(word for word, holds in applies.items() if holds)


def direction(claim: pd.Series) -> str:
    """Whether the effect clearly points the way that the paper says."""
    if claim["verdict"] == NOT_TESTED:
        return NOT_TESTED
    if claim["verdict"] in (REPRODUCED, SMALLER):
        return "held"
    excludes_zero = claim["low"] > 0 or claim["high"] < 0
    return "reversed" if excludes_zero else "unclear"


def size(claim: pd.Series) -> str:
    """Whether our interval reaches the published size."""
    if claim["verdict"] == NOT_TESTED:
        return NOT_TESTED
    if pd.isna(claim["paper"]):
        return "none published"
    return "not ruled out" if claim["high"] >= claim["paper"] else "ruled out"


def anchor(claim: pd.Series) -> str:
    """The id of a claim's line on a web page."""
    return "-".join(re.findall("[a-z0-9]+", f"claim {claim['row']} {claim['column']}".lower()))


@dataclass(frozen=True, repr=False)
class Verdicts(Table):
    """One line a claim and task, with its `verdict`, `qualifier`, `direction` and `size`."""

    @classmethod
    def of(cls, by_profile: Table) -> Self:
        """The verdicts that rest on the strongest evidence."""
        frame = strongest(by_profile.frame)
        for judge in (qualifier, direction, size):
            frame[judge.__name__] = frame.apply(judge, axis=1)
        frame["indicative"] = frame["qualifier"].str.contains("indicative")
        return cls(**vars(by_profile) | {"frame": frame})

    @property
    def provenance(self) -> str:
        meanings = {
            "indicative": "An indicative verdict rests on training the top layer alone.",
            "borderline": "A borderline verdict would change if its evidence moved slightly.",
        }
        used = " ".join(self.frame["qualifier"])
        notes = [meaning for word, meaning in meanings.items() if word in used]
        if self._cells()["precision"].astype(str).str.contains("bf16").any():
            notes.append("The tables of scores say which runs used bf16.")
        brief = Table(**vars(self) | {"frame": self.frame.assign(precision=None)})
        return " ".join([brief.provenance, *notes])

    def _blocks(self, web: bool) -> dict[str, pd.DataFrame]:
        lines, separator = {}, "\n" if web else " "
        for _, claim in self._cells().assign(seeds=None).iterrows():
            judged = [", ".join(filter(None, claim[["verdict", "qualifier"]]))]
            if claim["verdict"] != NOT_TESTED and pd.notna(claim["paper"]):
                judged.append(f"(direction {claim['direction']}, size {claim['size']})")
            ours = [self._value(claim), self._remarks(claim, uneven=False), _runs_behind(claim)]
            lines[claim["row"], claim["column"]] = {
                "verdict": separator.join(judged),
                "ours": separator.join(filter(None, ours)),
                "published": "no size" if pd.isna(claim["paper"]) else f"{claim['paper']:.2f}",
            }
        return {"": pd.DataFrame.from_dict(lines, orient="index")}

    def _repr_html_(self) -> Html:
        anchors = {(*claim[PLACE],): anchor(claim) for _, claim in self.frame.iterrows()}
        return self.to_html(anchors=anchors)


def _runs_behind(claim: pd.Series) -> str:
    """A verdict may be read alone, so it names its encoder too."""
    if pd.isna(claim["n"]) or not claim["n"]:
        return ""
    encoder = claim["encoder"].rpartition("/")[2]
    return f"({PROFILE_NAMES[claim['profile']]}, {encoder}, {counted(claim['n'], 'seed')})"
