# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A new annotator, from a few labels

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["remove-input"]

from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, shared_legend, styled
from perspectives_lib.studies.page import Page, interval

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The method
#
# The paper's annotator-aware models cannot predict for someone they were not trained on. We train
# [ShareREC](spectrum_architectures.ipynb) on four of Concreteness's five annotators, freeze it, and fit only a user
# vector $u$ and a bias $b$ for each class to $k$ training labels of the fifth:
#
# $$\min_{z,\,b}\; \sum_{i=1}^{k} w_{y_i}\, \ell\big(f(x_i, u) + b,\; y_i\big) + \tfrac12 \lVert z \rVert^2 + \tfrac12 \lVert b \rVert^2, \qquad u = \bar u + S z.$$
#
# Here $\ell$ is cross-entropy, $w$ balances the classes, and $\bar u$ and $SS^\top$ are the mean and
# covariance of the known annotators' vectors. Nothing is tuned, and each seed draws its own $k$ items.
# `PerspectiveClassifier.adapt` does the same on your data.
#
# A run with `held_out` does not train on that annotator. Its record holds their predictions after each $k$.

# %%
import numpy as np
import pandas as pd

from perspectives_lib.metrics import f1_interval, score
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.spectrum import CONCRETENESS
from perspectives_lib.studies.spectrum.ablations import HOOKS
from perspectives_lib.studies.spectrum.grid import KS

shared = Variant(Architecture("ShareREC"))
models = {
    annotator: shared.changed(held_out=annotator, finish=f"{HOOKS}:adapt_to_held_out")
    for annotator in CONCRETENESS.annotators
}
experiment = page.experiment(CONCRETENESS, models | {"trained": shared})

# %% [markdown]
# The table leaves each of the five out in turn, and scores their five sets of predictions together.


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def by_labels_shown(experiment):
    *held_out, trained = experiment.runs()
    trained, test = trained.on(trained.paired_seeds(*held_out)), CONCRETENESS.labels("Concreteness")
    tables = {
        f"k={k}": [
            pd.concat(runs.seeds[seed][0].predictions(f"k={k}") for runs in held_out)
            for seed in trained.seeds
        ]
        for k in KS
    }
    tables["trained with all their labels"] = [one.predictions() for one in trained.records()]
    f1 = {
        row: np.array([score(test, seed).overall.item() for seed in seeds])
        for row, seeds in tables.items()
    }
    for row, seeds in tables.items():
        if not seeds:
            yield {"row": row, "column": "F1"}
            continue
        yield trained.estimate(f1_interval(test, seeds), f1[row]) | {"row": row, "column": "F1"}
        if row != "k=0":
            gain = trained.estimate(
                f1_interval(test, seeds, minus=tables["k=0"]), f1[row] - f1["k=0"]
            )
            yield gain | {"row": row, "column": "gain over k=0"}


title = "F1 for a left-out annotator, after k of their labels"
table = page.exhibit(
    "spectrum/newcomers", title, lambda: experiment.table(by_labels_shown), experiment
)
table

# %% tags=["remove-input"]
gains, everything = table.only(rows="^k=", columns="gain"), "trained with all their labels"
page.rests_on({"no number of labels gives a clear gain": gains.values("low").max() < 0})
page.summarise(f"""
    **Up to 50 labels do not help ShareREC predict a new annotator.** They change F1 by
    {gains.values().min():+.1f} to {gains.values().max():+.1f} points. There is little to gain: training on all
    of that person's labels adds {interval(table, everything, "gain over k=0")}.
""")


# %% mystnb={"figure": {"caption": "F1 for a left-out annotator against their number of labels. Bars are 95% intervals over seeds and test items. The dashed line is ShareREC trained with all their labels.", "name": "fig-newcomers"}, "image": {"alt": "F1 for a left-out annotator against their number of labels"}} tags=["remove-input"]
@styled
def curve():
    figure, (ax,) = plots.panels(size=(WIDTH, 3.2))
    f1, low, high = (
        [table.ours(f"k={k}", "F1", field) for k in KS] for field in ("ours", "low", "high")
    )
    ax.plot(KS, f1, "o-", label="adapted")
    ax.vlines(KS, low, high, linewidth=1)
    ax.axhline(table.ours(everything, "F1"), color="0.3", linestyle="--", label=everything)
    ax.set(
        xticks=KS, xlabel="k, the newcomer's labels", ylabel="macro F1, mean over five annotators"
    )
    shared_legend(figure)
    return figure


figure = curve()

# %% [markdown]
# ## Conclusion
#
# Adapting can help only as far as ShareREC [uses who is labelling](spectrum_annotator_use.ipynb), which is
# hardly at all. The $k$ items are also ones that the model was trained on, with other people's labels. The
# procedure itself works: on synthetic annotators with opposed views, our tests show that it finds the
# newcomer's side.
