# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figures 2 and 3: interaction plots of who says yes
#
# The *positive rate* is the share of sentences that a group accepts as a claim or argument. All
# groups saw the same sentences, so a gap between rates is a gap between annotators. The paper prints
# no values for these figures; we compare with its prose.
#
# The 95% intervals are ours, and allow for both sentences and annotator stand-ins
# {cite:p}`cameron2011`. A rate's comes from the jackknife, and a difference's from the bootstrap.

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

# %% mystnb={"figure": {"caption": "**Figure 2.** Interaction plots of the positive rate, by guideline, group, politics, gender and age. Bars are 95% intervals.", "name": "fig-rates"}, "image": {"alt": "Interaction plots of the positive rate"}}
rates = study.table("bias/fig2")
figure = figures.rates(rates)

# %%
rates.only(rows="^G", columns="^[FM][LC]$")

# %% [markdown]
# Figure 3 takes each pair of groups within a guideline. An interval that reaches below zero leaves
# open which of the two is higher.

# %% mystnb={"figure": {"caption": "**Figure 3.** Absolute differences in positive rate between groups. Bars are 95% intervals.", "name": "fig-gaps"}, "image": {"alt": "Differences in positive rate between groups"}}
gaps = study.table("bias/fig3")
figure = figures.by_guideline(gaps, "difference in positive rate", line=0)

# %%
gaps

# %% [markdown]
# ## Do it yourself
#
# `label_rates` takes any columns to compare by. `rate_differences` takes each two groups, and gives
# the second's rate minus the first's.

# %%
from perspectives_lib.data import load_prolific
from perspectives_lib.metrics import label_rates, rate_differences

with at_hand():
    data = load_prolific()
    print(label_rates(data.where(guideline="G3"), ["group"]).round(3))
    print(rate_differences(data, "politics", condition="guideline").round(3))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("fig2")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
wide = gaps.matrix()
with_mc = wide.drop(index="G1").filter(like="MC")
others = wide.drop(columns=with_mc.columns)
Prose(
    f"Under G1 no two groups differ by more than {wide.loc['G1'].max():.3f}. Under G2 to G4, male "
    f"conservatives accept more than each other group, by {with_mc.min(axis=None):.3f} to "
    f"{with_mc.max(axis=None):.3f}. The other three stay within {others.max(axis=None):.3f} of "
    "one another. Every group accepts least under G4. All this is as the paper describes."
)
