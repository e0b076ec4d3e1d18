"""The study's figures, composed from `plots`."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.plots.style import COLOURS, shared_legend, styled
from perspectives_lib.studies.table import Table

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
    figure, axes = plots.panels(1, 5, size=(9, 3))
    for ax, (name, blocks) in zip(axes, BLOCKS.items(), strict=True):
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
        ax.set(title=name, xlim=(-0.1, 3.1), ylim=(-0.4, 3.1))
        ax.set_axis_off()
    figure.supxlabel(
        "← the annotators share less" + " " * 70 + "the annotators share more →", size=9
    )
    return figure


@styled
def comparison(table: Table, *, across: int = 3, xlabel: str = "macro F1") -> Figure:
    """Published values against ours, one panel a column of the table."""
    columns = list(table.frame.groupby("column", sort=False))
    rows = -(-len(columns) // across)
    height = 0.8 + rows * (0.6 + 0.33 * table.frame["row"].nunique())
    figure, axes = plots.panels(rows, across, size=(9, height), sharey=True, sharex="row")
    for ax, (name, cells) in zip(axes, columns, strict=False):
        plots.plot_comparison(cells, ax=ax).set(title=name)
    figure.supxlabel(xlabel, size=9)
    shared_legend(figure, place="upper")
    return figure


@styled
def sweet_spot(table: Table) -> Figure:
    """Table 3 along the spectrum. Bars are one standard deviation over seeds."""
    figure, axes = plots.panels(1, 3, size=(9, 3.6), sharey=True)
    trained = table.frame[table.frame["row"].isin(ARCHITECTURES)]
    for ax, (task, cells) in zip(axes, trained.groupby("column", sort=False), strict=True):
        paper = cells.drop_duplicates("row")
        style = {"markersize": 5, "linewidth": 1.2}
        ax.errorbar(
            paper["row"], paper["paper"].astype(float), paper["paper_sd"],
            fmt="D--", color="0.25", markerfacecolor="white", label="published", **style,
        )  # fmt: skip
        profiles = cells.groupby("profile", sort=False)
        for (profile, own), colour in zip(profiles, COLOURS, strict=False):
            ours, label = own["ours"].astype(float), f"ours, {profile} profile"
            ax.errorbar(
                own["row"],
                ours,
                own["sd"].astype(float),
                fmt="o-",
                color=colour,
                label=label,
                **style,
            )
        ax.set(title=task)
        ax.tick_params(axis="x", rotation=35)
        ax.grid(axis="y")
    axes[0].set_ylabel("annotator-average macro F1")
    shared_legend(figure)
    return figure


@styled
def agreement(table: Table) -> Figure:
    """κ between annotators, one heatmap a task."""
    figure, axes = plots.panels(1, 3, size=(9, 2.8))
    for ax, (task, cells) in zip(axes, table.frame.groupby("column", sort=False), strict=True):
        pairs = cells["row"].str.split("-", expand=True).set_axis(["first", "second"], axis=1)
        plots.plot_agreement(pairs.assign(estimate=cells["ours"]), ax=ax).set(title=task)
    return figure


@styled
def example(table: Table) -> Figure:
    """Table 5, as published and in each profile."""
    sides = {"published": table.matrix("paper")}
    sides |= {f"ours, {name} profile, first seed": own.matrix() for name, own in table.by_profile()}
    figure, axes = plots.panels(1, len(sides), size=(3.6 * len(sides) + 1, 2.8), sharey=True)
    for ax, (title, matrix) in zip(axes, sides.items(), strict=True):
        matrix = matrix.rename_axis(index=None, columns="annotator")
        plots.plot_heatmap(matrix, limits=(0, 2), decimals=0, ax=ax).set(title=title)
    return figure


@styled
def walk(table: Table) -> Figure:
    """From Majority as released to ShareREC, one panel a task and profile."""
    parts = list(table.frame.groupby(["profile", "column"], sort=False))
    figure, axes = plots.panels(len(parts) // 2, 2, size=(9, 1.5 * len(parts)), sharey="row")
    for ax, ((profile, task), cells) in zip(axes, parts, strict=True):
        steps = cells.set_index("row").reindex(columns=["ours", "low", "high"])
        plots.plot_waterfall(steps.rename(columns={"ours": "estimate"}), ax=ax)
        ax.set(title=f"{task}, {profile} profile", xlabel="annotator-average macro F1")
    return figure


@styled
def newcomers(table: Table) -> Figure:
    """F1 against the newcomer's number of labels, one colour a profile."""
    figure, (ax,) = plots.panels(size=(6, 3.4))
    f1 = table.only(columns="F1").frame
    f1 = f1.reindex(columns=["row", "profile", "ours", "low", "high"])
    for (profile, own), colour in zip(f1.groupby("profile", sort=False), COLOURS, strict=False):
        if (own := own.dropna()).empty:
            continue
        curve, k = own[:-1], own["row"][:-1].str.removeprefix("k=").astype(int)
        ax.vlines(k, curve["low"], curve["high"], colour, linewidth=1)
        ax.plot(k, curve["ours"], "o-", color=colour, label=f"adapted, {profile} profile")
        ax.axhline(own["ours"].iloc[-1], color=colour, linestyle="--", label=own["row"].iloc[-1])
        ax.set_xticks(k)
    ax.set(xlabel="k, the newcomer's labels", ylabel="macro F1, mean over five annotators")
    ax.grid(axis="y")
    shared_legend(figure)
    return figure
