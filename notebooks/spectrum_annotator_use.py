# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the models use the annotator?
#
# A model can take an annotator's id and ignore it. Four checks, none of them in the paper's tables,
# show how much the id matters.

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
# ## Permuted ids
#
# Give each annotator the predictions meant for someone else. A model that has learnt who is who loses
# F1; Majority loses nothing.

# %%
permuted = study.table("spectrum/permuted")
permuted

# %% [markdown]
# ## Predicted agreement
#
# If a model captured the disagreement, its five predictions for an item would agree about as much as
# the five people do. The paper reports this κ for SepREC.

# %%
kappa = study.table("spectrum/kappa")
kappa

# %% tags=["remove-input"]
sentences.gap(kappa, "ShareREC", "Humans")

# %% [markdown]
# The paper itself notes that ShareREC's predictions hardly diverge, and that SepREC's diverge more. It
# gives two figures for SepREC, and does not say on which predictions. Ours takes all five for every test
# item.

# %% tags=["remove-input"]
conclusions.published_agreement(kappa)

# %% [markdown]
# A low κ can come from noise as well as from perspectives, so it is no merit by itself. The verdict
# follows [one rule](../method.md). It is on which of the two models agrees more, and not on those figures.

# %%
study.claims("spectrum").about("kappa")

# %% [markdown]
# ## Unanimous and contested items
#
# Knowing the annotator can help only where annotators differ.

# %%
agreement = study.table("spectrum/contested")
agreement.only(columns="unanimous")

# %%
contested = agreement.only(columns="contested")
contested

# %% tags=["remove-input"]
sentences.gap(contested, "ShareREC", "Majority")

# %% [markdown]
# ## Controls
#
# *Annotator-blind* is ShareREC with every id made the same: it has all individual labels, the same
# head and the same epochs. *Annotator bias only* adds to it one constant for each annotator and class.
# *Text length alone* is a logistic regression for each annotator on the log length of the text.

# %%
controls = study.table("spectrum/controls")
controls

# %% mystnb={"figure": {"caption": "ShareREC beside its controls. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-controls"}, "image": {"alt": "ShareREC beside its controls"}}
figure = figures.comparison(controls)

# %% [markdown]
# ## Do it yourself
#
# To test any model, hand each annotator's predictions to the next person, and score them again. This
# is one seed and one such rotation; the table averages over all.

# %%
from perspectives_lib.data import load_concreteness
from perspectives_lib.metrics import score
from perspectives_lib.models import Architecture

with at_hand():
    test = load_concreteness().where(split="test")
    own = runs_of(study, Architecture("SepHeads"), "concreteness")[0].predictions()
    next_person = {"#1": "#2", "#2": "#3", "#3": "#4", "#4": "#5", "#5": "#1"}
    swapped = own.assign(annotator=own["annotator"].map(next_person))
    print((score(test, own).overall - score(test, swapped).overall).round(2).to_dict())

# %% [markdown]
# ## Conclusion
#
# If ShareREC modelled anyone's perspective, it would beat the blind control, and lose F1 when the ids
# are permuted. A lead over Majority that survives both comes from how it is trained.

# %% tags=["remove-input"]
sentences.gap(controls, "ShareREC", "Annotator-blind")

# %% tags=["remove-input"]
conclusions.annotator_use(permuted.only(rows="^(?!Majority)"))
