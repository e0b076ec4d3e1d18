"""The one figure of the front page and the README."""

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, styled
from perspectives_lib.studies import Study
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.spectrum.claims import VALNOV
from perspectives_lib.studies.verdicts import strongest

# Each line of the upper panels: its name there, and the exhibit and row that it shows.
LINES = {
    "ShareREC": ("spectrum/table3", "ShareREC"),
    "Majority,\nas described": ("spectrum/table3", "Majority"),
    "Majority,\nas released": ("spectrum/batch-size", "Majority, batch 8"),
}
GUIDELINES = {"G1": "an opinion", "G2": "a claim", "G3": "a reason", "G4": "evidence"}


def _scores(study: Study) -> pd.DataFrame:
    names = {name for name, _ in LINES.values()}
    tables = {name: strongest(study.table(name).frame) for name in names}
    parts = [
        tables[name][tables[name]["row"] == row].assign(row=line)
        for line, (name, row) in LINES.items()
    ]
    cells = pd.concat(parts, ignore_index=True)
    profiles = pd.Categorical(cells["profile"].map(PROFILE_NAMES), [*PROFILE_NAMES.values()])
    return cells.assign(profile=profiles)


@styled
def findings(study: Study) -> Figure:
    """Above, the first paper's two main models. Below, the gap that carries the second paper."""
    figure = plt.figure(figsize=(WIDTH, 5.2), layout="constrained")
    upper, lower = figure.subfigures(2, height_ratios=[3, 2], squeeze=False).flat

    scores = _scores(study)
    axes = upper.subplots(1, 2, sharex=True, sharey=True)
    for ax, task in zip(axes, VALNOV, strict=True):
        plots.plot_comparison(scores[scores["column"] == task], ax=ax)
        ax.set(xlabel=f"F1 on {task}")
    upper.suptitle("Heinisch et al.: published scores and ours", size=10, weight="bold")
    upper.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)

    gaps = study.table("bias/mc").frame.rename(columns={"ours": "estimate"})
    gaps[["estimate", "low", "high"]] *= 100
    asked = "what the guideline asks of a sentence"
    gaps[asked] = gaps["row"].map(GUIDELINES)
    ax = lower.subplots()
    plots.plot_estimates(gaps, asked, ylabel="more accepted, per 100", lines=False, ax=ax)
    ax.axhline(0, color="0.4", linewidth=0.8, linestyle="--")
    title = "Thorn Jakobsen et al.: male conservatives against the other groups"
    lower.suptitle(title, size=10, weight="bold")
    return figure
