# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 1, Tables 1, 2 and 6: the design

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]


import pandas as pd

from perspectives_lib import plots
from perspectives_lib.data import load_prolific
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.plots.style import COLOURS, WIDTH, styled
from perspectives_lib.studies.exhibit import cells, estimates, stack
from perspectives_lib.studies.page import Page

page = Page(globals())

# %% [markdown]
# **The released labels match the design that the paper describes.** {cite:t}`thornjakobsen2022` had 600
# sentences on cloning and the minimum wage, taken from the corpus of {cite:t}`stab2018`, labelled sixteen times:
# under four guidelines, by four groups of crowd workers. Their claim is that the bias between groups depends on
# the guideline.

# %% mystnb={"figure": {"caption": "**Figure 1.** The design. Every cell labels the same sentences, half on each topic.", "name": "fig-design"}, "image": {"alt": "The design: four guidelines by four groups"}} tags=["remove-input"]
NAMES = ["female liberal", "male liberal", "female conservative", "male conservative"]


@styled
def design(table):
    figure, (ax,) = plots.panels(size=(WIDTH, 3))
    for (row, column), count in table.matrix().stack().items():
        x, y = GROUPS.index(column), GUIDELINES.index(row)
        ax.bar(x, 0.85, 0.92, y - 0.425, color=COLOURS[x], alpha=0.3)
        ax.text(x, y, f"{count} sentences", ha="center", va="center")
    ax.set_xticks(range(4), [f"{code}\n{name}" for code, name in zip(GROUPS, NAMES, strict=True)])
    ax.set_yticks(range(4), GUIDELINES)
    ax.set(ylim=(3.5, -0.5), xlabel="annotator group", ylabel="guideline (stricter downward)")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return figure


def sentences():
    return cells(load_prolific().labels.groupby(["guideline", "group"])["item"].nunique().unstack())


title = "Figure 1: sentences labelled in each cell"
figure = design(page.exhibit("bias/fig1", title, sentences, decimals=0))

# %% [markdown]
# ## The guidelines
#
# They come from four earlier studies {cite:p}`morante2020,levy2018,stab2018,shnarch2018`, and ask more of a
# sentence from G1 to G4. The paper quotes three of them in its Table 6 and Figures 8 and 9; here they are in our
# words. For analysis, every kind of acceptance becomes *positive*.

# %% tags=["remove-input"]
WORDS = {
    "G1": ("Morante et al. 2020", "voices an opinion, whichever side it takes", "CLAIM, NO CLAIM"),
    "G2": (
        "Levy et al. 2018",
        "could be said as it stands to argue for or against the topic",
        "Accept / Pro, Accept / Con, Reject",
    ),
    "G3": (
        "Stab et al. 2018",
        "gives a reason or evidence for one side, and leaves no doubt which",
        "Supporting argument, Opposing argument, Non-argument",
    ),
    "G4": (
        "Shnarch et al. 2018",
        "takes a clear side, stands on its own, and offers evidence that could persuade",
        "Accept, Reject",
    ),
}
words = pd.DataFrame(WORDS, ["Source", "A sentence counts if it", "Labels"]).T
page.exhibit("bias/guidelines", "Table 6, Figures 8 and 9: the guidelines", lambda: cells(words))

# %% [markdown]
# Table 1 lists the agreement that each source study reported on its own data. We cannot recompute that, and
# set the agreement in this study beside it.

# %%
from perspectives_lib.metrics import pairwise_agreement


def mean_kappas():
    means = pairwise_agreement(load_prolific(), "group", condition="guideline", mean=True)
    return estimates(means.assign(name="Mean κ between groups here"), "guideline", "name")


page.exhibit("bias/table1", "Table 1: agreement under each guideline", mean_kappas, decimals=3)

# %% [markdown]
# ## The annotators
#
# The released files have no annotator id. As a stand-in we use the answers to six demographic questions within a
# cell. A person labelled up to ten sentences, so a profile with $n$ labels stands for at least
# $\lceil n/10 \rceil$ people.


# %%
def at_least():
    labels = load_prolific()
    by_profile = labels.labels.groupby(["guideline", "group", "annotator"]).size()
    people = ((by_profile + 9) // 10).groupby(["guideline", "group"]).sum().unstack()
    each = (len(labels.items) / people).add_suffix(" sentences each", axis=0)
    total = pd.DataFrame({"All": people.sum(axis=None)}, ["Total"])
    return stack(cells(people), cells(each), cells(total))


title = "Table 2: annotators (ours are estimates)"
people = page.exhibit("bias/table2", title, at_least, decimals=1)
people

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
off = people.only(rows=r"^G\d$").differences()
page.say(f"""
    The design is complete and balanced. The estimate finds {people.ours("Total", "All")} of the paper's
    {people.ours("Total", "All", "paper"):.0f} annotators, and is exact in {16 - len(off)} of 16 cells. It falls
    short for G3's female liberals, as a lower bound may.
""")
