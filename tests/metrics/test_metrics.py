"""Our statistics against scikit-learn, scipy and statsmodels, and against hand-worked tables."""

import numpy as np
import pandas as pd
import pytest
from helpers import table
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, t
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.formula.api import ols
from statsmodels.stats import inter_rater

from perspectives_lib import Annotations, InputError, metrics

seeds = given(st.integers(0, 10**6))


def ratings(seed, *, classes=3, raters=3, missing=0.0):
    """A wide table of correlated synthetic labels, and the same as annotations."""
    rng = np.random.default_rng(seed)
    shape = (int(rng.integers(30, 60)), raters)
    labels = np.where(
        rng.random(shape) < 0.5,
        rng.integers(classes, size=(shape[0], 1)),
        rng.integers(classes, size=shape),
    )
    wide = pd.DataFrame(labels.astype(str)).mask(rng.random(shape) < missing)
    long = wide.stack().dropna().rename_axis(["item", "annotator"]).rename("label").reset_index()
    return wide, Annotations(long, levels={"label": "nominal"})


@seeds
def test_cohens_kappa_is_scikit_learns_on_the_common_items(seed):
    wide, data = ratings(seed, missing=0.25)
    for pair in metrics.pairwise_agreement(data).itertuples():
        both = wide[[int(pair.first), int(pair.second)]].dropna()
        assert pair.items == len(both)
        assert pair.estimate == pytest.approx(cohen_kappa_score(*both.to_numpy().T))


def test_kappa_on_a_scale_and_its_interval_are_statsmodels():
    wide, data = ratings(0, classes=4, raters=2)
    theirs = inter_rater.cohens_kappa(pd.crosstab(wide[0], wide[1]).to_numpy(), wt="quadratic")
    ours = metrics.pairwise_agreement(data.at_level("ordinal")).iloc[0]
    assert ours["estimate"] == pytest.approx(theirs.kappa)
    plain, size = inter_rater.cohens_kappa(pd.crosstab(wide[0], wide[1]).to_numpy()), len(wide)
    ours = metrics.pairwise_agreement(data).iloc[0]
    margin = t.ppf(0.975, size - 1) * plain.std_kappa * np.sqrt(size / (size - 1))
    assert ours["high"] - ours["estimate"] == pytest.approx(margin)


@seeds
def test_f1_between_annotators_is_scikit_learns(seed):
    wide, data = ratings(seed, classes=2)
    pairs = metrics.pairwise_agreement(data, measure="f1")
    expected = [f1_score(wide[a], wide[b], pos_label="1") for a, b in ((0, 1), (0, 2), (1, 2))]
    assert pairs["estimate"].tolist() == pytest.approx(expected)
    mean = metrics.pairwise_agreement(data, measure="f1", mean=True)
    assert mean["estimate"].item() == pytest.approx(np.mean(expected))


@seeds
def test_fleiss_kappa_is_statsmodels(seed):
    wide, data = ratings(seed, raters=4)
    counts, _ = inter_rater.aggregate_raters(wide.astype(int))
    assert metrics.fleiss_kappa(data) == pytest.approx(inter_rater.fleiss_kappa(counts))


@seeds
def test_two_step_scores_are_scikit_learns(seed):
    _, data = ratings(seed, classes=5, missing=0.6)
    guesses = np.random.default_rng(seed).choice(data.classes["label"][:3], len(data.labels))
    rows = data.labels.assign(guess=guesses).groupby("annotator")
    expected = rows.apply(lambda x: 100 * f1_score(x["label"], x["guess"], average="macro"))
    scores = metrics.score(data, data.labels.assign(label=guesses)[::-1])
    ours = [scores.overall.item(), *scores.by_annotator.iloc[:, 0].agg(["min", "max"])]
    assert ours == pytest.approx([expected.mean(), expected.min(), expected.max()])


@given(st.lists(st.integers(1, 30), min_size=6, max_size=6), st.sampled_from([2, 3]))
def test_chi_square_is_scipys(counts, classes):
    counts = np.reshape(counts, (2, 3))[:, :classes]
    rows = [(g, c) for (g, c), n in np.ndenumerate(counts) for _ in range(n)]
    frame = (
        pd.DataFrame(rows, columns=["team", "label"])
        .assign(annotator="a")
        .reset_index(names="item")
    )
    assert metrics.chi_square(Annotations(frame), "team")["p"].item() == pytest.approx(
        chi2_contingency(counts).pvalue
    )


@seeds
def test_the_clustered_test_is_statsmodels_on_binary_labels(seed):
    _, data = ratings(seed, classes=2, raters=9)
    rows = data.labels.assign(team=data.labels["annotator"].astype(int) % 3)
    fit = ols("label ~ C(team)", rows.astype({"label": int})).fit(
        cov_type="cluster", cov_kwds={"groups": rows["item"].astype(int)}, use_t=True
    )
    ours = metrics.clustered_test(Annotations(rows), "team", cluster="item", form="wald")
    theirs = fit.f_test(np.eye(3)[1:])
    assert ours["statistic"].item() == pytest.approx(theirs.fvalue)
    assert ours["p"].item() == pytest.approx(theirs.pvalue)

    both = rows[["item", "annotator"]].astype(int).to_numpy()
    fit = fit.model.fit(cov_type="cluster", cov_kwds={"groups": both}, use_t=True)
    ours = metrics.clustered_test(Annotations(rows), "team", form="wald")
    if np.linalg.eigvalsh(fit.cov_params().iloc[1:, 1:]).min() > 1e-14:
        assert ours["statistic"].item() == pytest.approx(fit.f_test(np.eye(3)[1:]).fvalue)
    else:
        assert ours["note"].item() == "too few clusters to estimate the errors"


def test_corrections_of_a_hand_worked_family():
    p = pd.Series([0.01, np.nan, 0.04, 0.03])
    np.testing.assert_allclose(metrics.adjust_p(p, "holm"), [0.03, np.nan, 0.06, 0.06])
    np.testing.assert_allclose(
        metrics.adjust_p(p, "benjamini-hochberg"), [0.03, np.nan, 0.04, 0.04]
    )


def test_undefined_kappas_say_why():
    data = table("item annotator label\n1 a x\n2 a x\n1 b x\n2 b x\n3 c y")
    pairs = metrics.pairwise_agreement(data)
    assert pairs["estimate"].isna().all()
    assert (
        pairs["note"].tolist()
        == ["both always give the same one label"] + ["no item in common"] * 2
    )
    assert np.isnan(metrics.fleiss_kappa(data))


def test_rates_and_their_differences_by_hand():
    data = table("item annotator label team\n1 a no x\n2 a yes x\n1 b yes y\n2 b yes y\n1 c no x")
    assert metrics.label_rates(data, "team")["estimate"].tolist() == [1 / 3, 1]
    assert metrics.label_rates(data, "team", positive="no")["estimate"].tolist() == [2 / 3, 0]
    assert metrics.rate_differences(data, "team")["estimate"].item() == pytest.approx(2 / 3)
    assert metrics.clustered_test(data, "team")["note"].item() == "a group has a single annotator"


def test_a_prediction_that_is_lacking_is_named(demo):
    with pytest.raises(
        InputError, match="No prediction for item 'item-0', annotator 'synthetic-A1'"
    ):
        metrics.score(demo, demo.labels[1:])


def test_an_unknown_column_lists_the_known_ones(demo):
    with pytest.raises(InputError, match="one of item, annotator, label, group.*got 'team'"):
        metrics.chi_square(demo, "team")


def test_paired_intervals_cover_seeds_and_items():
    _, data = ratings(0, classes=2)
    noisy = [
        data.labels.assign(label=data.labels["label"].sample(frac=1, random_state=i).array)
        for i in range(3)
    ]
    same = metrics.f1_interval(data, noisy, minus=noisy)
    assert same == {"estimate": 0, "low": 0, "high": 0}
    over_items = metrics.f1_interval(data, noisy[:1] * 3)
    assert over_items["estimate"] == pytest.approx(metrics.score(data, noisy[0]).overall.item())
    assert over_items["low"] < over_items["estimate"] < over_items["high"]
    over_seeds = metrics.f1_interval(data, [data.labels, noisy[0]])
    assert (over_seeds["low"], over_seeds["high"]) == (0, 100)  # Two seeds this far apart.
