# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 6, Tables 4, 13 and 15: models across topics
#
# The paper trains BERT on one topic with one set of labels, and tests it on the other topic against
# each other set. A model's prediction is the majority vote of its seeds.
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
# ## Figure 6 and Table 4
#
# A group's map varies the guideline between training and test; a guideline's map varies the group.
# The paper leaves some choices open, and we make them so: the votes on both topics are pooled into one
# F1 of the positive class; a tied vote is negative; and means and Tukey's tests leave out a map's
# diagonal. BERT reads the sentence without its topic.

# %%
maps = study.table("bias/fig6")
figures.transfer_maps(maps)
maps.only(columns="mean")

# %% [markdown]
# Differences are second minus first. Groups are in the order FL, ML, FC, MC, so three of the published
# signs are turned round.

# %%
study.table("bias/table4")

# %% [markdown]
# ## What to read Figure 6 against
#
# This part needs no sentences. F1 of the positive class rewards saying yes: against labels with
# positive rate $r$, a model that accepts everything scores $2r/(1+r)$. *Human against human* takes one
# set of labels as the prediction for another.

# %% mystnb={"figure": {"caption": "Figure 6's published means beside two references from the labels. Bars are 95% intervals over sentences.", "name": "fig-reference"}, "image": {"alt": "Figure 6's published means beside two references from the labels"}}
reference = study.table("bias/reference")
figure = figures.reference(reference)

# %%
reference

# %% [markdown]
# ## The pilot's models
#
# Tables 13 and 15 train on the Mechanical Turk labels, and test on the same set of labels.

# %%
study.table("bias/table13")

# %%
study.table("bias/table15")

# %% [markdown]
# ## Do it yourself
#
# The two references need only the labels, and so can be set beside any model's F1.

# %%
from perspectives_lib.data import load_prolific
from perspectives_lib.metrics import label_rates, pairwise_agreement

with at_hand():
    data = load_prolific()
    rate = label_rates(data, ["guideline", "group"], resamples=0).set_index("guideline")["estimate"]
    print((2 * rate / (1 + rate)).groupby("guideline").mean().round(3).to_dict())
    humans = pairwise_agreement(data, "group", condition="guideline", measure="f1", mean=True)
    print(humans.set_index("guideline")["estimate"].round(3).to_dict())

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("table4")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
always = reference.matrix()["Always positive"]
lead = always - reference.matrix("paper")["Published model mean"]
Prose(
    f"Always predicting positive beats all eight published means, by {lead.min():.2f} to "
    f"{lead.max():.2f}. It too is highest for MC among the groups, and lowest for G4 among the "
    "guidelines. So those differences in Figure 6 may reflect the positive rates of the labels as "
    "much as anything that the models learnt."
)
