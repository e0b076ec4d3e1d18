"""Choose a file's reader by its suffix; and the two binary formats, xlsx and Parquet."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

import pandas as pd

from perspectives_lib.data.reading.delimited import read_delimited
from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import count_known, listing
from perspectives_lib.data.reading.records import read_json
from perspectives_lib.data.reading.sheet import HEADER_WITHIN, Sheet, as_text, from_frame, from_rows
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import protect_input

Source: TypeAlias = Path | str | pd.DataFrame


def read_sheet(
    source: Source, named: Sequence[str] | None, *, encoding: str | None, sheet: str | None = None
) -> Sheet:
    """Any source's cells. The `named` columns help to find the header; None says it has none."""
    if isinstance(source, pd.DataFrame):
        found = from_frame("The DataFrame", source)
    else:
        path = Path(source).expanduser()
        try:
            found = _read_file(path, named, encoding, sheet)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    if found.cells.empty:
        raise InputError(f"{found.name} has a header and no rows.")
    blank = [c for c in found.columns if c.startswith("Unnamed: ") and not found.cells[c].any()]
    found.cells = found.cells.drop(columns=blank)
    return found


def _read_file(
    path: Path, named: Sequence[str] | None, encoding: str | None, sheet: str | None
) -> Sheet:
    protect_input(path)
    check_limit(path, "bytes", path.stat().st_size)
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            return _read_workbook(path, named, sheet)
        case ".parquet" | ".pq":
            return _read_parquet(path)
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(path, encoding)
        case ".xls" | ".ods" | ".zip" | ".gz":
            raise InputError(f"{path} is not CSV, TSV, xlsx, Parquet or JSON. Save it as one.")
    return read_delimited(path, named, encoding)


def _read_parquet(path: Path) -> Sheet:
    from pyarrow import ArrowException, parquet

    try:
        about = parquet.read_metadata(path)
        check_limit(path, "cells", about.num_rows * about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_limit(path, "bytes", sum(group.total_byte_size for group in groups))
        return from_frame(str(path), pd.read_parquet(path, dtype_backend="numpy_nullable"))
    except ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}).") from None


def _read_workbook(path: Path, named: Sequence[str] | None, title: str | None) -> Sheet:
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
        known[sheet.title] = max((count_known(row, named) + any(row) for row in top), default=0)
    best = [title for title, count in known.items() if count == max(known.values())]
    if len(best) > 1 and known[best[0]]:
        raise InputError(f"{path}: the sheets {listing(best)} are alike. Pass --sheet.")
    return best[0]


def _rows(values: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    """A formula gives its stored value. One without a value, such as a label "=1+1", is text."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, rows in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
        check_limit("The sheet", "cells", number * len(rows[0]))
        pairs = zip(*rows, strict=True)
        cells = [b if a.value is None and a.data_type == "n" else a for a, b in pairs]
        yield number, [as_text(cell.value) for cell in cells]
