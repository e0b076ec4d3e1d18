"""The study's figures, composed from `plots`."""

from itertools import combinations

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.data.datasets.annotator_bias import AGES, GROUPS, GUIDELINES
from perspectives_lib.plots.style import COLOURS, WIDTH, shared_legend, styled
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.table import NOT_RUN, Table

POLITICS, GENDERS = ("liberal", "conservative"), ("female", "male")


def _points(cells: pd.DataFrame, x: str, ylabel: str, ax: Axes, *, lines: bool = False) -> Axes:
    """Rows along the axis, and one series a column."""
    cells = cells.rename(columns={"row": x, "ours": "estimate"})
    return plots.plot_estimates(cells, x, "column", ylabel=ylabel, lines=lines, ax=ax)


@styled
def design(table: Table) -> Figure:
    """Figure 1: the same sentences, labelled once in each of sixteen cells."""
    figure, (ax,) = plots.panels(size=(WIDTH, 3))
    for (row, column), count in table.matrix().stack().items():
        x, y = GROUPS.index(column), GUIDELINES.index(row)
        ax.bar(x, 0.85, 0.92, y - 0.425, color=COLOURS[x], alpha=0.3)
        ax.text(x, y, f"{count} sentences", ha="center", va="center")
    names = [f"{gender} {politics}" for politics in POLITICS for gender in GENDERS]
    ax.set_xticks(range(4), [f"{code}\n{name}" for code, name in zip(GROUPS, names, strict=True)])
    ax.set_yticks(range(4), GUIDELINES)
    ax.set(ylim=(3.5, -0.5), xlabel="annotator group", ylabel="guideline (stricter downward)")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return figure


@styled
def rates(table: Table) -> Figure:
    """Figure 2."""
    figure, axes = plots.panels(3, 2, size=(WIDTH, 7.5), sharey=True)
    ages, cells = tuple(AGES.values()), table.frame
    for ax, names in zip(axes, (GROUPS, POLITICS, GENDERS, ages), strict=False):
        own = cells[cells["row"].isin(GUIDELINES) & cells["column"].isin(names)]
        _points(own, "guideline", "", ax, lines=True).legend(loc="lower left", ncols=2, fontsize=8)
    for ax, names in zip(axes[4:], (POLITICS, GENDERS), strict=True):
        own = cells[cells["row"].isin(names)].rename(columns={"row": "column", "column": "row"})
        _points(own, "age", "", ax, lines=True).legend(loc="lower left", ncols=2, fontsize=8)
    axes[0].set_ylim(0.15, 0.85)
    figure.supylabel("positive rate", size=9)
    return figure


@styled
def by_guideline(table: Table, ylabel: str, *, line: float | None = None) -> Figure:
    """Figures 3, 4 and 5: one point a group or pair. A `mean` column is drawn as a rule."""
    figure, (ax,) = plots.panels(size=(WIDTH, 3.6))
    is_mean = table.frame["column"] == "mean"
    _points(table.frame[~is_mean], "guideline", ylabel, ax)
    if is_mean.any():
        means = table.matrix()["mean"].astype(float)
        at = pd.RangeIndex(len(means))
        ax.hlines(means, at - 0.42, at + 0.42, "black", linewidth=1, label="guideline mean")
    if line is not None:
        ax.axhline(line, color="0.4", linewidth=0.8, linestyle="--")
    shared_legend(figure)
    return figure


@styled
def agreement(table: Table, limits: tuple[float, float]) -> Figure:
    """Agreement between groups, one heatmap a guideline."""
    figure, axes = plots.panels(2, 2, size=(WIDTH, 4.8))
    pairs = pd.DataFrame(combinations(GROUPS, 2), columns=["first", "second"])
    for ax, guideline in zip(axes, GUIDELINES, strict=True):
        values = [table.ours(guideline, f"{a}-{b}") for a, b in pairs.to_numpy()]
        plots.plot_agreement(pairs.assign(estimate=values), limits=limits, ax=ax)
        ax.set(title=f"{guideline}, mean {table.ours(guideline, 'mean'):.2f}")
    return figure


@styled
def heatmap(table: Table, rows: str, columns: str, *, decimals: int = 2) -> Figure:
    """A table's own matrix, for each profile."""
    profiles = table.by_profile()
    figure, axes = plots.panels(1, len(profiles), size=(WIDTH, 3.2))
    for ax, (profile, own) in zip(axes, profiles, strict=True):
        matrix = own.matrix().rename_axis(index=rows, columns=columns)
        if matrix.isna().all(axis=None):
            ax.text(0.5, 0.5, NOT_RUN, ha="center", transform=ax.transAxes)
        plots.plot_heatmap(matrix, decimals=decimals, ax=ax)
        ax.set(title=profile and f"ours, {PROFILE_NAMES[profile]}")
    return figure


@styled
def counts(table: Table) -> Figure:
    """Figure 10."""
    figure, (ax,) = plots.panels(size=(WIDTH, 3))
    bars = table.matrix().plot.bar(ax=ax, color=list(COLOURS), rot=0, width=0.8, edgecolor="white")
    for container, hatch in zip(bars.containers, ("", "//", "..", "xx"), strict=True):
        ax.bar_label(container)
        for bar in container:
            bar.set_hatch(hatch)
    ax.set(xlabel="guideline", ylabel="annotators, at least")
    shared_legend(figure)
    return figure


@styled
def reference(table: Table) -> Figure:
    """Figure 6's published means, beside what needs no model."""
    cells = table.frame.assign(ours=table.frame["ours"].fillna(table.frame["paper"]))
    figure, (ax,) = plots.panels(size=(WIDTH, 3.4))
    _points(
        cells, "group (across guidelines) or guideline (across groups)", "positive-class F1", ax
    )
    shared_legend(figure)
    return figure


@styled
def transfer_maps(table: Table) -> None:
    """Figure 6, for each profile that has runs."""
    for profile, own in table.by_profile():
        if own.frame["ours"].isna().all():
            continue
        figure, axes = plots.panels(4, 2, size=(WIDTH, 9))
        for ax, (fixed, scores) in zip(axes, own.matrix().iterrows(), strict=True):
            names = GUIDELINES if fixed in GROUPS else GROUPS
            matrix = pd.DataFrame(
                [[scores[f"{a}→{b}"] for b in names] for a in names], names, names
            )
            matrix = matrix.rename_axis(index="trained on", columns="tested on")
            plots.plot_heatmap(matrix, limits=(0, 1), ax=ax).set(title=fixed)
        figure.suptitle(f"ours, {PROFILE_NAMES[profile]}")


@styled
def whole_corpus(table: Table) -> Figure:
    """Figure 7: F1 on each set of labels, and the spread between groups."""
    own = table.only(rows="^G", columns="^[FM][LC]$")
    sides = {"published": own.matrix("paper")}
    for profile, part in own.by_profile():
        if part.frame["ours"].notna().any():
            sides[f"ours, {PROFILE_NAMES[profile]}"] = part.matrix()
    rows = len(sides) // 2 + 1
    figure, axes = plots.panels(rows, 2, size=(WIDTH, 2.8 * rows))
    if len(axes) > len(sides) + 1:
        axes.pop().remove()
    for ax, (title, matrix) in zip(axes, sides.items(), strict=False):
        matrix = matrix.rename_axis(index="guideline", columns="group")
        plots.plot_heatmap(matrix, limits=(0.5, 0.8), ax=ax).set(title=f"BERT's F1, {title}")
    spreads = pd.DataFrame({name: f1.max(axis=1) - f1.min(axis=1) for name, f1 in sides.items()})
    spreads.astype(float).plot.bar(ax=axes[-1], color=list(COLOURS), rot=0)
    axes[-1].set(xlabel="guideline", ylabel="highest minus lowest group")
    return figure
