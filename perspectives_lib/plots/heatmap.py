"""Matrices as colour."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import pairwise_agreement
from perspectives_lib.plots.style import grid, own_axes, styled

MOST_NUMBERED = 12


@styled
def plot_heatmap(
    matrix: pd.DataFrame,
    *,
    limits: tuple[float, float] | None = None,
    decimals: int = 2,
    ax: Axes | None = None,
) -> Axes:
    """A matrix with a colour bar, and its values written in if it is small. NaN stays blank.

    >>> [text.get_text() for text in plot_heatmap(pd.DataFrame([[0.25, 1]])).texts]
    ['0.25', '1.00']
    """
    import seaborn as sns  # Slow to import, and most callers draw no heatmap.

    ax = own_axes(ax)
    numbered = max(matrix.shape) <= MOST_NUMBERED
    low, high = limits or (None, None)
    if matrix.isna().all(axis=None):
        low, high = 0, 1
    colours = {"cmap": "cividis", "vmin": low, "vmax": high}
    labels = {"annot": numbered, "fmt": f".{decimals}f", "xticklabels": True, "yticklabels": True}
    sns.heatmap(matrix.astype(float), ax=ax, **colours, **labels)
    crowded = len("".join(map(str, matrix.columns))) > 30
    ax.tick_params("x", length=0, labelrotation=90 if crowded else 0)
    ax.tick_params("y", length=0, labelrotation=0)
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
        pairs = pairwise_agreement(pairs)
    raters = list(dict.fromkeys([*pairs["first"], *pairs["second"]]))
    half = pairs.pivot(index="first", columns="second", values="estimate").astype(float)
    half = half.reindex(index=raters, columns=raters).rename_axis(index=None, columns=None)
    return plot_heatmap(half.fillna(half.T), limits=limits, ax=ax)


@styled
def agreement_panels(
    titled: Mapping[str, pd.DataFrame], *, limits: tuple[float, float] = (0, 1)
) -> Figure:
    """`plot_agreement` for several tasks or conditions, two in a row and on one colour scale."""
    figure, axes = grid(len(titled), 2, 2.2)
    for ax, (title, pairs) in zip(axes, titled.items(), strict=True):
        plot_agreement(pairs, limits=limits, ax=ax).set(title=title)
    return figure
