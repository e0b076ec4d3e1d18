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

import pandas as pd
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.plots.style import COLOURS, WIDTH, styled
from perspectives_lib.studies.page import Page
from perspectives_lib.tables import PROFILE_NAMES

page = Page(globals())

# %% tags=["remove-input"]
bert, models = page.table("bias/fig7"), page.table("bias/table5")
printed = models.matrix("paper")
spread = printed.max(axis=1) - printed.min(axis=1)
page.rests_on({"these models have not been trained": models.values().isna().all()})
page.say(f"""
    **We could not rerun these models, so the claim that they serve male conservatives worst is untested.** In the
    published Table 5 that group has the lowest F1, alone or tied, in all {len(printed)} rows. The groups lie only
    {spread.min():.2f} to {spread.max():.2f} apart.
""")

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
    spreads = pd.DataFrame({name: f1.max(axis=1) - f1.min(axis=1) for name, f1 in sides.items()})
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

# %% tags=["remove-input"]
page.table("bias/errors")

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
    f1 = rows.groupby(["guideline", "group"]).apply(
        lambda cell: f1_score(cell.human, cell.predicted)
    )
    display(f1.unstack().round(2))

# %% [markdown]
# ## Conclusion
#
# The published order is consistent, but its gaps are a few hundredths of F1 on 600 sentences, and the paper gives no
# interval for them. Anyone with the corpus can [test it](../guide/ukp.md) with one command.

# %% tags=["remove-input"]
page.study.claims("bias", about="fig7")
