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
from perspectives_lib.studies.page import Page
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
deciding = replace(transfer, frame=strongest(transfer.frame))
f1, cell = deciding.matrix().astype(float), deciding.frame.iloc[0]
peaks = [name for name in f1 if f1.at[name, name] == f1[name].max()]
page.rests_on({"most annotators' own model is their best": len(peaks) >= 3})
page.summarise(f"""
    **A model does take on the view of the person who trained it.** For {len(peaks)} of Concreteness's five
    annotators, the model of their own labels predicts them best
    ({PROFILE_NAMES[cell["profile"]]}, {counted(cell["n"], "seed")}). The heat map shows those runs.
""")

# %% mystnb={"figure": {"caption": "Test macro F1 on Concreteness, for a model trained on one annotator and tested on another.", "name": "fig-transfer"}, "image": {"alt": "Test macro F1 for a model trained on one annotator and tested on another"}} tags=["remove-input"]
ax = plots.plot_heatmap(f1.rename_axis(index="trained on", columns="tested on"), decimals=1)

# %% tags=["remove-input"]
transfer

# %% [markdown]
# ## Conclusion
#
# If annotators have perspectives that a model can learn, each column should peak on the diagonal, and most do. So there
# is something personal to learn in these labels, even though ShareREC
# [does not learn it](spectrum_annotator_use.ipynb).
