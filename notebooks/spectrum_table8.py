# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Between SepREC and ShareREC (Table 8)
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

# %%
table = study.table("spectrum/table8")
table

# %% mystnb={"figure": {"caption": "Table 8, published against ours. Each tick is one seed.", "name": "fig-table8"}, "image": {"alt": "Table 8, published against ours"}}
figure = figures.comparison(table)

# %% [markdown]
# Each row against plain SepREC, on the same seeds and test items:

# %%
gaps = study.table("spectrum/table8-gaps")
gaps

# %% [markdown]
# The rows that differ only in λ:

# %% tags=["remove-input"]
reading.spread(table.only(rows=r"\d$"))

# %% [markdown]
# ## Conclusion
#
# In the `laptop` profile, on three seeds, no λ has a clear effect. Averaging makes the penalty's
# gradient on a weight matrix about $10^8$ times smaller than a sum would, and it
# [leaves the encoders as far apart as before](spectrum_gain.ipynb). Our λ rows are thus little more
# than repeats of SepREC. The published ones, too, lie within two points of each other in every task.
#
# The shared encoder does help on ValNov, as in the paper, though the interval excludes zero on
# Validity only. On Concreteness it makes no clear difference.

# %% tags=["remove-input"]
reading.gap(table, "λ=0.0 +shared", "λ=0.0")

# %% tags=["remove-cell"]
if study.is_the_books:
    assert gaps.only(profile="laptop", rows=r"\d$").frame.eval("n == 3 and low < 0 < high").all()
    published = table.only(rows=r"\d$").matrix("paper")
    assert (published.max() - published.min() < 2).all()
    ours, low = (gaps.matrix(field).loc["λ=0.0 +shared"] for field in ("ours", "low"))
    assert (ours > 0).all()
    assert low.index[low > 0].tolist() == ["Validity"]
