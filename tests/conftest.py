import os
from types import SimpleNamespace

import pytest
import torch
from hypothesis import settings

from perspectives_lib import DataUnavailableError, cli
from perspectives_lib.data import load_demo
from perspectives_lib.data.datasets.download import SOURCES, fetch_all
from perspectives_lib.files import cache_dir

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)
if torch.cuda.is_available():  # Many tests compare two runs, and CUDA adds up in any order.
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    torch.use_deterministic_algorithms(True, warn_only=True)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keep the user's downloads, and put everything else that tests cache in a scratch folder."""
    reason = None
    try:
        list(map(fetch_all, SOURCES))
    except DataUnavailableError as error:
        reason = str(error)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "PERSPECTIVES_DATA", os.environ.get("PERSPECTIVES_DATA") or str(cache_dir() / "data")
        )
        patch.setenv("PERSPECTIVES_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MPLBACKEND", "agg")
        yield reason


@pytest.fixture(scope="session")
def real_data(own_cache):
    if own_cache:
        pytest.skip(own_cache)


@pytest.fixture(scope="session")
def demo():
    return load_demo(items=80, annotators=4, noise=0)


@pytest.fixture(scope="session")
def opposed():
    """Synthetic annotators in two groups that disagree on every item."""
    data = load_demo(items=200, annotators=4, noise=0)
    disputed = data.labels.groupby("item")["label"].transform("nunique") > 1
    return data.with_labels(data.labels[disputed])


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command line in this process, for its exit status, stdout and stderr."""

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["perspectives", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code, out=out, err=err)

    return call
