"""The figures of the reports, composed from `plots`."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.metrics.agreement import FEWEST_FOR_INTERVAL
from perspectives_lib.metrics.coded import split_by
from perspectives_lib.plots.style import grid, shared_legend, styled

LONGEST_NAME, CHARACTERS_ACROSS, MOST_PANELS = 28, 80, 9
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
    figure, axes = grid(count, 3, height, sharey=True)
    figure.suptitle(title[:75])
    return figure, axes


def _estimates(
    table: pd.DataFrame, name: str, x: str, series: str | None, panel: str | None = None
) -> Iterator[Figure]:
    """Estimates over `x`, with a figure for each task, attribute and label that is not drawn."""
    apart = [column for column in ("task", "attribute", "label") if column not in (x, panel)]
    for title, rows in _parts(table, apart):
        panels = list(rows.groupby(panel, sort=False)) if panel else [("", rows)]
        if len(panels) > MOST_PANELS:
            title = f"{title}; the {MOST_PANELS} most frequent labels"
            panels = sorted(panels, key=lambda panel: -panel[1]["estimate"].mean())[:MOST_PANELS]
        figure, axes = _figure(f"{name}: {title}", len(panels), 3)
        for ax, (label, part) in zip(axes, panels, strict=True):
            ax.set_title(label, parse_math=False, size=10)
            plots.plot_estimates(part, x, series, lines=x == "condition", ax=ax)
            if part[x].str.len().max() * part[x].nunique() * min(len(axes), 3) > CHARACTERS_ACROSS:
                ax.tick_params(axis="x", rotation=90)
        axes[0].set_ylabel(name)
        shared_legend(figure)
        yield figure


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
    if "condition" in table:
        return _estimates(table, "Label rate", "condition", "group", panel="label")
    return _estimates(table, "Label rate", "label", "group")


def means(table: pd.DataFrame) -> Iterator[Figure]:
    """The groups' mean ratings, over the conditions if there are any."""
    x, series = ("condition", "group") if "condition" in table else ("group", None)
    return _estimates(table, "Mean rating", x, series)


def scales(table: pd.DataFrame) -> Iterator[Figure]:
    """SepScale's annotators, one figure a task, and a panel for each of its first labels."""
    for title, rows in _parts(table, ["task"]):
        panels = list(rows.groupby("label", sort=False))[:MOST_PANELS]
        figure, axes = _figure(f"Each annotator's scale: {title}", len(panels), 3.2)
        for ax, (label, part) in zip(axes, panels, strict=True):
            plots.plot_scales(part, ax=ax).set_title(label, parse_math=False, size=10)
        yield figure


def transfer_maps(table: pd.DataFrame, measure: str) -> Iterator[Figure]:
    """One heatmap a task and label."""
    for title, rows in _parts(table, ["task", "label"]):
        matrix = rows.pivot(index="trained", columns="tested", values="estimate")
        matrix = matrix.loc[rows["trained"].unique(), rows["tested"].unique()]
        figure, (ax,) = _figure(f"{measure}: {title}", 1, min(1.5 + 0.35 * len(matrix), 6.5))
        plots.plot_heatmap(matrix.rename_axis(index="trained on", columns="tested on"), ax=ax)
        yield figure


# By report and table.
OF_TABLES: dict[tuple[str, str], Callable[[pd.DataFrame], Iterator[Figure]]] = {
    ("audit", "pairs"): heatmaps,
    ("audit", "groups"): heatmaps,
    ("audit", "rates"): rates,
    ("audit", "means"): means,
    ("compare", "f1"): partial(_estimates, name="Test macro F1", x="model", series="annotator"),
    ("transfer", "f1"): partial(transfer_maps, measure="F1"),
    ("transfer", "auc"): partial(transfer_maps, measure="AUC"),
    ("transfer", "rates"): partial(_estimates, name="Share of test items", x="source", series="of"),
}
