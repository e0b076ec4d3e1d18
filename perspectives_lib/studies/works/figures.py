"""The study's figures."""

import pandas as pd
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.plots.style import COLOURS, WIDTH, looks, shared_legend, styled
from perspectives_lib.studies.table import Table
from perspectives_lib.studies.works.exhibits import ANNOTATOR_GAIN
from perspectives_lib.studies.works.grid import TASKS

ROWS = ["Baseline", *ARCHITECTURES, "OneScale", "SepScale"]
SHORT = {f"{name}, encoder chosen on dev": f"{name}, chosen" for name in ROWS[-2:]}


def _headlines(tables: list[Table]) -> pd.DataFrame:
    """Each row's first value for each task, which is the headline measure."""
    cells = pd.concat(table.frame for table in tables).dropna(subset="ours")
    cells = cells.assign(
        task=cells["column"].str.split(",").str[0], row=cells["row"].replace(SHORT)
    )
    cells = cells.reindex(columns=["task", "row", "ours", "low", "high"])
    return cells.drop_duplicates(["task", "row"]).set_index(["task", "row"]).astype(float)


@styled
def scores(tables: list[Table], records: Table) -> Figure:
    """A panel a task and a line a model. The dashed rule is the best published result."""
    cells, rows = _headlines(tables), [*ROWS, *SHORT.values()]
    figure, axes = plots.panels(3, 3, size=(WIDTH, 7.2), sharey=True)
    colours = [COLOURS[1] if "SepScale" in row else COLOURS[0] for row in rows]
    published = records.matrix("paper")
    for ax, (name, task) in zip(axes, TASKS.items(), strict=False):
        own = cells.reindex(pd.MultiIndex.from_product([[name], rows]))
        ax.hlines(range(len(rows)), own["low"], own["high"], colours, linewidth=1)
        ax.scatter(own["ours"], range(len(rows)), 16, colours)
        is_f1 = task.level == "nominal"
        if name in published:
            best = published[name].max() if is_f1 else published[name].min()
            ax.axvline(best, color="0.3", linewidth=0.8, linestyle="--")
        ax.set(title=name, xlabel="F1" if is_f1 else "error (lower is better)")
        ax.grid(axis="y")
    axes[0].set_yticks(range(len(rows)), rows)
    axes[0].set_ylim(len(rows) - 0.5, -0.5)
    for ax in axes[len(TASKS) :]:
        ax.remove()
    return figure


@styled
def gain_by_share(gains: Table, variance: Table) -> Figure:
    """What knowing the annotator adds, against the annotators' share of the variance."""
    figure, (ax,) = plots.panels(size=(WIDTH, 3.6))
    cells = gains.frame[gains.frame["row"] == ANNOTATOR_GAIN].drop_duplicates("column")
    cells = cells.assign(share=cells["column"].map(variance.matrix().loc["annotator"]))
    by_share = cells.dropna(subset="ours").sort_values("share").itertuples()
    for cell, (colour, marker) in zip(by_share, looks(), strict=False):
        ax.vlines(cell.share, cell.low, cell.high, colour, linewidth=1)
        ax.plot(cell.share, cell.ours, marker, color=colour, label=cell.column)
    ax.axhline(0, color="0.4", linewidth=0.8, linestyle="--")
    ax.margins(0.1)
    ax.set(xlabel="annotators' share of the variance, %", ylabel="SepScale over OneScale, points")
    shared_legend(figure)
    return figure
