"""SepScale's dial, against planted ways of reading and against refits by scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from planted import ratings, two_readings
from sklearn.linear_model import Ridge as PeerRidge

from perspectives_lib import InputError
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.models import Architecture
from perspectives_lib.models.scales import dial, ridge


def fitted(data, model="SepScale"):
    return PerspectiveClassifier(model, profile="smoke").fit(data)


def accuracy(model, data):
    test = data.where(split="test")
    return (model.predict(test) == test.labels["label"]).mean()


def test_it_learns_what_each_person_attends_to_and_keeps_that_when_saved(tmp_path):
    data = two_readings()
    model = fitted(data)
    assert model.scales_["dial"].min() > 0
    assert accuracy(model, data) > 0.85
    assert accuracy(fitted(data, Architecture("SepScale", dial=0)), data) < 0.75
    model.save(tmp_path)
    loaded = PerspectiveClassifier.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict_proba(data), model.predict_proba(data))


@pytest.mark.slow
def test_where_people_do_not_differ_it_is_mostly_one_scale():
    gaps = []
    for seed in range(6):
        data = two_readings(apart=False, seed=seed)
        ours, blind = fitted(data), fitted(data, "OneScale")
        gaps.append(np.abs(ours.predict_proba(data) - blind.predict_proba(data)).max())
        assert (ours.predict(data) == blind.predict(data)).all()
    assert np.median(gaps) < 1e-9
    assert max(gaps) < 0.1


def test_a_newcomer_may_differ_though_nobody_else_does():
    few = ratings([4], items=30, seed=2)
    model = fitted(ratings([0] * 4)).adapt(few.with_labels(few.labels.assign(annotator="new")))
    bias = model.scales_.set_index("annotator")["bias"]
    assert bias.drop("new").std() < 1e-6
    assert bias["new"] > bias["a000"] + 1


@pytest.fixture
def regression(monkeypatch):
    """Three annotators, who label all of 40 items in ten groups."""
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.5]))
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 60)), rng.normal(size=(3, 40))
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), y - y.mean(axis=1, keepdims=True)
    item, annotator, groups = np.tile(np.arange(40), 3), np.arange(3).repeat(40), np.arange(40) // 4
    shared = ridge.Ridge(x, groups, np.ones(60))
    readers, fit = dial.Readers(shared, item, annotator), shared.fit(y.mean(axis=0)[:, None])

    def at(setting, new):
        means = y.mean(axis=0)[:, None]
        arrays, held_out = readers.fit(fit, y.reshape(-1, 1), means, setting)
        text, who = np.tile(np.arange(len(new)), 3), np.arange(3).repeat(len(new))
        scores = (new @ fit.weights + fit.intercept)[text] + dial.own_scores(arrays, new, text, who)
        return scores.reshape(3, -1), held_out.reshape(3, -1)

    return x, y, at, rng.normal(size=(5, 60))


def test_at_1_each_person_has_a_ridge_of_their_own(regression):
    x, y, at, new = regression
    scores, held_out = at(1.0, new)
    np.testing.assert_allclose(scores.T, PeerRidge(30).fit(x, y.T).predict(new), atol=1e-4)
    refitted = PeerRidge(30).fit(x[4:], y.T[4:]).predict(x[:4]) - y.T[4:].mean(axis=0)
    np.testing.assert_allclose(held_out.T[:4], refitted, atol=1e-4)


def test_between_the_ends_people_differ_as_in_the_kernel_regression(regression):
    x, y, at, new = regression
    rho, people = 0.6, 3
    shared_weight = people * (1 - rho) + rho
    between = 1 - rho + rho * np.eye(people)
    covariance = np.kron(between, x @ x.T) + 30 * shared_weight * np.eye(120)
    exact = (np.kron(between, new @ x.T) @ np.linalg.solve(covariance, y.ravel())).reshape(3, -1)
    ours, _ = at(rho / shared_weight, new)
    np.testing.assert_allclose(ours - ours.mean(axis=0), exact - exact.mean(axis=0), atol=1e-4)


def test_labels_that_ignore_the_text_never_look_predictable():
    data = two_readings(people=3, items=120)
    rng = np.random.default_rng(0)
    noise = data.labels.assign(label=rng.choice(["yes", "no"], len(data.labels)))
    items = data.items.assign(text=[f"word{n} other{n}" for n in range(120)]).reset_index()
    curve = fitted(data.replace(labels=noise, items=items)).fitted_.arrays["0/0/curve"]
    assert curve[:, 0].max() < 0.05


def test_someone_with_few_labels_keeps_the_shared_score():
    data = two_readings()
    rare = data.where(annotator="a1").labels.head(9).assign(annotator="rare")
    model = fitted(data.with_labels(pd.concat([data.labels, rare])))
    assert model.fitted_.arrays["0/0/readers"].tolist() == list(range(6))
    asked = pd.DataFrame({"text": "superb superb huge huge film", "annotator": ["rare", "nobody"]})
    assert model.predict(asked).tolist() == ["yes", "yes"]


@pytest.mark.parametrize("setting", [-0.1, 2, "half"])
def test_a_setting_off_the_dial_is_refused(setting):
    with pytest.raises(InputError, match="dial must be from 0 to 1"):
        Architecture("SepScale", dial=setting)
