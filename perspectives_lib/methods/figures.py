"""The figures of the reports, composed from `plots`."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.metrics.agreement import FEWEST_FOR_INTERVAL
from perspectives_lib.metrics.coded import split_by
from perspectives_lib.plots.style import COLOURS, WIDTH, shared_legend, styled

LONGEST_NAME = 28
MOST_PANELS = 9
# The columns that hold users' names. Those in one string hold the same ones.
NAMED = ("first second", "group", "condition", "label", "source", "tested trained")


def _parts(table: pd.DataFrame, by: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each figure's title and rows. Long names are cut, and numbered to stay apart."""
    table = table.copy()
    for roles in map(str.split, NAMED):
        if set(roles) <= set(table):
            names = enumerate(pd.unique(table[roles].to_numpy().ravel()), start=1)
            cut = {n: f"{n[: LONGEST_NAME - 4]}…{i}" for i, n in names if len(n) > LONGEST_NAME}
            table[roles] = table[roles].replace(cut)
    for key, rows in split_by(table, [name for name in by if name in table]):
        yield ", ".join(filter(None, map(str, key.values()))), rows


@styled
def _figure(title: str, count: int, height: float) -> tuple[Figure, list[Axes]]:
    across = min(count, 3)
    rows = math.ceil(count / across)
    figure, axes = plots.panels(rows, across, size=(WIDTH, height * rows + 0.6), sharey=True)
    figure.suptitle(title[:75])
    for ax in axes[count:]:
        ax.remove()
    return figure, axes[:count]


def _turn_if_crowded(ax: Axes, names: pd.Series) -> None:
    """Turn the names on the x axis upright if they would overlap."""
    across = min(len(ax.figure.axes), 3)
    if names.str.len().max() * names.nunique() * across > 80:
        ax.tick_params(axis="x", rotation=90)


def heatmaps(pairs: pd.DataFrame) -> Iterator[Figure]:
    """One κ heatmap a task, attribute and condition, where there is more than one κ to show."""
    for title, rows in _parts(pairs, ["task", "attribute", "condition"]):
        rows = rows.assign(estimate=rows["estimate"].where(rows["items"] >= FEWEST_FOR_INTERVAL))
        if rows["estimate"].count() > 1:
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
    if len(panels) > MOST_PANELS:
        title = f"{title}; the {MOST_PANELS} most frequent labels"
        panels = sorted(panels, key=lambda panel: -panel[1]["estimate"].mean())[:MOST_PANELS]
    figure, axes = _figure(f"Label rates: {title}", len(panels), 3)
    for ax, (label, part) in zip(axes, panels, strict=True):
        x = "condition" if crossed else "label"
        plots.plot_estimates(part, x, "group", lines=crossed, ax=ax).set(title=label)
        _turn_if_crowded(ax, part[x])
    axes[0].set_ylabel("share of the group's labels")
    shared_legend(figure)
    return figure


def means(table: pd.DataFrame) -> Iterator[Figure]:
    """The groups' mean ratings, over the conditions if there are any."""
    for title, rows in _parts(table, ["task", "attribute"]):
        figure, (ax,) = _figure(f"Mean ratings: {title}", 1, 3)
        x, series = ("condition", "group") if "condition" in rows else ("group", None)
        plots.plot_estimates(rows, x, series, ylabel="mean rating", lines=bool(series), ax=ax)
        _turn_if_crowded(ax, rows[x])
        shared_legend(figure)
        yield figure


@styled
def _reliability(title: str, rows: pd.DataFrame) -> Figure:
    figure, (ax,) = _figure(f"Reliability of an item's mean label: {title}", 1, 2.6)
    ax.plot(rows["annotators"], rows["icc"], "o-", color=COLOURS[0], markersize=4.5)
    ax.axhline(0.8, color="0.4", linewidth=0.8, linestyle="--")
    ax.set(xscale="log", ylim=(0, 1.02), xlabel="annotators per item", ylabel="ICC")
    ax.set_xticks(rows["annotators"], list(map(str, rows["annotators"])))
    ax.minorticks_off()
    return figure


def reliabilities(table: pd.DataFrame) -> Iterator[Figure]:
    """Reliability against annotators per item, one figure a task. The dashed rule is 0.8."""
    return (_reliability(title, rows) for title, rows in _parts(table, ["task"]))


def scores(table: pd.DataFrame) -> Iterator[Figure]:
    """Each model's average, worst and best annotator, one figure a task."""
    for title, rows in _parts(table, ["task"]):
        figure, (ax,) = _figure(f"Test F1: {title}", 1, 3.2)
        plots.plot_estimates(rows, "model", "annotator", ylabel="macro F1", lines=False, ax=ax)
        _turn_if_crowded(ax, rows["model"])
        shared_legend(figure)
        yield figure


def scales(table: pd.DataFrame) -> Iterator[Figure]:
    """SepScale's annotators, one figure a task, and a panel for each of its first labels."""
    for title, rows in _parts(table, ["task"]):
        panels = list(rows.groupby("label", sort=False))[:MOST_PANELS]
        figure, axes = _figure(f"Each annotator's scale: {title}", len(panels), 3.2)
        for ax, (label, part) in zip(axes, panels, strict=True):
            plots.plot_scales(part, ax=ax).set(title=label)
        yield figure


def transfer_maps(table: pd.DataFrame, measure: str) -> Iterator[Figure]:
    """One heatmap a task and label."""
    for title, rows in _parts(table, ["task", "label"]):
        matrix = rows.pivot(index="trained", columns="tested", values="estimate")
        matrix = matrix.loc[rows["trained"].unique(), rows["tested"].unique()]
        figure, (ax,) = _figure(f"{measure}: {title}", 1, min(1.5 + 0.35 * len(matrix), 6.5))
        plots.plot_heatmap(matrix.rename_axis(index="trained on", columns="tested on"), ax=ax)
        yield figure


def inherited_rates(table: pd.DataFrame) -> Iterator[Figure]:
    """Each source's rate beside its model's, one figure a task and label."""
    for title, rows in _parts(table, ["task", "label"]):
        figure, (ax,) = _figure(f"Rates: {title}", 1, 3)
        plots.plot_estimates(rows, "source", "of", ylabel="share of test items", lines=False, ax=ax)
        _turn_if_crowded(ax, rows["source"])
        shared_legend(figure)
        yield figure
