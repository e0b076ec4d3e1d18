"""LeWiDi's measures and submissions, by hand and against the published baselines."""

import json
import zipfile

import pandas as pd
import pytest
from helpers import table
from planted import label_sets, ratings

from perspectives_lib.data import load_paraphrase, load_varierr
from perspectives_lib.data.levels import usual_level
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.metrics import error_rate, lewidi_interval
from perspectives_lib.training.predictions import baselines


def measured(data, predictions, measure):
    return lewidi_interval(data, [predictions], measure)["estimate"]


def test_distances_on_a_scale_with_an_unused_point():
    data = table("item annotator label \n 1 a 1 \n 1 b 4 \n 2 a 2")
    shares = {"share(1)": 0.0, "share(2)": 1.0, "share(4)": 0.0}
    always_two = data.labels.assign(label="2", **shares)
    assert measured(data, always_two, "absolute_distance") == pytest.approx((1 + 2) / 2 / 4 / 2)
    assert measured(data, always_two, "wasserstein") == pytest.approx((0.5 * 1 + 0.5 * 2) / 2)


def test_the_interval_level_uses_the_values_and_the_ordinal_one_the_ranks():
    data = table("item annotator label \n 1 a 0.5 \n 2 a 1 \n 3 a 10")
    always_one = data.labels.assign(label="1", **{"share(0.5)": 0, "share(1)": 1, "share(10)": 0})
    interval, ordinal = data.at_level("interval"), data.at_level("ordinal")
    assert measured(interval, always_one, "wasserstein") == pytest.approx((0.5 + 9) / 3)
    assert measured(interval, always_one, "absolute_distance") == pytest.approx((0.5 + 9) / 3 / 9.5)
    assert measured(ordinal, always_one, "wasserstein") == pytest.approx(2 / 3)


def test_a_set_that_nobody_gave_is_scored_by_its_tags():
    data = table("item annotator label \n 1 a x \n 1 b x,y \n 2 a y \n 2 b z")
    novel = data.labels.assign(label="y,z", **{"share(x)": 0, "share(y)": 1, "share(z)": 1})
    assert measured(data, novel, "set_error_rate") == pytest.approx((3 + 2 + 1 + 1) / 4 / 3)
    assert measured(data, novel, "set_manhattan") == pytest.approx((2.5 + 1) / 3)


def test_there_is_one_error_rate():
    data = table("item annotator label \n 1 a x \n 1 b y \n 2 a x")
    always_x = data.labels.assign(label="x")
    assert error_rate(data, always_x) == pytest.approx(measured(data, always_x, "error_rate"))
    assert error_rate(data, always_x) == (0.5 + 0) / 2


def test_sets_are_scored_label_by_label():
    data = table("item annotator label \n 1 a x \n 1 b x,y \n 2 a y \n 2 b z")
    shares = {"share(x)": 1.0, "share(x,y)": 0.0, "share(y)": 0.0, "share(z)": 0.0}
    always_x = data.labels.assign(label="x", **shares)
    assert measured(data, always_x, "set_error_rate") == pytest.approx((0 + 1 + 2 + 2) / 4 / 3)
    assert measured(data, always_x, "set_manhattan") == pytest.approx((1 / 3 + 4 / 3) / 2)


@pytest.mark.parametrize(
    ("classes", "level"),
    [
        (["-2", "-1", "0"], "ordinal"),
        (["contradiction", "contradiction,neutral", "neutral"], "set"),
        (["yes, surely", "yes, perhaps", "no"], "nominal"),
        (["yes", "yes, but", "no"], "nominal"),
    ],
)
def test_the_usual_level(classes, level):
    assert usual_level(classes) == level


@pytest.mark.parametrize(
    ("load", "measure", "known"),
    [(load_paraphrase, "absolute_distance", 0.362), (load_varierr, "set_error_rate", 0.355)],
)
def test_the_shared_tasks_baselines(load, measure, known, real_data):
    """Paraphrase's is as published. VariErrNLI's, published as .345, is .355 by whole sets."""
    data = load()
    predictions = baselines(data, data.levels)["Baseline"]
    assert measured(data.where(split="test"), predictions, measure) == pytest.approx(
        known, abs=5e-4
    )


def submitted(data, run, folder, annotators):
    PerspectiveClassifier("SepScale", profile="smoke").fit(data).save(folder)
    texts = {"7": "awful " * 4 + "film book song", "3": "superb " * 4 + "film book song"}
    items = {key: {"text": text, "annotators": annotators} for key, text in texts.items()}
    (file := folder / "Mine_test.json").write_text(json.dumps(items))
    assert run("predict", folder, file, "--out", folder / "entry.zip").code == 0
    with zipfile.ZipFile(folder / "entry.zip") as archive:
        tables = (archive.open(f"Mine_test_{kind}.tsv") for kind in ("pe", "soft"))
        lines = [pd.read_csv(one, sep="\t", header=None, index_col=0)[1] for one in tables]
    return [one.map(json.loads).to_dict() for one in lines]


def test_a_submission_keeps_the_files_ids_and_order_of_annotators(run, tmp_path):
    labels, shares = submitted(ratings([-12, 12], 1), run, tmp_path, "a001,a000")
    assert labels == {7: [5, 1], 3: [5, 1]}
    assert shares[7][0] == pytest.approx(0.5, abs=0.05)


def test_a_submission_of_sets_has_a_list_for_each_label(run, tmp_path):
    labels, shares = submitted(label_sets(), run, tmp_path, "wordy,brief")
    assert labels == {7: [[1, 1], [0, 0], [1, 0]], 3: [[0, 0], [1, 1], [1, 0]]}
    assert shares[3][2] == pytest.approx([0.5, 0.5], abs=0.05)
