# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which architecture is best? (Table 3)
#
# This is the paper's main result. A model is scored in two steps: macro F1 against each annotator's
# own test labels, then the mean over the $A$ annotators, so that each person counts alike:
#
# $$F = \frac{1}{A} \sum_{a=1}^{A} \text{macro-F1}_a.$$
#
# The Baseline always predicts an annotator's most frequent training label. The `laptop` profile
# trains only the encoder's top layer, so compare the *shape* of its results with the paper's, and
# not their level.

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
table = study.table("spectrum/table3")
table

# %% mystnb={"figure": {"caption": "Table 3, published against ours. Each tick is one seed.", "name": "fig-table3"}, "image": {"alt": "Table 3, published against ours"}}
figure = figures.comparison(table)

# %% [markdown]
# ## The sweet spot
#
# The paper's thesis is that F1 peaks between the two poles. Read each line from sharing nothing, on
# the left, to sharing everything.

# %% mystnb={"figure": {"caption": "F1 along the spectrum. Bars are one standard deviation over seeds.", "name": "fig-sweet-spot"}, "image": {"alt": "F1 along the spectrum"}}
figure = figures.sweet_spot(table)

# %% tags=["remove-input"]
reading.spread(table)

# %% [markdown]
# ## Conclusion
#
# The paper's headline is ShareREC's lead over Majority. In the `laptop` profile that lead is under
# three points in every task, and none of its intervals excludes zero. On ValNov our ShareREC, which
# trains one layer, is a few points under the published one. The larger difference is that our
# Majority and PerAnnotator are more than ten points *above* theirs. The peak does lie between the
# poles in every task, but twice it is at SepHeads, and on Novelty Majority is all but level with it.
#
# With all layers trained, in the `paper` profile, our ShareREC comes within three points of the
# published one on ValNov, and our Majority stays more than ten points above theirs. These runs have
# three seeds. On Concreteness, with one seed and XLM-R, both come within three points of the paper's.

# %%
lead = study.table("spectrum/lead")
lead

# %% [markdown]
# The opening page gives these differences their verdicts, and
# [a later chapter](spectrum_gain.ipynb) asks where the published lead comes from.

# %% tags=["remove-cell"]
assert table.only(rows="Baseline").differences().empty
if study.is_the_books:
    ours, valnov = table.matrix(), ["Validity", "Novelty"]
    above = ours - table.matrix("paper")
    assert lead.only(profile="laptop").frame.eval("low < 0 < ours < 3").all()
    assert sorted(ours.idxmax()) == ["SepHeads", "SepHeads", "ShareREC"]
    assert ours["Novelty"].max() - ours.at["Majority", "Novelty"] < 0.5
    assert above.loc["ShareREC", valnov].between(-7, -1).all()
    assert (above.loc[["Majority", "PerAnnotator"], valnov] > 10).all(axis=None)
    full = table.only(profile="paper")
    above = full.matrix() - full.matrix("paper")
    assert (above.loc["ShareREC"].abs() < 3).all()
    assert (above.loc["Majority", valnov] > 10).all()
    assert abs(above.at["Majority", "Concreteness"]) < 3
