# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 10, Tables 12 and 14: the pilot

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]
from itertools import combinations

import pandas as pd

from perspectives_lib import plots
from perspectives_lib.data import load_mturk
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.plots.style import COLOURS, WIDTH, shared_legend, styled
from perspectives_lib.studies.exhibit import cells, estimates, stack
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## Who took part
#
# Before the main study, the authors ran the same design on Mechanical Turk. They could not balance the recruits
# there, and caution against reading much into it. Without annotator ids, we can only bound the number of people
# from below, by counting distinct demographic profiles.
#
# The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).


# %% mystnb={"figure": {"caption": "**Figure 10.** A lower bound on the pilot's annotators. The paper's text gives one value, a single FL annotator under G4.", "name": "fig-pilot-people"}, "image": {"alt": "The pilot's annotators by guideline and group"}} tags=["remove-input"]
@styled
def counts(table):
    figure, (ax,) = plots.panels(size=(WIDTH, 3))
    table.matrix().plot.bar(ax=ax, color=list(COLOURS), rot=0, width=0.8, edgecolor="white")
    for bars, hatch in zip(ax.containers, ("", "//", "..", "xx"), strict=True):
        ax.bar_label(bars)
        for bar in bars:
            bar.set_hatch(hatch)
    ax.set(xlabel="guideline", ylabel="annotators, at least")
    shared_legend(figure)
    return figure


def profiles():
    by_cell = load_mturk().labels.groupby(["guideline", "group"])
    return cells(by_cell["annotator"].nunique().unstack())


title = "Figure 10: the pilot's annotators, at least"
figure = counts(page.exhibit("bias/fig10", title, profiles, decimals=0))

# %% [markdown]
# ## Rates and agreement
#
# With so few people, a "group" here is close to an individual. The intervals allow for sentences only, and say
# nothing about other annotators. The pilot loads like the main study, and takes the same calls.

# %%
from perspectives_lib.metrics import label_rates


def with_margins():
    def by(*columns):
        return label_rates(load_mturk(), columns, cluster="item").assign(mean="mean")

    return stack(
        estimates(by("guideline", "group"), "guideline", "group"),
        estimates(by("guideline"), "guideline", "mean"),
        estimates(by("group"), "mean", "group"),
    )


title = "Table 12: the pilot's positive rates"
rates = page.exhibit("bias/table12", title, with_margins, decimals=3)
rates

# %% [markdown]
# Table 14 measures agreement as the F1 of the positive class.

# %%
from perspectives_lib.metrics import pairwise_agreement


def between_groups():
    labels, options = load_mturk(), {"condition": "guideline", "measure": "f1"}
    parts = (pairwise_agreement(labels, "group", mean=mean, **options) for mean in (False, True))
    return estimates(stack(*parts), "guideline", "pair")


title = "Table 14: F1 between the pilot's groups"
agreement = page.exhibit("bias/table14", title, between_groups, decimals=3)
agreement

# %% tags=["remove-input"]
page.summarise(f"""
    **The pilot's numbers are all in the released labels, with two slips in the paper's tables.** Two margins of
    Table 12 are not the mean of their cells: G4 is {rates.ours("G4", "mean"):.3f} and FC is
    {rates.ours("mean", "FC"):.3f}. In Table 14, the columns ML-MC and FC-MC have changed places.
""")

# %% mystnb={"figure": {"caption": "Table 14 as heatmaps: F1 between the pilot's groups, from the released labels.", "name": "fig-pilot-f1"}, "image": {"alt": "Heatmaps of F1 between the pilot's groups"}} tags=["remove-input"]
pairs = pd.DataFrame(combinations(GROUPS, 2), columns=["first", "second"])
by_guideline = {
    name: pairs.assign(estimate=[agreement.ours(name, f"{a}-{b}") for a, b in pairs.to_numpy()])
    for name in GUIDELINES
}
figure = plots.agreement_panels(by_guideline, limits=(0.5, 0.9))

# %% [markdown]
# ## Conclusion
#
# In the pilot the female liberals accept the most on average, and not the male conservatives. With a handful of
# people a cell, personal habits can outweigh any group's, so the pilot neither supports nor contradicts the main
# study.
