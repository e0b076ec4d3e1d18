# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figures 4 and 5: kappa heatmaps of who agrees
#
# Two groups can accept equally many sentences and still accept different ones. Cohen's κ sets their
# observed agreement $p_o$ against the agreement $p_e$ that their rates give by chance:
#
# $$\kappa = \frac{p_o - p_e}{1 - p_e}.$$
#
# Labels are binary unless stated. The intervals are ours, and resample sentences.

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

# %% mystnb={"figure": {"caption": "Kappa heatmaps: Cohen's κ between groups, within each guideline. These are the values of Figure 4.", "name": "fig-kappa-maps"}, "image": {"alt": "Heatmaps of Cohen's kappa between groups"}}
between = study.table("bias/fig4")
figure = figures.agreement(between, limits=(0, 0.4))

# %% mystnb={"figure": {"caption": "**Figure 4.** Cohen's κ between groups, with 95% intervals and guideline means.", "name": "fig-kappa"}, "image": {"alt": "Cohen's kappa between groups, by guideline"}}
figure = figures.by_guideline(between, "Cohen's κ")

# %%
between

# %% [markdown]
# ## With the original corpus
#
# The sentences also carry the labels of {cite:t}`stab2018`, whose guideline G3 rebuilds. That study's
# non-experts agreed at about 0.4.

# %% mystnb={"figure": {"caption": "**Figure 5.** Cohen's κ with the original corpus, with 95% intervals. The dashed line is its non-experts' agreement.", "name": "fig-kappa-original"}, "image": {"alt": "Cohen's kappa with the original corpus"}}
original = study.table("bias/fig5")
figure = figures.by_guideline(original, "Cohen's κ", line=0.4)

# %%
original

# %% [markdown]
# ## The values in the prose
#
# The paper says that coarser groups agree at about 0.2 at best. A coarse group holds two labels a
# sentence, and the text does not say which meets which, so we give both pairings. The last row is the
# best agreement between the pilot and the main study in one cell of the design.

# %%
prose = study.table("bias/kappa")
prose

# %% [markdown]
# ## Do it yourself
#
# `pairwise_agreement` compares the values of any column, within the values of another.

# %%
from perspectives_lib.data import load_prolific
from perspectives_lib.metrics import pairwise_agreement

with at_hand():
    kappas = pairwise_agreement(load_prolific(), "group", condition="guideline")
    print(
        kappas.query("guideline == 'G3'")[["first", "second", "estimate", "low", "high"]].round(3)
    )

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("fig4")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
means, g3 = between.matrix()["mean"], original.matrix().loc["G3"]
Prose(
    f"Agreement is low everywhere: from {means.min():.2f} to {means.max():.2f} on average, and "
    "highest under G3. In each guideline the lowest pair includes the male conservatives, and in "
    "three of four a liberal group is closest to the original labels, as the paper says.\n\n"
    "Two things differ. Figure 5's caption puts G3 above the non-experts; that holds for the "
    f"liberals ({g3['FL']:.2f} and {g3['ML']:.2f}), but not for the conservatives "
    f"({g3['FC']:.2f} and {g3['MC']:.2f}). And women and men of the same politics agree at up to "
    f"{prose.ours('female-male, same politics', 'highest'):.2f}; the paper's 0.2 fits the other "
    "pairing."
)
