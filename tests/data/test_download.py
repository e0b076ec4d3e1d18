import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from perspectives_lib import DataUnavailableError, InputError
from perspectives_lib.data.datasets.download import Source

CONTENT = b"item,label\n1,yes\n"
SUMS = {"rows.csv": hashlib.sha256(CONTENT).hexdigest()}


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    monkeypatch.delenv("PERSPECTIVES_DATA")
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return tmp_path / "cache" / "data" / "set"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "rows.csv").write_bytes(CONTENT)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Source("set", f"http://127.0.0.1:{server.server_port}/", SUMS)
        server.shutdown()


def test_a_file_is_downloaded_once(source, tmp_path):
    assert source.fetch("rows.csv").read_bytes() == CONTENT
    (tmp_path / "rows.csv").unlink()
    assert source.fetch("rows.csv").read_bytes() == CONTENT


def test_a_wrong_download_is_not_kept(source, tmp_path, downloads):
    (tmp_path / "rows.csv").write_bytes(b"other")
    with pytest.raises(InputError, match="wrong checksum") as error:
        source.fetch("rows.csv")
    assert f"put it at {downloads / 'rows.csv'}" in str(error.value)
    assert not list(downloads.iterdir())


def test_without_a_network_the_message_says_which_file_goes_where(downloads):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        with pytest.raises(DataUnavailableError) as error:
            Source("set", url, SUMS).fetch("rows.csv")
    assert f"Download {url}rows.csv and put it at {downloads / 'rows.csv'}" in str(error.value)


def test_own_folder_is_checked_and_never_downloaded_into(source, tmp_path, monkeypatch):
    monkeypatch.setenv("PERSPECTIVES_DATA", str(tmp_path / "own"))
    with pytest.raises(DataUnavailableError, match="not in PERSPECTIVES_DATA"):
        source.fetch("rows.csv")
    (tmp_path / "own" / "set").mkdir(parents=True)
    (tmp_path / "own" / "set" / "rows.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match="has the wrong checksum"):
        source.fetch("rows.csv")
