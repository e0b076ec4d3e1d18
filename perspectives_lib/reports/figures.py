"""The figures of the reports, composed from `plots`."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.metrics.columns import split_by
from perspectives_lib.plots.style import shared_legend, styled

LONGEST_NAME = 28
MOST_PANELS = 9


def _parts(table: pd.DataFrame, by: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each figure's title and rows. Long names are cut, and numbered to stay apart."""
    table = table.copy()
    for roles in (["first", "second"], ["group"], ["condition"], ["label"]):
        if set(roles) <= set(table):
            names = enumerate(pd.unique(table[roles].to_numpy().ravel()), start=1)
            cut = {n: f"{n[: LONGEST_NAME - 4]}…{i}" for i, n in names if len(n) > LONGEST_NAME}
            table[roles] = table[roles].replace(cut)
    for key, rows in split_by(table, [name for name in by if name in table]):
        yield ", ".join(filter(None, map(str, key.values()))), rows


@styled
def _figure(title: str, count: int, height: float) -> tuple[Figure, list[Axes]]:
    across = min(count, 3)
    rows = -(-count // across)
    figure, axes = plots.panels(rows, across, size=(8, height * rows + 0.6), sharey=True)
    figure.suptitle(title[:100])
    for ax in axes[count:]:
        ax.remove()
    return figure, axes[:count]


def heatmaps(pairs: pd.DataFrame) -> Iterator[Figure]:
    """One κ heatmap a task, attribute and condition."""
    for title, rows in _parts(pairs, ["task", "attribute", "condition"]):
        if rows["estimate"].notna().any():
            size = min(2 + 0.3 * rows["first"].nunique(), 6.5)
            figure, (ax,) = _figure(f"Cohen's κ: {title}", 1, size)
            plots.plot_agreement(rows, limits=(min(rows["estimate"].min(), 0), 1), ax=ax)
            yield figure


def rates(table: pd.DataFrame) -> Iterator[Figure]:
    """With conditions, an interaction plot for each label. Without, the groups over the labels."""
    for title, rows in _parts(table, ["task", "attribute"]):
        yield _rates(title, rows)


@styled
def _rates(title: str, rows: pd.DataFrame) -> Figure:
    crossed = "condition" in rows
    panels = list(rows.groupby("label", sort=False)) if crossed else [("", rows)]
    figure, axes = _figure(f"Label rates: {title}", len(panels), 3)
    for ax, (label, own) in zip(axes, panels, strict=True):
        x = "condition" if crossed else "label"
        plots.plot_estimates(own, x, "group", lines=crossed, ax=ax).set(title=label)
        ax.tick_params(axis="x", rotation=90 * (len("".join(own[x].unique())) * len(axes) > 80))
    axes[0].set_ylabel("share of the group's labels")
    shared_legend(figure)
    return figure


def scores(table: pd.DataFrame) -> Iterator[Figure]:
    """Each model's average, worst and best annotator, one figure a task."""
    for title, rows in _parts(table, ["task"]):
        figure, (ax,) = _figure(f"Test F1: {title}", 1, 3.2)
        plots.plot_estimates(rows, "model", "annotator", ylabel="macro F1", lines=False, ax=ax)
        shared_legend(figure)
        yield figure


def scales(table: pd.DataFrame) -> Iterator[Figure]:
    """SepScale's annotators, one figure a task, and a panel for each of its first labels."""
    for title, rows in _parts(table, ["task"]):
        panels = list(rows.groupby("label", sort=False))[:MOST_PANELS]
        figure, axes = _figure(f"Each annotator's scale: {title}", len(panels), 3.2)
        for ax, (label, own) in zip(axes, panels, strict=True):
            plots.plot_scales(own, ax=ax).set(title=label)
        yield figure
