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
page.keep_place()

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

ITEM = "E1462_1"


def labels_of_item(experiment):
    given = CONCRETENESS.data.where(item=ITEM).codes().sort_values("annotator")
    for annotator, code in zip(CONCRETENESS.annotators, given["label"], strict=True):
        yield {"row": "Human Annotations", "column": annotator, "ours": code}
    for runs in experiment.runs():
        for seed in runs.seeds:
            for annotator, code in runs.for_everyone(seed).loc[ITEM].items():
                yield {"row": runs.name, "column": annotator, "ours": code} | runs.basis


first = Experiment(CONCRETENESS, **page.settings | {"seeds": 1})
if train:
    first.train(**page.workers)
title, looks = "Table 5: labels for one contested item", {"decimals": 0, "near": 0}
table = page.exhibit("spectrum/table5", title, lambda: first.table(labels_of_item), first, **looks)
table

# %% tags=["remove-input"]
shared = table.only(rows="ShareREC").frame.groupby("profile")["ours"].nunique()
human = table.only(rows="Human").frame.groupby("column")["ours"].first()
predicted = table.only(rows="^(?!Human)").frame
right = predicted["ours"] == predicted["column"].map(human)
matches = right.groupby([predicted["row"], predicted["profile"]]).sum()
page.rests_on(
    {
        "ShareREC gives all five annotators one label": set(shared) == {1},
        "no model matches as many as four annotators": matches.max() < 4,
    }
)
page.summarise(f"""
    **On the paper's example, none of our models recovers the five annotators' labels.** ShareREC
    gives all five the same label, as it does in the paper. The published SepREC matches four of the
    five, and none of our models matches more than {matches.max()}.
""")

# %% [markdown]
# ## Conclusion
#
# One item and one seed illustrate a behaviour, and cannot measure it.
# [Do the models use the annotator?](spectrum_annotator_use.ipynb) scores all contested items, and finds
# what this example suggests: ShareREC gives nearly everyone the same label.
