"""Named tables and figures as text, JSON, CSV, LaTeX, PDF and one self-contained HTML page."""

import base64
import io
import json
import math
import platform
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import jinja2
import pandas as pd
from tabulate import tabulate

from perspectives_lib import latex
from perspectives_lib.errors import check_choice
from perspectives_lib.files import as_spreadsheet_text, atomic, check_not_input, writable_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
ROWS_PRINTED, ROWS_ON_PAGE, ROWS_IN_LATEX = 20, 30, 100


@dataclass(repr=False, eq=False)
class Report:
    """`summary` has the answer first, `tables` are tidy, and `notes` say what was left out."""

    summary: list[str]
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    origin: str = field(default="", kw_only=True)  # The names of the files that were read.
    method: str = field(default="", kw_only=True)  # What was done, and with which settings.

    # The files' stem, and for each table that is shown, its title and how to read it.
    NAME: ClassVar[str]
    SECTIONS: ClassVar[dict[str, tuple[str, str]]]
    # Tables that are only written as CSV, and fields that stand at the head of the JSON.
    UNSHOWN: ClassVar[tuple[str, ...]] = ()
    FINDINGS: ClassVar[tuple[str, ...]] = ()
    # Each table's columns that only CSV and JSON have; and further packages that results rest on.
    HIDDEN: ClassVar[dict[str, list[str]]] = {}
    SOFTWARE: ClassVar[tuple[str, ...]] = ()

    @property
    def methods(self) -> str:
        """A paragraph for a paper: what was done, with the settings and versions."""
        packages = [f"{n} {version(n)}" for n in (*self.SOFTWARE, "numpy", "scipy", "pandas")]
        software = f"Perspectives {version('perspectives')} with Python {platform.python_version()}"
        return f"{self.method} We used {software}, {', '.join(packages)}.".strip()

    def figures(self, name: str) -> Iterator["Figure"]:
        """The figures that go with a table."""
        from perspectives_lib.methods.figures import OF_TABLES

        if draw := OF_TABLES.get((self.NAME, name)):
            yield from draw(self.tables[name])

    def shown(self, name: str) -> pd.DataFrame:
        """A table with the columns that are printed, typeset and on the page."""
        return self.tables[name].drop(columns=self.HIDDEN.get(name, []), errors="ignore")

    def files(self) -> dict[str, pd.DataFrame]:
        """The tables that are written as CSV."""
        return self.tables

    def to_dict(self) -> dict[str, Any]:
        """JSON values. What is undefined is None."""
        tables = {
            name: json.loads(table.to_json(orient="records", double_precision=15))
            for name, table in self.tables.items()
        }
        words = {"origin": self.origin, "summary": self.summary, "notes": self.notes}
        findings = {name: getattr(self, name) for name in self.FINDINGS}
        return findings | {"format": FORMAT, **words, "methods": self.methods, "tables": tables}

    def to_json(self) -> str:
        """What `--json` prints."""
        return json.dumps(self.to_dict(), indent=1)

    def to_latex(self, name: str) -> str:
        """A table as a booktabs `tabular`. A last row says so if a long one is cut."""
        check_choice("The table", name, self.tables)
        rows = _as_text(self.shown(name), ROWS_IN_LATEX, 60)
        if more := len(self.tables[name]) - len(rows):
            rows.loc["more", rows.columns[0]] = f"and {more:,} more"
        return latex.to_latex(rows.rename(columns=_heading), index=False)

    def __repr__(self) -> str:
        parts = ["\n".join(map(printable, self.summary))]
        for name in self._sections():
            rows = _as_text(self.shown(name), ROWS_PRINTED, 60).map(printable)
            body = tabulate(rows, "keys", showindex=False, disable_numparse=True)
            if more := len(self.tables[name]) - len(rows):
                body += f"\n... and {more:,} more"
            parts.append(f"{self.SECTIONS[name][0]}\n{body}")
        return "\n\n".join([*parts, *(f"Note: {printable(note)}" for note in self.notes)])

    @classmethod
    def check_folder(cls, folder: Path | str) -> Path:
        """Make the report's folder. Stop now if it is unusable, or if an input would be lost."""
        folder = writable_folder(folder)
        check_not_input(*cls._written_in(folder))
        return folder

    def write(self, folder: Path | str) -> Path:
        """Write the page, each table whole as CSV, and under `paper/` the LaTeX and PDF files.

        No file is replaced until all the new ones are written. Then the old page goes first and
        the new one comes last, so a page never stands beside another run's tables.
        """
        folder = self.check_folder(folder)
        page, paper = folder / f"{self.NAME}.html", folder / "paper"
        images = {name: self._images(name) for name in self._sections()}
        contents = {page: self._page(images).encode()}
        contents[paper / f"{self.NAME}-methods.tex"] = f"{latex.escape(self.methods)}\n".encode()
        for name, figures in images.items():
            contents[paper / f"{self.NAME}-{name}.tex"] = self.to_latex(name).encode()
            for number, figure in enumerate(figures, start=1):
                contents[paper / f"{self.NAME}-{name}-{number}.pdf"] = figure["pdf"]
        earlier = self._written_in(folder)
        with ExitStack() as written:
            for path, content in contents.items():
                written.enter_context(atomic(path)).write_bytes(content)
            for name, table in self.files().items():
                partial = written.enter_context(atomic(folder / f"{self.NAME}-{name}.csv"))
                as_spreadsheet_text(table).to_csv(partial, index=False)
            for path in earlier:
                path.unlink(missing_ok=True)
        return page

    @classmethod
    def _written_in(cls, folder: Path) -> list[Path]:
        """The files that an earlier report of this kind may have left, its page first."""
        paths = [folder / f"{cls.NAME}.html"]
        for stem in (f"{cls.NAME}-{name}" for name in (*cls.SECTIONS, *cls.UNSHOWN)):
            paths += [folder / f"{stem}.csv", folder / f"paper/{stem}.tex"]
            numbered = folder.glob(f"paper/{stem}-*.pdf")
            paths += [path for path in numbered if path.stem.removeprefix(f"{stem}-").isdigit()]
        return paths

    def _sections(self) -> list[str]:
        return [name for name in self.tables if name in self.SECTIONS]

    def _images(self, name: str) -> list[dict[str, Any]]:
        """For each of a table's figures, its title and its bytes as PNG and as PDF."""
        import matplotlib.pyplot as plt

        images = []
        for figure in self.figures(name):
            files = {kind: io.BytesIO() for kind in ("png", "pdf")}
            # Publishers refuse the default Type 3 fonts.
            with warnings.catch_warnings(), plt.rc_context({"pdf.fonttype": 42}):
                warnings.filterwarnings("ignore", "Glyph .* missing")  # The table has the text.
                for kind, file in files.items():
                    figure.savefig(file, format=kind)
                    figure.set_layout_engine("none")  # Laying it out again would take as long.
            plt.close(figure)
            contents = {kind: file.getvalue() for kind, file in files.items()}
            images.append({"title": figure.get_suptitle(), **contents})
        return images

    def _page(self, images: dict[str, list[dict[str, Any]]]) -> str:
        tables = {name: _as_text(self.shown(name), ROWS_ON_PAGE, 400) for name in images}
        page = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        return jinja2.Template(page, autoescape=True).render(
            report=self, tables=tables, images=images, heading=_heading, base64=base64.b64encode
        )


def printable(text: str) -> str:
    """A user's text without the characters that would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _heading(column: str) -> str:
    """A column's name in words. One with brackets holds a user's label, and stays."""
    return column if "(" in column else column.replace("_", " ")


def _as_text(table: pd.DataFrame, rows: int, width: int) -> pd.DataFrame:
    """The first rows, rounded and shortened, with intervals beside their estimates."""

    def cell(value: Any, low: float = math.nan, high: float = math.nan) -> str:
        if isinstance(value, float) and pd.notna(value):
            form = "z.1f" if abs(value) >= 10 else "z.3f"
            interval = "" if pd.isna(low) else f" [{low:{form}}, {high:{form}}]"
            return f"{value:{form}}{interval}"
        text = "" if pd.isna(value) else str(value)
        return text if len(text) <= width else text[: width - 1] + "…"

    head = table.head(rows).astype(object)
    texts = head.map(cell)
    for name in head.filter(regex="^p(_|$)"):
        texts[name] = ["" if pd.isna(p) else f"{p:.2g}" for p in head[name]]
    if "note" in head:
        texts["note"] = head["note"].fillna("")
    if {"low", "high"} <= set(head):
        estimate = head.columns[list(head).index("low") - 1]
        texts[estimate] = list(map(cell, head[estimate], head["low"], head["high"]))
        texts = texts.drop(columns=["low", "high"])
    if "task" in table and table["task"].nunique() == 1:
        del texts["task"]
    return texts.loc[:, (texts != "").any()]
