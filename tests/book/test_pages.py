"""The pages run on any store, and say when their text was written for other results."""

import base64
import io
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
import stores
from helpers import ROOT
from pages import PAGES, book_page, run_page, shared_tables

from computed import coverage
from computed.abstract import abstract
from computed.pages import ADDRESSES
from perspectives_lib.studies import Study, options
from perspectives_lib.studies.aggregates import read_aggregate
from perspectives_lib.studies.page import OTHER_RESULTS, Page
from perspectives_lib.studies.study import all_exhibits

# The other pages read the same labels whatever the store holds.
ON_RUNS = [
    name for name in PAGES if not re.match("bias_(?!transfer)|tutorial|spectrum_(arch|data)", name)
]
pytestmark = pytest.mark.usefixtures("real_data")


@pytest.mark.xdist_group("pages")
@pytest.mark.parametrize("name", PAGES)
def test_the_recorded_runs_meet_what_a_pages_words_rest_on(name):
    assert re.findall(f"{OTHER_RESULTS}.*", book_page(name).html) == []
    assert "(not run)" not in book_page(name).html


@pytest.mark.xdist_group("pages")
def test_every_verdict_links_to_the_line_with_its_number():
    pattern = r'<td><a href="notebooks/(\w+).html#([\w-]+)">([^<]+)</a>.*?<td>([^<]+)'
    links = re.findall(pattern, book_page("index").html, re.DOTALL)
    assert len(set(links)) == len(links) > 35
    for page, anchor, verdict, number in links:
        (line,) = re.findall(f'<tr id="{anchor}">(.*?)</tr>', book_page(page).html, re.DOTALL)
        assert verdict in line
        assert number in line


@pytest.mark.xdist_group("pages")
def test_the_abstract_is_short_and_has_no_brackets():
    text = abstract(book_page("index").names["page"])
    assert len(text.split()) <= 200
    assert not re.search(r"[\[(]", text)


@pytest.mark.slow
def test_without_the_data_each_page_says_what_it_says_with_them(tmp_path):
    script = (
        "import pages, pathlib, sys\n"
        "for name in pages.PAGES:\n"
        "    pathlib.Path(sys.argv[1], name).write_text(pages.book_page(name).text, 'utf-8')"
    )
    offline = {"PERSPECTIVES_DATA": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script, tmp_path], env=os.environ | offline, check=True)
    note = "The data are not at hand, so this uses aggregates recorded from them. "
    assert note in (tmp_path / "spectrum_gain").read_text("utf-8")
    for name in ("index", "spectrum_gain", "spectrum_departures", "carry_over", "what_works"):
        assert (tmp_path / name).read_text("utf-8").replace(note, "") == book_page(name).text
    assert [name for name in PAGES if OTHER_RESULTS in (tmp_path / name).read_text("utf-8")] == []


def on_store(fill, tmp_path, monkeypatch):
    """Each page's text, and the coverage. A table that several pages show is computed once."""
    fill(tmp_path)
    monkeypatch.setattr(options, "RESULTS", tmp_path)
    monkeypatch.setattr(Study, "table", shared_tables())
    pages = {name: run_page(name).text for name in ON_RUNS}
    assert [name for name, page in pages.items() if re.search(r"\b(nan|None|NA)\b", page)] == []
    covered = coverage.coverage(Page({"profile": "all"}).study)
    return pages, covered.set_index("name")["status"]


@pytest.mark.slow
def test_with_more_runs_the_verdicts_follow_them(tmp_path, monkeypatch):
    pages, status = on_store(stores.more, tmp_path, monkeypatch)
    assert OTHER_RESULTS in pages["index"]
    assert "ShareREC beats Majority Concreteness reproduced (direction held" in pages["index"]
    assert "wechsel-german" in pages["index"]
    assert "indicative" not in pages["spectrum_table3"]
    assert status["spectrum/table3"] == "rerun with all layers"
    assert status["spectrum/table7"] == "partly rerun"


@pytest.mark.slow
def test_with_fewer_runs_nothing_is_claimed(tmp_path, monkeypatch):
    pages, status = on_store(stores.fewer, tmp_path, monkeypatch)
    assert OTHER_RESULTS in pages["index"]
    assert OTHER_RESULTS in pages["spectrum_table3"]
    assert "ShareREC beats Majority Concreteness not tested" in pages["index"]
    assert f"({stores.XLMR})" in pages["spectrum_table3"]
    assert status["spectrum/table3"] == "partly rerun"


@pytest.mark.slow
def test_with_no_runs_the_labels_still_speak(tmp_path, monkeypatch):
    pages, status = on_store(stores.empty, tmp_path, monkeypatch)
    assert "Our ShareREC scores (not run)" in pages["index"]
    assert "p of guideline × group reproduced, borderline" in pages["index"]
    assert (status == "not run").sum() == 12


@pytest.mark.parametrize("name", ["bias_rates", "bias_tests", "bias_agreement", "bias_firmness"])
@pytest.mark.parametrize("condition", [None, "round"])
def test_the_second_papers_pages_take_a_users_labels(name, condition, demo, tmp_path):
    labels = demo.labels.rename(columns={"group": "team"}).drop(columns="task")
    labels["round"] = labels["item"].str[-1].astype(int) % 2
    labels.to_csv(tmp_path / "labels.csv", index=False)
    shown = run_page(name, data=str(tmp_path / "labels.csv"), group="team", condition=condition)
    assert re.search(r"\b(estimate|p)\b", shown.text)
    assert not re.search("published|conservative", shown.text)


def test_other_models_keep_the_published_column_and_other_settings_drop_it():
    own_model = run_page("spectrum_table3", models="Majority,SepREC(penalty=0.5)", seeds=1).text
    assert "published 47.63" in own_model
    assert "SepREC λ=0.5 not run" in own_model
    assert "ShareREC is best" not in own_model
    longer = run_page("spectrum_table8", epochs=3, lambdas="0.5,5", seeds=1).text
    assert "λ=5.0 not run" in longer
    assert "published" not in longer


def test_an_aggregate_goes_when_its_runs_do(tmp_path):
    stores.fewer(tmp_path)
    chosen = options.Options(results_dir=tmp_path)
    all_exhibits()["spectrum/lead"].record(chosen)
    assert read_aggregate("spectrum/lead-laptop", tmp_path)["n"].tolist() == [0, 1, 1]
    for record in tmp_path.glob("runs/*/*"):
        record.unlink()
    all_exhibits()["spectrum/lead"].record(chosen)
    assert read_aggregate("spectrum/lead-laptop", tmp_path) is None


def test_every_page_ends_with_a_conclusion_and_none_points_to_a_page_that_is_not_there():
    for name, path in PAGES.items():
        source = path.read_text("utf-8")
        assert not re.search(r"^\s*assert ", source, re.MULTILINE)
        assert name == "index" or re.findall("## (.*)", source)[-1] == "Conclusion", name
    assert all((ROOT / page).with_suffix(".py").exists() for page in ADDRESSES.values())


def test_a_table_carries_its_own_csv_and_says_what_is_not_run(tmp_path):
    stores.fewer(tmp_path)
    page = Study(profile="all", results_dir=tmp_path).table("spectrum/table8")._repr_html_()
    # Six rows and three tasks. Plain SepREC has one top-layer run, on two tasks.
    assert page.count("<td>not run<") == 6 * 3 - 2
    content = base64.b64decode(re.search(r'base64,([^"]+)', page)[1])
    cells = pd.read_csv(io.BytesIO(content)).set_index(["row", "column"])
    assert cells.at[("λ=0.1", "Novelty"), "paper"] == 56.86
