# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tables 1 and 2: the data

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]
from itertools import combinations

import pandas as pd

from perspectives_lib import plots
from perspectives_lib.studies.exhibit import cells, estimates
from perspectives_lib.studies.page import Page, both
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, TASKS

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The two data sets
#
# *Concreteness* holds German contributions to traffic planning, each rated low, intermediate or high by
# five annotators {cite:p}`romberg2022`. *ValNov* holds English premises with a conclusion, each judged for
# validity and for novelty by three of five annotators {cite:p}`heinisch2022`. An abstention is no label.

# %%
from perspectives_lib.studies.spectrum import PAPER_DATA, VALNOV

SPLITS = ("train", "dev", "test")


def items_by_split():
    counts = {
        corpus.title: {"Classes": max(map(len, corpus.data.classes.values()))}
        | {split.title(): len(corpus.data.where(split=split).items) for split in SPLITS}
        for corpus in PAPER_DATA
    }
    return cells(pd.DataFrame(counts).T)


sizes = page.exhibit("spectrum/table1", "Table 1: the data sets", items_by_split, decimals=0)
sizes

# %% [markdown]
# Everyone labelled all of Concreteness. In ValNov the work is spread very unevenly, which tests how an
# architecture copes with a person it has seen little of.


# %%
def labels_by_annotator():
    counts = {
        f"{task} {split.title()}": VALNOV.labels(task, split).labels.groupby("annotator").size()
        for task in VALNOV.tasks
        for split in SPLITS
    }
    return cells(pd.DataFrame(counts).T)


title = "Table 2: labels by annotator in ValNov"
counts = page.exhibit("spectrum/table2", title, labels_by_annotator, decimals=0)
counts

# %% tags=["remove-input"]
page.rests_on(
    {"Tables 1 and 2 equal the paper's": sizes.differences().empty and counts.differences().empty}
)
page.summarise(
    "**Every cell of Tables 1 and 2 equals the paper's,** so we train and test on the same labels."
)

# %% [markdown]
# ## How far the annotators agree
#
# Cohen's κ compares two people on the items that both labelled. This is our addition.

# %%
from perspectives_lib.metrics import pairwise_agreement


def kappas():
    pairs = pd.concat(
        pairwise_agreement(corpus.data.where(task=task), level="nominal").assign(task=task)
        for task, corpus in TASKS.items()
    )
    return estimates(pairs, "pair", "task").assign(items=pairs["items"].to_numpy())


agreement = page.exhibit("spectrum/agreement", "Cohen's κ between annotators", kappas)
agreement

# %% mystnb={"figure": {"caption": "Kappa heatmaps: Cohen's κ between annotators #1 to #5, over all splits. Off the diagonal, a blank cell is a pair with no item in common.", "name": "fig-annotator-kappa"}, "image": {"alt": "Heatmaps of Cohen's kappa between annotators"}} tags=["remove-input"]
pairs = pd.DataFrame(combinations(ANNOTATORS, 2), columns=["first", "second"])
by_task = {
    task: pairs.assign(estimate=[agreement.ours(f"{a}-{b}", task) for a, b in pairs.to_numpy()])
    for task in TASKS
}
figure = plots.agreement_panels(by_task)

# %% [markdown]
# Agreement bounds what a model that ignores the annotator can do. The second row below scores an oracle
# that knows every test item's majority label, and gives it to everyone.

# %%
from perspectives_lib.metrics import fleiss_kappa, score


def on_test():
    columns = {}
    for task, corpus in TASKS.items():
        test = corpus.data.where(task=task, split="test")
        majority = test.majority("lowest").labels.drop(columns="annotator")
        oracle = test.labels.drop(columns="label").merge(majority, on=["item", "task"])
        everyone = test.labels["item"].value_counts().max()
        columns[task] = {
            "Fleiss' κ, fully labelled items": fleiss_kappa(test, least=everyone),
            "F1 of each item's majority label": score(test, oracle).overall[task],
        }
    return cells(pd.DataFrame(columns))


humans = page.exhibit("spectrum/humans", "The annotators on the test sets", on_test)
humans

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
oracle = "F1 of each item's majority label"
page.say(f"""
    One label for all could still reach an F1 of {both(humans, oracle, form=".0f")} on Validity and
    Novelty, and of {humans.ours(oracle, "Concreteness"):.0f} on Concreteness. So disagreement leaves the
    most room for annotator-aware models on Concreteness. ValNov tests something else: annotator #5
    has {counts.ours("Validity Train", "#5")} validity labels to learn from, and #1 has
    {counts.ours("Validity Train", "#1")}.
""")
