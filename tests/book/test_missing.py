"""What follows when only some all-layer runs are there. Top-layer records stand in for them."""

from dataclasses import replace

import pytest
import stores

from computed.missing import missing
from perspectives_lib.experiment import SEEDS
from perspectives_lib.studies import Study
from perspectives_lib.studies.spectrum.claims import SWEET_SPOT
from perspectives_lib.training import Store

pytestmark = pytest.mark.usefixtures("real_data")


def fill(root, seeds, **changes):
    for name, count in seeds.items():
        for seed in SEEDS[:count]:
            for record in stores.stand_ins(name, "valnov", seed, profile="paper"):
                Store(root).put(replace(record, **changes))
    return Study(profile="paper", results_dir=root)


@pytest.mark.slow
def test_one_seed_of_seprec_does_not_hold_back_the_sweet_spot(tmp_path):
    seeds = {"PerAnnotator": 3, "Majority": 3, "ShareREC": 3, "SepHeads": 3, "SepREC": 1}
    claims = fill(tmp_path, seeds).claims("spectrum").frame.set_index(["row", "column"])
    line = claims.loc[SWEET_SPOT, "Validity"]
    assert line["n"] == 3
    assert line["verdict"] != "not tested"
    assert line["note"].endswith("; SepREC has too few seeds to compete")
    assert claims.at[(SWEET_SPOT, "Concreteness"), "verdict"] == "not tested"


def test_a_missing_seed_costs_what_the_recorded_ones_took(tmp_path):
    two_cores = {"device": "cpu", "name": "synthetic", "threads": 2}
    fill(tmp_path, {"PerAnnotator": 1, "Majority": 4}, seconds=3600, hardware=two_cores)
    cost = missing(tmp_path).pivot(index="row", columns="column", values="ours")
    # A seed of PerAnnotator is five runs of two core-hours.
    assert cost.loc["Table 3, PerAnnotator, ValNov"].tolist() == [90, 20, 1]
    assert cost.loc["Table 3, Majority, ValNov"].tolist() == [12, 0, 4]
    hours = cost["Core-hours to 10 seeds"]
    assert hours["Table 3, SepREC, ValNov"] > 3 * hours["Table 3, SepHeads, ValNov"] > 0
    assert hours["In all"] == hours.drop("In all").sum()


def test_runs_on_a_gpu_count_as_seeds_and_give_no_core_hours(tmp_path):
    gpu = {"device": "cuda", "name": "synthetic", "threads": 8}
    fill(tmp_path, {"Majority": 2}, hardware=gpu)
    cost = missing(tmp_path).pivot(index="row", columns="column", values="ours")
    assert cost.columns.tolist() == ["Seeds recorded"]
    assert cost.at["Table 3, Majority, ValNov", "Seeds recorded"] == 2
