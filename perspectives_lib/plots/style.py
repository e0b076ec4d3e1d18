"""One look for all figures: opaque white, so they read on light and dark pages and in print."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "v", "P", "X", "*", "h")
# In inches. A page shows a figure no wider than its text, and a phone is narrow.
WIDTH = 6.4
STYLE: Any = {
    "figure.facecolor": "white",
    "figure.dpi": 140,
    "savefig.facecolor": "white",
    "axes.facecolor": "white",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "0.9",
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a label is a dollar sign.
}


@contextmanager
def _style() -> Iterator[None]:
    with plt.rc_context(STYLE):
        yield
        interactive = plt.isinteractive()
    # A notebook turns this on at its first figure, and would not show later ones without it.
    matplotlib.interactive(interactive)


styled: Any = _style()


def looks() -> Any:
    """Endless pairs of colour and marker."""
    return zip(cycle(COLOURS), cycle(MARKERS))


@styled
def panels(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (8, 3.2), **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row."""
    figure, axes = plt.subplots(
        rows, columns, figsize=size, layout="constrained", squeeze=False, **shared
    )
    return figure, list(axes.flat)


def grid(count: int, across: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """So many panels, `across` in a row of this `height`, with room for a title or a legend."""
    across = min(across, count)
    down = math.ceil(count / across)
    figure, axes = panels(down, across, size=(WIDTH, down * height + 0.7), **shared)
    for ax in axes[count:]:
        ax.remove()
    return figure, axes[:count]


def own_axes(ax: Axes | None) -> Axes:
    """The axes given, or new ones."""
    return ax or panels(size=(5, 3.5))[1][0]


@styled
def shared_legend(figure: Figure, place: str = "lower") -> None:
    """Replace the panels' legends with one at the "lower" or "upper" edge."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := ax.get_legend():
            legend.remove()
    if entries:
        characters = int(13 * figure.get_figwidth())
        columns = min(len(entries), max(characters // (max(map(len, entries)) + 6), 1))
        where: Any = f"outside {place} center"
        figure.legend(entries.values(), entries, loc=where, ncols=columns)
