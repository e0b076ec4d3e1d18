"""Find the tables in a source, and choose each one's reader. xlsx and Parquet are read here."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

import pandas as pd

from perspectives_lib.data.reading.delimited import read_delimited
from perspectives_lib.data.reading.names import HEADER_WITHIN, TWIN, count_known, listing
from perspectives_lib.data.reading.records import from_objects, read_json
from perspectives_lib.data.reading.sheet import Header, Sheet, as_text, from_frame, from_rows
from perspectives_lib.errors import LIMITS, InputError, NoLabelsError, check_choice, check_limit
from perspectives_lib.files import protect_input

Source: TypeAlias = Path | str | pd.DataFrame
TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet")


def read_sheets(source: Source, named: Header, notes: list[str], **options: Any) -> Iterator[Sheet]:
    """The tables of a folder or a zip, less the empty ones; or any other source's one table."""
    path = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    if path is None or not (path.is_dir() or path.suffix.lower() == ".zip"):
        yield read_sheet(source, named, **options)
        return
    with TemporaryDirectory() as scratch:
        folder, size = path if path.is_dir() else _unzipped(path, Path(scratch)), 0
        for file in _tables_in(folder, path):
            name = str(path / file.relative_to(folder))
            try:
                sheet = replace(read_sheet(file, named, **options), name=name)
            except NoLabelsError:
                notes.append(f"{name} is empty, and is skipped.")
            except InputError as error:
                raise InputError(str(error).replace(str(file), name)) from None
            else:
                size += _size(sheet) if folder != path else 0
                check_limit(path, "bytes", size)
                yield sheet


def _unzipped(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, "bytes", sum(part.file_size for part in archive.infolist()))
            archive.extractall(folder)
    except (zipfile.BadZipFile, OSError, RuntimeError) as error:
        raise InputError(f"{path} is not a whole zip that can be opened ({error}).") from None
    protect_input(path)
    return folder


def _tables_in(folder: Path, name: Path) -> list[Path]:
    """The tables nearest the top; but in Potato's folder, only those with its labels."""
    tables = list(filter(_may_hold_labels, sorted(folder.rglob("*"))))
    for start in ("annotated_instances.", "user_state.json", ""):
        if found := [path for path in tables if path.name.lower().startswith(start)]:
            depth = min(len(path.parts) for path in found)
            return [path for path in found if len(path.parts) == depth]
    raise InputError(f"{name} holds no CSV, TSV, xlsx, Parquet or JSON file.")


def _may_hold_labels(path: Path) -> bool:
    """Hidden files, Potato's surveys and the tables of our own reports do not."""
    report = re.match(r"(audit|compare|transfer)-", path.name)
    is_ours = report and path.with_name(f"{report[1]}.html").exists()
    is_other = path.name.startswith((".", "~$", "phase_responses."))
    return path.suffix.lower() in TABLES and not (is_ours or is_other)


def read_sheet(source: Source, named: Header, **options: Any) -> Sheet:
    """One table's cells. The `options` are `encoding`, a workbook's `sheet`, and `are_texts`."""
    if isinstance(source, pd.DataFrame):
        found = from_frame("The DataFrame", source)
    else:
        try:
            with warnings.catch_warnings(action="ignore"):  # Such as of a workbook's styles.
                found = _read_file(Path(source).expanduser(), named, **options)
        except OSError as error:
            raise InputError(f"{source} cannot be read: {error.strerror or error}.") from None
        check_limit(source, "bytes", _size(found))
    if found.cells.empty:
        raise NoLabelsError(f"{found.name} has a header and no rows.")
    if twins := [name for name in found.columns if TWIN.search(name)]:
        found.notes.append(f"{found.name}: columns that share a title are {listing(twins, 2)}.")
    blank = [c for c in found.columns if c.startswith("Unnamed: ") and not found.first_filled(c)]
    return found.with_cells(found.cells.drop(columns=blank))


def _read_file(
    path: Path, named: Header, encoding: str | None, sheet: str = "", are_texts: bool = False
) -> Sheet:
    protect_input(path)
    check_limit(path, "bytes", path.stat().st_size)
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            return _read_workbook(path, named, sheet)
        case ".parquet" | ".pq":
            return _read_parquet(path)
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(path, named or (), encoding)
        case ".xls" | ".ods" | ".zip" | ".gz":
            raise InputError(f"{path} is not CSV, TSV, xlsx, Parquet or JSON. Save it as one.")
    return read_delimited(path, named, encoding, are_texts)


def _size(sheet: Sheet) -> int:
    return sum(map(len, sheet.cells.to_numpy().flat))


def _read_parquet(path: Path) -> Sheet:
    from pyarrow import ArrowException, parquet, types

    try:
        _check_decoded_size(path)
        if any(types.is_struct(kind) for kind in parquet.read_schema(path).types):
            records = enumerate(parquet.read_table(path).to_pylist(), start=1)
            return from_objects(path, records, "row")
        return from_frame(str(path), pd.read_parquet(path, dtype_backend="numpy_nullable"))
    except ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}).") from None


def _check_decoded_size(path: Path) -> None:
    """Parquet stores a repeated text once, so measure its texts without writing them out."""
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    check_limit(path, "cells", sum(chunk.num_values for chunk in chunks))
    check_limit(path, "bytes", sum(chunk.total_uncompressed_size for chunk in chunks))
    # Texts that are stored as differences cannot be read as a dictionary, so take few at a time.
    deltas = [chunk for chunk in chunks if any("DELTA" in name for name in chunk.encodings)]
    paths = {chunk.path_in_schema for chunk in chunks} - {chunk.path_in_schema for chunk in deltas}
    rows = min([256, *(LIMITS["bytes"] // chunk.total_uncompressed_size for chunk in deltas)])
    with parquet.ParquetFile(path, read_dictionary=paths) as file:
        size = 0
        for batch in file.iter_batches(rows):
            size += sum(map(_decoded_bytes, batch.columns))
            check_limit(path, "bytes", size)


def _decoded_bytes(values: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(values.type):
        lengths = compute.binary_length(values.dictionary).take(values.indices)
        return compute.sum(lengths).as_py() or 0
    if types.is_struct(values.type):
        return sum(map(_decoded_bytes, values.flatten()))
    return _decoded_bytes(values.values) if types.is_nested(values.type) else values.nbytes


def _read_workbook(path: Path, named: Header, title: str | None) -> Sheet:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file:
            check_limit(path, "bytes", sum(p.file_size for p in zipfile.ZipFile(file).infolist()))
            books = [load_workbook(file, read_only=True, data_only=flag) for flag in (True, False)]
            title = title or _likely_sheet(path, books[0], named or ())
            check_choice(f"For {path}, --sheet", title, books[0].sheetnames)
            sheet = from_rows(str(path), _rows(*(book[title] for book in books)), named, "row")
    except (zipfile.BadZipFile, KeyError, ParseError) as error:
        raise InputError(f"{path} is not a whole xlsx workbook ({error}).") from None
    if len(books[0].sheetnames) > 1:
        sheet.notes.append(f"{path}: only the sheet {title!r} is read. --sheet picks another.")
    sheet.decimal_comma = True
    return sheet


def _likely_sheet(path: Path, book: Any, named: Sequence[str]) -> str:
    known = {}
    for sheet in book.worksheets:
        top = [[*map(as_text, r)] for r in sheet.iter_rows(1, HEADER_WITHIN, values_only=True)]
        if any(map(any, top)):
            known[sheet.title] = max(count_known(row, named) for row in top)
    best = [title for title, count in known.items() if count == max(known.values())]
    if len(best) > 1:
        raise InputError(f"{path}: the sheets {listing(best)} are alike. Pass --sheet.")
    return best[0] if best else book.sheetnames[0]


def _rows(values: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    """A formula gives its stored value. One without a value, such as a label "=1+1", is text."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, rows in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
        check_limit("The sheet", "cells", number * len(rows[0]))
        pairs = zip(*rows, strict=True)
        cells = [b if a.value is None and a.data_type == "n" else a for a, b in pairs]
        yield number, [as_text(cell.value) for cell in cells]
