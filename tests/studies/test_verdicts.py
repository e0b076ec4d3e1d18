"""The verdict rule, and the intervals that it reads."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from computed.simulation import SEED_EFFECTS, interval_coverage
from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.studies.spectrum.ablations import welch
from perspectives_lib.studies.verdicts import (
    direction,
    qualifier,
    size,
    strongest,
    verdict,
    verdict_of_no_effect,
)


@pytest.mark.parametrize("profile", ["paper", "laptop"])
@pytest.mark.parametrize(
    ("low", "high", "published", "expected"),
    [
        (1, 12, 10, "reproduced"),
        (11, 15, 10, "reproduced"),
        (1, 5, 10, "smaller than published"),
        (-1, 12, 10, "inconclusive"),
        (-1, 5, 10, "not reproduced"),
        (-5, -1, 10, "not reproduced"),
        (1, 2, None, "reproduced"),
        (-3, 1, None, "inconclusive"),
        (-3, 0, None, "not reproduced"),
    ],
)
def test_the_rule_is_the_same_in_both_profiles(low, high, published, expected, profile):
    assert verdict({"low": low, "high": high, "n": 3}, published, profile) == expected
    assert verdict({"low": low, "high": high, "n": 2}, published, profile) == "not tested"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(-1, 2, "reproduced"), (-9, 9, "inconclusive"), (1, 2, "not reproduced")],
)
def test_a_wide_interval_does_not_confirm_that_a_cause_explains_nothing(low, high, expected):
    assert verdict_of_no_effect({"low": low, "high": high}, whole=10) == expected


@pytest.mark.parametrize(
    ("low", "high", "published", "seeds", "expected"),
    [
        (0.4, 10.4, 4, 3, "reproduced, borderline"),
        (0.6, 10.6, 4, 3, "reproduced"),
        (-0.4, 9.6, 4, 3, "inconclusive, borderline"),
        (-6.4, 3.6, 4, 3, "not reproduced, borderline"),
        (-6.6, 3.4, 4, 3, "not reproduced"),
        (3.9, 13.9, 4, 3, "reproduced"),
        (-9.6, 0.4, None, 3, "inconclusive, borderline"),
        (0.4, 10.4, 4, 2, "not tested"),
    ],
)
def test_a_verdict_near_a_border_is_marked(low, high, published, seeds, expected):
    evidence = {"low": low, "high": high, "n": seeds}
    judged = verdict(evidence, published, "paper")
    cell = pd.Series(evidence | {"paper": published, "verdict": judged, "profile": "paper"})
    assert ", ".join(filter(None, [judged, qualifier(cell)])) == expected


def test_all_layers_decide_once_they_have_three_seeds_and_the_rest_is_indicative():
    top = [("a", "laptop", 10), ("b", "laptop", 10), ("c", "laptop", 0), ("d", "laptop", None)]
    full = [("a", "paper", 2), ("b", "paper", 3), ("c", "paper", 1), ("d", "paper", None)]
    evidence = pd.DataFrame(top + full, columns=["row", "profile", "n"]).assign(column="F1")
    best = strongest(evidence)
    assert best["profile"].tolist() == ["laptop", "paper", "paper", "laptop"]
    judged = best.assign(verdict="reproduced", low=5, high=6, paper=None)
    assert judged.apply(qualifier, axis=1).tolist() == ["indicative", "", "", ""]


def test_where_only_seeds_vary_the_interval_is_students():
    scores = [62.0, 44.0, 36.7]
    values = [np.tile([score, 1], (20, 1)) for score in scores]
    ours = seed_bootstrap(values, lambda sums: (sums[..., 0] / sums[..., 1]).mean(-1), range(20))
    theirs = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (ours["low"], ours["high"]) == pytest.approx(theirs)


def test_with_three_unstable_seeds_it_keeps_its_level_where_resampling_them_does_not():
    held = interval_coverage(SEED_EFFECTS["Seeds vary by 10 points"], seeds=3)
    assert held["resampling"] < 90 < 93 < held["ours"]


def test_the_gap_between_two_means_has_welchs_interval():
    samples = [62.0, 44.0, 36.7], np.random.default_rng(0).normal(47, 8, 10)
    gap = welch(*({"ours": np.mean(x), "sd": np.std(x, ddof=1), "n": len(x)} for x in samples))
    theirs = stats.ttest_ind(*samples, equal_var=False).confidence_interval()
    assert (gap["low"], gap["high"]) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("low", "high", "published", "expected"),
    [
        (1, 12, 10, ("held", "not ruled out")),
        (1, 5, 10, ("held", "ruled out")),
        (-1, 12, 10, ("unclear", "not ruled out")),
        (-1, 5, 10, ("unclear", "ruled out")),
        (-5, -1, 10, ("reversed", "ruled out")),
        (1, 2, None, ("held", "none published")),
    ],
)
def test_direction_and_size_are_judged_apart(low, high, published, expected):
    evidence = {"low": low, "high": high}
    claim = pd.Series(evidence | {"paper": published, "verdict": verdict(evidence, published)})
    assert (direction(claim), size(claim)) == expected
