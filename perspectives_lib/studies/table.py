"""An exhibit's numbers beside the published ones, and their printed forms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.errors import check_choice
from perspectives_lib.files import as_spreadsheet_text
from perspectives_lib.studies import web
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import BOOK_PROFILES, PROFILE_NAMES

FORMATS = ("table", "csv", "markdown", "latex")
NOT_RUN = "not run"
ONE_SEED = "On one seed, intervals cover the test items alone."
MOST_COLUMNS = 8
MOST_SEEDS_PRINTED = 5
LATEX_SYMBOLS = {
    "λ": r"\lambda", "κ": r"\kappa", "χ": r"\chi", "²": "^2", "±": r"\pm", "≤": r"\le",
    "≥": r"\ge", "→": r"\to", "×": r"\times", "−": "-",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """`frame` is long: `row`, `column`, `paper` and `ours`, and `sd` and `n` where seeds vary.

    `unrun` names the profiles that were asked for, and are left out because they have no runs.
    """

    name: str
    exhibit: Exhibit
    frame: pd.DataFrame
    recorded: bool = False
    unrun: tuple[str, ...] = ()

    def ours(self, row: str, column: str, field: str = "ours") -> Any:
        """One cell of ours, in the first profile shown. `field` picks, say, its `low` end."""
        first = self.frame.drop_duplicates(["row", "column"])
        return first.set_index(["row", "column"])[field][row, column]

    def matrix(self, field: str = "ours") -> pd.DataFrame:
        """One field of the first profile shown, with rows and columns in the exhibit's order."""
        frame = self.frame.drop_duplicates(["row", "column"])
        wide = frame.pivot(index="row", columns="column", values=field)
        return wide.loc[frame["row"].unique(), frame["column"].unique()].infer_objects()

    def only(self, *, rows: str = "", columns: str = "", profile: str = "") -> "Table":
        """The part whose row, column and profile names match these regular expressions."""
        keep = self.frame["row"].str.contains(rows) & self.frame["column"].str.contains(columns)
        keep &= self.frame["profile"].str.contains(profile)
        return replace(self, frame=self.frame[keep], unrun=() if profile else self.unrun)

    def by_profile(self) -> list[tuple[str, "Table"]]:
        """Each profile's part."""
        parts = self.frame.groupby("profile", sort=False)
        return [(profile, replace(self, frame=own, unrun=())) for profile, own in parts]

    def differences(self) -> pd.DataFrame:
        """The cells where ours is not the paper's, to the digits that the paper prints."""
        both = self.frame.dropna(subset=["paper", "ours"])
        differs = [
            cell.paper != cell.ours
            if isinstance(cell.paper, str)
            else abs(cell.paper - cell.ours) > 0.5001 * 10 ** -len(cell.printed.partition(".")[2])
            for cell in both.itertuples()
        ]
        return both.loc[np.array(differs, bool), ["row", "column", "paper", "ours"]]

    @property
    def provenance(self) -> str:
        """Where our numbers come from: profile, encoder and seeds, or the data."""
        notes = []
        trained = self.frame[self.frame["n"].fillna(0) > 0] if "n" in self.frame else self.frame[:0]
        for profile, own in in_order(trained):
            named = profile in BOOK_PROFILES and not self.exhibit.method
            who = PROFILE_NAMES[profile].capitalize() if named else "Ours"
            encoders = " and ".join(own["encoder"].unique())
            meaningless = " Its numbers mean nothing." if profile == "smoke" else ""
            notes.append(f"{who}: {profile} profile, {encoders}, {seed_count(own)}.{meaningless}")
        notes += [self.exhibit.method] if notes and self.exhibit.method else []
        intervals = self.frame.get("low", pd.Series(index=self.frame.index)).notna()
        if self.frame.reindex(columns=["sd", "paper_sd"])[~intervals].notna().any(axis=None):
            notes.append("± is one standard deviation over seeds.")
        if intervals.any():
            notes.append("Brackets hold 95% intervals.")
            if len(trained) and (trained.loc[intervals[trained.index], "n"] == 1).any():
                notes.append(ONE_SEED)
        if "sentence" in self.frame:
            quoted = self.frame["sentence"].unique()
            notes.append("From your copy of the corpus: " + " ".join(f"“{s}”" for s in quoted))
        if self.recorded:
            notes.append(
                "The data are not at hand, so this uses the aggregates recorded from them."
            )
        return " ".join(notes)

    def _format(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        decimals = self.exhibit.decimals
        if isinstance(value, int | np.integer):
            return str(value)
        return (
            f"{value:.0e}"
            if 0 < value < 10**-decimals and decimals > 3
            else f"{value:.{decimals}f}"
        )

    def _paper_text(self, cell: pd.Series) -> str:
        if pd.isna(cell["paper"]):
            return ""
        spread = f" ± {cell['paper_sd']:.2f}" if pd.notna(cell["paper_sd"]) else ""
        return cell["printed"] + spread

    def _our_text(self, cell: pd.Series, uneven: bool) -> str:
        """Our value on the first line, and on a second what else a reader must know of it."""
        if pd.isna(cell["ours"]):
            return NOT_RUN if cell["profile"] else ""
        text = self._format(cell["ours"])
        if pd.notna(cell.get("low")):
            text += f" [{self._format(cell['low'])}, {self._format(cell['high'])}]"
        elif pd.notna(cell.get("sd")):
            text += f" ± {self._format(cell['sd'])}"
        remarks = [cell["note"]] if isinstance(cell.get("note"), str) else []
        seeds = cell.get("seeds")
        if isinstance(seeds, list | tuple) and 1 < len(seeds) <= MOST_SEEDS_PRINTED:
            remarks.append("seeds: " + ", ".join(map(self._format, seeds)))
        elif uneven and pd.notna(cell["n"]):
            remarks.append(f"n={cell['n']}")
        return f"{text}\n({'; '.join(remarks)})" if remarks else text

    def _texts(self, source: Callable[[pd.Series], str]) -> pd.Series:
        """Each cell's text, by row, column and source. `source` names our side of a cell."""
        texts = {}
        noted = self.frame if self.exhibit.method else _with_encoders_noted(self.frame)
        for _, own in noted.groupby("profile", sort=False):
            uneven = "n" in own and own.loc[own["n"].fillna(0) > 0, "n"].nunique() > 1
            for _, cell in own.iterrows():
                texts[cell["row"], cell["column"], "published"] = self._paper_text(cell)
                texts[cell["row"], cell["column"], source(cell)] = self._our_text(cell, uneven)
        return pd.Series({place: text for place, text in texts.items() if text})

    def _laid_out(self, texts: pd.Series, sources: list[str], *, stacked: bool) -> pd.DataFrame:
        """The sources side by side, or one above the other if that would be wide."""
        rows, columns = self.frame["row"].unique(), self.frame["column"].unique()
        texts = texts.reindex(pd.MultiIndex.from_product([rows, columns, sources]))
        if len(sources) == 1:
            wide = texts.droplevel(2).unstack().loc[rows, columns]
        elif stacked or texts.dropna().index.droplevel(0).nunique() > MOST_COLUMNS:
            wide = texts.unstack(1).loc[pd.MultiIndex.from_product([rows, sources]), columns]
        else:
            wide = texts.unstack([1, 2]).loc[rows, pd.MultiIndex.from_product([columns, sources])]
        return wide.dropna(how="all").dropna(how="all", axis=1).fillna("")

    def wide(self) -> pd.DataFrame:
        """Text cells: published and ours side by side, or one above the other if that is wide."""
        if self.frame.empty:
            return pd.DataFrame({"ours": [NOT_RUN]}, [""])
        texts = self._texts(lambda cell: f"ours ({cell['profile']})" if cell["profile"] else "ours")
        sources = sorted(texts.index.unique(2), key=lambda source: source != "published")
        return _on_one_line(self._laid_out(texts, sources, stacked=False))

    def _for_readers(self) -> pd.DataFrame:
        """As `wide`, with profiles by their plain names. A paper's table also shows the `unrun`."""
        if self.frame.empty:
            return self.wide()
        frame, trained = self.frame, (self.frame["profile"] != "").any()
        if trained and frame["paper"].notna().any() and frame["n"].any():
            wanted = frame.loc[
                frame["n"].notna(), ["row", "column", "paper", "paper_sd", "printed"]
            ]
            absent = [wanted.assign(profile=profile, n=0) for profile in self.unrun]
            frame = pd.concat([frame, *absent], ignore_index=True)
        any_run = trained and frame["n"].any()
        if self.exhibit.method and frame["profile"].nunique() == 1:
            any_run = False

        def source(cell: pd.Series) -> str:
            named = any_run and pd.notna(cell["n"])
            return f"ours, {PROFILE_NAMES[cell['profile']]}" if named else "ours"

        texts = replace(self, frame=frame)._texts(source)
        order = ["published", "ours", *(f"ours, {name}" for name in PROFILE_NAMES.values())]
        sources = [name for name in order if name in texts.index.unique(2)]
        return self._laid_out(texts, sources, stacked=any_run)

    def render(self, form: str = "table") -> str:
        """The exhibit as a text table, long CSV, Markdown or LaTeX."""
        check_choice("format", form, FORMATS)
        if form == "csv":
            return to_csv(self.frame)
        wide = _on_one_line(self._for_readers())
        if form == "latex":
            styler = wide.style.format(escape="latex").format_index(escape="latex")
            styler = styler.format_index(escape="latex", axis=1)
            latex = styler.to_latex(hrules=True, multicol_align="c")
            for symbol, command in LATEX_SYMBOLS.items():
                latex = latex.replace(symbol, f"${command}$")
            return f"% {self.exhibit.title}. {self.provenance}\n{latex}"
        flat = wide.copy()
        flat.index, flat.columns = (
            [", ".join(name) if isinstance(name, tuple) else name for name in axis]
            for axis in wide.axes
        )
        layout = "pipe" if form == "markdown" else "simple"
        body = flat.to_markdown(tablefmt=layout, disable_numparse=True)
        return f"{self.exhibit.title}\n\n{body}\n\n{self.provenance}".rstrip()

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self._web_page(self._for_readers())

    def _web_page(self, wide: pd.DataFrame, **marks: Any) -> str:
        download = (f"{self.name.replace('/', '-')}.csv", self.render("csv"))
        return web.table(wide, self.exhibit.title, self.provenance, download=download, **marks)


def in_order(cells: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each profile's cells, all layers first."""
    parts = [(profile, cells[cells["profile"] == profile]) for profile in PROFILE_NAMES]
    return [(profile, own) for profile, own in parts if len(own)]


def _with_encoders_noted(cells: pd.DataFrame) -> pd.DataFrame:
    """Where a column's runs differ in their encoder, each cell names its own."""
    if "encoder" not in cells:
        return cells
    mixed = cells.groupby(["profile", "column"])["encoder"].transform("nunique") > 1
    return cells.assign(note=cells["encoder"].where(mixed, cells.get("note")))


def _on_one_line(wide: pd.DataFrame) -> pd.DataFrame:
    return wide.replace("\n", " ", regex=True)


def seed_count(cells: pd.DataFrame) -> str:
    """How many seeds some trained cells have, as in "1 seed" or "1 to 3 seeds"."""
    least, most = int(cells["n"].min()), int(cells["n"].max())
    return f"{least} to {most} seeds" if least < most else f"{most} seed" + "s" * (most > 1)


def to_csv(frame: pd.DataFrame) -> str:
    """Long CSV, without the single seeds."""
    frame = as_spreadsheet_text(frame.drop(columns=["seeds", "printed"], errors="ignore"))
    return frame.to_csv(index=False, lineterminator="\n").rstrip("\n")
