# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A new annotator, from a few labels
#
# The paper's annotator-aware models cannot predict for someone they were not trained on.
# We train ShareREC on four
# of Concreteness's five annotators, freeze it, and fit only a user vector $u$ and a bias $b$ for each
# class to $k$ training labels of the fifth:
#
# $$\min_{z,\,b}\; \sum_{i=1}^{k} w_{y_i}\, \ell\big(f(x_i, u) + b,\; y_i\big) + \tfrac12 \lVert z \rVert^2 + \tfrac12 \lVert b \rVert^2, \qquad u = \bar u + S z.$$
#
# Here $\ell$ is cross-entropy, $w$ balances the classes, and $\bar u$ and $SS^\top$ are the mean and
# covariance of the known annotators' vectors. Nothing is tuned. Each annotator is left out in turn,
# and each seed draws its own $k$ items. `PerspectiveClassifier.adapt` does the same on your data.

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
from perspectives_lib.book import keys, sentences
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
table = study.table("spectrum/newcomers")
table

# %% mystnb={"figure": {"caption": "F1 for a left-out annotator against their number of labels. Bars are 95% intervals over seeds and test items. The dashed line is ShareREC trained with all their labels.", "name": "fig-newcomers"}, "image": {"alt": "F1 for a left-out annotator against their number of labels"}}
figure = figures.newcomers(table)

# %% [markdown]
# ## Do it yourself
#
# A run with `held_out` does not train on that annotator. Its record also holds their predictions after
# each $k$. This is one annotator; the table averages over five.

# %%
from perspectives_lib.data import load_concreteness
from perspectives_lib.metrics import f1_interval
from perspectives_lib.models import Architecture

with at_hand():
    test = load_concreteness().where(split="test", annotator="#1")
    hook = "perspectives_lib.studies.spectrum.hooks:adapt_to_held_out"
    runs = runs_of(study, Architecture("ShareREC"), "concreteness", held_out="#1", finish=hook)
    before, after = ([run.predictions(k) for run in runs] for k in ("k=0", "k=50"))
    found = f1_interval(test, after, minus=before)
    print("{estimate:.2f} [{low:.2f}, {high:.2f}]".format_map(found))

# %% [markdown]
# ## Conclusion
#
# Does any $k$ beat $k = 0$? The last row of the table shows how much there is to gain.

# %% tags=["remove-input"]
sentences.clear_effects(table.only(columns="gain"))

# %% [markdown]
# Adapting can help only as far as ShareREC [uses who is labelling](spectrum_annotator_use.ipynb). The
# $k$ items are also ones that the model was trained on, with other people's labels. On synthetic
# annotators with opposed views, the procedure finds the newcomer's side (`tests/test_classifier.py`).
