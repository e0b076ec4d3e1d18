# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 7 and Table 5: models of the whole corpus
#
# If a corpus's annotators resemble some groups more than others, a model trained on it should serve
# those groups better. The paper trains BERT, and MT-DNN with one head a topic, on all eight topics of
# the original corpus, and tests them against the sixteen new sets of labels.
#
# This needs the sentences of the UKP corpus, which only its owners hand out. A cell says "not run"
# unless it has been [trained on a copy](../guide/ukp.md). [Does it carry over?](carry_over.ipynb) puts
# the same question to public data.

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
ukp = None  # a folder with your copy of the UKP corpus

# %% tags=["hide-input"]
from perspectives_lib.book import keys
from perspectives_lib.book.sentences import Prose
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import figures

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
    ukp=ukp,
)

# %% tags=["remove-input"]
keys.BIAS

# %% [markdown]
# Models train on the corpus's `train` set without the re-annotated sentences, and are tested on those
# sentences. Each prediction is the majority vote of the seeds, and F1 is that of the positive class.

# %% mystnb={"figure": {"caption": "**Figure 7.** BERT's F1 on each set of labels, and the spread between groups. Published values are those of Table 5.", "name": "fig-whole-corpus"}, "image": {"alt": "BERT's F1 on each set of labels, and the spread between groups"}}
bert = study.table("bias/fig7")
figure = figures.whole_corpus(bert)

# %%
bert.only(rows="^O")

# %%
both = study.table("bias/table5")
both

# %% [markdown]
# The paper then compares MT-DNN's counts of right and wrong predictions with χ² tests: between groups
# within a guideline, and between guidelines within a group. It reports that groups differ only in
# pairs with MC, without saying in which.

# %%
study.table("bias/errors")

# %% [markdown]
# ## Do it yourself
#
# Each cell is the F1 of some predictions against one set of labels. Here the corpus's own labels take
# the place of the predictions. That is what a model would score if it learnt the corpus perfectly.

# %%
from sklearn.metrics import f1_score

from perspectives_lib.data import load_prolific

with at_hand():
    rows = load_prolific().to_frame()
    rows["human"], rows["predicted"] = rows["label"] == "positive", rows["original"] != "NoArgument"
    f1 = rows.groupby(["guideline", "group"]).apply(lambda own: f1_score(own.human, own.predicted))
    print(f1.unstack().round(2))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("fig7")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
printed = both.matrix("paper")
spread = printed.max(axis=1) - printed.min(axis=1)
Prose(
    "In the published Table 5, male conservatives have the lowest F1, alone or tied, in all "
    f"{len(printed)} rows. The groups lie {spread.min():.2f} to {spread.max():.2f} apart."
)
