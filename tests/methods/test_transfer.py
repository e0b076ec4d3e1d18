"""`transfer` on planted differences, and its measures against scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import texts_and_scores
from sklearn.metrics import f1_score, roc_auc_score

from perspectives_lib import Annotations, InputError
from perspectives_lib.methods import transfer
from perspectives_lib.methods.transferring import by_source
from perspectives_lib.metrics.transfer_maps import TransferMap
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


def simulated(rng, items=150, people=4, leaning=0.0):
    """Three arbitrary groups of people, and models of unequal skill and threshold."""
    truth = rng.normal(size=items)
    grid = pd.MultiIndex.from_product([list("abc"), range(items)], names=["source", "item"])
    rows = grid.to_frame(index=False)
    p = truth + rng.normal(size=(3, items)) * [[0.5], [1], [2]] + [[-0.5], [0], [0.5]]
    predicted = rows.assign(seed=0, p=p.ravel().round(1), said=p.ravel() > 0)
    labels = rows.merge(pd.DataFrame({"person": range(people)}), "cross")
    labels["person"] += people * pd.factorize(labels["source"])[0]
    score = truth[labels["item"]] + rng.normal(0, leaning, 3 * people)[labels["person"]]
    return predicted, labels.assign(positive=score + rng.normal(size=len(labels)) > 0)


def with_tastes(rng, shared=0.0):
    """Five groups of four people who each weigh eight features in their own way.

    A group's model has learnt its people's mean weights. `shared` is the SD of the group's part.
    """
    features = rng.normal(size=(80, 8))
    weights = 1 + rng.normal(0, shared, (5, 1, 8)) + rng.normal(size=(5, 4, 8))
    score = weights @ features.T
    source, person, item = np.indices(score.shape).reshape(3, -1)
    labels = pd.DataFrame({"source": source, "person": 4 * source + person, "item": item})
    predicted = labels.assign(p=score.ravel()).groupby(["source", "item"])["p"].mean().reset_index()
    found = (
        predicted.assign(seed=0, said=predicted["p"] > 0),
        labels.assign(positive=score.ravel() > 0),
    )
    return TransferMap(*found).own_advantages()


def test_each_cell_is_scikit_learns_on_every_single_label():
    predicted, labels = simulated(np.random.default_rng(0))
    labels = labels.sample(frac=0.6, random_state=0)
    found = TransferMap(predicted, labels)
    pairs = labels[labels["source"] == "c"].merge(predicted[predicted["source"] == "a"], on="item")
    f1, auc = (found.cells(m).set_index(["trained", "tested"])["estimate"] for m in ("f1", "auc"))
    assert f1["a", "c"] == pytest.approx(f1_score(pairs["positive"], pairs["said"]))
    assert auc["a", "c"] == pytest.approx(roc_auc_score(pairs["positive"], pairs["p"]))
    always = f1_score(pairs["positive"], np.ones(len(pairs)))
    assert f1["always positive", "c"] == pytest.approx(always)


@pytest.mark.parametrize(
    ("measure", "peer", "column"), [("f1", f1_score, "said"), ("auc", roc_auc_score, "p")]
)
def test_with_one_person_a_cells_interval_is_the_jackknifes_over_items(measure, peer, column):
    predicted, labels = simulated(np.random.default_rng(0), items=80, people=1)
    cell = TransferMap(predicted, labels).cells(measure).iloc[0]
    given, answers = labels["positive"][:80], predicted[column][:80]
    left_out = [peer(given.drop(item), answers.drop(item)) for item in range(80)]
    assert (cell["high"] - cell["low"]) / 2 == pytest.approx(
        1.99 * np.sqrt(79 * np.var(left_out)), rel=0.05
    )


def test_people_who_differ_widen_the_intervals():
    widths = []
    for leaning in (0, 1.5):
        rates = TransferMap(*simulated(np.random.default_rng(0), 600, 8, leaning)).rates()[:3]
        widths.append((rates["high"] - rates["low"]).mean())
    assert widths[1] > 3 * widths[0]


def test_arbitrary_groups_have_an_advantage_but_are_not_credited_with_it():
    rng = np.random.default_rng(0)
    tests = pd.concat(with_tastes(rng) for _ in range(20))
    assert (tests["p_models"] < 0.05).mean() > 0.8
    assert (tests["p"] < 0.05).mean() <= 0.1
    assert (with_tastes(rng, shared=2)["p"] < 0.001).all()


def test_without_two_labels_of_an_item_few_peoples_tastes_cannot_be_told_from_their_sources():
    predicted, labels = simulated(np.random.default_rng(0))
    once = labels.groupby(["item", "source"]).sample(1, random_state=0)
    f1, auc = TransferMap(predicted, once).own_advantages()["p"]
    assert f1 > 0.05
    assert np.isnan(auc)


def test_one_person_a_source_gives_no_p():
    assert (
        TransferMap(*simulated(np.random.default_rng(0), people=1))
        .own_advantages()["p"]
        .isna()
        .all()
    )


@pytest.mark.parametrize("shared", [False, True])
def test_it_finds_a_planted_difference_in_ranking(shared, opposed):
    result = transfer(opposed, shared=shared, **QUICK)
    assert (result.tables["tests"]["p_holm"] < 0.001).all()
    assert result.tables["tests"]["estimate"].min() > 0.4
    assert "rank the items differently and do better on their own" in result.summary[0]


def test_models_inherit_a_planted_rate():
    result = transfer(under(strict=[2], lax=[-1, 0, 1, 2]), **QUICK)
    assert "needs two people or more" in result.summary[0]
    wide = result.tables["rates"].pivot(index="source", columns="of", values="estimate")
    np.testing.assert_allclose(wide["model"], wide["labels"], atol=0.15)
    assert wide["model"]["lax"] > wide["model"]["strict"] + 0.3


def test_a_shift_of_threshold_moves_f1_and_not_auc():
    predicted, labels = simulated(np.random.default_rng(0), 600)
    score, cut = predicted["p"][:600].to_numpy(), np.array([[-1], [0], [1]])
    shifted = predicted.assign(p=(score - cut).ravel(), said=(score > cut).ravel())
    labels["positive"] = np.repeat(shifted["said"].to_numpy(), 4)
    f1, auc = TransferMap(shifted, labels).own_advantages().itertuples()
    assert f1.low > 0.2 > 0.001 > f1.p
    assert auc.estimate == pytest.approx(0)


def test_ties_within_a_source_do_not_depend_on_the_labels_names():
    rows = pd.DataFrame({"item": np.arange(800) // 2, "annotator": ["a", "b"] * 400, "group": "g"})
    first, second = (
        by_source(Annotations(rows.assign(label=[name, "m"] * 400)), "group").labels["label"]
        == name
        for name in "az"
    )
    assert first.equals(second)
    assert first.mean() == pytest.approx(0.5, abs=0.1)


def test_many_different_sets_are_asked_about_tag_by_tag():
    rows, rng = under(low=[-2], high=[2]), np.random.default_rng(0)
    rows["label"] = [",".join(sorted(set(rng.choice(list("abcde"), 4)))) for _ in range(len(rows))]
    result = transfer(Annotations(rows, levels={"label": "set"}), **QUICK | {"epochs": 1})
    assert result.tables["tests"]["task"].nunique() == 5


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
