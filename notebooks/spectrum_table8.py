# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 8: between SepREC and ShareREC
#
# Two changes move SepREC toward sharing. `+shared` adds a sixth encoder that everyone uses. The
# paper's Equation 1 ties the $n$ private encoders' weights $W_i$ together, or with $\lambda < 0$
# pushes them apart:
#
# $$\mathcal{L}_+ = \lambda \binom{n}{2}^{-1} \sum_{i<j} (W_i - W_j)^2.$$
#
# It does not say whether the squares are summed or averaged over weights. We follow the released
# code, which averages within each tensor and then over tensors. Frozen tensors count as zeros, so λ
# means the same in every profile. All rows use SepREC's learning rate.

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
table = study.table("spectrum/table8")
table

# %% mystnb={"figure": {"caption": "Table 8 as a chart, published against ours. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table8"}, "image": {"alt": "Table 8, published against ours"}}
figure = figures.comparison(table)

# %% [markdown]
# Each row against plain SepREC, on the same seeds and test items:

# %%
gaps = study.table("spectrum/table8-gaps")
gaps

# %% [markdown]
# The rows that differ only in λ:

# %% tags=["remove-input"]
sentences.spread(table.only(rows=r"\d$"))

# %% [markdown]
# ## Do it yourself
#
# Each row is an `Architecture` with its own `penalty` or `shared`. With `train = True`, one
# that has no runs is trained first.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import f1_interval
from perspectives_lib.models import Architecture

with at_hand():
    test = load_valnov().where(task="Validity", split="test")
    runs = runs_of(study, Architecture("SepREC", penalty=0.1), "valnov")
    found = f1_interval(test, [run.predictions() for run in runs], cluster="premise")
    print("{estimate:.2f} [{low:.2f}, {high:.2f}]".format_map(found))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("spectrum").about("table8")

# %% [markdown]
# ## Conclusion
#
# Averaging makes the penalty's gradient on a weight matrix about $10^8$ times smaller than a sum would,
# so the λ rows may be little more than repeats of SepREC. The published ones lie within two points of
# each other in every task. [A later chapter](spectrum_gain.ipynb) measures what the penalty does to the
# encoders. Against plain SepREC:

# %% tags=["remove-input"]
sentences.clear_effects(gaps)

# %% tags=["remove-input"]
sentences.gap(table, "λ=0.0 +shared", "λ=0.0")
