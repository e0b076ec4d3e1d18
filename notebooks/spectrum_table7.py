# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 7: the recommender's parts
#
# Does ShareREC depend on its user tower and combiner? Rows are named *user tower / combiner*.
#
# | part | name | layers |
# |---|---|---|
# | user tower | Simple | one of width 25, no activation |
# | | Complex | three of width 50, ReLU |
# | combiner | Simple | one, no activation |
# | | Medium | three, ReLU |
# | | Complex | five, tanh |
# | | DeepCross | three cross layers beside three ReLU layers |
#
# All but DeepCross use a dropout of 20%. Complex/DeepCross is the ShareREC of Table 3, and all rows
# use its learning rate. The table compares configurations on test data, as the paper's does; we
# choose nothing by it.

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
table = study.table("spectrum/table7")
table

# %% mystnb={"figure": {"caption": "Table 7 as a chart, published against ours. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table7"}, "image": {"alt": "Table 7, published against ours"}}
figure = figures.comparison(table)

# %% tags=["remove-input"]
sentences.spread(table)

# %% [markdown]
# Each row against the paper's choice, on the same seeds and test items:

# %%
gaps = study.table("spectrum/table7-gaps")
gaps

# %% [markdown]
# ## The Medium combiner
#
# The published Medium rows are low and unstable on ValNov. In the released code, a feed-forward
# combiner's dropout and activation also act on the logits ([departure 4](spectrum_gain.ipynb)); ours
# leaves them alone. That touches five of the six rows, but only Medium's ReLU can silence an output.
# Here is Complex/Medium both ways:

# %%
medium = study.table("spectrum/medium")
medium

# %% tags=["remove-input"]
sentences.gap(medium, "Complex/Medium, departure 4", "Complex/Medium")

# %% [markdown]
# ## Do it yourself
#
# Each row is an `Architecture` with its own `user` and `combiner`. With `train = True`, one
# that has no runs is trained first.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import f1_interval
from perspectives_lib.models import Architecture

with at_hand():
    test = load_valnov().where(task="Validity", split="test")
    runs = runs_of(study, Architecture("ShareREC", user="Simple", combiner="Medium"), "valnov")
    found = f1_interval(test, [run.predictions() for run in runs], cluster="premise")
    print("{estimate:.2f} [{low:.2f}, {high:.2f}]".format_map(found))

# %% [markdown]
# ## Conclusion
#
# The paper finds that most configurations perform alike. Here are ours against Complex/DeepCross:

# %% tags=["remove-input"]
sentences.clear_effects(gaps)

# %% [markdown]
# The Simple combiner only adds an annotator term to a text term, so it cannot learn that one person
# reads a text differently from another. If relating perspectives to texts mattered here, DeepCross
# should beat it. In the paper it leads by under a point.

# %% tags=["remove-input"]
sentences.gap(table, "Complex/DeepCross", "Complex/Simple")
