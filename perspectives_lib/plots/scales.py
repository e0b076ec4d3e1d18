"""How each annotator uses a scale."""

import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.plots.style import COLOURS, own_axes, styled

MOST_NAMED = 12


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
