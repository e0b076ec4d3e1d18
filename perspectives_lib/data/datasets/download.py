"""The studies' data files: read from `PERSPECTIVES_DATA`, or downloaded from a pinned commit."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.files import cache_dir, cache_folder

TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Source:
    """Files under one address, with their SHA-256 sums, and the folder they are kept in."""

    folder: str
    url: str
    sha256: dict[str, str]

    def fetch(self, name: str) -> Path:
        """The checked file. With `PERSPECTIVES_DATA` set, nothing is downloaded."""
        own = os.environ.get("PERSPECTIVES_DATA")
        path = (Path(own) if own else cache_dir() / "data") / self.folder / name
        remedy = f"Download {self.url}{name} and put it at {path}."
        if path.is_file():
            if pooch.file_hash(str(path)) != self.sha256[name]:
                raise InputError(f"{path} has the wrong checksum. {remedy}")
            return path
        if own:
            raise DataUnavailableError(f"{name} is not in PERSPECTIVES_DATA. {remedy}")
        cache_folder("data")
        try:
            pooch.retrieve(
                self.url + name,
                self.sha256[name],
                fname=name,
                path=path.parent,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
            )
        except OSError as error:
            cause = type(error).__name__
            raise DataUnavailableError(f"{name} was not downloaded ({cause}). {remedy}") from None
        except ValueError:
            raise InputError(f"The download of {name} has the wrong checksum. {remedy}") from None
        return path


# By folder. A corpus's files are listed in the order of its splits.
_PINNED = json.loads(Path(__file__).with_name("sources.json").read_text(encoding="utf-8"))
SOURCES = {folder: Source(folder, **about) for folder, about in _PINNED.items()}


def fetch_all(folder: str) -> list[Path]:
    """A corpus's checked files."""
    return list(map(SOURCES[folder].fetch, SOURCES[folder].sha256))
