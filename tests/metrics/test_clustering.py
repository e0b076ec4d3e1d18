"""Tests and intervals on synthetic annotators who each have a bias of their own."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from perspectives_lib import Annotations, metrics
from perspectives_lib.data.annotations import PERSON
from perspectives_lib.metrics.group_tests import group_test


def simulate(seed, *, effect=(0.0,)):
    """In each condition, two groups of 40 people label 400 items, ten items a person."""
    rng = np.random.default_rng(seed)
    ease, parts = rng.normal(size=400), []
    for condition, shift in enumerate(effect):
        for group in (0, 1):
            person = rng.permutation(400) // 10
            leaning = ease + rng.normal(0, 1.5, 40)[person] + shift * group + rng.logistic(size=400)
            columns = {
                "item": range(400),
                "annotator": person + 100 * group + 1000 * condition,
                "label": np.digitize(leaning, [0]),
            }
            parts.append(pd.DataFrame(columns).assign(group=group, condition=condition))
    return Annotations(pd.concat(parts))


def panel(rng, people, leaning=1.0, cuts=(0,)):
    """Everyone in two arbitrary groups labels the same 40 items."""
    item, person = np.indices((40, sum(people))).reshape(2, -1)
    score = rng.normal(size=40)[item] + rng.normal(0, leaning, sum(people))[person]
    label = np.digitize(score + rng.normal(size=len(item)), cuts)
    return pd.DataFrame(
        {"item": item, "annotator": person, "group": person >= people[0], "label": label}
    )


def p_of(rows, form="rao-scott"):
    return group_test(rows, ["group"], [], ["item", "annotator"], form)["p"]


@pytest.mark.slow
def test_with_a_small_group_and_a_rare_label_the_default_holds_its_level_and_wald_does_not():
    rng = np.random.default_rng(0)
    worlds = [panel(rng, (4, 30), cuts=[2]) for _ in range(200)]
    assert np.mean([p_of(world) < 0.05 for world in worlds]) <= 0.06
    assert np.mean([p_of(world, "wald") < 0.05 for world in worlds]) > 0.15


@pytest.mark.parametrize("cuts", [[0], np.linspace(-2, 2, 11)])
def test_four_alike_people_a_group_get_a_p_however_many_classes(cuts):
    rng = np.random.default_rng(0)
    p = np.array([p_of(panel(rng, (4, 4), leaning=0, cuts=cuts)) for _ in range(30)])
    assert np.isfinite(p).all()
    assert (p < 0.05).sum() <= 3


def test_groups_that_never_agree_get_a_small_p():
    rows = panel(np.random.default_rng(0), (4, 4))
    assert p_of(rows.assign(label=rows["group"])) < 0.001


def test_where_people_differ_most_the_test_is_students_on_their_rates():
    """But for the jackknife's factor of n / (n - 1)."""
    rows = panel(np.random.default_rng(1), (6, 6), leaning=2)
    rates = rows.groupby("annotator")["label"].mean()
    t = stats.ttest_ind(rates[:6], rates[6:]).statistic * np.sqrt(5 / 6)
    assert p_of(rows) == pytest.approx(2 * stats.t.sf(abs(t), 10), rel=0.01)


def test_the_interval_of_a_difference_goes_with_the_test():
    data = Annotations(panel(np.random.default_rng(1), (6, 6), leaning=2))
    gap, p = (
        metrics.rate_differences(data, "group").iloc[0],
        metrics.clustered_test(data, "group")["p"],
    )
    error = (gap["high"] - gap["estimate"]) / stats.t.ppf(0.975, 10)
    assert p.item() == pytest.approx(2 * stats.t.sf(abs(gap["estimate"]) / error, 10))


def test_someone_who_is_an_annotator_under_each_condition_counts_once():
    rows = panel(np.random.default_rng(0), (5, 5))
    split = rows.assign(
        annotator=rows["annotator"] * 4 + rows["item"] % 4, **{PERSON: rows["annotator"]}
    )
    assert metrics.clustered_test(Annotations(split), "group")["p"].item() == pytest.approx(
        p_of(rows)
    )


def test_ratings_are_tested_by_their_mean_and_sets_by_their_tags():
    rows = panel(np.random.default_rng(0), (6, 6), leaning=0)
    extreme = np.where(rows["group"], 1 + 2 * rows["label"], 2)
    for names, level, df in ((["1", "2", "3"], "interval", 1), (["a", "b", "c,d"], "set", 4)):
        data = Annotations(rows.assign(label=np.array(names)[extreme - 1]), levels={"label": level})
        test = metrics.clustered_test(data, "group").iloc[0]
        assert (test["df"], test["p"] < 0.05) == (df, level == "set")


def test_a_planted_effect_is_found_in_its_condition_alone():
    data = simulate(0, effect=(0, 3))
    none, planted = metrics.clustered_test(data, "group", condition="condition")["p"]
    assert planted < 0.001 < 0.05 < none
    assert metrics.interaction_test(data, "group", "condition")["p"] < 0.01
    assert metrics.interaction_test(simulate(0, effect=(2, 2)), "group", "condition")["p"] > 0.05


@pytest.mark.parametrize("through_age", [True, False])
def test_mediation_finds_the_planted_path(through_age):
    rng = np.random.default_rng(0)
    group = np.arange(2000) % 2
    age = group + rng.normal(size=2000)
    label = (age if through_age else group) - 0.5 + rng.logistic(size=2000) > 0
    frame = pd.DataFrame({"annotator": range(2000), "label": label, "group": group, "age": age})
    effects = metrics.mediation(Annotations(frame.assign(item=1)), "group", 1, "age", draws=100)
    assert (effects["low"] > 0).tolist() == [through_age, not through_age, True]
