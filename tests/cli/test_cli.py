import io
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from helpers import command

from perspectives_lib import cli
from perspectives_lib.studies.study import STUDIES, all_exhibits
from perspectives_lib.tables import Table
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.profiles import PROFILES

SMOKE = ["--profile", "smoke", "--seeds", "1"]


def test_show_lists_every_table_and_figure_of_both_papers(run):
    listed = run("show").out
    wanted = [f"spectrum/table{n}" for n in range(1, 9)] + ["spectrum/fig1"]
    wanted += [f"bias/table{n}" for n in range(1, 16) if n != 6]
    wanted += [f"bias/fig{n}" for n in (1, 2, 3, 4, 5, 6, 7, 10)] + ["Table 6, Figures 8 and 9:"]
    assert [name for name in wanted if f"{name} " not in listed] == []


def test_csv_is_long_and_carries_the_papers_names(run):
    cells = pd.read_csv(io.StringIO(run("show", "spectrum/table3", "--format", "csv").out))
    assert list(cells)[:6] == ["row", "column", "paper", "ours", "sd", "n"]
    cell = cells.set_index(["row", "column"]).loc["ShareREC", "Validity"]
    assert (cell["paper"], cell["profile"], cell["encoder"]) == (
        65.95,
        "laptop",
        "FacebookAI/roberta-base",
    )


def test_show_does_not_hide_the_runs_of_all_layers(run):
    lines = run("show", "spectrum/table3").out.splitlines()
    all_layers, top_layer = lines.index("All layers"), lines.index("Top layer")
    (ours,) = (line for line in lines[all_layers:top_layer] if line.startswith("Majority, ours"))
    assert ours.count("↑ +") == 2
    latex = run("show", "spectrum/table3", "--format", "latex").out
    assert latex.index(r"\small All layers") < latex.index(r"\scriptsize Top layer")
    assert r"$\uparrow$ +" in latex
    assert "--profile all" in run("show", "spectrum/table3", "--format", "csv").err


def test_five_seeds_or_fewer_are_each_printed():
    frame = pd.DataFrame({"row": ["few", "many"], "seeds": [(1.0, 3.0), (2.0,) * 6], "n": [2, 6]})
    frame = frame.assign(column="c", paper=None, ours=2.0, profile="paper", encoder="synthetic")
    texts = Table("x", "Title", frame).texts()
    assert texts["remarks"].tolist() == ["(seeds: 1.00, 3.00)", "(6 seeds)"]


@pytest.mark.slow
def test_every_exhibit_shows_without_the_data(tmp_path):
    environment = os.environ | {"PERSPECTIVES_DATA": str(tmp_path)}
    shown = "".join(command("show", s, "--profile", "all", env=environment).stdout for s in STUDIES)
    assert [name for name, exhibit in all_exhibits().items() if exhibit.title not in shown] == []
    assert "The data are not at hand" in shown


def test_without_the_data_a_table_always_says_so_and_is_never_another_one(tmp_path):
    script = (
        "from perspectives_lib.studies import Study; study = Study();"
        "print([study.table('spectrum/table7').recorded for _ in range(2)]);"
        "Study(seeds=1).table('spectrum/lead')"
    )
    environment = os.environ | {"PERSPECTIVES_DATA": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert result.stdout == "[True, True]\n"
    assert "spectrum/lead was recorded for other seeds" in result.stderr


@pytest.mark.slow
def test_a_table_of_a_notebook_is_trained_and_then_shown(run, real_data, tmp_path):
    arguments = ("bias/transfer", "--profile", "smoke", "--seeds", 1, "--results", tmp_path)
    assert "not run" in run("show", *arguments).out
    assert "5 runs missing" in run("reproduce", *arguments, "--dry-run").out
    assert "5 runs trained" in run("reproduce", *arguments, "--jobs", 1).err
    assert "not run" not in run("show", *arguments).out


def test_a_cell_without_runs_says_so(run, tmp_path):
    assert run("show", "spectrum/table7", "--results", tmp_path).out.count("not run") == 18


@pytest.mark.slow
def test_reproduce_trains_what_dry_run_lists_once(run, tmp_path, real_data):
    arguments = ["reproduce", "spectrum/table5", *SMOKE, "--results", tmp_path, "--jobs", 1]
    planned = run(*arguments, "--dry-run").out
    assert "concreteness PerAnnotator #3" in planned
    assert "9 runs missing.\nEstimated cost: about" in planned
    assert not list(tmp_path.iterdir())
    first = run(*arguments)
    assert (first.code, "not run" in first.out) == (0, False)
    assert "9 runs trained, 0 failed" in first.err
    assert "0 runs trained" in run(*arguments).err
    assert run(*arguments, "--dry-run").out == "0 runs missing.\n"


@pytest.mark.parametrize(
    ("only", "wanted"),
    [
        ("valnov,SepREC", ["valnov SepREC"]),
        ("ShareREC", ["valnov ShareREC", "concreteness ShareREC"]),
        ("Majority, concreteness, SepHeads", ["concreteness SepHeads", "concreteness Majority"]),
    ],
)
def test_only_chooses_data_sets_and_models(only, wanted, run, tmp_path, real_data):
    arguments = ("spectrum/table3", *SMOKE, "--results", tmp_path, "--only", only)
    planned = run("reproduce", *arguments, "--dry-run").out
    assert sorted(re.findall(r"(\w+ \w+).*, rate", planned)) == sorted(wanted)


def test_only_the_chosen_runs_are_trained(run, tmp_path, real_data):
    arguments = ("reproduce", "spectrum/table3", *SMOKE, "--results", tmp_path, "--jobs", 1)
    assert "1 runs trained" in run(*arguments, "--only", "valnov,Majority").err
    left = run(*arguments, "--only", "Majority", "--dry-run").out
    assert ("valnov" in left, "concreteness Majority" in left) == (False, True)


@pytest.mark.parametrize("profile", ["paper", "smoke"])
def test_a_table_without_runs_in_a_profile_lacks_none(profile, run, tmp_path, real_data):
    arguments = ("spectrum/tuning", "--profile", profile, "--results", tmp_path)
    assert run("reproduce", *arguments, "--dry-run").out == "0 runs missing.\n"


@pytest.mark.slow
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("study", STUDIES)
def test_each_study_lists_its_runs_in_each_profile(study, profile, run, tmp_path, real_data):
    planned = run("reproduce", study, "--profile", profile, "--results", tmp_path, "--dry-run")
    assert planned.code == 0
    assert int(re.search(r"(\d+) runs missing", planned.out)[1]) > 0


@pytest.mark.slow
def test_a_whole_study_is_reproduced_from_an_empty_store(run, tmp_path, real_data):
    arguments = ["reproduce", "spectrum", *SMOKE, "--results", tmp_path, "--jobs", 1]
    first = run(*arguments)
    assert first.code == 0
    assert "runs trained, 0 failed" in first.err
    assert run(*arguments, "--dry-run").out == "0 runs missing.\n"


def test_one_failing_run_makes_the_exit_status_one(run, tmp_path, real_data, monkeypatch):
    step = Learner.step

    def diverges(self, items, rate):
        return step(self, items, rate) / (self.spec.annotator != "#2")

    monkeypatch.setattr(Learner, "step", diverges)
    result = run("reproduce", "spectrum/table5", *SMOKE, "--results", tmp_path, "--jobs", 1)
    assert result.code == 1
    assert "8 runs trained, 1 failed" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show spectrum/table9", "must be one of spectrum, bias, works"),
        ("show spectrum/table3 --profile fast", "profile must be one of paper, laptop, smoke"),
        ("show spectrum/table3 --format pdf", "one of table, csv, markdown, latex"),
        ("reproduce spectrum --seeds 11", "seeds must be a whole number from 1 to 10"),
        ("reproduce spectrum --jobs 0", "jobs must be a whole number of at least 1"),
        ("reproduce spectrum/table3 --only SepRec", "one of concreteness, valnov, Majority, Per"),
        ("reproduce bias/fig6", "pass --ukp DIR"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, message, run):
    result = run(*arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_a_web_page_can_break_a_cell_only_before_its_sd_or_interval():
    frame = pd.DataFrame(
        {"row": ["a", "b"], "ours": 1.0, "sd": 0.5, "low": [None, -2.0], "high": [None, 3.0]}
    )
    table = Table("x", "Title", frame.assign(column="c", paper=None, profile=""))
    assert ">1.00 ±\xa00.50<" in table._repr_html_()
    assert ">1.00 [-2.00,\xa03.00]<" in table._repr_html_()
    assert "\xa0" not in table.render()


def test_text_stays_text_in_every_format():
    frame = pd.DataFrame({"row": ["<b>#1_λ"], "column": "=A1", "paper": None, "ours": "=1+1 & <i>"})
    table = Table("x", "Title", frame.assign(profile=""))
    assert "<b>" not in table._repr_html_()
    assert "&lt;i&gt;" in table._repr_html_()
    assert r"\#1\_$\lambda$" in table.render("latex")
    assert r"=1+1 \&" in table.render("latex")
    assert "'=A1,,'=1+1" in table.render("csv")


def test_tables_statistics_and_plots_need_no_torch():
    code = (
        f"import sys, perspectives_lib.plots, {cli.__name__} as cli;"
        "cli.show.Study().table('spectrum/table3'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.slow
def test_a_borderline_verdict_says_so_in_csv_too(run):
    cells = pd.read_csv(io.StringIO(run("show", "bias/claims", "--format", "csv").out))
    assert cells.at[0, "qualifier"] == "borderline"
