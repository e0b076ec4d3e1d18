# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 1, Tables 1, 2 and 6: the design
#
# {cite:t}`thornjakobsen2022` had 600 sentences on cloning and the minimum wage, taken from the corpus
# of {cite:t}`stab2018`, labelled sixteen times: under four guidelines, by four groups of crowd
# workers. Their claim is that the bias between groups depends on the guideline.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["hide-input"]
from perspectives_lib.book import keys
from perspectives_lib.book.sentences import Prose
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import figures

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %% tags=["remove-input"]
keys.BIAS

# %% mystnb={"figure": {"caption": "**Figure 1.** The design. Every cell labels the same sentences, half on each topic.", "name": "fig-design"}, "image": {"alt": "The design: four guidelines by four groups"}}
design = study.table("bias/fig1")
figure = figures.design(design)

# %% [markdown]
# ## The guidelines
#
# They come from four earlier studies {cite:p}`morante2020,levy2018,stab2018,shnarch2018`, and ask
# more of a sentence from G1 to G4. The paper quotes three of them in its Table 6 and Figures 8 and 9;
# here they are in our words. For analysis, every kind of acceptance becomes *positive*.

# %%
study.table("bias/guidelines")

# %% [markdown]
# Table 1 lists the agreement that each source study reported on its own data. We cannot recompute
# that, and set the agreement in this study beside it.

# %%
study.table("bias/table1")

# %% [markdown]
# ## The annotators
#
# The released files have no annotator id. As a stand-in we use the answers to six demographic
# questions within a cell. A person labelled up to ten sentences, so a profile with $n$ labels stands
# for at least $\lceil n/10 \rceil$ people.

# %%
people = study.table("bias/table2")
people

# %% [markdown]
# ## Do it yourself
#
# The labels are one long table, with the guideline and the group as columns.

# %%
from perspectives_lib.data import load_prolific

with at_hand():
    labels = load_prolific().labels
    by_profile = labels.groupby(["guideline", "group", "annotator"]).size()
    at_least = (by_profile + 9) // 10
    print(at_least.groupby(["guideline", "group"]).sum().unstack())

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
off = people.only(rows=r"^G\d$").differences()
Prose(
    f"The design is complete and balanced. The estimate finds {people.ours('Total', 'All')} of "
    f"the paper's {people.matrix('paper').at['Total', 'All']:.0f} annotators, and is exact in "
    f"{16 - len(off)} of 16 cells. It falls short for G3's female liberals, as a lower bound may."
)
