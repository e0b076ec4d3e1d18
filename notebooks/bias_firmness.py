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
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import figures
from perspectives_lib.studies.reading import Prose

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %%
clustered = study.table("bias/clustered")
clustered

# %% [markdown]
# The paper's argument is about positive rates, so here is the same on binary labels.

# %%
binary = study.table("bias/clustered-binary")
binary

# %% tags=["remove-input"]
passed, passed_binary = ((table.matrix() < 0.05).sum() for table in (clustered, binary))
both = "by sentence and annotator"
Prose(
    f"The paper has eight significant cells. Clustered by sentence, {passed['by sentence, Holm']} "
    f"survive even Holm's correction. With annotators clustered too, {passed[both]} stay below 0.05 "
    f"uncorrected, and {passed[both + ', Holm']} survives Holm: politics under G3. BH keeps "
    f"{passed[both + ', BH']} on the original labels, and {passed_binary[both + ', BH']} on binary "
    "ones, most of them narrowly."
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

# %% tags=["remove-cell"]
assert clustered.matrix().query(f"`{both}, Holm` < 0.05").index.tolist() == [
    "Political spectrum, G3"
]
assert p["guideline × group"] < 0.05 and p["guideline × MC"] < 0.05
assert p[["group, without MC", "age, given group", "guideline × group, without MC"]].min() > 0.05
assert (mc.matrix("low").iloc[:, 0] > 0).tolist() == [False, True, True, True]
assert binary.matrix()[f"{both}, BH"].between(0.04, 0.05).sum() > passed_binary[f"{both}, BH"] / 2
