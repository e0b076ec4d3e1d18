# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # SepREC for hundreds of annotators
#
# SepREC gives each annotator an encoder, so its memory grows with their number, and the paper stops
# at five. Here all share one frozen encoder, and annotator $a$ gets a low-rank update
# {cite:p}`hu2022` of four matrices in its top layer: the query, the attention output, and both
# feed-forward ones.
#
# $$W_a = W + \tfrac{16}{r} B_a A_a, \qquad r = 4.$$
#
# The user tower and combiner are SepREC's, and the projection of the text vector is shared. In
# `compare` this model is called SepLoRA. The adapters sit in the top layer in every profile, so under
# "all layers" only the other two models train all layers.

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

# %% [markdown]
# ## Memory
#
# These are the trained weights with their gradients and Adam's moments, counted on the models, for
# one trained layer. The frozen encoder comes on top, once.

# %%
memory = study.table("spectrum/adapter-memory")
memory

# %% [markdown]
# ## F1
#
# The adapters had the same budget for tuning as every architecture: two rates, one seed, on dev.

# %%
study.table("spectrum/adapter-tuning")

# %%
table = study.table("spectrum/adapters")
table

# %% mystnb={"figure": {"caption": "SepREC with adapters, beside SepREC and ShareREC. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-adapters"}, "image": {"alt": "SepREC with adapters, beside SepREC and ShareREC"}}
figure = figures.comparison(table)

# %%
gaps = study.table("spectrum/adapter-gaps")
gaps

# %% [markdown]
# ## Do it yourself
#
# Adapters are an option of SepREC. Try another `adapter_rank`. With `train = True`, one
# that has no runs is trained first.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import f1_interval
from perspectives_lib.models import Architecture

with at_hand():
    test = load_valnov().where(task="Validity", split="test")
    runs = runs_of(study, Architecture("SepREC", adapter_rank=4), "valnov")
    found = f1_interval(test, [run.predictions() for run in runs], cluster="premise")
    print("{estimate:.2f} [{low:.2f}, {high:.2f}]".format_map(found))

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
gb = memory.matrix()["500"]
sentences.Prose(
    f"For 500 annotators, adapters take {gb['SepREC, adapters']:.2f} GB where SepREC takes "
    f"{gb['SepREC']:.0f}. Their F1 is measured with five annotators only."
)

# %% [markdown]
# ShareREC is smaller still with many annotators. So adapters make SepREC fit, and are the better choice
# only where they also score higher:

# %% tags=["remove-input"]
sentences.clear_effects(gaps)
