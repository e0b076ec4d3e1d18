"""A table of text cells that remembers where each row came from."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from sys import intern
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.reading.names import HEADER_WITHIN, count_known
from perspectives_lib.errors import InputError, NoLabelsError, check_limit

Rows = Iterable[tuple[int, list[str]]]
# The columns that the user has named, which help to find the header; None if there is none.
Header = Sequence[str] | None
Record = dict[str, Any]


@dataclass
class Sheet:
    """Stripped strings, "" where empty. The index holds the `unit` ("line" or "row") numbers.

    A cell with a list holds it as JSON. `owner` is whom the file's name would stand for.
    """

    name: str
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    unit: str = "line"
    decimal_comma: bool = False
    notes: list[str] = field(default_factory=list)
    owner: str = ""

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def has(self, *columns: str) -> bool:
        """Whether all these columns are there."""
        return all(name in self.cells for name in columns)

    def with_cells(self, cells: pd.DataFrame) -> "Sheet":
        """Other cells from the same file. Both sheets add to one list of notes."""
        return replace(self, cells=cells)

    def with_records(self, records: Iterable[tuple[int, Record]]) -> "Sheet":
        """Numbered records in place of the cells, with a column for each key."""
        rows, numbers = [], []
        columns: set[str] = set()
        for number, record in records:
            rows.append({key: as_text(value) for key, value in record.items()})
            numbers.append(number)
            columns.update(record)
            check_limit(self.name, "columns", len(columns))
            check_limit(self.name, "cells", len(rows) * len(columns))
        if not rows:
            raise NoLabelsError(f"{self.name} is empty, or holds no answers.")
        return self.with_cells(pd.DataFrame(rows, numbers, dtype=object).fillna(""))

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The columns with a prefix, by the rest of their names."""
        return {name.removeprefix(prefix): name for name in self.cells if name.startswith(prefix)}

    def lowered(self, column: str) -> pd.Series:
        """A column in lower case, or empty cells if there is no such column."""
        return self.cells.get(column, pd.Series("", self.cells.index, object)).str.lower()

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each row's number, and its cells by column."""
        return zip(self.cells.index, self.cells.to_dict("records"), strict=True)

    def first_filled(self, column: str) -> str:
        """The first cell of a column that holds anything, or else ""."""
        return next((cell for cell in self.cells[column].to_numpy() if cell not in ("", "[]")), "")


def as_text(value: object) -> str:
    """A typed cell as text. A whole number that was stored as a float loses its ".0"."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    if pd.isna(value):
        return ""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value)


def _as_json(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else as_text(value)


def parsed(cell: str) -> Any:
    """The list or object in a cell, as JSON, Python or NumPy writes it; or else the cell."""
    if not cell.startswith(("[", "{")):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    python = re.sub(r"(?<=[\[ ,])nan(?=[,\]])", "None", re.sub(r"'\s+'", "', '", cell))
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return ast.literal_eval(python)
    return cell


def as_list(cell: str) -> list[str] | None:
    """The labels in a cell that holds a flat list."""
    parts = parsed(cell)
    is_flat = isinstance(parts, list) and not any(isinstance(one, list | dict) for one in parts)
    return list(map(as_text, parts)) if is_flat else None


def as_objects(cell: str) -> list[Record]:
    """The objects in a cell that holds a list of them."""
    parts = parsed(cell)
    return [one for one in parts if isinstance(one, dict)] if isinstance(parts, list) else []


def from_frame(name: str, frame: pd.DataFrame) -> Sheet:
    """A DataFrame's cells. A named index counts as columns."""
    check_limit(name, "cells", frame.size)
    named = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(named) if named else frame
    titles = _titles(name, list(frame))
    columns = {title: _as_texts(frame.iloc[:, at]) for at, title in enumerate(titles)}
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(frame) + 1), dtype=object)
    return Sheet(name, cells[(cells != "").any(axis=1)], "row")


def _as_texts(values: pd.Series) -> np.ndarray:
    """Each distinct value is converted once. A missing one has the code -1, and so becomes ""."""
    hashable = values.map(as_text) if values.dtype == object else values
    codes, distinct = pd.factorize(hashable)
    return np.array([*map(as_text, distinct), ""], object)[codes]


def from_rows(name: str, rows: Rows, named: Header, unit: str = "line") -> Sheet:
    """Find the header below any title rows, and read the rows under it. Blank rows are skipped."""
    filled = _filled(name, rows)
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        raise NoLabelsError(f"{name} is empty.")
    if named is None:
        (start, first), below = top[0], {cell for _, cells in top[1:] for cell in cells}
        if below and not any(first[1:]) and first[0] not in below and not first[0][0].isdigit():
            raise InputError(f"{name}, {unit} {start} seems to be a title. Delete it.")
        numbered = [str(at + 1) for at in range(max(len(cells) for _, cells in top))]
        return _under_header(name, unit, numbered, chain(top, filled), skip_repeats=False)
    position = _header_position([cells for _, cells in top], named)
    start, header = top[position]
    if _is_data(header, [cells for _, cells in top[position + 1 :]], named):
        raise InputError(
            f"{name}, {unit} {start} holds the same values as the rows below, so it seems to be no "
            "header. Pass --no-header; or if it is one, pass --wide for each annotator's column."
        )
    sheet = _under_header(name, unit, header, chain(top[position + 1 :], filled))
    if position:
        sheet.notes.insert(0, f"{name}: the header is {unit} {start}; what is above it is skipped.")
    return sheet


def _is_data(header: list[str], below: list[list[str]], named: Sequence[str]) -> bool:
    """Whether a header has nothing but the values under it. Four columns numbered in turn pass."""
    counting = ([str(at + first) for at in range(len(header))] for first in (0, 1))
    if count_known(header, named) or len(header) < 2 or (len(header) > 3 and header in counting):
        return False
    return set(header) <= {"", *chain.from_iterable(below)}


def _under_header(
    name: str, unit: str, header: list[str], rows: Rows, *, skip_repeats: bool = True
) -> Sheet:
    """Short rows are filled with empty cells, and repeats of the header are skipped."""
    titles, width = _titles(name, header), len(header)
    numbers, all_cells, repeats = [], [], 0
    for number, cells in rows:
        if len(cells) > width and any(cells[width:]):
            raise InputError(
                f"{name}, {unit} {number}: {len(cells)} cells under a header of {width}. "
                "Name every column, and quote any text that holds the separator."
            )
        if skip_repeats and cells == header:
            repeats += 1
            continue
        numbers.append(number)
        all_cells += (cells + [""] * width)[:width]
        check_limit(name, "cells", len(all_cells))
    grid = np.array(all_cells, object).reshape(len(numbers), width)
    notes = [f"{name}: skipped {repeats} repeats of the header."] if repeats else []
    return Sheet(name, pd.DataFrame(grid, numbers, titles, dtype=object), unit, notes=notes)


def _filled(name: str, rows: Rows) -> Iterator[tuple[int, list[str]]]:
    size = 0  # A workbook stores a text once, however many cells hold it.
    for number, row in rows:
        size += sum(map(len, row))
        check_limit(name, "bytes", size)
        cells = list(map(intern, map(str.strip, row)))  # A long table repeats most of its strings.
        if any(cells):
            yield number, cells


def _header_position(top: list[list[str]], named: Sequence[str]) -> int:
    """The first of the fullest rows, unless an earlier or later one has more column names."""
    widths = [sum(map(bool, cells)) for cells in top]
    widest = max(widths)
    wide_enough = min(widest, max(widest // 2, 2))  # A title has fewer cells than this.
    is_full = [width >= max(widest - 1, wide_enough) for width in widths]
    names = [
        count_known(cells, named) if width >= wide_enough else 0
        for cells, width in zip(top, widths, strict=True)
    ]
    first_full = is_full.index(True)
    # One word such as "text" may be a label, so below the first full row a header needs two.
    candidates = [at for at in range(len(top)) if at <= first_full or names[at] > 1]
    return max(candidates, key=lambda at: (names[at], is_full[at]))


def _titles(name: str, header: Sequence[object]) -> list[str]:
    """The columns' names. Those that share a title are told apart by their place."""
    check_limit(name, "columns", len(header))
    titles = [str(title).strip() or f"Unnamed: {at}" for at, title in enumerate(header)]
    counts = Counter(titles)
    return [
        title if counts[title] == 1 else f"{title} (column {number})"
        for number, title in enumerate(titles, start=1)
    ]
