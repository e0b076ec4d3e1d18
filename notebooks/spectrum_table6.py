# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Every annotator's score (Table 6)
#
# Table 6 holds the scores that Table 3 averages and Table 4 takes the extremes of.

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
table = study.table("spectrum/table6")
table.only(columns="Concreteness")

# %%
table.only(columns="Validity")

# %%
table.only(columns="Novelty")

# %% mystnb={"figure": {"caption": "Table 6, published against ours. Each tick is one seed.", "name": "fig-table6"}, "image": {"alt": "Table 6, published against ours"}}
figure = figures.comparison(table, across=5)

# %% [markdown]
# ## Conclusion
#
# All fifteen Baseline cells equal the paper's, so the test labels and the scoring are the same as
# theirs.
#
# In the `laptop` profile, a shared encoder helps most on Validity for annotator #5, who has the
# fewest training labels there. The three architectures with one encoder serve that person more than
# ten points better than the two with an encoder each. This fits the idea that sharing helps where
# labels are few, but it is one person on one task, with few test labels too.

# %% tags=["remove-input"]
reading.extremes(table, "A trained model's F1 for one annotator")

# %% tags=["remove-cell"]
assert table.only(rows="Baseline").differences().empty
if study.is_the_books:
    assert study.table("spectrum/table2").matrix().loc["Validity Train"].idxmin() == "#5"
    ours = table.matrix()
    shared, private = ["ShareREC", "SepHeads", "Majority"], ["PerAnnotator", "SepREC"]
    gain = ours.loc[shared].min() - ours.loc[private].max()
    assert gain.idxmax() == "Validity #5"
    assert gain.max() > 10
