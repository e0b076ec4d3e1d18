"""The study's figures, in the manner of Thorn Jakobsen et al.'s."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, shared_legend, styled
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.sensitivity.grid import TASKS
from perspectives_lib.studies.table import NOT_RUN, Table


def _not_run(ax: Axes) -> None:
    ax.text(0.5, 0.5, NOT_RUN, ha="center", transform=ax.transAxes)


@styled
def rates(tables: dict[str, Table], x: str) -> Figure:
    """A titled panel for each table, with rows along the axis and one series a column."""
    figure, axes = plots.panels(1, len(tables), size=(WIDTH, 3))
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        cells = table.frame.drop_duplicates(["row", "column"]).dropna(subset="ours")
        cells = cells.rename(columns={"row": x, "ours": "estimate"})
        if len(cells):
            series = cells["column"].str.removeprefix(f"{title}, ").replace(title, "labels")
            plots.plot_estimates(cells.assign(series=series), x, "series", ax=ax)
        else:
            _not_run(ax)
        ax.set(title=title)
    axes[0].set_ylabel("positive rate")
    shared_legend(figure)
    return figure


@styled
def agreement(table: Table) -> Figure:
    """κ between conditions, one heatmap a task."""
    figure, axes = plots.panels(1, len(TASKS), size=(WIDTH, 2.8))
    for ax, task in zip(axes, TASKS, strict=True):
        values = table.matrix()[task]
        pairs = pd.DataFrame(values.index.str.split("-").tolist(), columns=["first", "second"])
        plots.plot_agreement(pairs.assign(estimate=values.to_numpy()), limits=(0.2, 0.7), ax=ax)
        ax.set(title=task)
    return figure


@styled
def maps(tables: dict[str, Table]) -> Figure:
    """Titled transfer maps, two in a row."""
    rows = len(tables) // 2
    figure, axes = plots.panels(rows, 2, size=(WIDTH, 2.8 * rows))
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        if table.frame["ours"].isna().all():
            _not_run(ax)
            continue
        matrix = table.matrix().rename_axis(index="trained on", columns="tested on")
        plots.plot_heatmap(matrix.rename({"always positive": "yes"}), ax=ax)
        ax.set(title=f"{title} ({PROFILE_NAMES[table.frame['profile'].iloc[0]]})")
    return figure
