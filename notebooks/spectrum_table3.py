# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 3: which architecture is best?
#
# This is the paper's main result. A model is scored in two steps: macro F1 against each annotator's
# own test labels, then the mean over the $A$ annotators, so that each person counts alike:
#
# $$F = \frac{1}{A} \sum_{a=1}^{A} \text{macro-F1}_a.$$
#
# The Baseline always predicts an annotator's most frequent training label. For runs of the top layer,
# compare the *shape* of the results with the paper's, and not their level.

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
from perspectives_lib.book import conclusions, keys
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
table = study.table("spectrum/table3")
table

# %% mystnb={"figure": {"caption": "Table 3 as a chart, published against ours. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table3"}, "image": {"alt": "Table 3, published against ours"}}
figure = figures.comparison(table)

# %% tags=["remove-input"]
reading.against_published(table)

# %% [markdown]
# ## The sweet spot
#
# The paper's thesis is that F1 peaks between the two poles, PerAnnotator and Majority. Read each line
# from sharing nothing, on the left, to sharing everything.

# %% mystnb={"figure": {"caption": "F1 along the spectrum. Bars are one standard deviation over seeds.", "name": "fig-sweet-spot"}, "image": {"alt": "F1 along the spectrum of architectures"}}
figure = figures.sweet_spot(table)

# %% tags=["remove-input"]
reading.spread(table)

# %% [markdown]
# ## The headline
#
# The paper's headline is ShareREC's lead over Majority. Its "up to 43%" is that lead on Novelty, as a
# share of Majority's score.

# %%
lead = study.table("spectrum/lead")
lead

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).
# For the sweet spot, the model between the poles is chosen on dev. It has to beat both poles, so its
# smaller lead counts.

# %%
claims = study.claims("spectrum").about("table3")
claims

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
conclusions.verdicts(claims)

# %% [markdown]
# [A later chapter](spectrum_gain.ipynb) asks where the published lead comes from.
