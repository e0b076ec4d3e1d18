"""Estimates with intervals over categories: interaction plots and their kin."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.plots.style import looks, own_axes, styled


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
