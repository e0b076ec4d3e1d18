"""The study's figures, composed from `plots`."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.plots.style import WIDTH, looks, shared_legend, styled
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, TASKS
from perspectives_lib.studies.spectrum.extensions import KS
from perspectives_lib.studies.table import NOT_RUN, Table, in_order

SHARED, PRIVATE = "#CFE8F7", "#FBD9B5"
# From the input up: each block's name, and whether each annotator has their own.
BLOCKS = {
    "PerAnnotator": [("encoder", True), ("head", True)],
    "SepREC": [("encoder", True), ("combiner", False)],
    "ShareREC": [("encoder", False), ("combiner", False)],
    "SepHeads": [("encoder", False), ("head", True)],
    "Majority": [("encoder", False), ("head", False)],
}


def _box(ax: Axes, x: float, y: float, width: float, text: str, colour: str) -> None:
    ax.bar(x, 0.6, width, y - 0.3, color=colour, edgecolor="0.3", linewidth=0.7, zorder=2)
    ax.text(x, y, text, ha="center", va="center", fontsize=8)


def _arrow(ax: Axes, x: float, start: float, end: float) -> None:
    ax.annotate("", (x, end), (x, start), arrowprops={"arrowstyle": "->", "color": "0.3"})


@styled
def spectrum() -> Figure:
    """Figure 1, for three annotators A, B and C."""
    figure, axes = plots.panels(2, 3, size=(WIDTH, 5))
    axes.pop().remove()
    for place, (ax, (name, blocks)) in enumerate(zip(axes, BLOCKS.items(), strict=True), start=1):
        width = 2.1 if name.endswith("REC") else 3
        for level, (block, private) in enumerate(blocks, start=1):
            span = width if level == 1 else 3
            for index, owner in enumerate("ABC" if private else [""]):
                each = span / 3 if private else span
                text = (
                    f"{block[:3] + '.' if block == 'encoder' else block}\n{owner}"
                    if owner
                    else block
                )
                _box(
                    ax,
                    (index + 0.5) * each,
                    level,
                    each - 0.08,
                    text,
                    PRIVATE if private else SHARED,
                )
                _arrow(ax, (index + 0.5) * each, level - 0.72, level - 0.3)
        _box(ax, width / 2, 0, width - 0.08, "text", "white")
        if width < 3:
            for level, text, colour in ((0, "who", "white"), (1, "user\ntower", SHARED)):
                _box(ax, 2.55, level, 0.82, text, colour)
                _arrow(ax, 2.55, level + 0.28, level + 0.7)
        outputs = ["one label for all"] if name == "Majority" else ["A's", "B's", "C's"]
        for index, text in enumerate(outputs):
            x = (index + 0.5) * 3 / len(outputs)
            _arrow(ax, x, 2.28, 2.7)
            ax.text(x, 2.85, text, ha="center", va="center", fontsize=8)
        ax.set(title=f"{place}. {name}", xlim=(-0.1, 3.1), ylim=(-0.4, 3.1))
        ax.set_axis_off()
    figure.supxlabel("From 1 to 5, the annotators share more and more of the model.", size=9)
    return figure


def _named(table: Table) -> pd.DataFrame:
    """The cells, with rows and profiles that keep their place and colour in every panel."""
    cells = table.frame
    return cells.assign(
        row=pd.Categorical(cells["row"], cells["row"].unique()),
        profile=pd.Categorical(cells["profile"].map(PROFILE_NAMES), [*PROFILE_NAMES.values()]),
    )


@styled
def comparison(table: Table, *, across: int = 3, xlabel: str = "macro F1") -> Figure:
    """Published values against ours, one panel a column of the table."""
    columns = list(_named(table).groupby("column", sort=False))
    rows = -(-len(columns) // across)
    height = 0.8 + rows * (0.5 + 0.33 * table.frame["row"].nunique())
    figure, axes = plots.panels(rows, across, size=(WIDTH, height), sharey=True, sharex="row")
    for ax, (name, cells) in zip(axes, columns, strict=False):
        plots.plot_comparison(cells, ax=ax).set(title=name)
    figure.supxlabel(xlabel, size=9)
    shared_legend(figure, place="upper")
    return figure


def each_annotator(table: Table) -> Figure:
    """Table 6, with annotators down and tasks across."""
    place = {f"{task} {who}": who for who in ANNOTATORS for task in TASKS}
    order = table.frame["column"].map(place).sort_values(kind="stable").index
    return comparison(replace(table, frame=table.frame.loc[order]))


@styled
def sweet_spot(table: Table) -> Figure:
    """Table 3 along the spectrum. Bars are one standard deviation over seeds."""
    figure, axes = plots.panels(1, 3, size=(WIDTH, 3.6), sharey=True)
    at, style = np.arange(len(ARCHITECTURES)), {"markersize": 5, "linewidth": 1.2}
    for ax, (task, cells) in zip(axes, table.frame.groupby("column", sort=False), strict=True):
        paper = _along_spectrum(cells, "paper", "paper_sd")
        hollow = {"color": "0.25", "markerfacecolor": "white"}
        ax.errorbar(at, *paper, fmt="D--", label="published", **hollow, **style)
        for profile, (colour, marker) in zip(PROFILE_NAMES, looks(), strict=False):
            ours, sd = _along_spectrum(cells[cells["profile"] == profile], "ours", "sd")
            if np.isfinite(ours).any():
                label = f"ours, {PROFILE_NAMES[profile]}"
                ax.errorbar(at, ours, sd, marker=marker, color=colour, label=label, **style)
        ax.set(title=task)
        ax.set_xticks(at, ARCHITECTURES, rotation=45, ha="right", rotation_mode="anchor")
        ax.grid(axis="y")
    axes[0].set_ylabel("annotator-average macro F1")
    shared_legend(figure)
    return figure


def _along_spectrum(cells: pd.DataFrame, *fields: str) -> np.ndarray:
    """Each field's values, in the order of the architectures."""
    rows = cells.drop_duplicates("row").set_index("row")
    return rows.reindex(ARCHITECTURES, columns=fields).to_numpy(float).T


@styled
def agreement(table: Table) -> Figure:
    """κ between annotators, one heatmap a task."""
    figure, axes = plots.panels(2, 2, size=(WIDTH, 5))
    axes.pop().remove()
    pairs = pd.DataFrame(combinations(ANNOTATORS, 2), columns=["first", "second"])
    for ax, (task, kappas) in zip(axes, table.matrix().items(), strict=True):
        values = kappas[pairs["first"] + "-" + pairs["second"]].to_numpy()
        plots.plot_agreement(pairs.assign(estimate=values), ax=ax).set(title=task)
    return figure


@styled
def example(table: Table) -> Figure:
    """Table 5, as published and in each profile. The panels share their row names."""
    sides = {"published": table.matrix("paper")}
    for profile, cells in in_order(table.frame):
        sides[f"ours, {PROFILE_NAMES[profile]}"] = replace(table, frame=cells).matrix()
    rows = ["Human Annotations", *ARCHITECTURES]
    figure, axes = plots.panels(1, len(sides), size=(WIDTH, 2.8), sharey=True)
    for ax, (title, matrix) in zip(axes, sides.items(), strict=True):
        matrix = matrix.reindex(rows).rename_axis(index=None, columns="annotator")
        plots.plot_heatmap(matrix, limits=(0, 2), decimals=0, ax=ax).set(title=title)
        for row in np.flatnonzero(matrix.isna().all(axis=1)):
            ax.text(np.mean(ax.get_xlim()), row + 0.5, NOT_RUN, ha="center", va="center")
    return figure


@styled
def walk(table: Table) -> Figure:
    """From Majority as released to ShareREC, one panel a task and profile."""
    profiles = in_order(table.frame)
    parts = [
        (f"{task}, {PROFILE_NAMES[profile]}", cells)
        for profile, own in profiles
        for task, cells in own.groupby("column", sort=False)
    ]
    size = (WIDTH, 0.3 + 2.6 * len(profiles))
    figure, axes = plots.panels(len(profiles), 2, size=size, sharey="row")
    for ax, (title, cells) in zip(axes, parts, strict=False):
        steps = cells.set_index("row").reindex(columns=["ours", "low", "high"])
        steps = steps.rename(index=partial(fill, width=22), columns={"ours": "estimate"})
        plots.plot_waterfall(steps, ax=ax).set(title=title)
    figure.supxlabel("annotator-average macro F1", size=9)
    return figure


@styled
def newcomers(table: Table) -> Figure:
    """F1 against the newcomer's number of labels, one colour a profile."""
    figure, (ax,) = plots.panels(size=(WIDTH, 3.4))
    f1 = table.only(columns="F1").frame
    f1 = f1.reindex(columns=["row", "profile", "ours", "low", "high"]).dropna()
    for (profile, name), (colour, marker) in zip(PROFILE_NAMES.items(), looks(), strict=False):
        if (own := f1[f1["profile"] == profile]).empty:
            continue
        k = own["row"].map({f"k={k}": k for k in KS})
        adapted = k.notna()
        curve, k = own[adapted], k[adapted].astype(int)
        ax.vlines(k, curve["low"], curve["high"], colour, linewidth=1)
        ax.plot(k, curve["ours"], marker=marker, color=colour, label=f"adapted, {name}")
        label, trained = own.loc[~adapted, ["row", "ours"]].iloc[0]
        ax.axhline(trained, color=colour, linestyle="--", label=f"{label}, {name}")
        ax.set_xticks(k)
    if f1.empty:
        ax.text(0.5, 0.5, NOT_RUN, ha="center", transform=ax.transAxes)
    ax.set(xlabel="k, the newcomer's labels", ylabel="macro F1, mean over five annotators")
    ax.grid(axis="y")
    shared_legend(figure)
    return figure
