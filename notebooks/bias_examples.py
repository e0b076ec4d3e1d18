# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tables 7 to 11: easy and hard sentences
#
# The paper prints ten sentences with their labels. The released files hold no text, so sentences go
# by their `Input.ID` here. Set `ukp` to [your copy of the corpus](../guide/ukp.md) to see them.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
ukp = None  # a folder with your copy of the UKP corpus

# %% tags=["hide-input"]
from perspectives_lib.book import keys
from perspectives_lib.book.sentences import Prose
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir, ukp=ukp)

# %% tags=["remove-input"]
keys.BIAS

# %% [markdown]
# ## Easy
#
# On these six, all sixteen annotators agree whether there is an argument. Our cells give each
# guideline's most frequent label, and the group that took the other stance.

# %%
easy = study.table("bias/table7")
easy

# %% [markdown]
# The paper's footnotes name one dissenter for each of four cells: MC in sentence 317 under G3, FL in
# 387 and MC in 427 under G2, and FC in 458 under G3. The data agree, and hold three more: MC in 317
# under G2, MC in 387 under G3, and ML in 458 under G2.
#
# ## Hard

# %%
hard = [study.table(f"bias/table{number}") for number in (8, 9, 10, 11)]
hard[0]

# %%
hard[1]

# %%
hard[2]

# %%
hard[3]

# %% [markdown]
# ## Do it yourself
#
# Any sentence can be looked up by its id. This is Table 8.

# %%
from perspectives_lib.data import load_prolific

with at_hand():
    labels = load_prolific().where(item="509").labels
    print(labels.pivot(index="guideline", columns="group", values="answer").to_string())

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
Prose(
    f"All {sum(len(table.frame) for table in hard)} labels of Tables 8 to 11 match. In Table 7 the "
    "unanimity holds, and one printed label differs: under G2, sentence 317 is Accept / Pro for "
    "three of the four groups, where the paper has Accept / Con."
)
