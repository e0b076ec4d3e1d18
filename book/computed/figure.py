"""The one figure of the front page and the README."""

import pandas as pd
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.plots.style import COLOURS, WIDTH, shared_legend, styled
from perspectives_lib.studies.page import Page
from perspectives_lib.studies.spectrum.ablations import their_runs
from perspectives_lib.studies.verdicts import strongest
from perspectives_lib.tables import PROFILE_NAMES

RELEASED = "Majority\nas released"
TITLES = {"Validity": "Validity", "Novelty": "Novelty", "Concreteness": "Concreteness\n(XLM-R)"}


def _cells(page: Page) -> pd.DataFrame:
    """Each model's all-layer runs, or where there are none its top-layer ones."""
    five = page.table("spectrum/table3").only(rows="^(?!Baseline)").frame
    released = page.table("spectrum/batch-size").only(rows="batch 8").frame.assign(row=RELEASED)
    cells = pd.concat([five, released], ignore_index=True)
    cells = strongest(cells, least_seeds=1)
    return cells.assign(
        row=pd.Categorical(cells["row"], cells["row"].unique()),
        profile=pd.Categorical(cells["profile"].map(PROFILE_NAMES), [*PROFILE_NAMES.values()]),
    )


@styled
def findings(page: Page) -> Figure:
    """All five architectures, published beside ours, and the baseline as released."""
    figure, axes = plots.panels(1, 3, size=(WIDTH, 4), sharey=True, width_ratios=[4, 4, 3])
    cells, theirs = _cells(page), their_runs()
    for ax, (task, title) in zip(axes, TITLES.items(), strict=True):
        plots.plot_comparison(cells[cells["column"] == task], ax=ax).set(title=title)
        if task in theirs:
            below_ours = cells["row"].nunique() - 0.7
            label = "their code, run outside"
            mean, sd = theirs[task].agg(["mean", "std"])
            ax.errorbar(mean, below_ours, xerr=sd, fmt="^", color=COLOURS[2], lw=1, label=label)
            ax.set_xlim(34, 70)
    figure.supxlabel("F1, averaged over annotators", size=9)
    shared_legend(figure, place="upper")
    return figure
