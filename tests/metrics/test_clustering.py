"""Tests and intervals on synthetic annotators who each have a bias of their own."""

import numpy as np
import pandas as pd
import pytest

from perspectives_lib import Annotations, metrics


def simulate(seed, *, effect=(0.0,), classes=2):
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
                "label": np.digitize(leaning, [0] if classes == 2 else [-1, 1]),
            }
            parts.append(pd.DataFrame(columns).assign(group=group, condition=condition))
    return Annotations(pd.concat(parts))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.slow
def test_without_a_group_effect_only_the_clustered_test_holds_its_level(classes):
    worlds = [simulate(seed, classes=classes) for seed in range(400)]
    plain, clustered = (
        np.mean([test(world, "group")["p"].item() < 0.05 for world in worlds])
        for test in (metrics.chi_square, metrics.clustered_test)
    )
    print(f"{classes} classes: chi-square rejects {plain:.1%}, the clustered test {clustered:.1%}")
    assert 0.02 <= clustered <= 0.085
    assert plain > 0.18


def test_a_planted_effect_is_found_in_its_condition_alone():
    data = simulate(0, effect=(0, 3))
    none, planted = metrics.clustered_test(data, "group", condition="condition")["p"]
    assert planted < 0.001 < 0.05 < none
    assert metrics.interaction_test(data, "group", "condition")["p"] < 0.01
    assert metrics.interaction_test(simulate(0, effect=(2, 2)), "group", "condition")["p"] > 0.05


def test_intervals_cover_a_true_difference_of_zero():
    gaps = pd.concat(metrics.rate_differences(simulate(i), "group") for i in range(100))
    assert 0.89 <= ((gaps["low"] < 0) & (gaps["high"] > 0)).mean() <= 0.99


@pytest.mark.parametrize("through_age", [True, False])
def test_mediation_finds_the_planted_path(through_age):
    rng = np.random.default_rng(0)
    group = np.arange(2000) % 2
    age = group + rng.normal(size=2000)
    label = (age if through_age else group) - 0.5 + rng.logistic(size=2000) > 0
    frame = pd.DataFrame({"annotator": range(2000), "label": label, "group": group, "age": age})
    effects = metrics.mediation(Annotations(frame.assign(item=1)), "group", 1, "age", draws=100)
    assert (effects["low"] > 0).tolist() == [through_age, not through_age, True]
