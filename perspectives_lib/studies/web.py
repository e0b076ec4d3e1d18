"""Tables of text as HTML, for notebooks and the book. `book/_static/tables.css` styles them."""

import re
from base64 import b64encode
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd


class Html(str):
    """Text that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


def table(
    wide: pd.DataFrame,
    title: str,
    note: str = "",
    *,
    download: tuple[str, str] | None = None,
    anchors: Mapping[Any, str] | None = None,
    links: Mapping[Any, str] | None = None,
    prose: bool = False,
) -> Html:
    """A table with one column of row labels. The outer level of two heads a group of rows.

    Args:
        wide: Text cells. What follows a line break is set small.
        download: The name and content of a CSV file.
        anchors: An id for some rows, by their index.
        links: An address for some cells, by their row and column. None is the row's label.
        prose: Whether the cells hold sentences, and not numbers.
    """
    anchors, links = anchors or {}, links or {}
    rows = [
        {
            "group": index[0] if isinstance(index, tuple) else None,
            "label": index[-1] if isinstance(index, tuple) else index,
            "link": links.get((index, None)),
            "anchor": anchors.get(index),
            "cells": [(_lines(text), links.get((index, name))) for name, text in cells.items()],
        }
        for index, cells in wide.iterrows()
    ]
    levels = (wide.columns.get_level_values(level) for level in range(wide.columns.nlevels))
    headers = [[(name, len(list(run))) for name, run in groupby(level)] for level in levels]
    file = download and {"name": download[0], "data": b64encode(download[1].encode()).decode()}
    source = Path(__file__).with_name("table.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return Html(
        template.render(title=title, note=note, headers=headers, rows=rows, file=file, prose=prose)
    )


def _lines(text: str) -> list[str]:
    """In a tight column, a cell may break before its SD or interval, and not inside it."""
    return re.sub(r"(±|\[[-.\d]+,) ", "\\1\N{NO-BREAK SPACE}", text).split("\n")
