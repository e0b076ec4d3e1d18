"""What is recorded for builds without the data equals what the data give."""

import pandas as pd
import pytest
from helpers import ROOT

from computed.readme import findings
from perspectives_lib.experiment import BOOK_PROFILES
from perspectives_lib.studies.aggregates import AGGREGATES, read_aggregate, write_aggregate
from perspectives_lib.studies.exhibit import all_exhibits
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.page import Page
from perspectives_lib.studies.study import record_exhibit

ON_RUNS = [name for name, e in all_exhibits().items() if e.needs_labels and not e.needs_ukp]
# In one process, they share the data and the intervals that they have computed.
pytestmark = [pytest.mark.usefixtures("real_data"), pytest.mark.xdist_group("aggregates")]


def assert_recorded(name, root):
    fresh, recorded = read_aggregate(name, root), read_aggregate(name)
    assert fresh is not None and len(fresh)
    assert recorded is not None, "Run `make aggregates`."
    pd.testing.assert_frame_equal(fresh, recorded, rtol=1e-6, obj="Run `make aggregates`:")


@pytest.mark.parametrize("name", AGGREGATES)
def test_from_the_data(name, tmp_path):
    write_aggregate(name, AGGREGATES[name](), tmp_path)
    assert_recorded(name, tmp_path)


@pytest.mark.parametrize("profile", BOOK_PROFILES)
@pytest.mark.parametrize("name", ON_RUNS)
def test_from_data_and_runs(name, profile, tmp_path):
    (tmp_path / "runs").symlink_to(Options().store.root / "runs")
    record_exhibit(name, Options(profile=profile, results_dir=tmp_path))
    if profile == "laptop" or any(tmp_path.glob("aggregates/*/*")):  # The top layer has them all.
        assert_recorded(f"{name}-{profile}", tmp_path)
    else:
        assert read_aggregate(f"{name}-{profile}") is None, "Run `make aggregates`."


def test_the_readmes_findings_are_current():
    assert findings(Page({"profile": "paper"})) in (ROOT / "README.md").read_text("utf-8"), (
        "Run `make aggregates`."
    )
