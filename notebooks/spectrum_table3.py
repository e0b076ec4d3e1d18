# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 3: which architecture is best?
#
# This is the paper's main result. A model is scored in two steps: macro F1 against each annotator's
# own test labels, then the mean over the $A$ annotators, so that each person counts alike:
#
# $$F = \frac{1}{A} \sum_{a=1}^{A} \text{macro-F1}_a.$$
#
# The Baseline always predicts an annotator's most frequent training label. For runs of the top layer,
# compare the *shape* of the results with the paper's, and not their level.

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

# %%
table = study.table("spectrum/table3")
table

# %% mystnb={"figure": {"caption": "Table 3 as a chart, published against ours. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table3"}, "image": {"alt": "Table 3, published against ours"}}
figure = figures.comparison(table)

# %% tags=["remove-input"]
sentences.against_published(table)

# %% [markdown]
# ## The sweet spot
#
# The paper's thesis is that F1 peaks between the two poles, PerAnnotator and Majority. Read each line
# from sharing nothing, on the left, to sharing everything.

# %% mystnb={"figure": {"caption": "F1 along the spectrum. Bars are one standard deviation over seeds.", "name": "fig-sweet-spot"}, "image": {"alt": "F1 along the spectrum of architectures"}}
figure = figures.sweet_spot(table)

# %% tags=["remove-input"]
sentences.spread(table)

# %% [markdown]
# ## The headline
#
# The paper's headline is ShareREC's lead over Majority. Its "up to 43%" is that lead on Novelty, as a
# share of Majority's score.

# %%
lead = study.table("spectrum/lead")
lead

# %% [markdown]
# ## Do it yourself
#
# A run's record holds its predictions. `score` compares them with each annotator's labels, and
# `f1_interval` gives a paired difference. ValNov's items are resampled by premise.

# %%
from perspectives_lib.data import load_valnov
from perspectives_lib.metrics import f1_interval, score
from perspectives_lib.models import Architecture

with at_hand():
    test = load_valnov().where(task="Validity", split="test")
    aware = [run.predictions() for run in runs_of(study, Architecture("ShareREC"), "valnov")]
    blind = [run.predictions() for run in runs_of(study, Architecture("Majority"), "valnov")]
    print([round(score(test, seed).overall.item(), 1) for seed in aware])
    paired = min(len(aware), len(blind))
    found = f1_interval(test, aware[:paired], minus=blind[:paired], cluster="premise")
    print("{estimate:.2f} [{low:.2f}, {high:.2f}]".format_map(found))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).
# For the sweet spot, the model between the poles is chosen on dev. It has to beat both poles, so its
# smaller lead counts.

# %%
claims = study.claims("spectrum").about("table3")
claims

# %% [markdown]
# A verdict takes all layers once both models have three such seeds. Here is SepREC in each profile,
# however few its seeds:

# %% tags=["remove-input"]
sentences.gap(table, "ShareREC", "SepREC")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
conclusions.verdicts(claims)

# %% [markdown]
# [A later chapter](spectrum_gain.ipynb) asks where the published lead comes from.
