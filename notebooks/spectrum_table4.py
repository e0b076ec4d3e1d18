# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 4: the worst- and best-served annotator
#
# A good mean can hide a person whom the model fails. Table 4 takes each annotator's F1, averages it
# over seeds, and reports the lowest and the highest.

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
from perspectives_lib.book import keys
from perspectives_lib.studies import Study, reading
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
table = study.table("spectrum/table4")
table

# %% mystnb={"figure": {"caption": "Table 4 as a chart, published against ours. Each tick is one seed of the annotator in question, and a missing marker is a cell that was not run.", "name": "fig-table4"}, "image": {"alt": "Table 4, published against ours"}}
figure = figures.comparison(table, across=2)

# %% [markdown]
# The paper finds ShareREC best for the worst-served annotator in all three tasks.

# %% tags=["remove-input"]
reading.spread(table.only(columns="Min"))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("spectrum").about("table4")

# %% [markdown]
# ## Conclusion
#
# These cells rest on one person's test labels, so they are less certain than those of Table 3.

# %% tags=["remove-input"]
reading.gap(table.only(columns="Min"), "ShareREC", "Majority")
