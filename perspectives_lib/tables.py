"""A table of results, beside any published ones, as text, CSV, LaTeX, HTML or a figure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from perspectives_lib.errors import check_choice
from perspectives_lib.files import as_spreadsheet_text
from perspectives_lib.latex import escape, to_latex
from perspectives_lib.web import Block, Html, to_html

FORMATS = ("table", "csv", "markdown", "latex")
# What prose calls the profiles, the stronger evidence first. "Paper" would read as "published".
PROFILE_NAMES = {"paper": "all layers", "laptop": "top layer", "smoke": "smoke profile"}
PLACE = ["row", "column"]
NOT_RUN = "not run"
MOST_COLUMNS = 8
MOST_SEEDS_PRINTED = 5


@dataclass(frozen=True)
class Table:
    """`frame` is long: `row`, `column` and `ours`; `sd` and `n` over seeds; `paper` if published.

    Attributes:
        method: How its models are trained, where the profile's name does not say it for all.
        near: How far ours may lie from a published value and be marked as agreeing with it.
        recorded: Whether aggregates stand in for data that are not at hand.
    """

    name: str
    title: str
    frame: pd.DataFrame
    decimals: int = 2
    method: str = ""
    near: float | None = None
    recorded: bool = False

    @classmethod
    def of_profiles(
        cls, name: str, title: str, parts: Mapping[str, pd.DataFrame], **fields: Any
    ) -> Self:
        """From each profile's cells. Those without runs are left out, unless none has any."""
        frames = []
        for profile, cells in parts.items():
            first = [*PLACE, *cells.filter(["paper"]), "ours", "sd", "n"]
            cells = with_columns(cells, *first).assign(profile=profile)
            frames.append(cells.assign(n=cells["n"].mask(cells["ours"].isna(), 0).astype("Int64")))
        shown = [cells for cells in frames if cells["n"].any()] or frames[:1]
        return cls(name, title, pd.concat(shown, ignore_index=True), **fields)

    def ours(self, row: str, column: str, field: str = "ours") -> Any:
        """One cell, in the first profile shown, or NaN. `field` picks, say, its `low` end."""
        found = self.frame[(self.frame["row"] == row) & (self.frame["column"] == column)]
        value = found[field].iloc[0] if len(found) and field in found else np.nan
        return np.nan if value is None or value is pd.NA else value

    def values(self, field: str = "ours") -> pd.Series:
        """A numeric field of every cell, which is NaN where nothing was run."""
        return with_columns(self.frame, field)[field].astype(float)

    def matrix(self, field: str = "ours") -> pd.DataFrame:
        """One field of the first profile shown, with rows and columns in the table's order."""
        frame = with_columns(self.frame, field).drop_duplicates(PLACE)
        wide = frame.pivot(index="row", columns="column", values=field)
        return wide.loc[frame["row"].unique(), frame["column"].unique()].infer_objects()

    def only(self, *, rows: str = "", columns: str = "", profile: str = "") -> Self:
        """The part whose row, column and profile names match these regular expressions."""
        keep = pd.Series(True, self.frame.index)
        for field, pattern in {"row": rows, "column": columns, "profile": profile}.items():
            keep &= self.frame[field].astype(str).str.contains(pattern)
        return replace(self, frame=self.frame[keep])

    def by_profile(self) -> dict[str, Self]:
        """Each profile's part, all layers first."""
        present = [name for name in (*PROFILE_NAMES, "") if (self.frame["profile"] == name).any()]
        return {name: self.only(profile=f"^{name}$") for name in present}

    def differences(self) -> pd.DataFrame:
        """The cells where ours is not the paper's, to the digits that the paper prints."""

        def differs(cell: Any) -> bool:
            if isinstance(cell.paper, str):
                return cell.paper != cell.ours
            digits = len(cell.printed.partition(".")[2])
            return abs(cell.paper - cell.ours) > 0.5001 * 10**-digits

        both = self.frame.dropna(subset=["paper", "ours"])
        return both.loc[
            np.array([*map(differs, both.itertuples())], bool), [*PLACE, "paper", "ours"]
        ]

    def _cells(self) -> pd.DataFrame:
        """The frame, with every optional column."""
        optional = "paper paper_sd printed sd low high n encoder precision note seeds sentence"
        return with_columns(self.frame, *optional.split())

    @property
    def provenance(self) -> str:
        """Where our numbers come from, and how to read them."""
        cells, notes = self._cells(), []
        trained = cells[cells["n"].fillna(0) > 0]
        for profile, part in replace(self, frame=trained).by_profile().items():
            named = profile != "smoke" and not self.method
            who = PROFILE_NAMES[profile].capitalize() if named else "Ours"
            encoders = " and ".join(part.frame["encoder"].unique())
            notes.append(f"{who}: {profile} profile, {encoders}, {seed_count(part.frame)}.")
            notes.append("Its numbers mean nothing." if profile == "smoke" else "")
            notes += _precisions(part.frame)
        notes.append(self.method if len(trained) else "")
        if cells.loc[cells["low"].isna(), ["sd", "paper_sd"]].notna().any(axis=None):
            notes.append("± is one standard deviation over seeds.")
        if cells["low"].notna().any():
            notes.append("Brackets hold 95% intervals.")
        if (trained["low"].notna() & (trained["n"] == 1)).any():
            notes.append("On one seed, intervals cover the items alone.")
        if any(self._difference(cell) for _, cell in cells.iterrows()):
            agrees = f"within {self.near:g} points" if self.near else "equal"
            notes.append(f"Differences are ours minus published: ≈ {agrees}, ↑ above, ↓ below.")
        if len(quoted := cells["sentence"].dropna().unique()):
            notes.append("From your copy of the corpus: " + " ".join(f"“{s}”" for s in quoted))
        if self.recorded:
            notes.append("The data are not at hand, so this uses aggregates recorded from them.")
        return " ".join(filter(None, notes))

    def _format(self, value: Any) -> str:
        if isinstance(value, str | int | np.integer):
            return str(value)
        if self.decimals > 3 and 0 < value < 10**-self.decimals:
            return f"{value:.0e}"
        return f"{value:z.{self.decimals}f}"

    def _published(self, cell: pd.Series) -> str:
        if pd.isna(cell["paper"]):
            return ""
        spread = f" ± {cell['paper_sd']:.2f}" if pd.notna(cell["paper_sd"]) else ""
        return cell["printed"] + spread

    def _value(self, cell: pd.Series) -> str:
        if pd.isna(cell["ours"]):
            return NOT_RUN if cell["profile"] else ""
        text = self._format(cell["ours"])
        if pd.notna(cell["low"]):
            return f"{text} [{self._format(cell['low'])}, {self._format(cell['high'])}]"
        return f"{text} ± {self._format(cell['sd'])}" if pd.notna(cell["sd"]) else text

    def _difference(self, cell: pd.Series) -> str:
        if self.near is None or pd.isna(cell["paper"]) or pd.isna(cell["ours"]):
            return ""
        gap = cell["ours"] - cell["paper"]
        mark = "≈" if abs(gap) <= self.near else "↑" if gap > 0 else "↓"
        return f"{mark} {gap:+z.{min(self.decimals, 1)}f}"

    def _remarks(self, cell: pd.Series, uneven: bool) -> str:
        remarks = [cell["note"]] if isinstance(cell["note"], str) else []
        seeds = cell["seeds"] if isinstance(cell["seeds"], list | tuple) else ()
        if 1 < len(seeds) <= MOST_SEEDS_PRINTED:
            remarks.append("seeds: " + ", ".join(map(self._format, seeds)))
        elif uneven and pd.notna(cell["n"]) and cell["n"]:
            remarks.append(counted(cell["n"], "seed"))
        return f"({'; '.join(remarks)})" if remarks else ""

    def texts(self) -> pd.DataFrame:
        """For each cell: our `value`, its `difference`, the `published` value and `remarks`."""
        rows = []
        for profile, part in self.by_profile().items():
            cells = part._cells()
            if not self.method:  # Where a column's encoders differ, each cell names its own.
                mixed = cells.groupby("column")["encoder"].transform("nunique") > 1
                cells["note"] = cells["encoder"].where(mixed, cells["note"])
            uneven = cells.loc[cells["n"].fillna(0) > 0, "n"].nunique() > 1
            for _, cell in cells.iterrows():
                place = [profile, cell["row"], cell["column"]]
                texts = [self._value(cell), self._difference(cell), self._published(cell)]
                rows.append([*place, *texts, self._remarks(cell, uneven), pd.isna(cell["n"])])
        names = ["profile", *PLACE, "value", "difference", "published", "remarks", "untrained"]
        texts = pd.DataFrame(rows, columns=names)
        # A row that needs no training is the same in every profile.
        return texts[~(texts["untrained"].astype(bool) & texts.duplicated(PLACE))]

    def _blocks(self, web: bool) -> dict[str, pd.DataFrame]:
        """For each profile, a wide table of text. On the `web`, a cell has several lines."""
        blocks = {}
        for profile, texts in self.texts().groupby("profile", sort=False):
            texts = texts.set_index(PLACE)
            if profile and web and texts["published"].any():
                sources = {"": _joined(texts.assign(published=_prefixed(texts["published"])), "\n")}
            else:
                ours = _joined(texts.drop(columns="published"), "\n" if web else " ")
                sources = {"published": texts["published"], "ours": ours}
            blocks[str(profile)] = _laid_out(sources, stacked=bool(profile))
        return blocks or {"": pd.DataFrame({"ours": [NOT_RUN]}, [""])}

    def _heading(self, profile: str) -> str:
        """What stands over a profile's block."""
        several = self.frame["profile"].nunique() > 1
        return PROFILE_NAMES[profile].capitalize() if several and profile else ""

    def _recedes(self, profile: str) -> bool:
        return profile == "laptop" and (self.frame["profile"] == "paper").any()

    def render(self, form: str = "table") -> str:
        """The table as text, long CSV, Markdown or LaTeX."""
        check_choice("format", form, FORMATS)
        if form == "csv":
            return to_csv(self.frame)
        parts, shown = [], self
        if form == "latex":  # A page has no room for each seed's value.
            shown = replace(self, frame=self.frame.drop(columns="seeds", errors="ignore"))
        for profile, block in shown._blocks(web=False).items():
            heading = self._heading(profile)
            if form == "latex":
                size = r"\scriptsize" if self._recedes(profile) else r"\small"
                parts.append(f"{{{size} {escape(heading)}\\par\n{to_latex(block)}\\par}}\\medskip")
                continue
            flat = block.copy()
            flat.index, flat.columns = (list(map(_flat_name, axis)) for axis in block.axes)
            layout = "pipe" if form == "markdown" else "simple"
            parts += [heading, flat.to_markdown(tablefmt=layout, disable_numparse=True)]
        if form == "latex":
            caption = rf"\caption{{{escape(f'{self.title}. {self.provenance}'.strip())}}}"
            return "\n".join([r"\begin{table}", r"\centering", caption, *parts, r"\end{table}"])
        return "\n\n".join(filter(None, [self.title, *parts, self.provenance]))

    def __repr__(self) -> str:
        return self.render()

    def to_html(self, **marks: Any) -> Html:
        """For a web page, with its own CSV. `marks` are the anchors or links of `web.to_html`."""
        blocks = [
            Block(block, self._heading(profile), self._recedes(profile))
            for profile, block in self._blocks(web=True).items()
        ]
        download = f"{self.name.replace('/', '-')}.csv", self.render("csv")
        return to_html(blocks, self.title, self.provenance, download=download, **marks)

    def _repr_html_(self) -> str:
        return self.to_html()

    def plot(self, *, across: int = 3, xlabel: str = "macro F1") -> Any:
        """A figure with a panel for each column: any published value, ours, and each seed."""
        from perspectives_lib.plots.estimates import comparison_panels

        cells = self._cells()
        profiles = pd.Categorical(cells["profile"].map(PROFILE_NAMES), [*PROFILE_NAMES.values()])
        return comparison_panels(cells.assign(profile=profiles), across, xlabel)

    def plot_points(self, xlabel: str, ylabel: str, *, rule: float | None = None) -> Any:
        """A figure of estimates with intervals: rows along the axis, and a series a column."""
        from perspectives_lib.plots import panels, plot_estimates
        from perspectives_lib.plots.style import WIDTH, shared_legend

        figure, (ax,) = panels(size=(WIDTH, 3.5))
        cells = self._cells().rename(columns={"row": xlabel, "ours": "estimate"})
        plot_estimates(cells, xlabel, "column", ylabel=ylabel, lines=False, ax=ax)
        if rule is not None:
            ax.axhline(rule, color="0.4", linewidth=0.8, linestyle="--")
        shared_legend(figure)
        return figure


def with_columns(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    """The frame with these columns first. Those that it lacks are empty."""
    return frame.reindex(columns=list(dict.fromkeys([*names, *frame])))


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 seed" or "3 seeds"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def seed_count(cells: pd.DataFrame) -> str:
    """How many seeds some trained cells have, as in "1 seed" or "1 to 3 seeds"."""
    least, most = int(cells["n"].min()), int(cells["n"].max())
    return f"{least} to {most} seeds" if least < most else counted(most, "seed")


def _precisions(cells: pd.DataFrame) -> list[str]:
    """Which rows were not trained in fp32 alone."""
    precisions = cells["precision"].astype(object).fillna("fp32")
    by_row = precisions.groupby(cells["row"], sort=False).agg(set)
    only_bf16 = [row for row, used in by_row.items() if used == {"bf16"}]
    mixed = [row for row, used in by_row.items() if used not in ({"bf16"}, {"fp32"})]
    kinds = {"In bf16": only_bf16, "Partly in bf16 and partly in fp32": mixed}
    return [f"{kind}: {'; '.join(rows)}." for kind, rows in kinds.items() if rows]


def _prefixed(published: pd.Series) -> pd.Series:
    return ("published " + published).where(published != "", "")


def _joined(texts: pd.DataFrame, separator: str) -> pd.Series:
    parts = texts.filter(["value", "difference", "published", "remarks"])
    return pd.Series([separator.join(filter(None, row)) for row in parts.to_numpy()], texts.index)


def _flat_name(name: Any) -> str:
    return ", ".join(name) if isinstance(name, tuple) else name


def _laid_out(sources: dict[str, pd.Series], *, stacked: bool) -> pd.DataFrame:
    """The sources side by side, or one above the other if that is asked for or would be wide."""
    texts = pd.DataFrame(sources)
    rows, columns = texts.index.unique("row"), texts.index.unique("column")
    texts = texts.where(texts != "").dropna(how="all", axis=1)
    if texts.shape[1] == 1:
        wide = texts.iloc[:, 0].unstack().reindex(index=rows, columns=columns)
    elif stacked or texts.groupby("column").count().astype(bool).sum(axis=None) > MOST_COLUMNS:
        order = pd.MultiIndex.from_product([rows, texts.columns])
        wide = texts.stack().unstack("column").reindex(index=order, columns=columns)
    else:
        order = pd.MultiIndex.from_product([columns, texts.columns])
        wide = texts.stack().unstack([1, 2]).reindex(index=rows, columns=order)
    wide = wide.dropna(how="all").dropna(how="all", axis=1).fillna("")
    wide.index.names, wide.columns.names = ([None] * axis.nlevels for axis in wide.axes)
    return wide


def to_csv(frame: pd.DataFrame) -> str:
    """Long CSV, without the single seeds."""
    frame = as_spreadsheet_text(frame.drop(columns=["seeds", "printed"], errors="ignore"))
    return frame.to_csv(index=False, lineterminator="\n").rstrip("\n")
