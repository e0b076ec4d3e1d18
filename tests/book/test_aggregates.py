"""What is recorded for builds without the data equals what the data give."""

import json

import pandas as pd
import pytest
from helpers import ROOT
from pages import PAGES, book_page
from record_aggregates import OUTSIDE_NOTEBOOKS, entry

from computed.readme import findings
from perspectives_lib.studies import Study
from perspectives_lib.studies.aggregates import read_aggregate
from perspectives_lib.studies.notebook import Notebook
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.studies.study import IN_NOTEBOOKS, all_exhibits

REMEDY = "Run `make aggregates`."
ON_UKP = [name for name, exhibit in all_exhibits().items() if exhibit.needs_ukp]
pytestmark = [pytest.mark.usefixtures("real_data"), pytest.mark.xdist_group("pages")]


def names_in(root):
    folder = root / "aggregates"
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob("*/*")}


def of_pages():
    """Each notebook's exhibits, with the notebook."""
    pages = {name: book_page(name).names.get("page") for name in PAGES}
    return [(name, one) for name, page in pages.items() if page for one in page.exhibits.values()]


def record_notebooks(root):
    for _, exhibit in of_pages():
        if exhibit.name not in ON_UKP:
            exhibit.record(Options(profile="all", results_dir=root))


def check_current(root):
    for name in names_in(root):
        fresh, kept = read_aggregate(name, root), read_aggregate(name)
        pd.testing.assert_frame_equal(fresh, kept, rtol=1e-6, obj=f"{REMEDY} {name}")


def test_the_notebooks_aggregates_are_current(tmp_path):
    record_notebooks(tmp_path)
    assert len(names_in(tmp_path)) > 60
    check_current(tmp_path)


@pytest.mark.slow
def test_every_aggregate_is_current_and_none_is_left_over(tmp_path):
    (tmp_path / "runs").symlink_to(RESULTS / "runs")
    record_notebooks(tmp_path)
    for exhibit in OUTSIDE_NOTEBOOKS:
        exhibit.record(Options(profile="all", results_dir=tmp_path))
    recorded = {name for name in names_in(RESULTS) if name.rpartition("-")[0] not in ON_UKP}
    assert names_in(tmp_path) == recorded, REMEDY
    check_current(tmp_path)


def test_every_table_of_a_notebook_is_listed_under_that_notebook():
    listed = {one["name"]: one for one in json.loads(IN_NOTEBOOKS.read_bytes())}
    assert listed == {one.name: entry(notebook, one) for notebook, one in of_pages()}, REMEDY
    assert len(ON_UKP) == 7


def test_a_notebook_runs_only_as_far_as_the_table_that_is_asked_for():
    notebook = Notebook("spectrum_data", Options())
    assert list(notebook.exhibits(until="spectrum/table1")) == ["spectrum/table1"]
    assert list(notebook.exhibits(until="spectrum/table2"))[1:] == ["spectrum/table2"]


def test_reproducing_a_notebooks_table_trains_only_its_own_runs(tmp_path):
    study = Study(seeds=1, results_dir=tmp_path)
    specs, _ = study.missing(study.trainable("spectrum/batch-size"))
    assert sorted((spec.architecture.name, spec.batch_size) for spec in specs) == [
        ("Majority", 2),
        ("Majority", 8),
    ]


def test_a_table_of_a_notebook_follows_the_seeds_that_are_asked_for():
    table = Study(seeds=1).table("spectrum/table8-gaps")
    scores = Study(seeds=1).table("spectrum/table8").matrix()
    expected = (scores - scores.loc["λ=0.0"]).loc[table.matrix().index]
    pd.testing.assert_frame_equal(table.matrix(), expected, atol=1e-6)
    assert not table.recorded


def test_the_readmes_findings_are_current():
    page = book_page("index").names["page"]
    assert findings(page) in (ROOT / "README.md").read_text("utf-8"), REMEDY
