# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figures 2 and 3: interaction plots of who says yes

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
data = None  # a file of your own labels; by default the paper's
group = "group"  # the column with each annotator's group
condition = None  # the column with the guideline or other condition, if your file has one
positive = None  # the label whose rate is wanted, if there are more than two
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]

from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.data.datasets.annotator_bias import AGES, GROUPS, GUIDELINES
from perspectives_lib.plots.style import WIDTH, styled
from perspectives_lib.studies.exhibit import estimates, stack
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()
condition = condition or (None if data else "guideline")

# %% [markdown]
# ## The rates
#
# A group's *positive rate* is the share of items that it accepts. If all groups saw the same items, a gap between
# rates is a gap between annotators. The 95% intervals allow for both items and people {cite:p}`cameron2011`.
#
# The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).

# %% mystnb={"figure": {"caption": "The positive rate of each group, under each condition. Bars are 95% intervals.", "name": "fig-rates-by-group"}, "image": {"alt": "An interaction plot of the positive rate"}}
from perspectives_lib.data import load_prolific, read_annotations
from perspectives_lib.metrics import label_rates
from perspectives_lib.plots import plot_estimates

with page.at_hand():
    labels = read_annotations(data, group=group, condition=condition) if data else load_prolific()
    by = [condition, group] if condition else [group]
    plot_estimates(label_rates(labels, by, positive=positive), *by, ylabel="positive rate")

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        The paper's Figure 2 also splits the rates by politics, gender and age. It prints no values for its
        figures, so we compare with its prose.
    """)


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def by_attribute():
    views = [("guideline", name) for name in ("group", "politics", "gender", "age")]
    views += [("politics", "age"), ("gender", "age")]
    return stack(*(estimates(label_rates(load_prolific(), view), *view) for view in views))


if page.as_written:
    rates = page.exhibit("bias/fig2", "Figure 2: positive rates", by_attribute, decimals=3)

# %% mystnb={"figure": {"caption": "**Figure 2.** Interaction plots of the positive rate, by guideline, group, politics, gender and age. Bars are 95% intervals.", "name": "fig-rates"}, "image": {"alt": "Interaction plots of the positive rate"}} tags=["remove-input"]
POLITICS, GENDERS = ("liberal", "conservative"), ("female", "male")


@styled
def interactions(cells):
    figure, axes = plots.panels(3, 2, size=(WIDTH, 7.5), sharey=True)
    for ax, names in zip(axes, (GROUPS, POLITICS, GENDERS, AGES.values()), strict=False):
        part = cells[cells["row"].isin(GUIDELINES) & cells["column"].isin(names)]
        plots.plot_estimates(part, "row", "column", ax=ax).set(xlabel="guideline")
    for ax, names in zip(axes[4:], (POLITICS, GENDERS), strict=True):
        plots.plot_estimates(cells[cells["row"].isin(names)], "column", "row", ax=ax).set(
            xlabel="age"
        )
    for ax in axes:
        ax.legend(loc="lower left", ncols=2, fontsize=8)
    axes[0].set_ylim(0.15, 0.85)
    figure.supylabel("positive rate", size=9)
    return figure


if page.as_written:
    figure = interactions(rates.frame.rename(columns={"ours": "estimate"}))

# %% tags=["remove-input"]
if page.as_written:
    display(rates.only(rows="^G", columns="^[FM][LC]$"))

# %% [markdown]
# ## The gaps
#
# Each pair of groups is compared within a condition. `rate_differences` gives the second group's rate minus the
# first's.

# %%
from perspectives_lib.metrics import rate_differences


def absolute_gaps():
    """The paper leaves out the signs, so a negative gap is mirrored with its interval."""
    gaps = rate_differences(load_prolific(), "group", condition="guideline", form="wald")
    flip = gaps["estimate"] < 0
    mirrored = -gaps.loc[flip, ["estimate", "high", "low"]].to_numpy()
    gaps.loc[flip, ["estimate", "low", "high"]] = mirrored
    higher = gaps["first"].where(flip, gaps["second"])
    return estimates(gaps, "guideline", "pair").assign(higher=higher)


if data:
    display(rate_differences(labels, group, condition=condition, positive=positive).round(3))
else:
    title = "Figure 3: absolute differences in positive rate"
    gaps = page.exhibit("bias/fig3", title, absolute_gaps, decimals=3)

# %% tags=["remove-input"]
if page.as_written:
    wide = gaps.matrix()
    with_mc = wide.drop(index="G1").filter(like="MC")
    page.rests_on(
        {
            "male conservatives accept the most under G2 to G4": (
                gaps.matrix("higher").drop(index="G1").filter(like="MC") == "MC"
            ).all(axis=None)
        }
    )
    page.summarise(f"""
        **Male conservatives accept more sentences than each other group under three of the four guidelines,**
        by {100 * with_mc.min(axis=None):.0f} to {100 * with_mc.max(axis=None):.0f} in a hundred. Under the first
        guideline no two groups differ by more than {100 * wide.loc["G1"].max():.0f}. Thorn Jakobsen et al. name this
        group themselves, and their description holds.
    """)

# %% mystnb={"figure": {"caption": "**Figure 3.** Absolute differences in positive rate between groups. Bars are 95% intervals. One that reaches below zero leaves open which group is higher.", "name": "fig-gaps"}, "image": {"alt": "Differences in positive rate between groups"}} tags=["remove-input"]
if page.as_written:
    figure = gaps.plot_points("guideline", "difference in positive rate", rule=0)

# %% tags=["remove-input"]
if page.as_written:
    display(gaps)

# %% [markdown]
# ## Conclusion
#
# A gap is clear where its interval excludes zero.

# %% tags=["remove-input"]
if page.as_written:
    page.say(f"""
        The other three groups stay within {100 * wide.drop(columns=with_mc.columns).max(axis=None):.0f} in a hundred of
        one another, and every group accepts least under G4. So the gaps by gender and by politics
        [go back to one group](bias_firmness.ipynb). The verdicts follow [one rule](../method.md).
    """)
    display(page.study.claims("bias", about="fig2"))
