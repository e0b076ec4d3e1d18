"""A value, and the steps that change it."""

import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.plots.style import COLOURS, own_axes, styled


@styled
def plot_waterfall(steps: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The first row's `estimate` is the start. Each later row is a change, from `low` to `high`."""
    ax = own_axes(ax)
    ax.use_sticky_edges = False
    steps = steps.astype(float)
    after = steps["estimate"].cumsum()
    before, rows = after.shift(), range(len(steps))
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
