"""Tables of text as HTML, for notebooks and the book. `book/_static/tables.css` styles them."""

import re
from base64 import b64encode
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd

# The class of a cell's line that starts with one of these marks.
MARKS = {"≈": "near", "↑": "above", "↓": "below"}


class Html(str):
    """Text that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


class Block(NamedTuple):
    """Cells of text, in which what follows a line break is set small.

    The outer level of two in the index heads a group of rows.
    """

    cells: pd.DataFrame
    heading: str = ""
    recedes: bool = False


def to_html(
    blocks: list[Block],
    title: str,
    note: str = "",
    *,
    download: tuple[str, str] | None = None,
    anchors: Mapping[Any, str] | None = None,
    links: Mapping[Any, str] | None = None,
    prose: bool = False,
) -> Html:
    """Tables with one column of row labels, under one title.

    Args:
        download: The name and content of a CSV file.
        anchors: An id for some rows, by their index.
        links: An address for some cells, by their row and column. None is the row's label.
        prose: Whether the cells hold sentences, and not numbers.
    """
    tables = [
        {
            "block": block,
            "headers": _headers(block.cells.columns),
            "rows": _rows(block.cells, anchors or {}, links or {}),
        }
        for block in blocks
    ]
    file = download and {"name": download[0], "data": b64encode(download[1].encode()).decode()}
    source = Path(__file__).with_name("table.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    shown = {"title": title, "note": note, "tables": tables, "file": file, "prose": prose}
    return Html(template.render(shown, marks=MARKS))


def _headers(columns: pd.Index) -> list[list[tuple[Any, int]]]:
    """For each level of the columns, its names and how many columns each spans."""
    levels = map(columns.get_level_values, range(columns.nlevels))
    return [[(name, len(list(run))) for name, run in groupby(level)] for level in levels]


def _rows(
    cells: pd.DataFrame, anchors: Mapping[Any, str], links: Mapping[Any, str]
) -> list[dict[str, Any]]:
    return [
        {
            "group": index[0] if isinstance(index, tuple) else None,
            "label": index[-1] if isinstance(index, tuple) else index,
            "link": links.get((index, None)),
            "anchor": anchors.get(index),
            "cells": [(_lines(text), links.get((index, name))) for name, text in row.items()],
        }
        for index, row in cells.iterrows()
    ]


def _lines(text: str) -> list[str]:
    """In a tight column, a cell may break before its SD or interval, and not inside it."""
    return re.sub(r"([±≈↑↓]|\[[-.\d]+,) ", "\\1\N{NO-BREAK SPACE}", text).split("\n")
