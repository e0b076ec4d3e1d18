# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 5: one contested item

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["remove-input"]
from perspectives_lib.studies.page import Page

page = Page(globals())

# %% tags=["remove-input"]
table = page.table("spectrum/table5")
shared = table.only(rows="ShareREC").frame.groupby("profile")["ours"].nunique()
predicted = table.only(rows="^(?!Human)").values()
page.rests_on(
    {
        "ShareREC gives all five annotators one label": set(shared) == {1},
        "no model predicts the highest class": predicted.max() < 2,
    }
)
page.say("""
    **On the paper's example, none of our models recovers the five annotators' labels.** ShareREC
    gives all five the same label, as it does in the paper. The published SepREC matches four of the
    five, and ours does not.
""")

# %% [markdown]
# ## The example
#
# The item is two German words, "Zugeparkter Radweg": a cycle path blocked by parked cars. Its five
# annotators used all three degrees of concreteness, from 0 for low to 2 for high. As in the paper, the
# predictions are the first seed's. Our encoder is XLM-R, and not the paper's. [The five models](spectrum_architectures.ipynb) run from sharing nothing between annotators to sharing
# everything: *PerAnnotator*, *SepREC*, *ShareREC*, *SepHeads* and *Majority*.
#
# Any item can be looked up in an experiment's runs:

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import CONCRETENESS

(runs,) = Experiment(CONCRETENESS, "SepHeads", **page.settings).runs()
for seed in list(runs.seeds)[:3]:
    print(seed, runs.for_everyone(seed).loc["E1462_1"].tolist())

# %% [markdown]
# Those are SepHeads' first seeds, by default with the top layer. Here is the first seed of every model:

# %% tags=["remove-input"]
table

# %% [markdown]
# ## Conclusion
#
# One item and one seed illustrate a behaviour, and cannot measure it.
# [Do the models use the annotator?](spectrum_annotator_use.ipynb) scores all contested items, and finds
# what this example suggests: ShareREC gives nearly everyone the same label.
