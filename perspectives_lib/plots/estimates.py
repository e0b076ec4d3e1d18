"""Estimates with their uncertainty: by category, beside published values, or step by step."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib.plots.style import COLOURS, grid, looks, own_axes, shared_legend, styled

MOST_NAMED = 12


@styled
def plot_estimates(
    table: pd.DataFrame,
    x: str,
    series: str | None = None,
    *,
    ylabel: str = "",
    lines: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plot `estimate`, with bars from `low` to `high`, over `x`; one colour a value of `series`.

    With the output of `label_rates`, this is an interaction plot.
    """
    ax = own_axes(ax)
    categories = pd.Index(list(table[x].unique()))
    parts = list(table.groupby(series, sort=False, observed=True)) if series else [(None, table)]
    shifts = (np.arange(len(parts)) - (len(parts) - 1) / 2) * min(0.12, 0.7 / len(parts))
    for (name, rows), shift, (colour, marker) in zip(parts, shifts, looks(), strict=False):
        at = categories.get_indexer(list(rows[x])) + shift
        ax.vlines(at, rows["low"].astype(float), rows["high"].astype(float), colour, linewidth=1)
        ax.plot(
            at,
            rows["estimate"].astype(float),
            marker=marker,
            markersize=4.5,
            color=colour,
            linewidth=1.2 if lines else 0,
            label=None if name is None else re.sub("^_", " _", str(name)),  # Else it is hidden.
        )
    ax.set_xticks(range(len(categories)), categories)
    ax.set(xlabel=x, ylabel=ylabel, xlim=(-0.5, len(categories) - 0.5))
    ax.grid(axis="y")
    if series:
        ax.legend()
    return ax


@styled
def plot_comparison(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """One line a `row`: `paper` ± `paper_sd`, and for each `profile`, `ours` and its `seeds`.

    A categorical `row` or `profile` keeps its place and colour, whichever values the table has.
    """
    ax = own_axes(ax)
    rows, profiles = _levels(table["row"]), _levels(table["profile"])
    published = table.dropna(subset="paper").drop_duplicates("row")
    if len(published):
        ax.errorbar(
            published["paper"].astype(float),
            rows.get_indexer(published["row"]) - 0.2,
            xerr=published["paper_sd"].fillna(0),
            fmt="D",
            color="0.25",
            markerfacecolor="white",
            markersize=5,
            linewidth=1,
            label="published (± SD)",
        )
    for level, (profile, (colour, marker)) in enumerate(zip(profiles, looks(), strict=False)):
        own = table[(table["profile"] == profile) & table["ours"].notna()]
        if own.empty:
            continue
        y = rows.get_indexer(own["row"]) + 0.05 + 0.22 * level
        ax.plot(own["ours"], y, marker, color=colour, markersize=5, label=f"ours, {profile}")
        for seeds, height in zip(own["seeds"], y, strict=True):
            heights = np.full(np.size(seeds), height)
            ax.plot(seeds, heights, "|", color=colour, markersize=8, alpha=0.7)
    ax.set_yticks(range(len(rows)), rows)
    ax.set_ylim(len(rows) - 0.5, -0.6)
    ax.grid(axis="x")
    return ax


def _levels(column: pd.Series) -> pd.Index:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    return pd.Index(column.unique())


@styled
def comparison_panels(table: pd.DataFrame, across: int, xlabel: str) -> Figure:
    """`plot_comparison` for each `column` of a table, in panels that share their rows."""
    table = table.assign(row=pd.Categorical(table["row"], table["row"].unique()))
    columns = list(table.groupby("column", sort=False))
    height = 0.5 + 0.33 * table["row"].nunique()
    figure, axes = grid(len(columns), across, height, sharey=True, sharex="row")
    for ax, (name, cells) in zip(axes, columns, strict=True):
        plot_comparison(cells, ax=ax).set(title=name)
    figure.supxlabel(xlabel, size=9)
    shared_legend(figure, place="upper")
    return figure


@styled
def plot_waterfall(steps: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The first row's `estimate` is the start. Each later row is a change, from `low` to `high`.

    A change ends at its `level`, which by default is the sum so far.
    """
    ax = own_axes(ax)
    ax.use_sticky_edges = False
    steps = steps.astype(float)
    after = steps.get("level", steps["estimate"].cumsum())
    before, rows = after - steps["estimate"], range(len(steps))
    before.iloc[0] = np.nan
    colours = [COLOURS[0] if change > 0 else COLOURS[1] for change in steps["estimate"]]
    ax.barh(rows, after - before, 0.5, before, color=colours)
    ax.hlines(rows, before + steps["low"], before + steps["high"], "black", linewidth=0.8)
    ax.plot(after, rows, "o", color="black", markersize=3)
    for row, value in enumerate(after):
        if pd.notna(value):
            ax.annotate(f"{value:.1f}", (value, row - 0.3), ha="center", fontsize=8)
    ax.set_yticks(rows, steps.index)
    ax.set_ylim(len(steps) - 0.5, -0.8)
    if after.isna().all():
        ax.text(0.5, 0.5, "not run", ha="center", transform=ax.transAxes)
        ax.set_xticks([])
    ax.grid(axis="x")
    return ax


@styled
def plot_scales(scales: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A point for each row of a SepScale's `scales_`. A few get names and ± one SD."""
    ax = own_axes(ax)
    few = len(scales) <= MOST_NAMED
    ax.scatter(
        scales["bias"], scales["slope"], 20 if few else 9, COLOURS[0], alpha=1 if few else 0.6
    )
    if few:
        bars = {"xerr": scales["bias_sd"], "yerr": scales["slope_sd"], "fmt": "none"}
        ax.errorbar(scales["bias"], scales["slope"], color=COLOURS[0], linewidth=0.7, **bars)
        for row in scales.itertuples():
            ax.annotate(row.annotator, (row.bias, row.slope), (4, 4), textcoords="offset points")
    ax.set(xlabel="bias (leans to higher labels)", ylabel="slope (follows the text's score)")
    return ax
