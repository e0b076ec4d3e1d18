# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The same method on Concreteness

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
from dataclasses import replace

from perspectives_lib import plots
from perspectives_lib.studies.page import Page, interval
from perspectives_lib.studies.verdicts import strongest
from perspectives_lib.tables import PROFILE_NAMES, counted

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The method
#
# [Figure 6](bias_cross_topic.ipynb)'s method needs only texts and several sets of labels, and the first paper's
# Concreteness data have both. We take the PerAnnotator runs of [its Table 3](spectrum_table3.ipynb), and score each
# person's model against everyone. This applies the method to other data; it does not reproduce Figure 6.

# %%
from perspectives_lib.metrics.scores import scores_from_counts
from perspectives_lib.studies.spectrum import CONCRETENESS


def on_everyone(experiment):
    (runs,) = experiment.runs()
    for trained in CONCRETENESS.annotators:
        own = (record for record in runs.records() if record.spec.annotator == trained)
        seeds = [scores_from_counts(one.confusion["test"]).by_annotator[runs.task] for one in own]
        for tested in CONCRETENESS.annotators:
            yield runs.cell([f1[tested] for f1 in seeds], row=trained, column=tested)


experiment = page.experiment(CONCRETENESS, "PerAnnotator")
title = "Concreteness: macro F1 trained on one annotator (rows), tested on another"
transfer = page.exhibit("bias/transfer", title, lambda: experiment.table(on_everyone), experiment)

# %% tags=["remove-input"]
f1 = replace(transfer, frame=strongest(transfer.frame)).matrix().astype(float)

# %% mystnb={"figure": {"caption": "Test macro F1 on Concreteness, for a model trained on one annotator and tested on another.", "name": "fig-transfer"}, "image": {"alt": "Test macro F1 for a model trained on one annotator and tested on another"}} tags=["remove-input"]
ax = plots.plot_heatmap(f1.rename_axis(index="trained on", columns="tested on"), decimals=1)

# %% tags=["remove-input"]
transfer

# %% [markdown]
# ## How far the own model leads
#
# Which model is best in one column can turn on a fraction of a point. So we judge by one number: the mean of the
# diagonal minus the mean of the other cells. Every model and every annotator counts equally on both sides, so a model
# that is simply better than the rest adds nothing to it. This is also the F1 that PerAnnotator
# [loses when it is told the wrong person](spectrum_annotator_use.ipynb), here with an interval.

# %% mystnb={"code_prompt_show": "Show how the interval is computed"} tags=["hide-input"]
import numpy as np

from perspectives_lib.metrics.coded import select
from perspectives_lib.metrics.intervals import indicators, seed_bootstrap
from perspectives_lib.metrics.scores import macro_f1
from perspectives_lib.scoring import RESAMPLES

LEAD = "Own model minus the others' models"


def lead_of_own_model(experiment):
    (runs,) = experiment.runs()
    if not runs.seeds:
        return [runs.cell([], row=LEAD)]
    test = CONCRETENESS.labels(runs.task)
    people, classes = len(test.annotators), len(test.classes[runs.task])
    shape, true = (people, classes, classes), test.codes()

    def counts(seed):
        """For each test label, its place in each model's confusion matrices."""
        said = runs.for_everyone(seed).loc[test.labels["item"], test.annotators].to_numpy()
        places = [
            np.ravel_multi_index((true["annotator"], true["label"], one), shape) for one in said.T
        ]
        return np.hstack([indicators(place, np.prod(shape)).toarray() for place in places])

    def lead(sums):
        f1 = 100 * macro_f1(sums.reshape(*sums.shape[:-1], people, *shape)).mean(axis=-3)
        is_own = np.eye(people, dtype=bool)
        return f1[..., is_own].mean(axis=-1) - f1[..., ~is_own].mean(axis=-1)

    values = [counts(seed) for seed in runs.seeds]
    cluster = select(test, CONCRETENESS.cluster)[CONCRETENESS.cluster]
    ends = seed_bootstrap(values, lead, cluster, resamples=RESAMPLES)
    return [runs.estimate(ends, lead(np.sum(values, axis=1, keepdims=True))) | {"row": LEAD}]


title = "Macro F1 on an annotator's labels: their own model minus the others'"
leads = page.exhibit(
    "bias/transfer-lead", title, lambda: experiment.table(lead_of_own_model), experiment
)

# %% tags=["remove-input"]
leads

# %% tags=["remove-input"]
deciding = replace(leads, frame=strongest(leads.frame))
cell = deciding.frame.iloc[0]
page.rests_on(
    {
        "annotators' own models lead the others' on average": deciding.ours(
            LEAD, "Concreteness", "low"
        )
        > 0,
        "some annotator's own model is not their best": (np.diag(f1) < f1.max()).any(),
    }
)
page.summarise(f"""
    **A model does take on the view of the person who trained it.** On an annotator's labels, their own model leads
    the other annotators' models by {interval(deciding, LEAD, "Concreteness")} points of F1 on average
    ({PROFILE_NAMES[cell["profile"]]}, {counted(cell["n"], "seed")}, 95% interval). The heat map shows those runs.
""")

# %% [markdown]
# ## Conclusion
#
# There is something personal to learn in these labels, even though ShareREC
# [does not learn it](spectrum_annotator_use.ipynb). That holds on average and not for everyone: in some columns, another
# person's model does as well as the annotator's own, or better. The interval covers seeds and test items, so it speaks
# of these five people alone.
