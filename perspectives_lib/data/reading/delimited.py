"""CSV and TSV, in the encodings and with the separators that people's programs write."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from perspectives_lib.data.reading.names import HEADER_WITHIN, count_known
from perspectives_lib.data.reading.sheet import Header, Rows, Sheet, from_rows
from perspectives_lib.errors import LIMITS, InputError

SEPARATORS = ["\t", ";", ",", "|"]
NO_SEPARATOR = "\ufeff"  # No decoded text holds it.
SAMPLE = 20_000


def decode(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """A file's text without a byte-order mark, and a note if its encoding is a guess."""
    from chardet import EncodingEra, detect

    content, notes = path.read_bytes(), []
    if encoding is None:
        found = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
        encoding = found["encoding"] or "utf-8"
        if not encoding.lower().startswith(("ascii", "utf")):
            notes = [f"{path} is not UTF-8, and is read as {encoding}. If wrong, pass --encoding."]
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not an encoding that Python knows.") from None
    except UnicodeError as error:
        raise InputError(f"{path} cannot be decoded ({error}). Pass --encoding.") from None
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV, or give it its own suffix.")
    return text.replace("\ufeff", "").rstrip("\x1a"), notes


def read_delimited(path: Path, named: Header, encoding: str | None, are_texts: bool) -> Sheet:
    """A delimited file. If its rows `are_texts`, it may be one column that holds any character."""
    text, notes = decode(path, encoding)
    if declared := re.match(r'"?sep=([ -~\t])"?(?=[\r\n])', text):  # Excel's hint
        separator, text = declared[1], text[declared.end() :]
    else:
        usual = "\t" if path.suffix.lower() in (".tsv", ".txt") else ","
        separator = _separator(text, named or (), are_texts) or usual
    sheet = from_rows(str(path), _parse(path, text, separator), named)
    sheet.decimal_comma, sheet.notes = separator != ",", notes + sheet.notes
    return sheet


def lines(text: str) -> Iterator[str]:
    """A text's lines with their ends. `str.splitlines` also splits at what a cell may hold."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))


def _separator(text: str, named: Sequence[str], are_texts: bool) -> str | None:
    """Texts are one column if the first line is, and no line below looks more like a header."""
    from clevercsv import Detector

    top = [re.split("[\t;,|]", line) for line in islice(lines(text.lstrip()), HEADER_WITHIN)]
    names = [count_known(cells, named) for cells in top]
    if are_texts and top and len(top[0]) == 1 and names[0] == max(names):
        return NO_SEPARATOR
    dialect = Detector().detect(text[:SAMPLE], delimiters=SEPARATORS)
    return dialect.delimiter if dialect else None


def _is_unquoted(text: str, separator: str) -> bool:
    """Whether a quote that opens a cell is part of its text, as in many TSVs and lists of texts.

    The first cell that is not plainly quoted decides. It is text if it goes on after its closing
    quote, or if its line and the next hold too many tabs to be one row.
    """
    if separator not in ("\t", NO_SEPARATOR) or '"' not in text:
        return False
    opened = re.compile(rf'(?:^|{separator}) *"(?:[^"]|"")*+(?:(" *[^{separator}\r\n ])|\Z)')
    most_tabs = max(line.count("\t") for line in islice(lines(text), HEADER_WITHIN))
    for line, following in pairwise([*filter(str.strip, lines(text)), ""]):
        if found := opened.search(line):
            is_closed = found[1] is not None
            return is_closed or not following or (line + following).count("\t") > most_tabs
    return False


def _parse(path: Path, text: str, separator: str) -> Rows:
    quoting: Any = csv.QUOTE_NONE if _is_unquoted(text, separator) else csv.QUOTE_MINIMAL
    reader = csv.reader(
        lines(text), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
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
