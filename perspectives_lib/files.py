"""Where cached files live, and how to write files safely."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import pandas as pd
import pooch

from perspectives_lib.errors import StorageError

# The user's files that this process has read. None of them is ever written over.
_inputs: set[tuple[int, ...]] = set()


def cache_dir() -> Path:
    """The folder for downloads, frozen states and checkpoints. It is safe to delete."""
    return Path(os.environ.get("PERSPECTIVES_CACHE") or pooch.os_cache("perspectives"))


def cache_folder(name: str) -> Path:
    """A folder within the cache that can be written to."""
    return writable_folder(cache_dir() / name, "Set PERSPECTIVES_CACHE to another folder.")


def writable_folder(folder: Path | str, remedy: str = "Choose another.") -> Path:
    """Make a folder for output, and stop now if it cannot be written to."""
    folder = Path(folder).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as trial:
            trial.write(b"Is there room?")
    except OSError as error:
        cause = error.strerror
        raise StorageError(f"{folder} cannot be used as a folder: {cause}. {remedy}") from None
    return folder


def _identity(path: Path) -> tuple[int, ...]:
    """What stays the same under any link to a file or spelling of its name, until it is edited."""
    about = path.stat()
    return about.st_dev, about.st_ino, about.st_mtime_ns


def protect_input(path: Path) -> None:
    """Remember that a user's file was read, so that `atomic` refuses to write over it."""
    _inputs.add(_identity(path))


def check_not_input(*paths: Path) -> None:
    """Stop if a file that is to be written or deleted is one that was read."""
    for path in paths:
        if path.exists() and _identity(path) in _inputs:
            raise StorageError(
                f"{path} is an input, and the output would replace it. Pass another --out."
            )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block has succeeded."""
    check_not_input(path)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except StorageError:
        raise
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def as_spreadsheet_text(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""

    def guard(value: object) -> object:
        risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{value}" if risky and not re.fullmatch(r"[+-]\d+\.?\d*", str(value)) else value

    table = table.rename(columns=guard)
    texts = table.select_dtypes(exclude=["number", "bool"]).columns
    return table.assign(**{str(name): table[name].astype(object).map(guard) for name in texts})
