# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 7 and Table 5: models of the whole corpus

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

from itertools import combinations

import pandas as pd
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import GROUPS
from perspectives_lib.metrics import chi_square
from perspectives_lib.metrics.agreement import Agreement
from perspectives_lib.plots.style import COLOURS, WIDTH, styled
from perspectives_lib.studies.bias import grid, labels
from perspectives_lib.studies.bias.grid import f1, from_votes
from perspectives_lib.studies.exhibit import cells, estimates, stack
from perspectives_lib.studies.page import Page
from perspectives_lib.tables import PROFILE_NAMES

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The experiment
#
# If a corpus's annotators resemble some groups more than others, a model trained on it should serve those groups
# better. The paper trains BERT, and MT-DNN with one head a topic, on all eight topics of the original corpus, and tests
# them against the sixteen new sets of labels. The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).
#
# Models train on the corpus's `train` set without the re-annotated sentences, and are tested on those sentences. Each
# prediction is the majority vote of the seeds, and F1 is that of the positive class. They need the sentences of the UKP corpus, which only its owners hand out. A cell says "not run" unless it has been
# [trained on a copy](../guide/ukp.md). [Does it carry over?](carry_over.ipynb) puts the same question to public data.


# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
def on_each_set(voted):
    human = labels.label_sets()
    return labels.by_cell(lambda name: f1(human[name], voted).estimate)


def figure7(votes):
    """Each set of labels, the spread between groups, the corpus's labels, and MC's paired gap."""
    voted, original = votes["BERT"], labels.original()[votes.index]
    table = on_each_set(voted)
    table["max-min"] = table.max(axis=1) - table.min(axis=1)
    accuracy = ((original == "positive") == voted).mean()
    on_corpus = {"F1": f1(original, voted).estimate, "Accuracy": accuracy}
    table = pd.concat([table, pd.DataFrame(on_corpus, ["Original labels"])])
    each = {name: f1(human, voted) for name, human in labels.label_sets().items()}
    others = Agreement.mean([each[name] for name in each if not name.endswith("MC")])
    gap = others - Agreement.mean([each[name] for name in each if name.endswith("MC")])
    cell = pd.DataFrame([{"row": "Others minus MC", "column": "F1"} | gap.interval()])
    return stack(cells(table), estimates(cell, "row", "column"))


def table5(votes):
    return cells(
        pd.concat(on_each_set(votes[model]).add_prefix(f"{model} ", axis=0) for model in votes)
    )


def voted(name, title, experiment, compute, decimals=3):
    return page.exhibit(
        name, title, lambda: from_votes(experiment, compute), experiment, decimals=decimals
    )


corpus = grid.whole_corpus(page.study)
alone = page.experiment(corpus, {"BERT": grid.WHOLE_CORPUS["BERT"]})
both = page.experiment(corpus, grid.WHOLE_CORPUS)
bert = voted("bias/fig7", "Figure 7: BERT on the whole corpus", alone, figure7)
models = voted("bias/table5", "Table 5: F1 of the whole-corpus models", both, table5)

# %% tags=["remove-input"]
printed = models.matrix("paper")
spread = printed.max(axis=1) - printed.min(axis=1)
page.rests_on({"these models have not been trained": models.values().isna().all()})
page.summarise(f"""
    **We could not rerun these models, so the claim that they serve male conservatives worst is untested.** In the
    published Table 5 that group has the lowest F1, alone or tied, in all {len(printed)} rows. The groups lie only
    {spread.min():.2f} to {spread.max():.2f} apart.
""")


# %% mystnb={"figure": {"caption": "**Figure 7.** BERT's F1 on each set of labels, and the spread between groups. Published values are those of Table 5.", "name": "fig-whole-corpus"}, "image": {"alt": "BERT's F1 on each set of labels, and the spread between groups"}} tags=["remove-input"]
@styled
def whole_corpus(table):
    sides = {"published": table.matrix("paper")}
    for name, part in table.by_profile().items():
        if part.values().notna().any():
            sides[f"ours, {PROFILE_NAMES[name]}"] = part.matrix()
    rows = len(sides) // 2 + 1
    figure, axes = plots.panels(rows, 2, size=(WIDTH, 2.8 * rows))
    if len(axes) > len(sides) + 1:
        axes.pop().remove()
    for ax, (title, matrix) in zip(axes, sides.items(), strict=False):
        matrix = matrix.rename_axis(index="guideline", columns="group")
        plots.plot_heatmap(matrix, limits=(0.5, 0.8), ax=ax).set(title=f"BERT's F1, {title}")
    spreads = pd.DataFrame({name: one.max(axis=1) - one.min(axis=1) for name, one in sides.items()})
    spreads.astype(float).plot.bar(ax=axes[-1], color=list(COLOURS), rot=0)
    axes[-1].set(xlabel="guideline", ylabel="highest minus lowest group")
    return figure


figure = whole_corpus(bert.only(rows="^G", columns="^[FM][LC]$"))

# %% tags=["remove-input"]
display(bert.only(rows="^O"), models)

# %% [markdown]
# The paper then compares MT-DNN's counts of right and wrong predictions with χ² tests: between groups within a
# guideline, and between guidelines within a group. It reports that groups differ only in pairs with MC, without saying
# in which.


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def errors(votes):
    rows = labels.load().labels
    rows = rows.assign(label=(rows["label"] == "positive") == rows["item"].map(votes["MT-DNN"]))
    p = {}
    for pair in combinations(GROUPS, 2):
        test = chi_square(
            Annotations(rows[rows["group"].isin(pair)]), "group", condition="guideline"
        )
        p["-".join(pair)] = test.set_index("guideline")["p"]
    across = chi_square(Annotations(rows), "guideline", condition="group").set_index("group")["p"]
    return stack(cells(pd.DataFrame(p)), cells(across.to_frame("G1–G4").T))


voted("bias/errors", "p-values of χ² tests on MT-DNN's errors", both, errors, decimals=4)

# %% [markdown]
# ## A perfect model of the corpus
#
# The corpus's own labels can take the place of the predictions. That is what a model would score if it learnt the corpus
# perfectly, and it needs no sentences.

# %%
from sklearn.metrics import f1_score

from perspectives_lib.data import load_prolific

with page.at_hand():
    rows = load_prolific().to_frame()
    rows["human"], rows["predicted"] = rows["label"] == "positive", rows["original"] != "NoArgument"
    perfect = rows.groupby(["guideline", "group"]).apply(
        lambda cell: f1_score(cell.human, cell.predicted)
    )
    display(perfect.unstack().round(2))

# %% [markdown]
# ## Conclusion
#
# The published order is consistent, but its gaps are a few hundredths of F1 on 600 sentences, and the paper gives no
# interval for them. Anyone with the corpus can [test it](../guide/ukp.md) with one command.

# %% tags=["remove-input"]
page.study.claims("bias", about="fig7")
