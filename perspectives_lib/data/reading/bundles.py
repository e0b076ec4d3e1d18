"""Folders and zips, which stand for the tables in them."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.errors import InputError

TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet")
POTATO = "annotated_instances.*"


@contextmanager
def unpacked(source: Source) -> Iterator[Sequence[Source]]:
    """The tables of a folder or a zip; or any other source by itself."""
    if not isinstance(source, str | Path):
        yield [source]
    elif (path := Path(source).expanduser()).is_dir():
        yield _tables_in(path, path)
    elif path.suffix.lower() == ".zip" and path.exists():
        with TemporaryDirectory() as scratch:
            folder = Path(scratch) / path.name
            _extract(path, folder)
            try:
                yield _tables_in(folder, path)
            except InputError as error:
                raise InputError(str(error).replace(str(folder), str(path))) from None
    else:
        yield [source]


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, "bytes", sum(part.file_size for part in archive.infolist()))
            archive.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path} is not a whole zip that can be opened ({error}).") from None


def _tables_in(folder: Path, name: Path) -> list[Path]:
    """Those nearest the top. Potato's folder also holds logs, and each user's part once more."""
    for pattern in (POTATO, "*"):
        found = [
            path
            for path in sorted(folder.rglob(pattern))
            if path.suffix.lower() in TABLES and not path.name.startswith((".", "~$"))
        ]
        if found:
            depth = min(len(path.parts) for path in found)
            return [path for path in found if len(path.parts) == depth]
    raise InputError(f"{name} holds no CSV, TSV, xlsx, Parquet or JSON file.")
