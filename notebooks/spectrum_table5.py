# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 5: one contested item
#
# The paper's case study is a two-word Concreteness item, "Zugeparkter Radweg" (a cycle path blocked
# by parked cars). Its five annotators used all three labels: 0 is low, 1 intermediate and 2 high.
# As in the paper, predictions come from the first seed.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["hide-input"]
from perspectives_lib.book import keys, sentences
from perspectives_lib.book.steps import at_hand, runs_of
from perspectives_lib.studies import Study
from perspectives_lib.studies.spectrum import figures

study = Study(
    profile=profile,
    seeds=seeds,
    train=train,
    results_dir=results_dir,
    encoder=encoder,
    precision=precision,
    device=device,
    jobs=jobs,
    scheduler=scheduler,
)

# %% tags=["remove-input"]
keys.SPECTRUM

# %%
table = study.table("spectrum/table5")
table

# %% mystnb={"figure": {"caption": "Table 5 as a chart. The top row holds the human labels, and the others each model's predictions in its first seed.", "name": "fig-table5"}, "image": {"alt": "Table 5 as heatmaps, published and ours"}}
figure = figures.example(table)

# %% [markdown]
# ## Do it yourself
#
# Any item can be looked up, in the labels and in a run's predictions.

# %%
from perspectives_lib.data import load_concreteness
from perspectives_lib.models import Architecture

with at_hand():
    item = "E1462_1"
    human = load_concreteness().where(item=item).labels
    first_seed = runs_of(study, Architecture("SepHeads"), "concreteness")[0]
    both = human.merge(
        first_seed.predictions(), on=["item", "annotator"], suffixes=("", " predicted")
    )
    print(both[["annotator", "label", "label predicted"]])

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
sentences.matches(table, "Human Annotations")

# %% [markdown]
# One item and one seed illustrate a behaviour; they do not measure it.
# [Do the models use the annotator?](spectrum_annotator_use.ipynb) scores all contested items.
