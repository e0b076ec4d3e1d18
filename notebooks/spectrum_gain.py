# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where does the gain come from?
#
# The paper reports that ShareREC beats Majority by up to 43%. We can ask why only because its authors
# released their code and data. That code departs from the paper's text in several places, and two of
# them touch Majority and not ShareREC. This chapter measures what each departure does to our own models.
#
# **What this rests on.** The authors' code was read, [at commit 47ce77d][tree], and single functions
# were tried on small inputs. It has not been run end to end, and the authors have not been contacted.
# They released no result files, so this code may differ from what produced their tables.
#
# ## The departures
#
# Four contradict the paper:
#
# - **Departure 1.** With two tasks, only the first example of each batch enters the loss
#   ([`training/singletask.py`, lines 35–36][1]). It can move Majority and PerAnnotator on ValNov.
# - **Departure 2.** With two tasks, the predicted label is an argmax over the tasks, and not over the
#   classes ([`eval/metrics.py`, line 77][2]). It can move the same cells.
# - **Departure 6.** Scoring assumes batches of 8. At SepREC's 2, labels are credited to the wrong
#   annotators ([`eval/metrics.py`, line 129][6]). It can move SepREC on ValNov, and Table 8.
# - **Departure 8.** The [configuration][tree] `4.1-per-annotator-cimt-test` names multilingual BERT,
#   which its model class cannot load, and not the paper's encoder. It may just be stale. We do not
#   measure it.
#
# Two are unusual, and the paper does not mention them:
#
# - **Departure 3.** SepHeads' heads start with a standard deviation of 1, where the library's default
#   is 0.02 ([`models/multiannotator.py`][3], `_init_linear`). It can move every SepHeads cell.
# - **Departure 4.** Dropout and the activation also act on a feed-forward combiner's logits
#   ([`RecommenderComponents.py`][4], `LinearCombiner`). It touches five of Table 7's six rows.
#
# Two are choices that the paper leaves open, and contradict nothing:
#
# - **Departure 5.** Equation 1 is averaged over weights, not summed ([`Recommender.py`][5],
#   `compute_loss`). We do the same. It bears on Table 8.
# - **Departure 7.** The loss is divided by the batch's sum of class weights, which weakens those weights
#   ([`Recommender.py`][5], `compute_loss`). It can move the recommenders, and both poles on Concreteness.
#
# [tree]: https://github.com/phhei/RelatePerspectives-sweetspots/tree/47ce77d81bf7eefef8b74a3992a4426e6ae5076a
# [1]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/training/singletask.py#L35-L36
# [2]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/eval/metrics.py#L77
# [3]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/models/multiannotator.py
# [4]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/RecommenderComponents.py
# [5]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/Recommender.py
# [6]: https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/eval/metrics.py#L129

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
# ## Majority as released
#
# *As released* means our own model with departures 1 and 2 built in. On Validity the published Majority
# has a standard deviation of almost eight points, so a close mean can be chance.
# [The front page](../index.md) draws each of our seeds.

# %%
released = study.table("spectrum/released")
released

# %% tags=["remove-input"]
sentences.gap(released, "Majority", "Majority, departures 1 and 2")

# %% [markdown]
# ## The batch size
#
# Departure 1 keeps one example of each batch, so its effect depends on the batch size, and we have to
# infer that: the number is missing from our copy of the paper.
#
# - **For 8:** the paper names SepREC's batch of 2 as the one exception, and the scoring code has 8
#   written into it ([`eval/metrics.py`, line 129](https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/eval/metrics.py#L129)).
# - **For 2:** it is the code's default ([`run.py`, line 181](https://github.com/phhei/RelatePerspectives-sweetspots/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/run.py#L181)),
#   and the released configurations do not change it.
#
# Here are both. Wherever a row does not say otherwise, Majority's batch is 8.

# %%
batch_sizes = study.table("spectrum/batch-size")
batch_sizes

# %% tags=["remove-input"]
sentences.against_published(batch_sizes)

# %% [markdown]
# ### Table 6 as a fingerprint
#
# The published [Table 6](spectrum_table6.ipynb) has a score for each of the five annotators. The way a
# model was trained and scored shapes that pattern, so we can ask which way comes nearest. Each cell
# below is the root mean square distance between our five scores and the published five.
#
# The recommenders' rows need no new training. We rescore their predictions as departure 6 would: listed
# annotator by annotator within each batch, and read back as if batches held 8 items. That is right at
# a batch of 8, and scrambles the annotators at 2. This rescoring is our own reconstruction of the
# function, and not the authors' code. If departure 6 shaped the published SepREC, its row scored at
# batch 2 should be the nearer one.
#
# Read the distances with care. They have no interval, so small differences mean little. Majority's
# largely repeat the means above. And a top-layer model differs from the paper's in any case.

# %%
fingerprint = study.table("spectrum/fingerprint")
fingerprint

# %% tags=["remove-input"]
conclusions.nearest(fingerprint)

# %% [markdown]
# ### A row that the explanation was not built on
#
# PerAnnotator goes through the same two functions. If they explain the published Majority, they should
# explain the published PerAnnotator too.

# %%
per_annotator = study.table("spectrum/per-annotator")
per_annotator

# %% tags=["remove-input"]
sentences.against_published(per_annotator)

# %% [markdown]
# ## SepHeads as released
#
# SepHeads has code of its own, which departures 1 and 2 do not touch. Its heads start with large
# weights, which is departure 3.

# %%
sep_heads = study.table("spectrum/sep-heads")
sep_heads

# %% [markdown]
# ## Do the departures explain the published scores?
#
# Each cell is our mean minus the published mean, with Welch's interval over both sides' seeds. The
# test items are the same on both sides. A model as released *fits* our explanation if it lies within
# three points on both tasks. It *goes against* it if it lies further off on one, with an interval
# that excludes zero.

# %%
explanation = study.table("spectrum/explanation")
explanation

# %% tags=["remove-input"]
conclusions.explanation(explanation)

# %% [markdown]
# A fit is no proof. The published PerAnnotator and Majority lie only 1 to 11 points above the
# Baseline, so any other cause that kept them from learning could score much the same.

# %% [markdown]
# ## One change at a time
#
# Each cell is F1 with the departure minus F1 without it, on the same seeds and test items. The row at
# batch 2 is set against Majority at batch 8. The size of an effect on the top layer need not carry over
# to training all layers.

# %%
ablations = study.table("spectrum/ablations")
ablations

# %% tags=["remove-input"]
sentences.clear_effects(ablations)

# %% [markdown]
# Departure 6 changes only the scoring. This is its effect on the annotators' average, by rescoring:

# %%
study.table("spectrum/departure6")

# %% [markdown]
# ## Equation 1 as a sum
#
# *Distance* is the Euclidean distance between two private encoders after training (the root mean
# square over pairs). A penalty that works must change it.

# %%
equation1 = study.table("spectrum/equation1")
equation1

# %% tags=["remove-input"]
conclusions.distances(equation1)

# %%
tied = study.table("spectrum/equation1-gaps")
tied

# %% tags=["remove-input"]
sentences.clear_effects(tied)

# %% [markdown]
# ## Concreteness
#
# Concreteness has one task, so departures 1 and 2 cannot touch it, and a lead there needs another cause.
# It could be ShareREC's knowledge of the annotator, its individual labels, its head or its longer
# training.

# %%
study.table("spectrum/concreteness")

# %%
study.table("spectrum/lead").only(columns="Concreteness")

# %% [markdown]
# [Permuting the annotators' ids](spectrum_annotator_use.ipynb) tests the first of those causes. These
# runs do not separate the other three.

# %% tags=["remove-input"]
permuted = study.table("spectrum/permuted")
conclusions.annotator_use(permuted.only(rows="ShareREC", columns="Concreteness"))

# %% [markdown]
# ## Do it yourself
#
# A departure in training is a *hook*: a function that the run spec names. One in decoding needs no new
# run, only another `decoder`. This is Majority with departure 1, and then with both.

# %%
import pandas as pd

from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import score
from perspectives_lib.models import Architecture
from perspectives_lib.studies.spectrum.ablations import across_tasks

with at_hand():
    test = load_valnov().where(split="test")
    hook = "perspectives_lib.studies.spectrum.hooks:first_example_only"
    runs = runs_of(study, Architecture("Majority"), "valnov", batching=hook)
    for decoder in (None, across_tasks):
        f1 = pd.DataFrame(score(test, run.predictions(decoder=decoder)).overall for run in runs)
        print(f1.mean().round(2).to_dict())

# %% [markdown]
# ## Conclusion: from Majority as released to ShareREC
#
# The walk first removes departures 2 and 1. It then trains on everyone's labels with ShareREC's head
# and epochs, but blind to the annotator; adds a bias for each annotator; and ends at ShareREC. Only
# the last two steps let the model know who is labelling. Whatever the first two steps cover is a gain
# that lies in the baseline.

# %% mystnb={"figure": {"caption": "The walk from Majority as released to ShareREC. Bars are each step's change, and lines its 95% interval. Where the two controls have no runs, one step leads from Majority to ShareREC.", "name": "fig-walk"}, "image": {"alt": "The walk from Majority as released to ShareREC"}}
walk = study.table("spectrum/walk")
figure = figures.walk(walk)

# %%
walk

# %% tags=["remove-input"]
conclusions.walk_shares(walk)
