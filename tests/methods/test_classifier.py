import io
import json
import zipfile
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from helpers import command, spec_for, two_tasks
from planted import ratings, tagged
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from perspectives_lib import Annotations, InputError
from perspectives_lib.data import load_demo
from perspectives_lib.methods import PerspectiveClassifier, predict
from perspectives_lib.methods.estimator import predictor
from perspectives_lib.methods.estimator.classifier import as_training
from perspectives_lib.methods.estimator.predicting import predict_in_parts
from perspectives_lib.models import MODELS
from perspectives_lib.training import train

FIGURES = "The market doubled its numbers, data show ."
STORY = "The market helped my neighbour find friends ."
BOTH = "The market doubled its numbers and changed my grandmother's life ."
A, B = "synthetic-A1", "synthetic-B1"


@pytest.fixture(scope="module")
def model():
    """Trained on noiseless labels until it is sure, so that no test rests on a near tie."""
    return PerspectiveClassifier("ShareREC", profile="smoke", epochs=30).fit(
        load_demo(annotators=4, noise=0)
    )


def asking(*pairs):
    return pd.DataFrame(pairs, columns=["text", "annotator"])


def test_it_recovers_planted_perspectives_and_juries(model):
    X = asking((FIGURES, A), (FIGURES, B), (STORY, A), (STORY, B))
    assert model.predict(X).tolist() == ["yes", "no", "no", "yes"]
    assert model.classes_[model.predict_proba(X).argmax(1)].tolist() == model.predict(X).tolist()
    assert model.predict_jury([FIGURES], [A, A, A, B])["yes"].item() == pytest.approx(0.75, abs=0.1)
    split, unanimous = model.contested([FIGURES, BOTH])
    assert split > 0.9 > 0.5 > unanimous


def test_an_unknown_annotator_gets_the_populations_mean_or_an_error(model, caplog):
    everyone = model.predict_proba(asking(*((FIGURES, who) for who in model.annotators_)))
    stranger = asking((FIGURES, "new"))
    np.testing.assert_allclose(model.predict_proba(stranger)[0], everyone.mean(0))
    assert predict(model, stranger)["known"].tolist() == [False]
    assert "1 predictions are the population's" in caplog.text
    with pytest.raises(InputError, match="no labels by the annotators 'new'"):
        deepcopy(model).set_params(unknown="error").predict(stranger)


@pytest.mark.parametrize("profile", ["smoke", "paper"])
@pytest.mark.parametrize("name", MODELS)
def test_each_model_survives_saving_with_two_tasks_and_missing_labels(
    name, profile, demo, tmp_path
):
    data = two_tasks(demo)
    fitted = PerspectiveClassifier(name, profile=profile, encoder="random:tiny", epochs=1).fit(data)
    fitted.save(tmp_path)
    loaded, test = PerspectiveClassifier.load(tmp_path), data.where(split="test")
    np.testing.assert_array_equal(*(np.hstack(m.predict_proba(test)) for m in (fitted, loaded)))
    assert loaded.get_params() == fitted.get_params()
    assert loaded.predict(test).shape == (len(test.labels), 2)


@pytest.mark.parametrize("name", ["ShareREC", "SepHeads", "SepREC", "SepLoRA"])
def test_a_rebuilt_network_gives_the_training_loops_own_logits(name, demo):
    model = PerspectiveClassifier(name, profile="smoke", epochs=2, balance=False, precision="fp32")
    fitted = model.fit(demo)
    settings = {"seed": 0, "learning_rate": 5e-3, "class_weights": False}
    logits = train(spec_for(demo, MODELS[name].architecture, **settings), demo).logits["test"]
    X = asking(*zip(demo.items["text"][logits["item"]], logits["annotator"], strict=True))
    # The items are numbered anew for fitting, in the same order, so the batches are the same.
    assert as_training(demo, None)[0].items.index.equals(demo.where(split="train").items.index)
    log_odds = np.diff(np.log(fitted.predict_proba(X)))
    np.testing.assert_allclose(log_odds, np.diff(logits["values"]), atol=0.01)


@pytest.mark.slow
def test_a_saved_model_gives_the_same_predictions_in_a_new_process(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / "new.csv").write_text(f'text\n"{FIGURES}"\n{STORY}\n')
    printed = command("predict", tmp_path, tmp_path / "new.csv", "--annotators", f"{A},{B}").stdout
    there, here = pd.read_csv(io.StringIO(printed)), predict(model, [FIGURES, STORY], [A, B])
    assert there["item"].tolist() == [2, 2, 3, 3]
    pd.testing.assert_frame_equal(there.iloc[:, 1:], here.iloc[:, 1:].round(6), check_dtype=False)


def test_it_works_inside_scikit_learn(demo):
    rows = demo.labels.join(demo.items["text"], on="item")
    X, y = rows[["text", "annotator"]], (rows["label"] == "yes").to_numpy(int)
    estimator = PerspectiveClassifier("SepHeads", profile="smoke", epochs=20)
    with pytest.raises(NotFittedError):
        clone(estimator).predict(X)
    assert cross_val_score(estimator, X, y, cv=2).mean() > 0.8
    assert estimator.fit(X, y).classes_.tolist() == [0, 1]


@pytest.mark.parametrize(("group", "wanted"), [("A", ["yes", "no"]), ("B", ["no", "yes"])])
def test_a_newcomer_is_learnt_from_a_few_labels_and_nobody_else_moves(
    group, wanted, model, tmp_path
):
    new = f"synthetic-{group}3"
    deepcopy(model).adapt(load_demo(items=25, noise=0, seed=1).where(annotator=new)).save(tmp_path)
    adapted, others = PerspectiveClassifier.load(tmp_path), asking((FIGURES, A), (STORY, "nobody"))
    assert adapted.predict(asking((FIGURES, new), (STORY, new))).tolist() == wanted
    np.testing.assert_array_equal(adapted.predict_proba(others), model.predict_proba(others))


@pytest.mark.slow
def test_a_held_out_annotators_labels_reach_only_the_adaptation(opposed):
    """The newcomer sides with group A in one run, and with group B in the other."""
    labels = opposed.labels
    swapped = labels["label"].map({"yes": "no", "no": "yes"})
    flipped = labels.assign(label=swapped.where(labels["annotator"] == A, labels["label"]))
    hook = "perspectives_lib.studies.spectrum.hooks:adapt_to_held_out"
    first, second = (
        train(spec_for(one, held_out=A, finish=hook, epochs=25), one)
        for one in (opposed, opposed.with_labels(flipped))
    )

    def accuracy(record, k):
        counts = np.array(record.confusion[k]["convincing"][A])
        return np.trace(counts) / counts.sum()

    # Before adapting, both runs predict alike, so each label is right in exactly one of them.
    assert first.logits["k=0"] == second.logits["k=0"]
    assert accuracy(first, "k=0") + accuracy(second, "k=0") == pytest.approx(1)
    assert min(accuracy(first, "k=50"), accuracy(second, "k=50")) > 0.8


def test_a_damaged_or_newer_model_is_named(model, tmp_path):
    with pytest.raises(InputError, match="holds no saved model"):
        PerspectiveClassifier.load(tmp_path)
    model.save(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged .*wrong checksum"):
        PerspectiveClassifier.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade perspectives"):
        PerspectiveClassifier.load(tmp_path)


def test_the_default_model_is_sepscale():
    assert PerspectiveClassifier().model == "SepScale"


def test_a_networks_probabilities_average_the_true_rate_and_its_labels_favour_the_rare_one():
    rng = np.random.default_rng(0)
    texts = [" ".join(words) for words in rng.choice(list("abcdefgh"), (300, 4))]
    X = pd.DataFrame({"text": texts}).merge(pd.DataFrame({"annotator": ["ann", "bo"]}), "cross")
    y = rng.random(len(X)) < np.where(X["text"].str.contains("a"), 0.2, 0.03)
    fitted = PerspectiveClassifier("SepHeads", profile="smoke", epochs=3).fit(X, y)
    assert fitted.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.03)
    assert predict(fitted, X)["p(True)"].mean() == pytest.approx(y.mean(), abs=0.03)
    assert fitted.predict(X).mean() > 2 * y.mean()


@pytest.mark.parametrize("with_annotators", [False, True])
def test_predictions_come_in_bounded_parts_that_add_up_to_the_whole(
    with_annotators, model, demo, monkeypatch
):
    texts = demo.to_frame()[::-1] if with_annotators else demo.items.reset_index()
    whole, sizes, logits = predict(model, texts), [], predictor.Predictor._logits

    def counted(self, texts, pairs):
        sizes.append(len(pairs.text))
        return logits(self, texts, pairs)

    monkeypatch.setattr(predictor, "MOST_LOGITS", 200)
    monkeypatch.setattr(predictor.Predictor, "_logits", counted)
    parts = list(predict_in_parts(model, texts))
    assert max(sizes) <= 100 < len(whole)
    assert len(parts) == (1 if with_annotators else 4)
    pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), whole, atol=1e-4)


def test_many_sets_are_learnt_saved_and_adapted_tag_by_tag(tmp_path):
    data = tagged(8)
    PerspectiveClassifier(profile="smoke").fit(data).save(tmp_path)
    fitted, test = PerspectiveClassifier.load(tmp_path), data.where(split="test")
    assert fitted.classes_.tolist() == data.tags["label"]
    assert fitted.predict_proba(test).shape == (len(test.labels), 8)
    assert (fitted.predict(test) == test.labels["label"]).mean() > 0.6
    assert predict(fitted, test).filter(like="p(").shape[1] == 8
    late = Annotations(data.where(annotator="plain").to_frame().assign(annotator="new")[:5])
    assert fitted.adapt(late).annotators_[-1] == "new"


def test_a_submission_has_a_line_an_item_with_its_annotators_in_the_files_order(run, tmp_path):
    PerspectiveClassifier(profile="smoke").fit(ratings([-9, 0, 9], items=60)).save(tmp_path)
    items = {
        number: {
            "text": "plain plain plain plain film book song",
            "annotators": ",".join(people),
            "number of annotations": 2,
            "annotations": dict.fromkeys(people, ""),
            "soft_label": "",
            "split": "test",
        }
        for number, people in {"7": ["a002", "a000"], "3": ["a000", "a002"]}.items()
    }
    (file := tmp_path / "Films_test_clear.json").write_text(json.dumps(items))
    assert run("predict", tmp_path, file, "--out", tmp_path / "entry.zip").code == 0
    with zipfile.ZipFile(tmp_path / "entry.zip") as entry:
        assert entry.read("Films_test_pe.tsv") == b"7\t[5, 1]\n3\t[1, 5]\n"
        _, shares = entry.read("Films_test_soft.tsv").splitlines()[0].split(b"\t")
    assert json.loads(shares) == pytest.approx([0.5, 0, 0, 0, 0.5], abs=0.1)
