"""CSV and TSV, in the encodings and with the separators that people's programs write."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from perspectives_lib.data.reading.limits import LIMITS
from perspectives_lib.data.reading.names import count_known
from perspectives_lib.data.reading.sheet import HEADER_WITHIN, Sheet, from_rows
from perspectives_lib.errors import InputError

SEPARATORS = "\t;,|"
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    """A file's text as UTF-8 without a byte-order mark, and a note if its encoding is a guess."""
    content, notes = path.read_bytes(), []
    encoding = encoding or next((name for m, name in MARKS.items() if content.startswith(m)), None)
    if encoding is None and b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        text = content.decode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not an encoding that Python knows.") from None
    except UnicodeError as error:
        try:
            text = content.decode(encoding or "cp1252")
        except UnicodeError:
            raise InputError(f"{path} cannot be decoded ({error}). Pass --encoding.") from None
        notes.append(
            f"{path} is not UTF-8, and is read as Windows-1252. If wrong, pass --encoding."
        )
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV, or give it its own suffix.")
    return text.replace("\ufeff", "").rstrip("\x1a").encode(), notes


def read_delimited(path: Path, named: Sequence[str], encoding: str | None) -> Sheet:
    """A delimited file. The separator is the one that gives a header, or else even rows."""
    content, notes = decode(path, encoding)
    csv.field_size_limit(LIMITS["characters in a cell"])
    if declared := re.match(rb'"?sep=([ -~\t])"?(?=[\r\n])', content):  # Excel's hint
        separator, content = declared[1].decode(), content[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda one: _fit(content, one, named))
    if not _fit(content, separator, named)[1]:
        separator = "\t" if path.suffix.lower() in (".tsv", ".txt") else ","
    unquoted = separator == "\t" and _one_row_a_line(content)
    rows = _split_lines(content) if unquoted else _parse(path, content, separator)
    sheet = from_rows(str(path), rows, named)
    sheet.decimal_comma, sheet.notes = separator != ",", notes + sheet.notes
    return sheet


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _fit(content: bytes, separator: str, named: Sequence[str]) -> tuple[int, int]:
    """The most column names in one of the first rows, and how many rows are equally long."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # The full parse reports it.
        rows += islice(
            filter(None, csv.reader(_lines(content), delimiter=separator)), HEADER_WITHIN
        )
    if rows and len(rows[0]) == 1 and count_known(rows[0], named):
        return 0, 0
    split = [row for row in rows if len(row) > 1]
    known = max((count_known(row, named) for row in split), default=0)
    return known, max(Counter(map(len, split)).values(), default=0)


def _one_row_a_line(content: bytes) -> bool:
    """Many TSV files have no quoting. There, a text's opening quote must not swallow rows."""
    return len({line.count("\t") for line in _lines(content) if line.strip()}) == 1


def _split_lines(content: bytes) -> Iterator[tuple[int, list[str]]]:
    def unquote(cell: str) -> str:
        whole = '"' in cell and re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
        return whole[1].replace('""', '"') if whole else cell

    for number, line in enumerate(_lines(content), start=1):
        yield number, [unquote(cell) for cell in line.split("\t")]


def _parse(path: Path, content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: a quote is misplaced or not closed, or the cell is too long "
            f'({error}). Inside a quoted cell, write "" for a quote.'
        ) from None
