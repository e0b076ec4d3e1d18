# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does work
#
# ShareREC [hardly uses who is labelling](spectrum_annotator_use.ipynb). This chapter tries a plainer
# model, *SepScale*, on the first paper's three tasks and on four from elsewhere. It is our own
# proposal, and no part of the reproduction.
#
# SepScale gives each text one score $s$, by a ridge regression on a frozen encoder's features. Each
# annotator $a$ turns that score into a label with a slope, a bias and cut points of their own:
#
# $$P(y > k) = \sigma(w_a s + b_a - c_{ak}).$$
#
# These are shrunk toward everyone's, and fitted on scores that left each item out. *OneScale* is the
# same model with one scale for all, so the gap between the two is what knowing the annotator adds.
# [The guide](../guide/sep_scale.md) has the details.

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
from perspectives_lib.book import extensions
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study
from perspectives_lib.studies.works import figures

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

# %% [markdown]
# ## The tasks
#
# | task | labels | labelled by |
# |---|---|---|
# | Concreteness, Validity, Novelty | [as in the first paper](spectrum_data.ipynb) | five annotators each |
# | HS-Brexit | whether a tweet is hate speech | six annotators of {cite:t}`akhtar2021` |
# | POPQUORN | how offensive a comment is, 1 to 5 | 262 annotators of {cite:t}`pei2023` |
# | Paraphrase | how alike two questions are, −5 to 5 | four annotators of {cite:t}`leonardelli2025` |
# | VariErrNLI | a set of inference labels | four annotators of {cite:t}`webergenzel2024` |
#
# The last two are judged by the measures of the LeWiDi 2025 shared task, on 50 test items each. The
# others are judged by F1, averaged over annotators. POPQUORN has the split that `compare` draws.
# *Baseline* reads no text, and gives each annotator their most frequent label.
#
# We fixed the method by cross-validation and on dev, and chose each task's encoder on dev. Test was
# read twice, and not once as planned. After the first reading we changed how far rare labels are
# favoured, which raised POPQUORN's dev score. An earlier prototype had also been tried on most of
# these test sets. So our figures may lean high.

# %%
study.table("works/encoders")

# %% [markdown]
# ## Results

# %% mystnb={"figure": {"caption": "Test scores with 95% intervals. The dashed rule is the best published result. “Chosen” rows use the encoder chosen on dev. On the first three tasks, the five architectures are Table 3's top-layer runs, whose spread over seeds is given there.", "name": "fig-works"}, "image": {"alt": "Test scores of each model on seven tasks"}}
f1, distances, records = (study.table(f"works/{name}") for name in ("f1", "distances", "records"))
figure = figures.scores([f1, distances, study.table("spectrum/table3")], records)

# %%
f1

# %%
distances

# %% [markdown]
# PerAnnotator, SepREC and SepHeads are too large for POPQUORN's 262 annotators, and the five
# architectures were not run on VariErrNLI's sets. The best published results are the first paper's ShareREC,
# and the entries in {cite:t}`leonardelli2025`, whose overall winner is a large language model. Our
# Baseline takes each annotator's most frequent whole set, and on VariErrNLI does not give exactly the
# published figure, so a difference of a hundredth there says little.

# %%
records

# %% tags=["remove-input"]
extensions.against_records([f1, distances], records)

# %% [markdown]
# ## The encoder's share, and the annotator's
#
# Each gain is paired by test item, and is above zero where the first model is better.

# %%
gains = study.table("works/gains")
gains

# %% tags=["remove-input"]
extensions.clear_gains(gains)

# %% [markdown]
# An encoder that was first trained on inference or on similarity has seen labelled data that the
# others have not. Its gain says which starting point suits a task, and nothing about annotators.
#
# ## When does knowing the annotator help?
#
# A scale can learn only an annotator's steady leaning. So it can gain little where that is a small
# part of the labels' variance. `perspectives audit` gives that share before anything is trained.

# %%
variance = study.table("works/variance")
variance

# %% mystnb={"figure": {"caption": "What knowing the annotator adds on the default encoder, with 95% intervals: points of F1, or a distance times 100.", "name": "fig-gain-by-share"}, "image": {"alt": "The gain from knowing the annotator against the annotators' share of the variance"}}
figure = figures.gain_by_share(gains, variance)

# %% [markdown]
# Seven tasks are too few to fit a law. A second check needs no other model: give each annotator
# someone else's id, and see what is lost.

# %%
study.table("works/shuffled")

# %% [markdown]
# ## Do it yourself
#
# This splits one task's variance. With `train = True` it also fits SepScale, which takes a minute for
# the encoder to read the texts, and shows each annotator's scale.

# %%
from perspectives_lib.data import load_paraphrase
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.metrics import variance_shares

with at_hand():
    data = load_paraphrase()
    print(variance_shares(data, level="ordinal").round(2).to_dict())
    if train:
        own = "smoke" if profile == "smoke" else "laptop"
        model = PerspectiveClassifier("SepScale", profile=own, encoder=encoder, level="ordinal")
        print(model.fit(data).scales_.round(2))
