import json

import numpy as np
import pandas as pd
import pytest
from helpers import table
from planted import ratings

from perspectives_lib.data import load_demo
from perspectives_lib.methods import PerspectiveClassifier, compare, predict
from perspectives_lib.metrics import error_rate, score, soft_label_distances
from perspectives_lib.training.learner import Learner

QUICK = {"profile": "smoke", "progress": False}


def test_lewidi_measures_by_hand():
    data = table("item annotator label \n 1 a x \n 1 b y \n 2 a x")
    shares = pd.DataFrame({"y": [0.25, 0.5], "x": [0.75, 0.5]}, ["1", "2"])
    first = -(np.log(0.75) + np.log(0.25)) / 2
    wanted = {"cross_entropy": (first + np.log(2)) / 2, "manhattan": (0.5 + 1) / 2}
    assert soft_label_distances(data, shares) == pytest.approx(wanted)
    assert error_rate(data, data.labels.assign(label="x")) == (0.5 + 0) / 2


def test_it_recommends_a_model_of_planted_perspectives_and_reports_that_models_score():
    data = load_demo(annotators=4, noise=0)
    result = compare(data, models=["Majority", "sepheads"], epochs=14, **QUICK)
    assert (result.recommended, result.beats_majority) == ("SepHeads", True)
    test = data.where(split="test")
    own = score(test, test.labels.assign(label=result.model.predict(test)))
    f1 = result.tables["f1"].query("model == 'SepHeads'")["estimate"]
    wanted = own.by_annotator["convincing"].agg(["mean", "min", "max"])
    assert f1.tolist() == pytest.approx(wanted.tolist())
    assert result.tables["lewidi"].set_index("model")["manhattan"].idxmin() == "SepHeads"


@pytest.mark.slow
def test_it_says_when_nothing_beats_majority_and_never_looks_at_test():
    """Everyone labels alike, so both models learn the rule and are perfect on dev."""
    alike = load_demo(noise=0).where(group="A")
    noise = np.random.default_rng(0).choice(["yes", "no"], len(alike.labels))
    labels = alike.labels["label"].mask(alike.column("split") == "test", noise)
    first, second = (
        compare(data, models=["SepHeads", "Majority"], epochs=25, **QUICK)
        for data in (alike, alike.with_labels(alike.labels.assign(label=labels)))
    )
    assert (first.recommended, first.beats_majority) == ("Majority", False)
    assert "No model beats Majority on dev." in first.summary
    assert first.tables["dev"].equals(second.tables["dev"])


def test_many_annotators_one_class_and_an_unseen_annotator():
    data = load_demo(items=40, annotators=60)
    rows = data.labels.copy()
    rows.loc[rows["annotator"] == "synthetic-A1", "label"] = "no"
    rows = rows[(rows["annotator"] != "synthetic-B1") | (data.column("split") == "test")]
    result = compare(data.with_labels(rows), models="all", epochs=1, **QUICK)
    assert list(result.skipped) == ["PerAnnotator", "SepREC", "SepHeads"]
    assert result.tables["dev"]["model"].tolist() == [
        "SepLoRA",
        "ShareREC",
        "SepScale",
        "OneScale",
        "Majority",
    ]
    assert result.unknown_annotators == 1
    assert result.summary[-2].startswith("60 annotators have fewer than 10 test labels")
    assert np.isfinite(result.tables["f1"][["estimate", "low", "high"]]).all(axis=None)


def test_one_failing_model_is_reported_and_the_others_are_kept(run, monkeypatch):
    step = Learner.step
    monkeypatch.setattr(
        Learner, "step", lambda s, *a: step(s, *a) / s.spec.architecture.model.blind
    )
    result = run("compare", "--models", "ShareREC,Majority", "--epochs", 1, "--jobs", 1, "--json")
    report = json.loads(result.out)
    assert (result.code, list(report["failed"]), report["recommended"]) == (
        1,
        ["ShareREC"],
        "Majority",
    )


@pytest.mark.slow
def test_from_a_file_without_a_split_to_predictions_with_labels_kept_as_text(run, demo, tmp_path):
    rows = demo.labels.join(demo.items["text"], on="item").replace(
        {"yes": "<script>", "no": "=1+1"}
    )
    rows.assign(task="<script>").to_csv(file := tmp_path / "in.csv", index=False)
    options = ["--profile", "smoke", "--models", "ShareREC,Majority", "--seeds", 2, "--jobs", 2]
    assert run("compare", file, *options, "--out", tmp_path).code == 0
    page = (tmp_path / "compare.html").read_text()
    assert "<script" not in page
    assert "the encoder random:tiny" in page
    assert "at random, with seed 0" in page
    assert PerspectiveClassifier.load(tmp_path).classes_.tolist() == ["<script>", "=1+1"]
    assert run("predict", tmp_path, file, "--out", tmp_path / "out.csv").code == 0
    predicted = pd.read_csv(tmp_path / "out.csv")
    assert predicted[["item", "annotator"]].equals(rows[["item", "annotator"]])
    assert set(predicted["label"]) == {"<script>", "'=1+1"}
    assert "is an input" in run("predict", tmp_path, file, "--out", file).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare --models Best", "must be one of PerAnnotator, SepREC"),
        ("compare --seeds 0", "seeds must be a whole number"),
        ("compare labels.csv", "Pass --text"),
        ("audit labels.csv --group age", "no column 'age'. Pass --group"),
        ("audit labels.csv --level interval", "needs numbers"),
        ("audit labels.csv --out labels.csv", "cannot be used as a folder"),
        ("audit absent.csv", "absent.csv cannot be read"),
        ("predict . labels.csv", "holds no saved model"),
    ],
)
def test_bad_input_exits_2(arguments, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text("item,annotator,label\n1,a,x\n1,b,y\n")
    result = run(*arguments.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err.splitlines()[-1]


@pytest.mark.slow
def test_a_stopped_comparison_resumes_and_keeps_every_models_predictions(
    demo, tmp_path, monkeypatch
):
    settings = {"models": ["Majority", "ShareREC", "SepHeads"], "epochs": 1, "seeds": 2} | QUICK
    unbroken, started, start = compare(demo, **settings), [], Learner.__init__

    def stop_at_the_fourth(self, spec, *rest, **options):
        started.append(spec)
        if len(started) == 4:
            raise KeyboardInterrupt
        start(self, spec, *rest, **options)

    monkeypatch.setattr(Learner, "__init__", stop_at_the_fourth)
    with pytest.raises(KeyboardInterrupt):
        compare(demo, out=tmp_path, **settings)
    resumed = compare(demo, out=tmp_path, **settings)
    assert len(started) == 6 + 1
    assert resumed.to_dict() == unbroken.to_dict()
    kept = pd.read_csv(tmp_path / "compare-predictions.csv").groupby(["model", "seed"]).size()
    assert kept.tolist() == [(demo.column("split") != "train").sum()] * 6


@pytest.mark.parametrize("name", ["PerAnnotator", "SepHeads", "Majority"])
def test_recorded_predictions_are_the_saved_models_own_unseen_annotators_included(name, demo):
    late = (demo.labels["annotator"] == "synthetic-B1") & (demo.column("split") == "train")
    data = demo.with_labels(demo.labels[~late])
    result = compare(data, models=[name], epochs=2, **QUICK)
    recorded = result.predictions.query("split == 'test'")
    anew = predict(result.model, data.where(split="test"))
    assert not anew["known"].all()
    gap = np.abs(recorded["p(yes)"].to_numpy() - anew["p(yes)"])
    assert gap[anew["known"]].max() < 1e-3
    assert gap.max() < 0.02  # A record holds the population's mean from before balancing is undone.


def test_by_default_no_network_trains_and_the_report_says_how_to_ask(run, monkeypatch, tmp_path):
    ratings([-3, 3], items=120).to_frame().to_csv(file := tmp_path / "in.csv", index=False)
    monkeypatch.setattr("perspectives_lib.training.workers.LocalWorkers", None)
    monkeypatch.setattr(Learner, "__init__", None)
    report = json.loads(run("compare", file, "--profile", "smoke", "--json").out)
    assert [row["model"] for row in report["tables"]["dev"]] == ["SepScale", "OneScale"]
    assert report["summary"][0].startswith("SepScale is recommended. On test its")
    assert "On dev it beats OneScale" in " ".join(report["summary"])
    assert "--models all trains them" in report["summary"][-1]
