"""`Experiment` on synthetic labels, against scikit-learn and planted effects."""

import shutil
import subprocess

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from perspectives_lib import Annotations, InputError
from perspectives_lib.experiment import Experiment
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Variant

pytestmark = pytest.mark.xdist_group("experiment")
AWKWARD = "50%_a&b"


@pytest.fixture(scope="module")
def trained(opposed, tmp_path_factory):
    labels = opposed.labels.assign(task=AWKWARD)
    data = Annotations(labels, opposed.items.reset_index())
    store = tmp_path_factory.mktemp("store")
    models = "Majority,PerAnnotator,SepHeads,SepScale"
    experiment = Experiment(data, models, profile="smoke", seeds=2, results_dir=store)
    experiment.train(progress=False)
    return experiment


def test_each_annotators_score_is_scikit_learns(trained):
    (runs,) = trained.runs("SepHeads")
    test, person = runs.corpus.labels(AWKWARD).labels, runs.corpus.annotators[0]
    by_seed = []
    for (record,) in runs.seeds.values():
        both = test[test["annotator"] == person].merge(
            record.predictions(), on=["item", "annotator"]
        )
        by_seed.append(100 * f1_score(both["label_x"], both["label_y"], average="macro"))
    ours = trained.by_annotator().ours("SepHeads", f"{AWKWARD} {person}")
    assert ours == pytest.approx(sum(by_seed) / 2)


def test_the_tables_agree_with_one_another(trained):
    each, scores = trained.by_annotator().matrix(), trained.scores().matrix()[AWKWARD]
    assert each.mean(axis=1).tolist() == pytest.approx(scores.tolist())
    ends = each.drop("Baseline").agg(["min", "max"], axis=1)
    assert trained.extremes().matrix().to_numpy() == pytest.approx(ends.to_numpy())
    assert trained.differences().ours("SepHeads", AWKWARD) == pytest.approx(
        scores["SepHeads"] - scores["Majority"]
    )


def test_models_that_know_opposed_annotators_beat_the_majority(trained):
    assert (trained.differences().only(rows="PerAnnotator|SepHeads").values() > 15).all()


def test_a_model_without_a_seed_is_fitted_once_and_nothing_is_trained_twice(trained):
    assert trained.scores().matrix("n")[AWKWARD].dropna().tolist() == [2, 2, 2, 1]
    before = {path: path.stat().st_mtime_ns for path in trained.store.root.rglob("*.gz")}
    trained.train(progress=False)
    assert {path: path.stat().st_mtime_ns for path in trained.store.root.rglob("*.gz")} == before


def test_it_writes_what_a_paper_needs(trained, tmp_path):
    trained.write(tmp_path)
    assert (tmp_path / "scores.pdf").read_bytes().startswith(b"%PDF")
    assert "paper" not in pd.read_csv(tmp_path / "scores.csv")
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert "SepHeads was trained from random:tiny (smoke profile) for 7 epochs" in methods
    assert "torch 2." in methods
    assert r"50\%\_a\&b" in (tmp_path / "differences.tex").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs LaTeX.")
def test_its_latex_compiles(trained, tmp_path):
    tables = "".join(rf"\input{{{path.name}}}" for path in trained.write(tmp_path).glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "main.tex").write_text(start + tables + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "main.tex"], cwd=tmp_path, check=True)
    assert (tmp_path / "main.pdf").exists()


def test_models_take_options_settings_and_a_users_class(demo):
    text = "sepheads, SepREC(penalty=0.5, combiner='Simple'), word_counts:WordCounts"
    names = list(Experiment(demo, text).models)
    assert names == ["SepHeads", "SepREC Complex/Simple λ=0.5", "WordCounts"]
    models = {"short": "Majority", "long": Variant(Architecture("Majority"), {"epochs": 20})}
    specs = Experiment(demo, models, profile="smoke", seeds=1, epochs=3).specs()
    assert [spec.epochs for spec in specs] == [3, 20]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": "Majorty"}, "must be one of"),
        ({"models": "SepREC(0.5)"}, "its options need names"),
        ({"models": "SepREC(lamda=1)"}, "cannot be made"),
        ({"epoch": 3}, "A setting must be one of"),
        ({"seeds": "3"}, "seeds must be a whole number"),
    ],
)
def test_a_slip_is_refused(arguments, message, demo):
    with pytest.raises(InputError, match=message):
        Experiment(demo, **arguments)


def test_a_failed_run_raises_once_the_others_are_done(demo, tmp_path):
    broken = Variant(Architecture("SepHeads"), {"head_init": "hooks:raises"})
    models = {"broken": broken, "sound": "Majority"}
    experiment = Experiment(demo, models, profile="smoke", seeds=1, epochs=1, results_dir=tmp_path)
    with pytest.raises(Exception, match="planted failure"):
        experiment.train(progress=False)
    assert experiment.scores().matrix("n").iloc[1:, 0].tolist() == [0, 1]
    assert list(experiment.train(allow_failures=True, progress=False)) == ["broken"]


def test_latex_leaves_out_each_seeds_value_and_keeps_uneven_counts(trained):
    scores = trained.scores()
    assert "seeds: " in scores.render()
    latex = scores.render("latex")
    assert "seeds: " not in latex
    assert "(2 seeds)" in latex
