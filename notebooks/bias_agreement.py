# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figures 4 and 5: kappa heatmaps of who agrees

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
data = None  # a file of your own labels; by default the paper's
group = "group"  # the column with each annotator's group
condition = None  # the column with the guideline or other condition, if your file has one
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]

import pandas as pd
from IPython.display import display

from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.studies.exhibit import estimates, stack
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()
condition = condition or (None if data else "guideline")

# %% [markdown]
# ## Between groups
#
# Two groups can accept equally many items and still accept different ones. Cohen's κ sets their observed
# agreement $p_o$ against the agreement $p_e$ that their rates give by chance:
#
# $$\kappa = \frac{p_o - p_e}{1 - p_e}.$$
#
# The intervals allow for the choice of items. The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).

# %% mystnb={"figure": {"caption": "Kappa heatmaps: Cohen's κ between groups, within each condition.", "name": "fig-kappa-maps"}, "image": {"alt": "Heatmaps of Cohen's kappa between groups"}}
from perspectives_lib.data import load_prolific, read_annotations
from perspectives_lib.metrics import pairwise_agreement
from perspectives_lib.plots import agreement_panels

with page.at_hand():
    labels = read_annotations(data, group=group, condition=condition) if data else load_prolific()
    kappas = pairwise_agreement(labels, group, condition=condition)
    panels = dict(list(kappas.groupby(condition))) if condition else {"": kappas}
    figure = agreement_panels(panels, limits=(0, kappas["estimate"].max()))

# %% mystnb={"code_prompt_show": "Show how Figures 4 and 5 are computed"} tags=["hide-input"]
from perspectives_lib.studies.bias.labels import kappa, label_sets, original


def between_groups():
    means = pairwise_agreement(load_prolific(), "group", condition="guideline", mean=True)
    return estimates(stack(kappas, means), "guideline", "pair")


def with_the_corpus():
    sets = label_sets()
    results = [
        {"row": guideline, "column": group}
        | kappa(sets[f"{guideline}-{group}"], original()).interval()
        for guideline in GUIDELINES
        for group in GROUPS
    ]
    return estimates(pd.DataFrame(results), "row", "column")


if page.as_written:
    title = "Figure 4: Cohen's κ between groups"
    between = page.exhibit("bias/fig4", title, between_groups, decimals=3)
    title = "Figure 5: Cohen's κ with the original corpus"
    corpus = page.exhibit("bias/fig5", title, with_the_corpus, decimals=3)

# %% tags=["remove-input"]
if page.as_written:
    means, g3 = between.matrix()["mean"], corpus.matrix().loc["G3"]
    page.rests_on(
        {
            "each guideline's lowest pair includes the male conservatives": between.matrix()
            .idxmin(axis=1)
            .str.contains("MC")
            .all()
        }
    )
    page.summarise(f"""
        **Groups agree little under any guideline, and least with the male conservatives,** as the paper says.
        Their mean κ runs from {means.min():.2f} to {means.max():.2f}, where 0 is chance and 1 is full agreement.
    """)

# %% mystnb={"figure": {"caption": "**Figure 4.** Cohen's κ between groups on binary labels, with 95% intervals and each guideline's mean.", "name": "fig-kappa"}, "image": {"alt": "Cohen's kappa between groups, by guideline"}} tags=["remove-input"]
if page.as_written:
    figure = between.only(columns="-").plot_points("guideline", "Cohen's κ")
    at = pd.RangeIndex(len(means))
    figure.axes[0].hlines(means, at - 0.42, at + 0.42, "black", linewidth=1)

# %% tags=["remove-input"]
display(between if page.as_written else kappas.round(3))

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        **With the original corpus.** The sentences also carry the labels of Stab et al., whose guideline G3
        rebuilds. That study's non-experts agreed at about 0.4.
    """)

# %% mystnb={"figure": {"caption": "**Figure 5.** Cohen's κ with the original corpus, with 95% intervals. The dashed line is its non-experts' agreement.", "name": "fig-kappa-original"}, "image": {"alt": "Cohen's kappa with the original corpus"}} tags=["remove-input"]
if page.as_written:
    figure = corpus.plot_points("guideline", "Cohen's κ", rule=0.4)

# %% tags=["remove-input"]
if page.as_written:
    display(corpus)
    page.say("""
        **The values in the prose.** The paper says that coarser groups agree at about 0.2 at best. A coarse group
        holds two labels a sentence, and the text does not say which meets which, so we give both pairings. The last
        row is the best agreement between the pilot and the main study in one cell of the design.
    """)


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def kappas_in_prose():
    """κ between coarser groups, and between pilot and main study.

    A coarse group holds two labels a sentence, and the paper does not say which meets which.
    Both pairings are given. The interval is over sentences, with both their pairs.
    """
    pairings = {
        "female-male, same politics": [("FL", "ML"), ("FC", "MC")],
        "female-male, other politics": [("FL", "MC"), ("FC", "ML")],
        "liberal-conservative, same gender": [("FL", "FC"), ("ML", "MC")],
        "liberal-conservative, other gender": [("FL", "MC"), ("ML", "FC")],
    }
    sets, main, pilot = label_sets(), label_sets(column="answer"), label_sets("mturk", "answer")
    results = []
    for guideline in GUIDELINES:
        for name, pairs in pairings.items():
            first = pd.concat(sets[f"{guideline}-{group}"] for group, _ in pairs)
            second = pd.concat(sets[f"{guideline}-{group}"] for _, group in pairs)
            results.append({"row": name, "column": guideline} | kappa(first, second).interval())
        same_group = [kappa(main[name], pilot[name]) for name in main.filter(like=guideline)]
        best = max(same_group, key=lambda found: found.estimate).interval()
        results.append({"row": "pilot-main, original labels", "column": guideline} | best)
    table = estimates(pd.DataFrame(results), "row", "column")
    highest = table.groupby("row", sort=False)["ours"].max().reset_index()
    return stack(table, highest.assign(column="highest"))


if page.as_written:
    prose = page.exhibit("bias/kappa", "The κ values in the prose", kappas_in_prose, decimals=3)
    display(prose)

# %% [markdown]
# ## Conclusion
#
# A low κ between groups shows bias only if people agree more within a group.

# %% tags=["remove-input"]
if page.as_written:
    page.say(f"""
        These data cannot show that, since each group labelled each sentence once. The paper's description holds but
        for two details. Figure 5's caption puts G3 above the non-experts, which is true of the liberals
        ({g3["FL"]:.2f} and {g3["ML"]:.2f}) and not of the conservatives ({g3["FC"]:.2f} and {g3["MC"]:.2f}). And women and
        men of the same politics agree at up to {prose.ours("female-male, same politics", "highest"):.2f}, where the
        paper's 0.2 fits the other pairing. The verdicts follow [one rule](../method.md).
    """)
    display(page.study.claims("bias", about="fig4"))
