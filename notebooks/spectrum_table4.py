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
table = study.table("spectrum/table4")
table

# %% mystnb={"figure": {"caption": "Table 4 as a chart, published against ours. Each tick is one seed of the annotator in question, and a missing marker is a cell that was not run.", "name": "fig-table4"}, "image": {"alt": "Table 4, published against ours"}}
figure = figures.comparison(table, across=2)

# %% [markdown]
# The paper finds ShareREC best for the worst-served annotator in all three tasks.

# %% tags=["remove-input"]
sentences.spread(table.only(columns="Min"))

# %% [markdown]
# ## Do it yourself
#
# Score each seed by annotator, average over the seeds, and take the two ends.

# %%
import pandas as pd

from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import score
from perspectives_lib.models import Architecture

with at_hand():
    test = load_valnov().where(split="test")
    runs = runs_of(study, Architecture("ShareREC"), "valnov")
    f1 = pd.concat(score(test, run.predictions()).by_annotator for run in runs)
    print(f1.groupby(level=0).mean().agg(["min", "max"]).round(2))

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
sentences.gap(table.only(columns="Min"), "ShareREC", "Majority")
