"""An exhibit's numbers beside the published ones, and their printed forms."""

import html
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.errors import check_choice
from perspectives_lib.files import as_spreadsheet_text
from perspectives_lib.studies.exhibit import Exhibit

FORMATS = ("table", "csv", "markdown", "latex")
NOT_RUN = "not run"
ONE_SEED = "On one seed, intervals cover the test items alone."
MOST_COLUMNS = 8
LATEX_SYMBOLS = {
    "λ": r"\lambda", "κ": r"\kappa", "χ": r"\chi", "²": "^2", "±": r"\pm", "≤": r"\le",
    "≥": r"\ge", "→": r"\to", "×": r"\times", "−": "-",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """`frame` is long: `row`, `column`, `paper` and `ours`, and `sd` and `n` where seeds vary."""

    name: str
    exhibit: Exhibit
    frame: pd.DataFrame
    recorded: bool = False

    def ours(self, row: str, column: str, field: str = "ours") -> Any:
        """One cell of ours, in the first profile shown. `field` picks, say, its `low` end."""
        return (
            self.frame.set_index(["row", "column"])[field]
            .groupby(level=[0, 1])
            .first()[row, column]
        )

    def matrix(self, field: str = "ours") -> pd.DataFrame:
        """One field of the first profile shown, with rows and columns in the exhibit's order."""
        frame = self.frame.drop_duplicates(["row", "column"])
        wide = frame.pivot(index="row", columns="column", values=field)
        return wide.loc[frame["row"].unique(), frame["column"].unique()].infer_objects()

    def only(self, *, rows: str = "", columns: str = "", profile: str = "") -> "Table":
        """The part whose row, column and profile names match these regular expressions."""
        keep = self.frame["row"].str.contains(rows) & self.frame["column"].str.contains(columns)
        return replace(self, frame=self.frame[keep & self.frame["profile"].str.contains(profile)])

    def by_profile(self) -> list[tuple[str, "Table"]]:
        """Each profile's part."""
        parts = self.frame.groupby("profile", sort=False)
        return [(profile, replace(self, frame=own)) for profile, own in parts]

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
        for profile, own in self.frame[self.frame["profile"] != ""].groupby("profile", sort=False):
            trained = own[own["n"].fillna(0) > 0]
            if trained.empty:
                notes.append(f"The {profile} profile has no runs here.")
                continue
            seeds = seed_count(trained)
            encoders = " and ".join(trained["encoder"].unique())
            meaningless = " Its numbers mean nothing." if profile == "smoke" else ""
            notes.append(f"Ours: {profile} profile, {encoders}, {seeds}.{meaningless}")
        if "low" in self.frame and self.frame["low"].notna().any():
            notes.append("Brackets hold 95% intervals.")
            bracketed = self.frame[self.frame["low"].notna() & (self.frame["profile"] != "")]
            if len(bracketed) and (bracketed["n"] == 1).any():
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
        if pd.isna(cell["ours"]):
            return NOT_RUN if cell["profile"] else ""
        text = self._format(cell["ours"])
        if pd.notna(cell.get("low")):
            text += f" [{self._format(cell['low'])}, {self._format(cell['high'])}]"
        elif pd.notna(cell.get("sd")):
            text += f" ± {self._format(cell['sd'])}"
        if uneven and pd.notna(cell["n"]):
            text += f" (n={cell['n']})"
        return text + (f" ({cell['note']})" if isinstance(cell.get("note"), str) else "")

    def wide(self) -> pd.DataFrame:
        """Text cells: published and ours side by side, or one above the other if that is wide."""
        if self.frame.empty:
            return pd.DataFrame({"ours": [NOT_RUN]}, [""])
        texts = {}
        for profile, own in self.frame.groupby("profile", sort=False):
            uneven = "n" in own and own.loc[own["n"].fillna(0) > 0, "n"].nunique() > 1
            for _, cell in own.iterrows():
                source = f"ours ({profile})" if profile else "ours"
                texts[cell["row"], cell["column"], "published"] = self._paper_text(cell)
                texts[cell["row"], cell["column"], source] = self._our_text(cell, uneven)
        long = pd.Series({place: text for place, text in texts.items() if text})
        rows, columns = self.frame["row"].unique(), self.frame["column"].unique()
        sources = sorted(long.index.unique(2), key=lambda source: source != "published")
        long = long.reindex(pd.MultiIndex.from_product([rows, columns, sources]))
        if len(sources) == 1:
            wide = long.droplevel(2).unstack().loc[rows, columns]
        elif long.dropna().index.droplevel(0).nunique() <= MOST_COLUMNS:
            wide = long.unstack([1, 2]).loc[rows, pd.MultiIndex.from_product([columns, sources])]
        else:
            wide = long.unstack(1).loc[pd.MultiIndex.from_product([rows, sources]), columns]
        return wide.dropna(how="all").dropna(how="all", axis=1).fillna("")

    def render(self, form: str = "table") -> str:
        """The exhibit as a text table, long CSV, Markdown or LaTeX."""
        check_choice("format", form, FORMATS)
        if form == "csv":
            return to_csv(self.frame)
        wide = self.wide()
        if form == "latex":
            latex = _escaped(wide, "latex").to_latex(hrules=True, multicol_align="c")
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
        # In a tight column, a cell may break before its SD or interval, and not inside it.
        wide = self.wide().replace(r"(±|\[[-.\d]+,) ", "\\1\N{NO-BREAK SPACE}", regex=True)
        table = _escaped(wide, "html").to_html(table_attributes='class="dataframe"')
        title, note = html.escape(self.exhibit.title), html.escape(self.provenance)
        return f"<p><strong>{title}</strong></p>{table}<p><small>{note}</small></p>"


def seed_count(cells: pd.DataFrame) -> str:
    """How many seeds some trained cells have, as in "1 seed" or "1 to 3 seeds"."""
    least, most = int(cells["n"].min()), int(cells["n"].max())
    return f"{least} to {most} seeds" if least < most else f"{most} seed" + "s" * (most > 1)


def to_csv(frame: pd.DataFrame) -> str:
    """Long CSV, without the single seeds."""
    frame = as_spreadsheet_text(frame.drop(columns=["seeds", "printed"], errors="ignore"))
    return frame.to_csv(index=False, lineterminator="\n").rstrip("\n")


def _escaped(wide: pd.DataFrame, language: str) -> Any:
    styler = wide.style.format(escape=language)
    return styler.format_index(escape=language).format_index(escape=language, axis=1)
