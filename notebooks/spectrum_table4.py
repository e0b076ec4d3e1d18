# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The worst- and best-served annotator (Table 4)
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
table = study.table("spectrum/table4")
table

# %% mystnb={"figure": {"caption": "Table 4, published against ours. Each tick is one seed of the annotator in question.", "name": "fig-table4"}, "image": {"alt": "Table 4, published against ours"}}
figure = figures.comparison(table, across=2)

# %% [markdown]
# The paper finds ShareREC best for the worst-served annotator in all three tasks.

# %% tags=["remove-input"]
reading.spread(table.only(columns="Min"))

# %% [markdown]
# ## Conclusion
#
# In the `laptop` profile, ShareREC does not serve that annotator best in every task, and nowhere has
# it half of its published lead over Majority. With all layers trained, on three seeds of ValNov, it
# has under a quarter of that lead. These cells rest on one person's test labels, so their intervals,
# on the opening page, are wide.

# %% tags=["remove-input"]
worst = table.only(columns="Min")
reading.gap(worst, "ShareREC", "Majority")

# %% tags=["remove-cell"]
if study.is_the_books:
    ours, paper = worst.matrix(), worst.matrix("paper")
    lead, claimed = (side.loc["ShareREC"] - side.loc["Majority"] for side in (ours, paper))
    assert (paper.idxmax() == "ShareREC").all()
    assert (ours.idxmax() != "ShareREC").any()
    assert (lead < claimed / 2).all()
    full = worst.only(profile="paper", columns="Validity|Novelty").matrix()
    assert (full.loc["ShareREC"] - full.loc["Majority"] < claimed[full.columns] / 4).all()
