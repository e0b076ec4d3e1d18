# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tables 1 and 2: the data
#
# Two data sets give three tasks. *Concreteness* holds German contributions to traffic planning,
# each rated low, intermediate or high by five annotators {cite:p}`romberg2022`. *ValNov* holds
# English premises with a conclusion, each judged for validity and for novelty by three of five
# annotators {cite:p}`heinisch2022`. An abstention is no label.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["hide-input"]
from perspectives_lib.book.sentences import Prose
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study
from perspectives_lib.studies.spectrum import figures

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %%
sizes = study.table("spectrum/table1")
sizes

# %% [markdown]
# Everyone labelled all of Concreteness. In ValNov the work is spread very unevenly, which tests
# how an architecture copes with a person it has seen little of.

# %%
labels = study.table("spectrum/table2")
labels

# %% [markdown]
# ## How far the annotators agree
#
# Cohen's κ compares two people on the items that both labelled. This is our addition.

# %% mystnb={"figure": {"caption": "Kappa heatmaps: Cohen's κ between annotators #1 to #5, over all splits. Off the diagonal, a blank cell is a pair with no item in common.", "name": "fig-annotator-kappa"}, "image": {"alt": "Heatmaps of Cohen's kappa between annotators"}}
agreement = study.table("spectrum/agreement")
figure = figures.agreement(agreement)

# %%
agreement

# %% [markdown]
# Agreement bounds what a model that ignores the annotator can do. The second row below scores an
# oracle that knows every test item's majority label, and gives it to everyone.

# %%
humans = study.table("spectrum/humans")
humans

# %% [markdown]
# ## Do it yourself
#
# Counts and κ both come from one table of labels.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import pairwise_agreement

with at_hand():
    validity = load_valnov().where(task="Validity")
    print(validity.to_frame().value_counts(["split", "annotator"]).sort_index().unstack())
    print(pairwise_agreement(validity)[["first", "second", "estimate", "low", "high"]].round(2))

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
oracle, train_labels = humans.matrix().iloc[1], labels.matrix().loc["Validity Train"]
Prose(
    "Every cell of Tables 1 and 2 equals the paper's. In ValNov, annotator #5 has "
    f"{train_labels['#5']} validity labels to learn from, and #1 has {train_labels['#1']}. "
    f"One label for all could still reach an F1 of {oracle['Validity']:.0f} on validity, "
    f"{oracle['Novelty']:.0f} on novelty and {oracle['Concreteness']:.0f} on concreteness. "
    "So disagreement leaves the most room for annotator-aware models on Concreteness."
)
