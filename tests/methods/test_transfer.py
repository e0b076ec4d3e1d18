"""`transfer` on planted differences, and its measures against scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import texts_and_scores
from sklearn.metrics import f1_score, roc_auc_score

from perspectives_lib import Annotations, InputError
from perspectives_lib.methods import transfer
from perspectives_lib.methods.transferring.maps import TransferMap
from perspectives_lib.methods.transferring.sources import by_source
from perspectives_lib.training.learner import Learner

QUICK = {"profile": "smoke", "progress": False, "epochs": 20}


def under(**rules):
    """Synthetic labels: in each condition, one annotator says yes to some of five kinds of text."""
    texts, score = texts_and_scores(200, np.random.default_rng(0))
    rows = pd.DataFrame({"item": range(200), "text": texts})
    return pd.concat(
        rows.assign(
            annotator=name, condition=name, label=np.where(np.isin(score, yes), "yes", "no")
        )
        for name, yes in rules.items()
    )


def simulated(rng, items=150):
    """Three sources that label alike, and models of unequal skill and threshold."""
    truth = rng.normal(size=items)
    grid = pd.MultiIndex.from_product([list("abc"), range(items)], names=["source", "item"])
    rows = grid.to_frame(index=False)
    p = truth + rng.normal(size=(3, items)) * [[0.5], [1], [2]] + [[-0.5], [0], [0.5]]
    given = truth + rng.normal(size=(3, items)) > 0
    predicted = rows.assign(seed=0, p=p.ravel().round(1), said=p.ravel() > 0)
    return predicted, rows.assign(positive=given.ravel())


def test_each_cell_is_scikit_learns_on_every_single_label():
    predicted, labels = simulated(np.random.default_rng(0))
    labels = labels.sample(frac=1.5, replace=True, random_state=0)
    found = TransferMap(predicted, labels, resamples=50)
    pairs = labels[labels["source"] == "c"].merge(predicted[predicted["source"] == "a"], on="item")
    f1, auc = (found.cells(m).set_index(["trained", "tested"])["estimate"] for m in ("f1", "auc"))
    assert f1["a", "c"] == pytest.approx(f1_score(pairs["positive"], pairs["said"]))
    assert auc["a", "c"] == pytest.approx(roc_auc_score(pairs["positive"], pairs["p"]))
    always = f1_score(pairs["positive"], np.ones(len(pairs)))
    assert f1["always positive", "c"] == pytest.approx(always)


def test_without_a_difference_it_rejects_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    maps = [TransferMap(*simulated(rng), resamples=100) for _ in range(200)]
    for measure in ("f1", "auc"):
        assert 0.015 <= np.mean([one.own_advantage(measure)["p"] < 0.05 for one in maps]) <= 0.1


@pytest.mark.parametrize("shared", [False, True])
def test_it_finds_a_planted_difference_in_ranking(shared, opposed):
    result = transfer(opposed, shared=shared, **QUICK)
    assert (result.tables["tests"]["p_holm"] < 0.001).all()
    assert result.tables["tests"]["estimate"].min() > 0.4
    assert "By AUC: models do better on their own" in " ".join(result.summary)


def test_models_inherit_a_planted_rate():
    rates = transfer(under(strict=[2], lax=[-1, 0, 1, 2]), **QUICK).tables["rates"]
    wide = rates.pivot(index="source", columns="of", values="estimate")
    np.testing.assert_allclose(wide["model"], wide["labels"], atol=0.15)
    assert wide["model"]["lax"] > wide["model"]["strict"] + 0.3


def test_a_shift_of_threshold_moves_f1_and_not_auc():
    predicted, labels = simulated(np.random.default_rng(0), 600)
    score, cut = predicted["p"][:600].to_numpy(), np.array([[-1], [0], [1]])
    shifted = predicted.assign(p=(score - cut).ravel(), said=(score > cut).ravel())
    found = TransferMap(shifted, labels.assign(positive=shifted["said"]), resamples=100)
    assert found.own_advantage("f1")["low"] > 0.2
    assert found.own_advantage("auc")["estimate"] == pytest.approx(0)


def test_ties_within_a_source_favour_no_label():
    rows = pd.DataFrame({"item": np.arange(800) // 2, "annotator": ["a", "b"] * 400, "group": "g"})
    chosen = by_source(Annotations(rows.assign(label=rows["annotator"])), "group")
    assert (chosen.labels["label"] == "a").mean() == pytest.approx(0.5, abs=0.1)


def test_the_command_writes_its_page_and_resumes(run, tmp_path, monkeypatch):
    under(low=[-2], high=[2]).replace({"low": "<script>"}).to_csv(file := tmp_path / "in.csv")
    line = ["transfer", file, "--group", "condition", "--profile", "smoke", "--epochs", 1, "--json"]
    first = run(*line, "--jobs", 1, "--out", tmp_path)
    monkeypatch.delattr(Learner, "step")
    assert json.loads(run(*line, "--jobs", 1, "--out", tmp_path).out) == json.loads(first.out)
    page = (tmp_path / "transfer.html").read_text()
    assert ("<script" in page, page.count('src="data:image/png')) == (False, 3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.drop(columns="condition"), {}, "pass --condition or --group"),
        (lambda rows: rows.assign(condition="one"), {}, "has 1 values"),
        (lambda rows: rows[:201], {}, "'high' has no t.* labels"),
        (lambda rows: rows, {"positive": "maybe"}, "--positive must be one of no, yes"),
        (lambda rows: rows, {"group": "condition", "condition": "condition"}, "not both"),
    ],
)
def test_bad_input_is_named_before_training(change, options, message, monkeypatch):
    monkeypatch.delattr(Learner, "step")
    with pytest.raises(InputError, match=message):
        transfer(change(under(low=[-2], high=[2])), **QUICK, **options)
