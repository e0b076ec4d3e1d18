"""Sentences computed from tables, so that a page's prose follows whatever runs it is built on."""

from collections.abc import Callable, Iterable
from functools import wraps
from statistics import fmean
from typing import Concatenate, ParamSpec

import pandas as pd

from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.table import Table, in_order, seed_count

P = ParamSpec("P")
# Two scores count as close within this many points of F1.
CLOSE = 3


class Prose(str):
    """Text that a notebook shows as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)


def per_profile(
    write: Callable[Concatenate[pd.DataFrame, P], list[str]],
) -> Callable[Concatenate[Table, P], Prose]:
    """Write one paragraph for each profile, from the cells that it has."""

    @wraps(write)
    def paragraphs(table: Table, /, *args: P.args, **kwargs: P.kwargs) -> Prose:
        texts = []
        for profile, cells in in_order(table.frame.dropna(subset="ours")):
            if sentences := write(cells, *args, **kwargs):
                between = "\n- " if len(sentences) > 1 else " "
                heading = f"**{PROFILE_NAMES[profile].capitalize()}.**"
                texts.append(between.join([heading, *sentences]))
        return Prose("\n\n".join(texts) or "This comparison has not been run.")

    return paragraphs


def listed(words: Iterable[object]) -> str:
    """As in "a, b and c"."""
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def trained(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that come from runs."""
    return cells[cells["n"].fillna(0) > 0].astype({"ours": float})


def _quoted(row: str) -> str:
    return f"“{row}”" if " " in row else row


def _on_equal_seeds(cells: pd.DataFrame) -> pd.DataFrame:
    """Cut trained cells to the first seeds, as many as each has, as paired intervals do."""
    if "seeds" not in cells or not (cells["n"].fillna(0) > 0).all():
        return cells
    n = int(cells["n"].min())
    return cells.assign(ours=[fmean(seeds[:n]) for seeds in cells["seeds"]], n=n)


@per_profile
def gap(cells: pd.DataFrame, first: str, second: str) -> list[str]:
    """How far one row lies from another in each column, here and in the paper."""
    sentences = []
    for column, own in cells.groupby("column", sort=False):
        if {first, second} <= set(own["row"]):
            whole = own.set_index("row").loc[[second, first]]
            pair = _on_equal_seeds(whole)
            if "encoder" in pair and pair["encoder"].nunique() > 1:
                continue
            ours, paper = (pair[side].astype(float).diff().iloc[1] for side in ("ours", "paper"))
            theirs = "" if pd.isna(paper) else f"; published {paper:+.2f}"
            basis = seed_count(pair)
            if basis != seed_count(whole):  # Then it is not the difference of the table's means.
                basis = f"on the {basis} that both have"
            rows = f"{_quoted(first)} minus {_quoted(second)}"
            sentences.append(f"{column}: {rows} is {ours:+.2f} ({basis}{theirs}).")
    return sentences


@per_profile
def spread(cells: pd.DataFrame) -> list[str]:
    """The highest trained row in each column, and how far the rows lie apart."""
    sentences = []
    for column, own in trained(cells).groupby("column", sort=False):
        if len(own) > 1:
            ours, paper = (own.set_index("row")[side].astype(float) for side in ("ours", "paper"))
            highest, basis = ours.idxmax(), seed_count(own)
            if own["n"].nunique() > 1:
                basis += f"; {highest} has {seed_count(own[own['row'] == highest])}"
            sentences.append(
                f"{column}: our {len(own)} rows span {ours.max() - ours.min():.1f} points, with "
                f"{highest} highest ({basis}). In the paper they span "
                f"{paper.max() - paper.min():.1f}, with {paper.idxmax()} highest."
            )
    return sentences


@per_profile
def against_published(cells: pd.DataFrame) -> list[str]:
    """For each trained row, where it is close to the published score and how far off elsewhere."""
    sentences = []
    for row, own in trained(cells).groupby("row", sort=False):
        above = (own["ours"] - own["paper"].astype(float)).set_axis(own["column"])
        close = above.abs() <= CLOSE
        parts = [
            f"{abs(points):.1f} points {'above' if points > 0 else 'below'} on {task}"
            for task, points in above[~close].items()
        ]
        if close.any():
            parts.append(f"within {CLOSE} points on {listed(above.index[close])}")
        sentences.append(f"{row}, against the paper: {'; '.join(parts)} ({seed_count(own)}).")
    return sentences


@per_profile
def matches(cells: pd.DataFrame, reference: str) -> list[str]:
    """How many of the `reference` row's labels each other row gets right."""
    wanted = cells[cells["row"] == reference].set_index("column")
    sentences = []
    for row, own in cells[cells["row"] != reference].groupby("row", sort=False):
        truth = own["column"].map(wanted["ours"])
        ours, paper = ((own[side] == truth).sum() for side in ("ours", "paper"))
        sentences.append(f"{row} gets {ours} of {len(own)} right (published: {paper}).")
    return sentences


def excludes_zero(gaps: pd.DataFrame) -> pd.Series:
    """For each difference, whether its interval lies wholly on one side of zero."""
    ends = gaps.reindex(columns=["low", "high"])  # A table without runs has neither.
    return (ends["low"] > 0) | (ends["high"] < 0)


@per_profile
def clear_effects(cells: pd.DataFrame) -> list[str]:
    """Which differences have an interval that excludes zero."""
    cells = cells.dropna(subset="low") if "low" in cells else cells[:0]
    if cells.empty:
        return []
    clear = cells[excludes_zero(cells)]
    named = "; ".join(f"{c.row} on {c.column} ({c.ours:+.1f})" for c in clear.itertuples())
    if clear.empty:
        return [f"No difference is clear: every interval holds zero ({seed_count(cells)})."]
    return [f"{len(clear)} of {len(cells)} intervals exclude zero ({seed_count(cells)}): {named}."]


@per_profile
def extremes(cells: pd.DataFrame, what: str, decimals: int = 1) -> list[str]:
    """The lowest and the highest cell."""
    cells = trained(cells).sort_values("ours")
    if cells.empty:
        return []
    low, high = (
        f"{cell['ours']:z.{decimals}f} ({cell['row']}, {cell['column']})"
        for cell in (cells.iloc[0], cells.iloc[-1])
    )
    return [f"{what} runs from {low} to {high}, on {seed_count(cells)}."]


@per_profile
def diagonal(cells: pd.DataFrame) -> list[str]:
    """How a transfer map's diagonal stands against the rest."""
    cells = cells.astype({"ours": float})
    own = cells["row"] == cells["column"]
    peaks = own[cells.groupby("column")["ours"].idxmax()]
    return [
        f"{peaks.sum()} of {len(peaks)} columns peak there. Models score "
        f"{cells.loc[own, 'ours'].mean():.1f} on their own annotator, and "
        f"{cells.loc[~own, 'ours'].mean():.1f} on the others ({seed_count(cells)})."
    ]
