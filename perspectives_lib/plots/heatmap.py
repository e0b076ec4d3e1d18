"""Matrices as colour."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import pairwise_agreement
from perspectives_lib.plots.style import own_axes, styled

MOST_NUMBERED = 12


@styled
def plot_heatmap(
    matrix: pd.DataFrame,
    *,
    limits: tuple[float, float] | None = None,
    decimals: int = 2,
    ax: Axes | None = None,
) -> Axes:
    """A matrix with its values written in, or with a colour bar if it is large. NaN stays blank."""
    ax = own_axes(ax)
    values = matrix.to_numpy(float)
    low, high = limits or (None, None)
    image = ax.imshow(values, cmap="cividis", vmin=low, vmax=high, aspect="auto")
    if max(values.shape) > MOST_NUMBERED:
        ax.figure.colorbar(image, ax=ax)
    else:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            colour = "white" if value < np.mean(image.get_clim()) else "black"
            ax.text(column, row, f"{value:.{decimals}f}", ha="center", va="center", color=colour)
    columns = [str(name) for name in matrix.columns]
    ax.set_xticks(range(len(columns)), columns, rotation=90 if len("".join(columns)) > 30 else 0)
    ax.set_yticks(range(len(matrix)), map(str, matrix.index))
    ax.set(xlabel=matrix.columns.name, ylabel=matrix.index.name)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_agreement(
    pairs: pd.DataFrame | Annotations,
    *,
    limits: tuple[float, float] = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """The output of `pairwise_agreement` for one condition, as a symmetric heatmap.

    Of `Annotations`, it shows Cohen's κ between the annotators.
    """
    if isinstance(pairs, Annotations):
        pairs = pairwise_agreement(pairs, resamples=0)
    raters = list(dict.fromkeys([*pairs["first"], *pairs["second"]]))
    half = pairs.pivot(index="first", columns="second", values="estimate").astype(float)
    half = half.reindex(index=raters, columns=raters).rename_axis(index=None, columns=None)
    return plot_heatmap(half.fillna(half.T), limits=limits, ax=ax)
