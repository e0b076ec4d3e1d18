# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 6: every annotator's score
#
# Table 6 holds the scores that Table 3 averages and Table 4 takes the extremes of. The five
# annotators are #1 to #5.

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
from perspectives_lib.book import conclusions, keys, sentences
from perspectives_lib.book.steps import at_hand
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
table = study.table("spectrum/table6")
table.only(columns="Concreteness")

# %%
table.only(columns="Validity")

# %%
table.only(columns="Novelty")

# %% mystnb={"figure": {"caption": "Table 6 as a chart, published against ours. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table6"}, "image": {"alt": "Table 6, published against ours"}}
figure = figures.each_annotator(table)

# %% [markdown]
# ## Do it yourself
#
# The Baseline's row needs only the labels. A trained model's predictions are scored by the same call.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import score
from perspectives_lib.models import predict_baseline

with at_hand():
    valnov = load_valnov()
    print(score(valnov.where(split="test"), predict_baseline(valnov)).by_annotator.round(2))

# %% [markdown]
# ## Conclusion
#
# All fifteen Baseline cells equal the paper's, so the test labels and the scoring are the same as
# theirs.
#
# Sharing an encoder should help most where labels are few. In ValNov, #5 has the fewest for training,
# and few test labels too, so one such cell is weak evidence.

# %% tags=["remove-input"]
conclusions.sharing(table)

# %% tags=["remove-input"]
sentences.extremes(table, "A trained model's F1 for one annotator")

# %% [markdown]
# The published Table 6 is also [a fingerprint](spectrum_gain.ipynb) of how its models were trained.
