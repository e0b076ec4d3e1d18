"""CSV and TSV, in the encodings and with the separators that people's programs write."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from perspectives_lib.data.reading.limits import LIMITS
from perspectives_lib.data.reading.names import count_known
from perspectives_lib.data.reading.sheet import Sheet, from_rows
from perspectives_lib.errors import InputError

SEPARATORS = ["\t", ";", ",", "|"]
TABBED = (".tsv", ".txt")
SAMPLE = 20_000
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows writes. Its code pages for Latin letters look alike, so only the usual one is tried.
CODE_PAGES = [
    "cp1252",
    "cp1251",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "cp949",
    "gb18030",
]


def decode(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """A file's text without a byte-order mark, and a note if its encoding is a guess."""
    import chardet

    content, notes = path.read_bytes(), []
    if encoding is None:
        whole = max(len(content), 1)
        found = chardet.detect(content, max_bytes=whole, include_encodings=UNICODE + CODE_PAGES)
        encoding = found["encoding"] or "utf-8"
        if encoding.lower() not in UNICODE:
            notes.append(
                f"{path} is not UTF-8, and is read as {encoding}. If wrong, pass --encoding."
            )
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not an encoding that Python knows.") from None
    except UnicodeError as error:
        raise InputError(f"{path} cannot be decoded ({error}). Pass --encoding.") from None
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV, or give it its own suffix.")
    return text.replace("\ufeff", "").rstrip("\x1a"), notes


def read_delimited(path: Path, named: Sequence[str] | None, encoding: str | None) -> Sheet:
    """A delimited file."""
    text, notes = decode(path, encoding)
    if declared := re.match(r'"?sep=([ -~\t])"?(?=[\r\n])', text):  # Excel's hint
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text, named or ()) or (
            "\t" if path.suffix.lower() in TABBED else ","
        )
    unquoted = separator == "\t" and _one_row_a_line(text)
    rows = _split_lines(text) if unquoted else _parse(path, text, separator)
    sheet = from_rows(str(path), rows, named)
    sheet.decimal_comma, sheet.notes = separator != ",", notes + sheet.notes
    return sheet


def lines(text: str) -> Iterator[str]:
    """With their ends. `str.splitlines` would also split at characters that a text may hold."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))


def _separator(text: str, named: Sequence[str]) -> str | None:
    """None for a table of one column, whose texts may hold anything."""
    from clevercsv import Detector

    header = next(lines(text.lstrip()), "").strip().strip('"')
    if count_known([header], named):
        return None
    dialect = Detector().detect(text[:SAMPLE], delimiters=SEPARATORS)
    return dialect.delimiter if dialect else None


def _one_row_a_line(text: str) -> bool:
    """Many TSV files have no quoting. There, a text's opening quote must not swallow rows."""
    return len({line.count("\t") for line in lines(text) if line.strip()}) == 1


def _split_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    def unquote(cell: str) -> str:
        whole = '"' in cell and re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
        return whole[1].replace('""', '"') if whole else cell

    for number, line in enumerate(lines(text), start=1):
        yield number, [unquote(cell) for cell in line.split("\t")]


def _parse(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    start, usual_limit = 1, csv.field_size_limit(LIMITS["characters in a cell"])
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: a quote is misplaced or not closed, or the cell is too long "
            f'({error}). Inside a quoted cell, write "" for a quote.'
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
