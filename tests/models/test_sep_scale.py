"""SepScale against planted scales, and its ridge against scikit-learn."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch
from planted import label_sets, ratings
from sklearn.linear_model import Ridge as PeerRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from statsmodels.miscmodels.ordinal_model import OrderedModel

from perspectives_lib.methods import PerspectiveClassifier, predict
from perspectives_lib.models.scales import pooling, ridge
from perspectives_lib.models.scales.links import Ordered
from perspectives_lib.plots import plot_scales

BIAS = np.array([-2, -1, 0, 0, 1, 2])
SLOPE = np.array([1.5, 1.5, 0, 3, 1.5, 1.5])


def sep_scale(**settings):
    return PerspectiveClassifier("SepScale", profile="smoke", **settings)


@pytest.fixture(scope="module")
def model():
    return sep_scale(level="ordinal").fit(ratings(BIAS, SLOPE, items=450))


@pytest.mark.parametrize("width", [8, 90])
def test_the_ridge_and_its_held_out_scores_are_scikit_learns(width, monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.3]))
    rng = np.random.default_rng(0)
    x, y, groups = rng.normal(size=(40, width)), rng.normal(size=(40, 2)), rng.integers(9, size=40)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    ours, peer = ridge.Ridge(x, groups, np.ones(width)).fit(y), PeerRidge(0.3 * width)
    held_out = cross_val_predict(peer, x, y, groups=groups, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(ours.held_out, held_out, atol=1e-6)
    np.testing.assert_allclose(x @ ours.weights + ours.intercept, peer.fit(x, y).predict(x))


def test_one_scale_is_statsmodels_ordered_logit():
    rng = np.random.default_rng(0)
    scores, nobody = rng.normal(size=(2000, 1)), np.zeros(2000, int)
    label = np.digitize(2 * scores[:, 0] + rng.logistic(size=2000), [-1, 0, 2.5])
    seen = pooling.Observed(*map(torch.tensor, (scores, nobody, label)))
    scales = pooling.fit_scales(Ordered(4), seen, np.zeros((1, 0)), personal=False)
    peer = OrderedModel(label, scores, distr="logit").fit(method="bfgs", disp=False)
    ours = pooling.predict(Ordered(4), scales, scores, nobody)
    np.testing.assert_allclose(ours, peer.predict(scores), atol=0.003)


def test_it_recovers_planted_biases_and_slopes_and_plots_them(model):
    found = model.scales_
    np.testing.assert_allclose(found["bias"], BIAS, atol=0.6)
    assert (found["slope"].idxmin(), found["slope"].idxmax()) == (2, 3)
    assert abs(found["slope"][2]) < 0.4
    points = plot_scales(found).collections[0]
    np.testing.assert_allclose(points.get_offsets(), found[["bias", "slope"]])


def test_probabilities_are_calibrated_on_new_texts_and_the_label_is_their_median(model):
    new = ratings(BIAS, SLOPE, items=1500, seed=1)
    p = model.predict_proba(new)
    happened = new.labels["label"].to_numpy()[:, None] == model.classes_
    bins = pd.DataFrame({"p": p.ravel(), "seen": happened.ravel()}).groupby(p.ravel() // 0.2)
    np.testing.assert_allclose(bins.mean()["p"], bins.mean()["seen"], atol=0.06)
    median = model.classes_[(p.cumsum(axis=1) < 0.5).sum(axis=1)]
    assert predict(model, new)["label"].tolist() == median.tolist()


def mean_rating(model, **person):
    asked = pd.DataFrame([{"text": "plain plain plain plain film book song"} | person])
    return (model.predict_proba(asked) @ model.classes_.astype(float)).item()


@pytest.mark.parametrize("bias", [-3, 3])
def test_a_newcomer_is_learnt_from_ten_labels_and_nobody_else_moves(bias, model, tmp_path):
    few = ratings([bias], items=15, seed=2)
    deepcopy(model).adapt(few.with_labels(few.labels.assign(annotator="new"))).save(tmp_path)
    adapted = PerspectiveClassifier.load(tmp_path)
    shift = mean_rating(adapted, annotator="new") - mean_rating(model, annotator="new")
    assert shift * np.sign(bias) > 0.6
    for other in ("a000", "nobody"):
        assert mean_rating(adapted, annotator=other) == mean_rating(model, annotator=other)


def test_attributes_inform_the_prior_of_someone_without_labels():
    mood = np.tile(["stern", "kind"], 40)
    fitted = sep_scale().fit(ratings(np.where(mood == "kind", 2, -2), each=4, mood=mood))
    stern, unknown, kind = (
        mean_rating(fitted, annotator="new", mood=one) for one in ("stern", None, "kind")
    )
    assert stern + 0.5 < unknown < kind - 0.5


def test_unordered_classes_get_a_bias_for_each():
    data = ratings([-2, 2], 3)
    colours = dict(zip("12345", ["red", "blue", "grey", "pink", "green"], strict=True))
    labels = data.labels.assign(label=data.labels["label"].map(colours))
    data = data.replace(labels=labels, classes=None, levels=None)
    fitted, test = sep_scale().fit(data), data.where(split="test")
    bias = fitted.scales_.set_index(["annotator", "label"])["bias"]
    assert bias["a000", "red"] > bias["a001", "red"] + 1
    assert (fitted.predict(test) == test.labels["label"]).mean() > 0.45


def test_sets_are_learnt_label_by_label():
    data = label_sets()
    fitted, test = sep_scale().fit(data), data.where(split="test")
    assert data.levels == {"label": "set"}
    assert fitted.scales_["label"].unique().tolist() == ["dull", "fine", "long"]
    assert (fitted.predict(test) == test.labels["label"]).mean() > 0.9


def test_the_estimator_warns_only_when_its_model_ignores_the_annotator(caplog):
    data = ratings([-3, 3], items=90)
    sep_scale().fit(data)
    assert "ignores who the annotator is" not in caplog.text
    PerspectiveClassifier("ShareREC", profile="smoke", epochs=1, learning_rate=1e-6).fit(data)
    assert "ShareREC ignores who the annotator is" in caplog.text
