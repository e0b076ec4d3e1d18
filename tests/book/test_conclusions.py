"""What the pages say in fixed words, beyond the conditions that they check themselves.

Of a study's exhibits they read a fixed number of seeds, so further runs leave them true.
"""

from functools import cache

import pytest
from pages import recorded

from perspectives_lib.studies import Study

VALNOV = ["Validity", "Novelty"]
pytestmark = [pytest.mark.usefixtures("real_data"), pytest.mark.xdist_group("pages")]


@cache
def all_layers(name):
    return Study(profile="paper", seeds=3).table(f"spectrum/{name}").only(columns="Val|Nov")


def of_notebook(name, profile="paper"):
    return recorded(f"spectrum/{name}", profile)


@cache
def top_layer(name, seeds=10):
    return recorded(f"spectrum/{name}", seeds=seeds)


@cache
def bias(name):
    return recorded(f"bias/{name}")


def above_published(table):
    return table.matrix() - table.matrix("paper")


def test_sharerec_reproduces_and_majority_is_far_stronger_than_published():
    above = above_published(all_layers("table3"))
    assert (above.loc["ShareREC"].abs() < 3).all()
    assert (above.loc[["Majority", "PerAnnotator"]] > 10).all(axis=None)
    assert (above_published(top_layer("table3")).loc["PerAnnotator", VALNOV] > 10).all()


def test_three_seeds_rule_out_the_headline_though_sharerec_leads_in_each():
    claims = all_layers("claims").only(rows="^ShareREC beats Majority(?:$| by)").frame
    assert claims["verdict"].tolist() == ["not reproduced"] * 3
    assert claims["paper"].tolist() == [18.32, 18.57, 42.72]
    assert (claims["seeds"].explode() > 0).all()
    f1 = all_layers("table3").matrix()["Novelty"]
    assert claims["ours"].iloc[2] == pytest.approx(100 * (f1["ShareREC"] / f1["Majority"] - 1))


def test_four_seeds_show_a_smaller_lead_on_novelty_alone():
    claims = Study(profile="paper", seeds=4).claims("spectrum")
    english = claims.only(rows="^ShareREC beats Majority$", columns="Validity|Novelty").frame
    assert english["n"].tolist() == [4, 4]
    assert english["verdict"].tolist() == ["not reproduced", "smaller than published"]


def test_sharerec_beats_per_annotator_by_less_than_published():
    claims = all_layers("claims").only(rows="^ShareREC beats PerAnnotator").frame
    assert claims["paper"].tolist() == pytest.approx([65.95 - 44.04, 62.04 - 41.83])
    assert claims.eval("0 < low and high < paper").all()
    assert claims["verdict"].tolist() == ["smaller than published"] * 2


def test_valnov_claims_on_the_poles_and_sepheads_have_all_layer_verdicts():
    claims = all_layers("claims").only(rows="Majority|PerAnnotator|SepHeads|sweet spot").frame
    assert (claims["n"] == 3).all()
    assert not claims["indicative"].any()
    assert "not tested" not in set(claims["verdict"])


def test_seprec_has_the_published_f1_and_far_less_agreement():
    study = Study(profile="paper", seeds=3)
    assert (above_published(study.table("spectrum/table3")).loc["SepREC"].abs() < 3).all()
    kappa = study.table("spectrum/kappa")
    assert above_published(kappa).loc["SepREC", "Novelty"] < -0.5
    assert above_published(kappa).loc["SepREC", "Concreteness"] < -0.25


def test_every_verdict_outside_table_8_rests_on_all_layers():
    study = Study(profile="paper", seeds=3)
    assert (
        study.table("spectrum/table3").only(rows="^(?!Baseline)").values("n").tolist() == [3] * 15
    )
    for about in ("table3", "table4", "kappa"):
        claims = study.claims("spectrum", about=about).frame
        assert set(claims["n"]) == {3}
        assert "not tested" not in set(claims["verdict"])


def test_on_concreteness_seprec_is_best_on_dev_and_trails_per_annotator_in_each_seed():
    claims = Study(profile="paper", seeds=3).claims("spectrum")
    spot = claims.only(rows="sweet spot", columns="Concreteness").frame.squeeze()
    assert spot["note"] == "SepREC minus PerAnnotator"
    assert spot["paper"] == pytest.approx(57.83 - 54.57)
    assert max(spot["seeds"]) < 0 < spot["high"] < spot["paper"]


def test_sharerec_leads_on_concreteness_without_using_the_annotator():
    study = Study(profile="paper", seeds=3)
    lead = study.table("spectrum/lead").only(columns="Concreteness").frame
    assert (lead["seeds"].explode() > 3).all()
    assert abs(study.table("spectrum/permuted").matrix().loc["ShareREC", "Concreteness"]) < 0.1


def test_at_batch_2_the_departures_leave_majority_well_above_the_published_one():
    gaps = of_notebook("explanation").only(rows="at batch 2").frame.set_index("column")
    assert gaps.loc["Validity", "low"] > 3


def test_sepheads_is_stronger_than_published_and_departure_3_takes_that_away():
    gaps = of_notebook("explanation")
    assert gaps.only(rows="SepHeads, as described").frame.eval("low > 0").all()
    assert gaps.only(rows="SepHeads, departure 3 alone").frame.eval("ours < 0").all()
    assert of_notebook("ablations").only(rows="departure 3").frame.eval("high < 0").all()


def test_equation_1_moves_the_encoders_only_as_a_sum():
    distances = of_notebook("equation1", "laptop").matrix()["Distance"]
    ratios = distances / distances["λ=0.0"]
    assert ratios.filter(like="mean").between(0.98, 1.02).all()
    assert ratios["λ=-0.5 (sum)"] > 10
    assert (ratios.filter(regex=r"=\d.*sum") < 0.05).all()


def test_what_the_pages_say_of_the_first_papers_own_numbers():
    labels = top_layer("table2").matrix()
    assert (labels.loc[["Validity Train", "Novelty Train"]].idxmin(axis=1) == "#5").all()
    assert top_layer("humans").matrix().iloc[1].idxmin() == "Concreteness"
    table4, table7, table8 = (top_layer(f"table{n}", 1).matrix("paper") for n in (4, 7, 8))
    assert (table4.filter(like="Min").idxmax() == "ShareREC").all()
    assert (table7.loc["Complex/DeepCross"] - table7.loc["Complex/Simple"]).between(0, 1).all()
    lambdas = table8.filter(regex=r"\d$", axis=0)
    assert (lambdas.max() - lambdas.min() < 2).all()


def test_what_the_pages_say_of_sizes():
    sizes, memory = top_layer("fig1").matrix(), top_layer("adapter-memory").matrix()["500"]
    assert (sizes["Other weights (M)"] < 0.03 * sizes["Encoder weights (M)"]).all()
    assert memory["ShareREC"] < memory["SepREC, adapters"] < memory["SepREC"] / 50


def test_male_conservatives_accept_more_under_g2_to_g4_and_all_least_under_g4():
    gaps, rates = bias("fig3"), bias("fig2").only(rows="^G", columns="^[FM][LC]$")
    assert (gaps.matrix("low").loc["G1"] < 0).all()
    assert (gaps.matrix("higher").drop(index="G1").filter(like="MC") == "MC").all(axis=None)
    assert (rates.matrix().idxmin() == "G4").all()
    assert (bias("mc").matrix("low").iloc[:, 0] > 0).tolist() == [False, True, True, True]


def test_the_interaction_holds_and_rests_on_one_group():
    p = bias("interaction").matrix()["p"]
    assert p[["guideline × group", "guideline × MC"]].max() < 0.05
    assert (
        p[["group, without MC", "age, given group", "guideline × group, without MC"]].min() > 0.05
    )


def test_the_ladder_of_corrections():
    assert bias("ladder").matrix().to_dict("list") == {
        "original labels": [8, 8, 5, 1, 1, 7],
        "yes/no labels": [8, 8, 6, 1, 1, 7],
    }
    holm = bias("clustered").matrix()["by sentence and annotator, Holm"]
    assert holm.index[holm < 0.05].tolist() == ["Political spectrum, G3"]


def test_age_mediates_nothing_as_a_scale_and_little_as_one_band():
    effects = bias("mediation").matrix()
    scale, band = effects["Mediated"] / effects["Total"]
    assert abs(scale) < 0.03
    assert 0.06 < band < 0.25


def test_who_agrees():
    between, original = bias("fig4").matrix(), bias("fig5").matrix()
    assert between["mean"].idxmax() == "G3"
    assert between["mean"].max() < 0.3
    assert between.idxmin(axis=1).str.contains("MC").all()
    assert original.idxmax(axis=1).isin(["FL", "ML"]).sum() == 3
    assert (original.loc["G3"] > 0.4).tolist() == [True, True, False, False]


def test_always_positive_beats_every_published_mean():
    reference = bias("reference")
    always = reference.matrix()["Always positive"]
    assert (always > reference.matrix("paper")["Published model mean"]).all()
    assert always[["FL", "ML", "FC", "MC"]].idxmax() == "MC"
    assert always.filter(like="G").idxmin() == "G4"


def test_the_examples_the_pilot_and_the_published_table_5():
    easy = bias("table7")
    differing = ["sentence 317", "G2", "Accept / Con", "Accept / Pro"]
    assert easy.differences().to_numpy().tolist() == [differing]
    assert easy.frame["note"].dropna().str[4:].tolist() == [
        "MC",
        "MC",
        "FL",
        "MC",
        "MC",
        "ML",
        "FC",
    ]
    assert bias("fig10").differences().empty
    assert bias("table14").only(columns="mean").differences().empty
    assert bias("table12").matrix().loc["mean"].idxmax() == "FL"
    printed = bias("table5").matrix("paper")
    assert (printed["MC"] == printed.min(axis=1)).all()


def test_the_public_labels_give_their_authors_rates_and_agreement():
    """The rates are those of Kern et al.'s files, and the κ values those of Röttger et al."""
    rates = recorded("sensitivity/rates").matrix().round(3)
    assert rates["offensive"].tolist() == [0.516, 0.588, 0.585, 0.544, 0.590]
    assert rates["hate"].tolist() == [0.268, 0.296, 0.282, 0.335, 0.318]
    kappas = recorded("sensitivity/guidelines").matrix()["Fleiss' κ"]
    assert kappas.round(3).tolist() == [0.198, 0.778, 0.148]


def test_every_head_of_the_shared_model_beats_always_saying_yes():
    f1 = recorded("sensitivity/shared").matrix()
    for task in ("offensive", "hate"):
        assert (f1.loc[f"{task}, own head"] > f1.loc[f"{task}, always positive"] + 0.05).all()
