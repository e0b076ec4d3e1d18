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
from perspectives_lib.book import keys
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

# %% tags=["remove-input"]
keys.SPECTRUM

# %%
table = study.table("spectrum/newcomers")
table

# %% mystnb={"figure": {"caption": "F1 for a left-out annotator against their number of labels. Bars are 95% intervals over seeds and test items. The dashed line is ShareREC trained with all their labels.", "name": "fig-newcomers"}, "image": {"alt": "F1 for a left-out annotator against their number of labels"}}
figure = figures.newcomers(table)

# %% [markdown]
# ## Conclusion
#
# Does any $k$ beat $k = 0$? The last row of the table shows how much there is to gain.

# %% tags=["remove-input"]
reading.clear_effects(table.only(columns="gain"))

# %% [markdown]
# Adapting can help only as far as ShareREC [uses who is labelling](spectrum_annotator_use.ipynb). The
# $k$ items are also ones that the model was trained on, with other people's labels. On synthetic
# annotators with opposed views, the procedure finds the newcomer's side (`tests/test_classifier.py`).
