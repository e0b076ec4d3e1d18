# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How firm are the findings?
#
# A χ² test counts a guideline's 2,400 labels as 2,400 independent draws. But each sentence comes back
# four times, and each person gave about ten labels. A few generous people can then look like a
# generous group. This page goes beyond the paper.
#
# ## Table 3 with clustered errors
#
# We fit a linear probability model with one equation for each label,
#
# $$\mathbb{1}[y_i = c] = \alpha_c + \beta_{c,\,\text{group}(i)} + \varepsilon_{ic},$$
#
# and test all $\beta = 0$ with errors clustered by sentence, or by sentence and annotator stand-in
# {cite:p}`cameron2011`. Twelve tests invite a lucky one, so we also correct them, by Holm's method and
# by Benjamini and Hochberg's (BH).

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["hide-input"]
from perspectives_lib.book import keys
from perspectives_lib.book.sentences import Prose
from perspectives_lib.book.steps import at_hand
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import figures

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %% tags=["remove-input"]
keys.BIAS

# %%
ladder = study.table("bias/ladder")
ladder

# %% [markdown]
# Holm's method guards against a single false finding among the twelve, and BH only limits their share.
# The first column uses the labels as the guidelines name them, as the paper's tests do:

# %%
study.table("bias/clustered")

# %% [markdown]
# The paper's argument is about positive rates, so here is the same on binary labels.

# %%
study.table("bias/clustered-binary")

# %% tags=["remove-input"]
counts = ladder.matrix()
(published, _), _, (clustered, _), (bh, bh_binary), (holm, _) = counts.to_numpy()
Prose(
    f"The paper has {published} significant cells, and {clustered} remain with errors clustered both "
    f"ways. BH then keeps {bh_binary} on yes/no labels, most of them narrowly, and {bh} on the "
    f"original ones. Holm's method keeps {holm}: politics under G3. So the pattern is firmer than "
    "any single cell."
)

# %% [markdown]
# ## The title's claim
#
# An effect under one guideline and none under another does not show that the two differ. That takes
# a test of the interaction. These use binary labels, clustered both ways.

# %%
direct = study.table("bias/interaction")
direct

# %% mystnb={"figure": {"caption": "Male conservatives' positive rate minus that of the other three groups. Bars are 95% intervals.", "name": "fig-mc"}, "image": {"alt": "Male conservatives' positive rate minus that of the other three groups"}}
mc = study.table("bias/mc")
figure = figures.by_guideline(mc, "difference in positive rate", line=0)

# %% [markdown]
# ## Do it yourself
#
# These are the tests of politics on yes/no labels, and the test of the title's claim.

# %%
from perspectives_lib.data import load_prolific
from perspectives_lib.metrics import clustered_test, interaction_test

with at_hand():
    data = load_prolific()
    print(clustered_test(data, "politics", condition="guideline", cluster=["item", "annotator"]))
    print(interaction_test(data, "group", "guideline"))

# %% [markdown]
# ## Is it task complexity?
#
# The paper's abstract says that task complexity does not explain the differences. If it did, the
# groups would lie further apart under G3 and G4 than under G1 and G2, which is the paper's own split.
# We test that on positive rates, where the paper grants that it may hold, and on agreement. With one
# guideline at each level of complexity, such a test is coarse.
#
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("firmness")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
p, gap = direct.matrix()["p"], mc.matrix().iloc[:, 0]
Prose(
    f"The title's claim holds: guideline and group interact (p = {p['guideline × group']:.3f}). "
    f"It rests on one group. Male conservatives accept {gap.drop('G1').min():.2f} to "
    f"{gap.drop('G1').max():.2f} more than the rest under G2 to G4, and {gap['G1']:.2f} more under "
    f"G1 (p = {p['guideline × MC']:.3f} for that contrast, which the same data suggested). We find "
    f"no difference among the other three groups (p = {p['group, without MC']:.2f}), and no clear "
    f"one by age once the group is known (p = {p['age, given group']:.2f}). Table 3's single cells "
    "are less certain than their p-values suggest."
)
