# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 6, Tables 4, 13 and 15: models across topics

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
ukp = None  # a folder with your copy of the UKP corpus

# %% tags=["remove-input"]

from itertools import combinations, permutations, product
from statistics import fmean

import numpy as np
import pandas as pd
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.plots.style import WIDTH, styled
from perspectives_lib.studies.bias import grid, labels
from perspectives_lib.studies.bias.grid import f1, from_votes
from perspectives_lib.studies.exhibit import cells, estimates, stack
from perspectives_lib.studies.page import Page
from perspectives_lib.tables import PROFILE_NAMES

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## Figure 6 and Table 4
#
# The paper trains BERT on one topic with one set of labels, and tests it on the other topic against each other set.
# A model's prediction is the majority vote of its seeds. The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).
#
# A group's map varies the guideline between training and test; a guideline's map varies the group. The paper leaves
# some choices open, and we make them so: the votes on both topics are pooled into one F1 of the positive class; a
# tied vote is negative; and means and Tukey's tests leave out a map's diagonal. BERT reads the sentence without its
# topic.
#
# These models need the sentences of the UKP corpus, which only its owners hand out. A cell says "not run" unless it has been
# [trained on a copy](../guide/ukp.md). [Does it carry over?](carry_over.ipynb) puts the same question to public data.
# [`perspectives transfer`](../guide/transfer.md) draws such maps for your own labels.

# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
from scipy.stats import tukey_hsd


def eight_maps(votes):
    """For each group and guideline, F1 by (trained on, tested on). Both topics' votes are pooled."""
    human, maps = labels.label_sets(), {}
    for fixed in (*GROUPS, *GUIDELINES):
        if fixed in GROUPS:
            sets = {guideline: f"{guideline}-{fixed}" for guideline in GUIDELINES}
        else:
            sets = {group: f"{fixed}-{group}" for group in GROUPS}
        pairs = product(sets, repeat=2)
        maps[fixed] = {(a, b): f1(human[sets[b]], votes[sets[a]]).estimate for a, b in pairs}
    return maps


def off_diagonal(scores):
    return [value for (trained, tested), value in scores.items() if trained != tested]


def figure6(votes):
    rows = {}
    for fixed, scores in eight_maps(votes).items():
        rows[fixed] = {"mean": fmean(off_diagonal(scores))}
        rows[fixed]["mean with diagonal"] = fmean(scores.values())
        rows[fixed] |= {f"{a}→{b}": value for (a, b), value in scores.items()}
    return cells(pd.DataFrame.from_dict(rows, orient="index"))


def tukey(maps):
    rows = []
    for names in (GROUPS, GUIDELINES):
        with np.errstate(divide="ignore", invalid="ignore"):
            test = tukey_hsd(*(off_diagonal(maps[name]) for name in names))
        ends = test.confidence_interval()
        for i, j in combinations(range(len(names)), 2):
            pair = f"{names[i]}-{names[j]}"
            rows.append((pair, "Mean diff.", test.statistic[j, i], ends.low[j, i], ends.high[j, i]))
            p = np.nan_to_num(test.pvalue[i, j], nan=1.0)  # Equal scores throughout give 0 / 0.
            rows.append((pair, "p", p, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["row", "column", "ours", "low", "high"])


def voted(name, title, experiment, compute, decimals=3):
    return page.exhibit(
        name, title, lambda: from_votes(experiment, compute), experiment, decimals=decimals
    )


main = page.experiment(grid.cross_topic("prolific", page.study), "PerAnnotator")
maps = voted("bias/fig6", "Figure 6: cross-topic F1", main, figure6)
title = "Table 4: Tukey's tests on Figure 6"
table4 = voted("bias/table4", title, main, lambda votes: tukey(eight_maps(votes)), decimals=4)


# %% tags=["remove-input"]
@styled
def transfer_maps(scores):
    figure, axes = plots.panels(4, 2, size=(WIDTH, 9))
    for ax, (fixed, row) in zip(axes, scores.iterrows(), strict=True):
        names = GUIDELINES if fixed in GROUPS else GROUPS
        matrix = pd.DataFrame([[row[f"{a}→{b}"] for b in names] for a in names], names, names)
        matrix = matrix.rename_axis(index="trained on", columns="tested on")
        plots.plot_heatmap(matrix, limits=(0, 1), ax=ax).set(title=fixed)
    return figure


for name, part in maps.by_profile().items():
    if part.values().notna().any():
        transfer_maps(part.matrix()).suptitle(f"ours, {PROFILE_NAMES[name]}")
maps.only(columns="mean")

# %% [markdown]
# Differences are second minus first. Groups are in the order FL, ML, FC, MC, so three of the published signs are
# turned round.

# %% tags=["remove-input"]
table4

# %% [markdown]
# ## What to read Figure 6 against
#
# F1 of the positive class rewards saying yes: against labels with positive rate $r$, a model that accepts everything
# scores $2r/(1+r)$. *Human against human* takes one set of labels as the prediction for another. Both references need
# only the labels.

# %%
from perspectives_lib.data import load_prolific
from perspectives_lib.metrics import label_rates, pairwise_agreement


def references():
    labels, parts = load_prolific(), []
    for fixed, varied in (("group", "guideline"), ("guideline", "group")):
        rate = label_rates(labels, [fixed, varied]).set_index(fixed)["estimate"]
        always = (2 * rate / (1 + rate)).groupby(level=0, sort=False).mean()
        humans = pairwise_agreement(labels, varied, condition=fixed, measure="f1", mean=True)
        parts.append(cells(always.to_frame("Always positive")))
        parts.append(estimates(humans.assign(name="Human against human"), fixed, "name"))
    return stack(*parts)


reference = page.exhibit("bias/reference", "F1 to read Figure 6 against", references, decimals=3)

# %% tags=["remove-input"]
lead = reference.matrix()["Always positive"] - reference.matrix("paper")["Published model mean"]
page.rests_on({"these models have not been trained": maps.values().isna().all()})
page.summarise(f"""
    **We could not rerun these models, but the labels alone say something about them.** Always predicting
    "positive" beats all eight published means of Figure 6, by {lead.min():.2f} to {lead.max():.2f} in F1.
""")

# %% mystnb={"figure": {"caption": "Figure 6's published means beside two references from the labels. Bars are 95% intervals over sentences.", "name": "fig-reference"}, "image": {"alt": "Figure 6's published means beside two references from the labels"}} tags=["remove-input"]
from dataclasses import replace

either = reference.frame.assign(ours=reference.values().fillna(reference.values("paper")))
across = "group (across guidelines) or guideline (across groups)"
figure = replace(reference, frame=either).plot_points(across, "positive-class F1")

# %% tags=["remove-input"]
reference

# %% [markdown]
# ## The pilot's models
#
# Tables 13 and 15 train on the Mechanical Turk labels, and test on the same set of labels.


# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
def by_topic(measure):
    def compute(votes):
        human, topics, parts = labels.label_sets("mturk"), labels.load("mturk").items["topic"], []
        for topic, other in permutations(grid.TOPICS):
            tested = votes[topics[votes.index] == other]
            table = labels.by_cell(lambda name, voted=tested: measure(human[name], voted[name]))
            table = pd.concat(
                [table.assign(mean=table.mean(axis=1)), table.mean().to_frame("mean").T]
            )
            parts.append(cells(table.add_prefix(f"{topic}→{other} ", axis=0)))
        return stack(*parts)

    return compute


pilot = page.experiment(grid.cross_topic("mturk", page.study), "PerAnnotator")
rates, scores = (
    by_topic(lambda _, voted: voted.mean()),
    by_topic(lambda *sides: f1(*sides).estimate),
)
display(
    voted("bias/table13", "Table 13: positive rate of the pilot's models", pilot, rates),
    voted("bias/table15", "Table 15: F1 of the pilot's models", pilot, scores),
)

# %% [markdown]
# ## Conclusion
#
# Like the published models, always saying yes scores highest for MC among the groups, and lowest for G4 among the
# guidelines. So those differences in Figure 6 may reflect the labels' positive rates as much as anything that the
# models learnt.

# %% tags=["remove-input"]
page.study.claims("bias", about="table4")
