# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it carry over?
#
# The second paper asks whether a difference in labels carries into the models trained on them. Its
# sentences come [only on request](../guide/ukp.md), so here we put its questions to public data. This
# is a **conceptual replication**: the texts, tasks and people are others. It fills none of that
# paper's cells, and changes none of our verdicts on it. The data are tweets with offensive language,
# and we quote none.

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
from perspectives_lib.studies.sensitivity import figures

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
# ## Five ways to ask
#
# {cite:t}`kern2023` had 917 people label 3,000 tweets as offensive and as hateful. Each person worked
# under one of five conditions, A to E, which are versions of the questionnaire. Each tweet has about
# three labels under each. The data say nothing of who the annotators are.

# %% mystnb={"figure": {"caption": "The share of positive labels under each condition. Bars are 95% intervals that allow for tweets and annotators.", "name": "fig-kern-rates"}, "image": {"alt": "Positive rates by condition"}}
rates = study.table("sensitivity/rates")
figure = figures.rates({task: rates.only(columns=task) for task in rates.matrix()}, "condition")

# %%
rates

# %% mystnb={"figure": {"caption": "Cohen's κ between one annotator of each of two conditions.", "name": "fig-kern-kappa"}, "image": {"alt": "Agreement between conditions"}}
figure = figures.agreement(study.table("sensitivity/kappa"))

# %% [markdown]
# ## Three guidelines
#
# {cite:t}`rottger2022` had 60 people label 200 tweets as hateful or not, 20 under each of three
# guidelines. G1 to G3 are their three files, and not the second paper's guidelines. Each column's
# name holds an F or an M, which we read as its annotator's gender.

# %%
guidelines = study.table("sensitivity/guidelines")
guidelines

# %% mystnb={"figure": {"caption": "The share of tweets that men and women call hateful, with 95% intervals.", "name": "fig-roettger"}, "image": {"alt": "Rates of hateful by guideline and gender"}}
figure = figures.rates({"hateful": guidelines.only(columns="^(?:men|women)$")}, "guideline")

# %% [markdown]
# ## Which differences are clear?
#
# As [in the second paper](bias_firmness.ipynb), plain χ² takes every label to be independent. The
# clustered test allows for people and tweets, and is the one to trust.

# %%
tests = study.table("sensitivity/tests")
tests

# %% tags=["remove-input"]
extensions.significant(tests)

# %% [markdown]
# ## Do models inherit their condition's rate?
#
# For each of Kern et al.'s conditions we train a model on the 2,250 training tweets, with that
# condition's majority labels. One model learns both tasks. It has the second paper's encoder and
# epochs, but a batch of 32, and we tuned nothing. It is tested on each single label of the other 750
# tweets. A majority drops a rare label more often than single annotators do, so compare the
# conditions with one another.

# %% mystnb={"figure": {"caption": "Positive rates on the test tweets: of each condition's labels, and of the model trained under it. Bars are 95% intervals over seeds and tweets.", "name": "fig-inherited"}, "image": {"alt": "Positive rates of labels and of models"}}
inherited = study.table("sensitivity/inherited")
panels = {task: inherited.only(columns=task) for task in rates.matrix()}
figure = figures.rates(panels, "condition")

# %%
inherited

# %% tags=["remove-input"]
extensions.inherited(inherited)

# %% [markdown]
# ## Is a model best on its own condition?
#
# F1 falls when a model only says yes too often or too seldom. AUC falls only when it ranks the tweets
# differently. The row *yes* is a model that always says yes.

# %% mystnb={"figure": {"caption": "Trained under one condition and tested under another. Each map has its own colour scale.", "name": "fig-kern-maps"}, "image": {"alt": "Transfer maps of F1 and AUC"}}
names = {
    "offensive, F1": "transfer",
    "hate, F1": "transfer-hate",
    "offensive, AUC": "auc",
    "hate, AUC": "auc-hate",
}
maps = {title: study.table(f"sensitivity/{name}") for title, name in names.items()}
figure = figures.maps(maps)

# %%
maps["offensive, F1"]

# %%
maps["hate, F1"]

# %% [markdown]
# Some conditions' labels are easier, and some train better models. Both cancel when the diagonal's
# mean is set against that of the other cells. The interval resamples tweets.

# %%
own = study.table("sensitivity/own")
own

# %% tags=["remove-input"]
extensions.own_advantage(own, maps)

# %% [markdown]
# ## One encoder, many heads
#
# The second paper also trains one encoder with a head for each topic. Here the same model has a head
# for each condition, and is trained once.

# %%
study.table("sensitivity/shared")

# %% [markdown]
# ## Do it yourself
#
# `perspectives transfer FILE --condition COLUMN` gives these maps and tests for
# [your own labels](../guide/transfer.md). The label findings need no training:

# %%
from perspectives_lib.data import load_roettger
from perspectives_lib.metrics import clustered_test

with at_hand():
    data = load_roettger()
    print(clustered_test(data, "gender", condition="guideline", form="score").round(3))
