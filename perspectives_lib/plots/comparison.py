"""Published values against ours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.plots.style import looks, own_axes, styled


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
            ax.plot(seeds, np.full(len(seeds), height), "|", color=colour, markersize=8, alpha=0.7)
    ax.set_yticks(range(len(rows)), rows)
    ax.set_ylim(len(rows) - 0.5, -0.6)
    ax.grid(axis="x")
    return ax


def _levels(column: pd.Series) -> pd.Index:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    return pd.Index(column.unique())
