"""What is recorded for builds without the data equals what the data give."""

import json

import pandas as pd
import pytest
from helpers import ROOT
from pages import PAGES, book_page

from computed.missing import MISSING
from computed.readme import findings
from perspectives_lib.studies import Study
from perspectives_lib.studies.aggregates import read_aggregate
from perspectives_lib.studies.exhibit import EXHIBITS
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.studies.study import IN_NOTEBOOKS, all_exhibits

REMEDY = "Run `make aggregates`."
pytestmark = [pytest.mark.usefixtures("real_data"), pytest.mark.xdist_group("pages")]


def names_in(root):
    folder = root / "aggregates"
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob("*/*")}


def of_pages():
    pages = (book_page(name).names.get("page") for name in PAGES)
    return [exhibit for page in pages if page for exhibit in page.exhibits]


def check_current(root):
    for name in names_in(root):
        fresh, kept = read_aggregate(name, root), read_aggregate(name)
        pd.testing.assert_frame_equal(fresh, kept, rtol=1e-6, obj=f"{REMEDY} {name}")


def test_the_notebooks_aggregates_are_current(tmp_path):
    for exhibit in of_pages():
        exhibit.record(Options(profile="all", results_dir=tmp_path))
    assert len(names_in(tmp_path)) >= len(json.loads(IN_NOTEBOOKS.read_bytes())) > 0
    check_current(tmp_path)


@pytest.mark.slow
def test_every_aggregate_is_current_and_none_is_left_over(tmp_path):
    (tmp_path / "runs").symlink_to(RESULTS / "runs")
    all_exhibits()
    of_studies = [one for one in EXHIBITS.values() if one.needs_labels and not one.needs_ukp]
    for exhibit in [*of_studies, *of_pages(), MISSING]:
        exhibit.record(Options(profile="all", results_dir=tmp_path))
    on_ukp = tuple(one.name for one in EXHIBITS.values() if one.needs_ukp)
    recorded = {name for name in names_in(RESULTS) if name.rpartition("-")[0] not in on_ukp}
    assert names_in(tmp_path) == recorded, REMEDY
    check_current(tmp_path)


def test_every_table_of_a_notebook_is_listed_under_that_notebook():
    listed = {one["name"]: one["notebook"] for one in json.loads(IN_NOTEBOOKS.read_bytes())}
    pages = {name: book_page(name).names.get("page") for name in PAGES}
    found = {one.name: name for name, page in pages.items() if page for one in page.exhibits}
    assert listed == found, REMEDY


def test_a_table_of_a_notebook_follows_the_seeds_that_are_asked_for():
    table = Study(seeds=1).table("spectrum/table8-gaps")
    scores = Study(seeds=1).table("spectrum/table8").matrix()
    expected = (scores - scores.loc["λ=0.0"]).loc[table.matrix().index]
    pd.testing.assert_frame_equal(table.matrix(), expected, atol=1e-6)
    assert not table.recorded


def test_the_readmes_findings_are_current():
    page = book_page("index").names["page"]
    assert findings(page) in (ROOT / "README.md").read_text("utf-8"), REMEDY
