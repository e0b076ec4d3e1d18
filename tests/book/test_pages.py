"""The pages run on any store, and say what its runs show."""

import ast
import base64
import io
import re
from functools import cache

import jupytext
import matplotlib.pyplot as plt
import pandas as pd
import pytest
import stores
from helpers import ROOT

from computed import coverage
from computed.pages import ADDRESSES
from perspectives_lib.studies import Study, options
from perspectives_lib.studies.aggregates import read_aggregate
from perspectives_lib.studies.study import record_exhibit

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.py"))
PROSE = [ROOT / "book" / f"{name}.md" for name in ("index", "coverage", "discussion")]
# The other notebooks read the same labels whatever the store holds.
ON_RUNS = [
    path
    for path in NOTEBOOKS
    if re.search("_table|gain|use|beyond|diff|transfer|works|carry", path.stem)
]
pytestmark = pytest.mark.usefixtures("real_data")


def run_page(path, cells):
    """Run those of a page's cells that match a pattern, and give all that they show."""
    names, shown = {}, []
    for cell in jupytext.read(path).cells:
        if cell.cell_type == "code" and re.search(cells, cell.source):
            statements = ast.parse(cell.source).body
            last = statements.pop() if isinstance(statements[-1], ast.Expr) else None
            exec(compile(ast.Module(statements, []), path, "exec"), names)
            if last and (value := eval(ast.unparse(last), names)) is not None:
                shown.append(value._repr_html_() if hasattr(value, "_repr_html_") else value)
    plt.close("all")
    return "\n".join(shown)


def run_pages(paths, root, monkeypatch, cells=""):
    """Each page's output by its name. A table that several pages show is computed once."""
    monkeypatch.setattr(options, "RESULTS", root)
    study, read = Study(profile="all"), Study._read
    once = cache(lambda name: read(study, name))
    monkeypatch.setattr(Study, "_read", lambda self, name: once(name))
    return {path.stem: run_page(path, cells) for path in paths}


def text(page):
    return re.sub("<[^>]+>", "", page)


def on_store(fill, tmp_path, monkeypatch):
    fill(tmp_path)
    pages = run_pages(PROSE + ON_RUNS, tmp_path, monkeypatch)
    assert [
        name for name, page in pages.items() if re.search(r"\b(nan|None|NA)\b", text(page))
    ] == []
    status = coverage.coverage(Study(profile="all")).set_index("name")["status"]
    return {name: text(page) for name, page in pages.items()}, status


def test_with_more_runs_the_verdicts_follow_them(tmp_path, monkeypatch):
    pages, status = on_store(stores.more, tmp_path, monkeypatch)
    assert "Its large lead over Majority: reproduced.**" in pages["index"]
    assert "German task: reproduced.**" in pages["index"]
    assert "Our Majority scores below the paper's" in pages["index"]
    assert "What they do to it has not been run." in pages["index"]
    assert "wechsel-german` on Concreteness" in pages["index"]
    assert "indicative" not in pages["spectrum_table3"]
    assert status["spectrum/table3"] == "rerun with all layers"
    assert status["spectrum/table7"] == "partly rerun"


def test_with_fewer_runs_nothing_is_claimed(tmp_path, monkeypatch):
    pages, status = on_store(stores.fewer, tmp_path, monkeypatch)
    assert "Its large lead over Majority: not tested.**" in pages["index"]
    assert "(top layer, 1 seed)" in pages["index"]
    assert "not tested.** The two models have no runs that can be paired." in pages["index"]
    assert f"({stores.XLMR})" in pages["spectrum_table3"]
    assert "Concreteness Min: ShareREC minus Majority" not in pages["spectrum_table4"]
    assert status["spectrum/table3"] == "partly rerun"


@pytest.mark.slow
def test_with_no_runs_the_labels_still_speak(tmp_path, monkeypatch):
    pages, status = on_store(stores.empty, tmp_path, monkeypatch)
    assert "ShareREC has not been run." in pages["index"]
    assert "The main claim: reproduced." in pages["index"]
    assert "the verdicts on Heinisch et al. are 24 not tested." in pages["discussion"]
    assert (status == "not run").sum() == 12


def test_an_aggregate_goes_when_its_runs_do(tmp_path):
    stores.fewer(tmp_path)
    chosen = options.Options(results_dir=tmp_path)
    record_exhibit("spectrum/lead", chosen)
    assert read_aggregate("spectrum/lead-laptop", tmp_path)["n"].tolist() == [0, 1, 1]
    for record in tmp_path.glob("runs/*/*"):
        record.unlink()
    record_exhibit("spectrum/lead", chosen)
    assert read_aggregate("spectrum/lead-laptop", tmp_path) is None


def test_every_verdict_links_to_the_line_with_its_number_and_interval(monkeypatch):
    with_claims = [path for path in NOTEBOOKS if "study.claims(" in path.read_text("utf-8")]
    cells = r"\Aprofile =|Study\(|study\.claims\(|linked"
    pages = run_pages([PROSE[0], *with_claims], options.RESULTS, monkeypatch, cells)
    claims = pd.concat(Study(profile="all").claims(name).frame for name in ("spectrum", "bias"))
    links = re.findall(r'<td><a href="notebooks/(\w+).html#([\w-]+)">', pages["index"])
    assert len(set(links)) == len(claims)
    for (page, anchor), claim in zip(links, claims.itertuples(), strict=True):
        (line,) = re.findall(f'<tr id="{anchor}">(.*?)</tr>', pages[page], re.DOTALL)
        assert claim.verdict in line
        if pd.notna(claim.ours):
            shown = re.search(r"<td>(\S+) \[(\S+),\s(\S+)\]", line).groups()
            wanted = claim.ours, claim.low, claim.high
            assert tuple(map(float, shown)) == pytest.approx(wanted, abs=0.0051)
    in_abstract = re.findall(r'href="notebooks/(\w+).html#([\w-]+)"', pages["index"])
    assert set(in_abstract) == set(links)


def test_no_page_hides_a_check_or_points_to_a_page_that_is_not_there():
    for path in PROSE + NOTEBOOKS:
        assert not re.search(r"^\s*assert |is_the_books", path.read_text("utf-8"), re.MULTILINE)
    assert all((ROOT / page).with_suffix(".py").exists() for page in ADDRESSES.values())


def test_a_table_carries_its_own_csv_and_says_what_is_not_run(tmp_path):
    stores.fewer(tmp_path)
    page = Study(profile="all", results_dir=tmp_path).table("spectrum/table8")._repr_html_()
    # Six rows, three tasks and two profiles. Plain SepREC has one top-layer run, on two tasks.
    assert page.count("<td>not run</td>") == 6 * 3 * 2 - 2
    content = base64.b64decode(re.search(r'base64,([^"]+)', page)[1])
    cells = pd.read_csv(io.BytesIO(content)).set_index(["row", "column"])
    assert cells.at[("λ=0.1", "Novelty"), "paper"] == 56.86
