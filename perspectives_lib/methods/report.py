"""Named tables and figures as text, JSON, CSV files and one self-contained HTML page."""

import base64
import io
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import jinja2
import pandas as pd
from tabulate import tabulate

from perspectives_lib.files import as_spreadsheet_text, atomic, writable_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
ROWS_PRINTED, ROWS_ON_PAGE = 20, 50


@dataclass(repr=False, eq=False)
class Report:
    """`tables` are tidy DataFrames, `summary` the findings, and `notes` what was left out."""

    summary: list[str]
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    origin: str = field(default="", kw_only=True)  # The names of the files that were read.
    method: str = field(default="", kw_only=True)  # What was done, and with which settings.

    # The files' stem, and for each table that is shown, its title and how to read it.
    NAME: ClassVar[str]
    SECTIONS: ClassVar[dict[str, tuple[str, str]]]

    def figures(self, name: str) -> Iterator["Figure"]:
        """The figures that go with a table."""
        yield from ()

    def to_dict(self) -> dict[str, Any]:
        """JSON values. What is undefined is None."""
        tables = {
            name: json.loads(table.to_json(orient="records", double_precision=15))
            for name, table in self.tables.items()
        }
        words = {"origin": self.origin, "summary": self.summary, "notes": self.notes}
        return {"format": FORMAT, **words, "tables": tables}

    def to_json(self) -> str:
        """What `--json` prints."""
        return json.dumps(self.to_dict(), indent=1)

    def _shown(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in self.tables.items() if name in self.SECTIONS}

    def __repr__(self) -> str:
        parts = ["\n".join(map(printable, self.summary))]
        for name, table in self._shown().items():
            rows = _as_text(table, ROWS_PRINTED, 60).map(printable)
            body = tabulate(rows, "keys", showindex=False, disable_numparse=True)
            more = f"\n... and {len(table) - len(rows):,} more" * (len(table) > len(rows))
            parts.append(f"{self.SECTIONS[name][0]}\n{body}{more}")
        return "\n\n".join([*parts, *(f"Note: {printable(note)}" for note in self.notes)])

    def to_html(self) -> str:
        """One page that loads nothing, with every text escaped."""
        sections = [
            {
                "name": name,
                "title": self.SECTIONS[name][0],
                "reading": self.SECTIONS[name][1],
                "table": _as_text(table, ROWS_ON_PAGE, 400),
                "rows": len(table),
                "file": f"{self.NAME}-{name}.csv",
                "figures": list(map(_encoded, self.figures(name))),
            }
            for name, table in self._shown().items()
        ]
        page = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        return jinja2.Template(page, autoescape=True).render(report=self, sections=sections)

    def files(self) -> dict[str, pd.DataFrame]:
        """The tables that are written as CSV."""
        return self.tables

    def write(self, folder: Path | str) -> Path:
        """Write the page, and each table whole as CSV, in place of any earlier ones.

        No file is replaced until all the new ones are written. Then the old page goes first and
        the new one comes last, so a page never stands beside another run's tables.
        """
        folder, files = writable_folder(folder), self.files()
        page = folder / f"{self.NAME}.html"
        with ExitStack() as written:
            written.enter_context(atomic(page)).write_text(self.to_html(), encoding="utf-8")
            for name, table in files.items():
                partial = written.enter_context(atomic(folder / f"{self.NAME}-{name}.csv"))
                as_spreadsheet_text(table).to_csv(partial, index=False)
            page.unlink(missing_ok=True)
            for name in self.SECTIONS.keys() - files.keys():
                (folder / f"{self.NAME}-{name}.csv").unlink(missing_ok=True)
        return page


def printable(text: str) -> str:
    """A user's text without the characters that would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _as_text(table: pd.DataFrame, rows: int, width: int) -> pd.DataFrame:
    """The first rows, rounded and shortened, without columns that say nothing."""

    def cell(value: object) -> str:
        if isinstance(value, float) and pd.notna(value):
            return f"{value:z.3f}"
        text = "" if pd.isna(value) else str(value)
        return text if len(text) <= width else text[: width - 1] + "…"

    texts = table.head(rows).astype(object).map(cell)
    for name in table.filter(regex="^p(_|$)"):
        texts[name] = ["" if pd.isna(p) else f"{p:.2g}" for p in table[name].head(rows)]
    if "note" in table:
        texts["note"] = table["note"].head(rows).fillna("")
    alike = [name for name in ("task",) if name in table and table[name].nunique() == 1]
    return texts.loc[:, (texts != "").any()].drop(columns=alike)


def _encoded(figure: "Figure") -> dict[str, str]:
    import matplotlib.pyplot as plt

    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The table beside it has the text.
        figure.savefig(image, format="png")
    plt.close(figure)
    return {"title": figure.get_suptitle(), "png": base64.b64encode(image.getvalue()).decode()}
