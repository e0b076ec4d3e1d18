"""Published values against ours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.plots.style import looks, own_axes, styled


@styled
def plot_comparison(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """One line a `row`: `paper` ± `paper_sd`, and for each `profile`, `ours` and its `seeds`."""
    ax = own_axes(ax)
    rows = pd.Index(table["row"].unique())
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
    profiles = table.dropna(subset="ours").groupby("profile", sort=False)
    for level, ((profile, own), (colour, marker)) in enumerate(
        zip(profiles, looks(), strict=False)
    ):
        y = rows.get_indexer(own["row"]) + 0.05 + 0.22 * level
        ax.plot(
            own["ours"], y, marker, color=colour, markersize=5, label=f"ours, {profile} profile"
        )
        for seeds, height in zip(own["seeds"], y, strict=True):
            heights = np.full(len(seeds), height)
            ax.plot(
                seeds, heights, "|", color=colour, markersize=9, label=f"single seeds, {profile}"
            )
    ax.set_yticks(range(len(rows)), rows)
    ax.set_ylim(len(rows) - 0.5, -0.6)
    ax.grid(axis="x")
    return ax
