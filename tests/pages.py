"""Run a page of the book in this process, for its names, its text and its figures."""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import cache
from unittest.mock import patch

import jupytext
import matplotlib.pyplot as plt
from helpers import ROOT

from perspectives_lib.studies import Study
from perspectives_lib.studies.page import Page
from perspectives_lib.studies.spectrum.exhibits import EXHIBITS

PAGES = {path.stem: path for path in sorted((ROOT / "notebooks").glob("*.py"))}
PAGES |= {name: ROOT / "book" / f"{name}.md" for name in ("index", "coverage", "discussion")}


@dataclass
class Shown:
    """`figures` has each figure under its cell's name."""

    names: dict = field(default_factory=dict)
    html: str = ""
    figures: dict = field(default_factory=dict)

    def display(self, *values, **where):
        for value in values:
            if hasattr(value, "_repr_html_"):
                self.html += f"{value._repr_html_()}\n"
            elif value is not None:
                self.html += f"{getattr(value, 'data', value)}\n"

    @property
    def text(self):
        return " ".join(re.sub("<[^>]+>", " ", self.html).split())


def run_page(name, **parameters):
    shown = Shown()
    with (
        patch("IPython.display.display", shown.display),
        patch("perspectives_lib.studies.page.display", shown.display),
    ):
        for cell in jupytext.read(PAGES[name]).cells:
            if cell.cell_type == "code":
                _run_cell(cell, name, shown)
                if "parameters" in cell.metadata.get("tags", ()):
                    shown.names |= parameters
    return shown


def shared_tables():
    """A `Study.table` that computes each of the package's tables once, for whichever page asks."""
    table, once = Study.table, cache(Study.table)

    def shared(study, name):
        if name in {exhibit.name for exhibit in EXHIBITS}:
            return once(replace(study, page=None), name)
        return table(study, name)

    return shared


_shared_table = shared_tables()


@cache
def book_page(name):
    """A page as the book shows it. The tests that share these belong to the group "pages"."""
    with patch.object(Study, "table", _shared_table):
        return run_page(name)


def recorded(name, profile="laptop", **options):
    """A notebook's table without running it. `test_aggregates.py` checks that it is current."""
    return Page({"profile": profile} | options).table(name)


def _run_cell(cell, name, shown):
    statements = ast.parse(cell.source).body
    last = statements.pop() if isinstance(statements[-1], ast.Expr) else None
    exec(compile(ast.Module(statements, []), name, "exec"), shown.names)
    if last:
        shown.display(eval(ast.unparse(last), shown.names))
    if plt.get_fignums():
        title = cell.metadata.get("mystnb", {}).get("figure", {}).get("name", "")
        shown.figures[title.removeprefix("fig-")] = plt.gcf()
    plt.close("all")
