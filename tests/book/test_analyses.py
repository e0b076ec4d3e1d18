"""The analyses that a notebook holds itself, on fixed seeds."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pages import book_page

from perspectives_lib.experiment import Experiment
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.studies import Study
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.training import Store

pytestmark = [pytest.mark.usefixtures("real_data"), pytest.mark.xdist_group("pages")]


@pytest.fixture
def departures():
    return SimpleNamespace(**book_page("spectrum_departures").names)


@pytest.mark.parametrize(("stored", "steps"), [("STEPS", 6), ("variants", 4)])
def test_the_walk_ends_at_sharerec_with_or_without_the_controls(stored, steps, tmp_path):
    page = book_page("spectrum_gain").names
    for spec in Experiment(VALNOV, page[stored], seeds=2).specs():
        Store(tmp_path).put(Options().store.get(spec))
    experiment = Experiment(VALNOV, page["STEPS"], seeds=2, results_dir=tmp_path)
    walk, ends = (
        experiment.table(page["changes"]).matrix(),
        experiment.scores(baseline=False).matrix(),
    )
    assert len(walk) == steps
    np.testing.assert_allclose(walk.iloc[0], ends.iloc[0])
    np.testing.assert_allclose(walk.sum(), ends.iloc[-1])


def test_each_step_of_the_walk_uses_every_seed_that_it_has():
    walk = book_page("spectrum_gain").names["walk"]
    assert walk.ours("Majority as released", "Validity", "n") == 10
    step = [walk.ours("argmax over classes", "Validity", f) for f in ("ours", "low", "high", "n")]
    assert step == pytest.approx([11.2, 4.3, 18.1, 10], abs=0.1)


def test_both_pages_mean_the_same_models_by_departure_4(departures):
    plain, released = "Complex/Medium", "Complex/Medium, departure 4"
    models = {plain: departures.medium, released: departures.changed[released]}
    assert models == book_page("spectrum_table7").names["combiners"].models


def test_a_paired_gap_is_the_difference_of_two_rows():
    gaps, scores = (Study(seeds=1).table(f"spectrum/{name}") for name in ("lead", "table3"))
    f1 = scores.matrix()
    np.testing.assert_allclose(gaps.matrix().iloc[0], f1.loc["ShareREC"] - f1.loc["Majority"])
    assert "On one seed, intervals cover the items alone." in gaps.provenance


def test_departure_6_by_hand(departures):
    """The second batch lists #2 and #3. It is read with the first batch's list, which is #1."""
    asked = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 1]], bool)
    credited = departures.credited_to(asked, batch=2)
    assert credited[asked].tolist() == [0, 0, 0, 0, departures.DROPPED]


def test_departure_6_credits_labels_as_the_authors_scorer_does(departures):
    """The counts are those of the authors' own function, run outside the project."""
    test, asked = VALNOV.labels("Validity"), departures.asked()
    giver = test.codes()["annotator"]
    item = asked.index.get_indexer(test.labels["item"])
    receiver = departures.credited_to(asked.to_numpy(), batch=2)[item, giver]
    assert np.bincount(receiver + 1).tolist() == [17, 524, 409, 323, 172, 94]
    assert np.bincount(receiver[receiver == giver]).tolist() == [524, 358, 94, 77, 9]


def test_rescored_runs_lie_as_far_from_table_6_as_by_the_authors_scorer(departures):
    top_layer = departures.fingerprint.only(profile="laptop").matrix().round(2)
    assert top_layer.loc["SepREC, scored at batch 8"].tolist() == [7.75, 2.22]
    assert top_layer.loc["SepREC, scored at batch 2"].tolist() == [2.59, 3.85]
    three_seeds = Experiment(VALNOV, departures.scored.models, profile="paper", seeds=3)
    all_layers = three_seeds.table(departures.distances).matrix().round(2)
    assert all_layers.loc["ShareREC, scored at batch 2"].tolist() == [7.90, 3.92]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_predictions_give_the_recorded_scores(name, departures):
    for runs in Experiment(VALNOV, name, seeds=1).runs():
        pd.testing.assert_frame_equal(departures.rescored(runs, 8), runs.f1())
