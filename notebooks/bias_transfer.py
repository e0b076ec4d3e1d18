# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The same method on Concreteness
#
# Figure 6's method needs only texts and several sets of labels. The first paper's Concreteness data
# have both. We train a model on each of its five annotators, and test it against each of them. These
# are the PerAnnotator runs of [Table 3](spectrum_table3.ipynb). This applies the method to other
# data; it does not reproduce Figure 6.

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
from perspectives_lib.studies.bias import figures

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

# %% mystnb={"figure": {"caption": "Test macro F1 on Concreteness, for a model trained on one annotator and tested on another.", "name": "fig-transfer"}, "image": {"alt": "Test macro F1 on Concreteness, for a model trained on one annotator and tested on another."}}
transfer = study.table("bias/transfer")
figure = figures.heatmap(transfer, "trained on", "tested on", decimals=1)

# %%
transfer

# %% [markdown]
# ## Do it yourself
#
# A PerAnnotator run learns one person's labels, and can be scored against everyone's. This is the
# first row.

# %%
import pandas as pd

from perspectives_lib.data import load_concreteness
from perspectives_lib.metrics import score
from perspectives_lib.models import Architecture

with at_hand():
    test = load_concreteness().where(split="test")
    runs = runs_of(study, Architecture("PerAnnotator"), "concreteness", annotator="#1")
    f1 = pd.concat((score(test, run.predictions()).by_annotator for run in runs), axis=1)
    print(f1.mean(axis=1).round(2).to_dict())

# %% [markdown]
# ## Conclusion
#
# If annotators have perspectives that a model can learn, each column should peak on the diagonal.

# %% tags=["remove-input"]
sentences.diagonal(transfer)
