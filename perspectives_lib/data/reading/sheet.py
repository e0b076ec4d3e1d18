"""A table of text cells that remembers where each row came from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from sys import intern

import numpy as np
import pandas as pd

from perspectives_lib.data.reading.limits import check_limit
from perspectives_lib.data.reading.names import count_known
from perspectives_lib.errors import InputError

Rows = Iterable[tuple[int, list[str]]]
HEADER_WITHIN = 30


@dataclass
class Sheet:
    """Stripped strings, "" where empty. The index holds the `unit` ("line" or "row") numbers."""

    name: str
    cells: pd.DataFrame
    unit: str = "line"
    decimal_comma: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)


def as_text(value: object) -> str:
    """A typed cell as text. A whole number that was stored as a float loses its ".0"."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | dict | np.ndarray):
        return str(list(value))
    if pd.isna(value):
        return ""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value)


def from_frame(name: str, frame: pd.DataFrame) -> Sheet:
    """A DataFrame's cells. A named index counts as columns."""
    check_limit(name, "cells", frame.size)
    named = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(named) if named else frame
    columns = {}
    for title, (_, values) in zip(_titles(name, list(frame)), frame.items(), strict=True):
        codes, distinct = pd.factorize(values.map(as_text) if values.dtype == object else values)
        columns[title] = np.array([*map(as_text, distinct), ""], object)[codes]
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(frame) + 1), dtype=object)
    return Sheet(name, cells[(cells != "").any(axis=1)], "row")


def from_rows(name: str, rows: Rows, named: Sequence[str], unit: str = "line") -> Sheet:
    """Find the header below any title rows, and read the rows under it. Blank rows are skipped."""
    filled = _filled(rows)
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        raise InputError(f"{name} is empty.")
    at = _header_position([cells for _, cells in top], named)
    start, header = top[at]
    titles, numbers, flat, repeats = _titles(name, header), [], [], 0
    for number, cells in chain(top[at + 1 :], filled):
        if any(cells[len(header) :]):
            raise InputError(
                f"{name}, {unit} {number}: {len(cells)} cells under a header of {len(header)}. "
                "Name every column, and quote any text that holds the separator."
            )
        if cells == header:
            repeats += 1
            continue
        numbers.append(number)
        flat += cells[: len(header)] + [""] * (len(header) - len(cells))
        check_limit(name, "cells", len(flat))
    grid = np.array(flat, object).reshape(len(numbers), len(header))
    sheet = Sheet(name, pd.DataFrame(grid, numbers, titles, dtype=object), unit)
    if at:
        sheet.notes.append(f"{name}: the header is {unit} {start}; what is above it is skipped.")
    if repeats:
        sheet.notes.append(f"{name}: skipped {repeats} repeats of the header.")
    return sheet


def _filled(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    for number, row in rows:
        cells = [intern(cell.strip()) for cell in row]  # A long table repeats most of its strings.
        if any(cells):
            yield number, cells


def _header_position(top: list[list[str]], named: Sequence[str]) -> int:
    """The first of the fullest rows, unless an earlier or later one has more column names."""
    widths = [sum(map(bool, cells)) for cells in top]
    least = min(max(widths), max(max(widths) // 2, 2))
    scores = [
        (count_known(cells, named) * (width >= least), width >= max(max(widths) - 1, least))
        for cells, width in zip(top, widths, strict=True)
    ]
    first_full = next(at for at, (_, full) in enumerate(scores) if full)
    # One word such as "text" may be a label, so below the first full row a header needs two.
    candidates = [at for at, (known, _) in enumerate(scores) if at <= first_full or known > 1]
    return max(candidates, key=scores.__getitem__)


def _titles(name: str, header: Sequence[object]) -> list[str]:
    check_limit(name, "columns", len(header))
    titles = pd.Index([as_text(str(t)) or f"Unnamed: {at}" for at, t in enumerate(header)])
    if titles.has_duplicates:
        raise InputError(f"{name} has two columns {titles[titles.duplicated()][0]!r}. Rename one.")
    return list(titles)
