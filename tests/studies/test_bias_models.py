"""The whole model pipeline, on a synthetic corpus in which male conservatives accept more."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic_ukp import write_corpus

from perspectives_lib import InputError
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import claims, grid, labels
from perspectives_lib.studies.notebook import Notebook
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.study import all_exhibits, find_exhibits
from perspectives_lib.training import Store

pytestmark = [pytest.mark.xdist_group("bias models"), pytest.mark.slow]
ON_UKP = [exhibit.name for exhibit in find_exhibits("bias") if exhibit.needs_ukp]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    corpus, results = tmp_path_factory.mktemp("synthetic"), tmp_path_factory.mktemp("results")
    data = write_corpus(corpus)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labels, "load", lambda study="prolific": data)
        study = Study(profile="smoke", seeds=1, ukp=corpus, results_dir=results, jobs=1)
        for name in ON_UKP:
            assert not study.reproduce(name).failed
        yield study


def test_every_published_cell_gets_a_value(study):
    assert len(list(study.store)) == 2 * 2 * 16 + 2
    for name in ON_UKP:
        table = study.table(name)
        assert table.frame["ours"].notna().all(), name
        assert "Its numbers mean nothing" in table.provenance


def test_models_transfer_between_all_groups_but_the_planted_one(study):
    maps = study.table("bias/fig6").only(rows="^G", columns="→").matrix()
    with_mc = [name for name in maps if name.count("MC") == 1]
    assert maps.drop(columns=with_mc).min(axis=None) > 0.9
    assert maps[with_mc].max(axis=None) < 0.8


def test_pilot_models_take_on_their_groups_positive_rate(study):
    rates = study.table("bias/table13").only(rows=r"G\d$").matrix()
    assert (rates["MC"] - rates["FL"]).min() > 0.2
    assert study.table("bias/table15").matrix().min(axis=None) > 0.9


def test_whole_corpus_models_serve_the_planted_group_worst(study):
    f1 = study.table("bias/table5").matrix()
    assert f1["MC"].max() < 0.8 < 0.9 < f1.drop(columns="MC").min(axis=None)
    p = study.table("bias/errors").only(rows=r"^G\d$").matrix()
    assert p.filter(like="MC").max(axis=None) < 0.001 < 0.5 < p["FL-ML"].min()
    assert study.table("bias/fig7").ours("Others minus MC", "F1", "low") > 0.1
    assert list(claims._model_claims(all_exhibits(), study))[-1]["low"] > 0.1


def test_table_4_is_second_minus_first(study):
    rng, pairs = np.random.default_rng(0), [(a, b) for a in "abcd" for b in "abcd"]
    means = dict(
        zip(["FL", "ML", "FC", "MC", "G1", "G2", "G3", "G4"], [5, 5, 5, 7, 6, 6, 6, 3], strict=True)
    )
    maps = {
        k: {p: 99 if p[0] == p[1] else rng.normal(v / 10, 0.03) for p in pairs}
        for k, v in means.items()
    }
    (notebook := Notebook("bias_cross_topic", study)).exhibits(until="bias/table4")
    tests = notebook.names["tukey"](maps).pivot(index="row", columns="column", values="ours")
    assert tests.loc[["FL-MC", "G3-G4"], "Mean diff."].tolist() == pytest.approx(
        [0.2, -0.3], abs=0.03
    )
    assert tests.index[tests["p"] < 0.001].str.contains("MC|G4").tolist() == [True] * 6


def test_a_vote_needs_more_than_half_the_seeds(study, tmp_path):
    options = replace(study, results_dir=tmp_path, seeds=4)
    experiment = options.experiment(grid.whole_corpus(options), {"BERT": "Majority"})
    specs = experiment.specs()
    record = study.store.get(specs[0])
    for index, spec in enumerate(specs):  # Item i is positive for i of the four seeds.
        logits = {"item": list("01234"), "annotator": None}
        logits["values"] = [[0, 1] if index < item else [1, 0] for item in range(5)]
        Store(tmp_path).put(
            replace(record, spec=replace(spec, precision="fp32"), logits={"test": logits})
        )
    assert grid.votes_of(experiment)["BERT"].tolist() == [False, False, False, True, True]


def test_the_re_annotated_sentences_never_train_the_whole_corpus_models(study):
    items = grid.whole_corpus(study).data.items
    assert set(items.index[items["split"] == "test"]) == set(labels.load().items.index)
    assert len(items) == 3 * 150


def test_the_book_shows_the_results_without_the_corpus_but_never_smoke(study):
    root = study.results_dir
    later = Study(profile="smoke", results_dir=root).table("bias/fig6")
    assert later.matrix().equals(study.table("bias/fig6").matrix())
    assert Study(profile="all", results_dir=root).table("bias/fig6").frame["ours"].isna().all()


def test_stand_in_text_cannot_pass_for_a_reproduction(study):
    with pytest.raises(InputError, match="not those that the paper re-annotated"):
        Study(profile="laptop", ukp=study.ukp).reproduce("bias/fig6")


def test_the_paper_profile_is_section_4_3(study, monkeypatch):
    rows = grid.corpus(study)
    monkeypatch.setattr(grid, "corpus", lambda options: rows)
    options = Options(profile="paper")
    for specs, batch in (
        (options.experiment(grid.cross_topic("prolific", options), "PerAnnotator").specs(), 5),
        (options.experiment(grid.whole_corpus(options), grid.WHOLE_CORPUS).specs(), 8),
    ):
        settings = {(s.epochs, s.batch_size, s.learning_rate, s.trainable_layers) for s in specs}
        assert settings == {(5, batch, 5e-5, None)}
        assert len({spec.seed for spec in specs}) == 10
