"""What `compare` says of levels, ties, groups, leaks and users' own models."""

import numpy as np
import pandas as pd
import pytest
from planted import label_sets, ratings, tagged
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from perspectives_lib import Annotations, InputError
from perspectives_lib.data import read_annotations, with_split
from perspectives_lib.methods import PerspectiveClassifier, compare
from perspectives_lib.methods.comparing.outside import file_predictions
from perspectives_lib.training.predictions import baselines

QUICK = {"profile": "smoke", "progress": False, "epochs": 1}
SCALES = ["OneScale", "SepScale"]


@pytest.fixture(scope="module")
def rated():
    return ratings([-3, -3, 3, 3], items=240, group=["stern", "stern", "kind", "kind"])


@pytest.fixture(scope="module")
def ordinal(rated):
    return compare(rated, models=SCALES, **QUICK)


def test_on_a_scale_the_headline_is_the_saved_models_absolute_distance(rated, ordinal):
    test = rated.where(split="test")
    gaps = ordinal.model.predict(test).astype(int) - test.labels["label"].astype(int)
    measures = ordinal.tables["measures"].set_index(["measure", "model"])["estimate"]
    assert measures["absolute_distance", "SepScale"] == pytest.approx(gaps.abs().mean() / 5)
    assert next(iter(ordinal.tables)) == "measures"
    assert ordinal.summary[0].startswith("SepScale is recommended. On test its absolute distance")


def test_shuffled_ids_cost_only_the_model_that_uses_them_and_groups_average_out(ordinal):
    lost = ordinal.tables["shuffled"].set_index("model")["lost"]
    assert (lost["OneScale"], lost["SepScale"] > 0.1) == (0, True)
    groups = ordinal.tables["groups"].query("model == 'SepScale'")
    whole = ordinal.tables["measures"].query("model == 'SepScale'")["estimate"].iloc[0]
    assert groups["group"].tolist() == ["kind", "stern"]
    assert groups["estimate"].mean() == pytest.approx(whole)


def test_it_says_when_the_text_is_no_help():
    result = compare(ratings([-9, 9], 0, items=120), models=SCALES, level="ordinal", **QUICK)
    assert any("No model clearly beats 'Baseline" in line for line in result.summary)


def test_sets_are_judged_as_sets():
    result = compare(label_sets(), models=SCALES, **QUICK)
    errors = result.tables["measures"].query("measure == 'set_error_rate'").set_index("model")
    assert errors.loc["SepScale", "estimate"] < 0.05 < errors.loc["OneScale", "estimate"]


def test_a_file_of_the_same_predictions_ties_exactly(rated, ordinal, run, tmp_path):
    own = ordinal.predictions.query("model == 'SepScale'")
    own[["item", "annotator", "label"]].to_csv(mine := tmp_path / "mine.csv", index=False)
    rated.to_frame().to_csv(file := tmp_path / "in.csv", index=False)
    options = ["--profile", "smoke", "--models", "SepScale", "--level", "ordinal", "--jobs", 1]
    result = run("compare", file, *options, "--predictions", mine, "--out", tmp_path)
    leads = pd.read_csv(tmp_path / "compare-leads.csv").query("over == 'mine'")
    assert leads[["estimate", "low", "high", "tie"]].to_numpy().tolist() == [[0, 0, 0, True]] * 2
    assert "On dev it ties with mine" in result.out


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.iloc[1:], "no prediction for the dev item"),
        (lambda rows: rows.assign(label="9"), "'9' is not among the labels"),
        (lambda rows: pd.concat([rows, rows]), "a second prediction"),
        (lambda rows: rows.drop(columns="label"), "needs a column 'label'"),
        (lambda rows: rows.assign(**{"p(1)": 0.2}), "must sum to 1"),
        (lambda rows: rows.assign(**{"p(other)": 1}), "must sum to 1"),
        (lambda rows: rows.assign(Label="1"), "differ only in case"),
    ],
)
def test_a_faulty_file_of_predictions_is_refused(spoil, message, rated):
    rows = rated.labels[rated.column("split") != "train"]
    with pytest.raises(InputError, match=message):
        compare(rated, models=SCALES, predictions=spoil(rows), **QUICK)


@pytest.mark.parametrize(
    "text",
    [
        "item,label,p(no),p(yes)\nb,yes,0.125,0.875",
        "ITEM,Label,P(YES),P(No)\nb,Yes,0.875,0.125",
        "item;label;p(no);p(yes)\nb;yes;0,125;0,875",
    ],
)
def test_a_files_probabilities_are_read_as_spreadsheets_write_them(text, tmp_path):
    rows = {
        "item": ["a", "a", "b"],
        "annotator": ["ann", "bo", "ann"],
        "label": ["no", "yes", "no"],
    }
    data = read_annotations(pd.DataFrame(rows).assign(split=["train", "train", "test"]))
    (file := tmp_path / "mine.csv").write_text(text)
    read = file_predictions(file, data)
    assert read[["label", "p(no)", "p(yes)"]].to_numpy().tolist() == [["yes", 0.125, 0.875]]


def test_scikit_learn_estimators_enter_on_words_or_on_features(rated):
    words = make_pipeline(CountVectorizer(), LogisticRegression())
    models = {"words": words, "features": LogisticRegression(max_iter=500), "": "OneScale"}
    result = compare(rated, models=models, level="nominal", **QUICK)
    train, test = (rated.where(split=split).to_frame() for split in ("train", "test"))
    theirs = words.fit(train["text"], train["label"]).predict(test["text"])
    recorded = result.predictions.query("model == 'words' and split == 'test'")
    assert recorded["label"].tolist() == theirs.tolist()
    lost = result.tables["shuffled"].set_index("model")["lost"]
    assert (lost["words"], lost["features"] > 5) == (0, True)


def test_refit_saves_a_model_of_all_labels_and_changes_no_score(rated, ordinal, tmp_path):
    again = compare(rated, models=SCALES, level="ordinal", refit=True, out=tmp_path, **QUICK)
    assert np.sum(PerspectiveClassifier.load(tmp_path).fitted_.counts) == len(rated.labels)
    assert again.tables["measures"].equals(ordinal.tables["measures"])


def test_without_balance_the_label_is_the_most_probable(rated):
    model = compare(rated, models="SepScale", balance=False, level="nominal", **QUICK).model
    assert (model.predict(rated) == model.classes_[model.predict_proba(rated).argmax(1)]).all()


def test_texts_that_training_has_seen_are_counted(rated):
    texts = np.where(rated.items["split"] == "dev", rated.items.index, "Same  text!")
    texts[0] = "same text"
    data = rated.replace(items=rated.items.assign(text=texts).reset_index())
    notes = " ".join(compare(data, models="OneScale", **QUICK).notes)
    assert "40 of 40 test texts are also in train" in notes
    assert "dev texts" not in notes


def test_near_identical_texts_stay_in_one_split():
    texts = [form.format(n) for n in range(20) for form in ("Text {}", "TEXT  {}!", "text {}")]
    rows = pd.DataFrame({"item": range(60), "annotator": "a", "label": "x", "text": texts})
    split = with_split(Annotations(rows)).items["split"].to_numpy().reshape(20, 3)
    assert (split == split[:, :1]).all()
    assert set(split[:, 0]) == {"train", "dev", "test"}


def test_many_sets_are_compared_tag_by_tag_with_a_users_own_predictions():
    data = tagged(8)
    words = make_pipeline(CountVectorizer(), LogisticRegression(C=100))
    result = compare(data, models=["SepScale", words], predictions=data.labels, **QUICK)
    errors = result.tables["measures"].query("measure == 'set_error_rate'").set_index("model")
    errors = errors["estimate"]
    assert errors["predictions"] == 0
    assert max(errors["SepScale"], errors["LogisticRegression"]) < 0.1 < errors["Baseline"]
    assert result.predictions.filter(like="p(").shape[1] == 8
    assert result.tables["f1"].query("model == 'predictions'")["estimate"].tolist() == [100] * 3


def test_a_baselines_tie_does_not_depend_on_the_labels_names():
    rows = pd.DataFrame({"item": [1, 2, 3], "split": ["train", "train", "test"]})
    rows = rows.merge(pd.DataFrame({"annotator": range(40)}), "cross")
    said_first = []
    for first, second in ("ab", "ba"):
        data = Annotations(rows.assign(label=np.where(rows["item"] == 1, first, second)))
        said = baselines(data, data.levels, ties="random")["Baseline"]["label"]
        said_first.append((said == first).tolist())
    assert said_first[0] == said_first[1]
    assert 10 < sum(said_first[0]) < 30
