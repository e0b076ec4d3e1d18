# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How firm are the findings?

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
data = None  # a file of your own labels; by default the paper's
group = "group"  # the column with each annotator's group
condition = None  # the column with the guideline or other condition, if your file has one
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]
from functools import cache

import pandas as pd
from IPython.display import display

from perspectives_lib.studies.bias.labels import ATTRIBUTES, answers
from perspectives_lib.studies.exhibit import cells, estimates
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()
condition = condition or (None if data else "guideline")

# %% [markdown]
# ## Count people, not labels
#
# A χ² test counts every label as an independent draw. But each item comes back several times, and each person
# gives several labels, so a few generous people can look like a generous group. We fit a linear probability
# model with one equation for each label,
#
# $$\mathbb{1}[y_i = c] = \alpha_c + \beta_{c,\,\text{group}(i)} + \varepsilon_{ic},$$
#
# and test all $\beta = 0$ with errors clustered by item and by annotator {cite:p}`cameron2011`. That test has
# three forms. The usual *Wald* form [rejects too often](../guide/performance.md). The *score* form takes its errors
# from the model without groups, and we use it for the paper's data, where every group has dozens of people. The
# *Rao–Scott* form holds its level with few people too, and is the library's default.
#
# The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).

# %%
from perspectives_lib.data import load_prolific, read_annotations
from perspectives_lib.metrics import clustered_test, interaction_test

with page.at_hand():
    labels = read_annotations(data, group=group, condition=condition) if data else load_prolific()
    form = "rao-scott" if data else "score"
    display(clustered_test(labels, group, condition=condition, form=form).round(4))

# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
from perspectives_lib.metrics import adjust_p, chi_square

CODINGS = {"original labels": answers, "yes/no labels": load_prolific}
RUNGS = {
    "χ²": "χ², as in the paper",
    "by sentence": "Clustered by sentence",
    "by sentence and annotator": "Clustered by sentence and annotator",
    "by sentence and annotator, BH": "The same, with Benjamini–Hochberg",
    "by sentence and annotator, Holm": "The same, with Holm",
    "Wald form": "Clustered by both, Wald form, uncorrected",
}


@cache
def twelve_tests(coding):
    """The p-values of Table 3's tests, with a column for each way of testing."""
    given = CODINGS[coding]()

    def twelve(test, **options):
        return pd.Series(
            {
                f"{name}, {found.guideline}": found.p
                for name, column in ATTRIBUTES.items()
                for found in test(given, column, condition="guideline", **options).itertuples()
            }
        )

    columns = {"χ²": twelve(chi_square)}
    for by, cluster in {
        "sentence": "item",
        "sentence and annotator": ["item", "annotator"],
    }.items():
        p = columns[f"by {by}"] = twelve(clustered_test, cluster=cluster, form="score")
        columns[f"by {by}, Holm"] = adjust_p(p, "holm")
        columns[f"by {by}, BH"] = adjust_p(p, "benjamini-hochberg")
    columns["Wald form"] = twelve(clustered_test, form="wald")
    columns["Rao–Scott form"] = twelve(clustered_test)
    return pd.DataFrame(columns)


def significant():
    counts = {coding: (twelve_tests(coding)[list(RUNGS)] < 0.05).sum() for coding in CODINGS}
    return cells(pd.DataFrame(counts).rename(RUNGS))


def p_values(name, coding, about=""):
    title = f"Table 3 with clustered errors{about}: p-values"
    return page.exhibit(
        name, title, lambda: cells(twelve_tests(coding).drop(columns="χ²")), decimals=4
    )


if page.as_written:
    title = "Significant cells of Table 3, of twelve"
    ladder = page.exhibit("bias/ladder", title, significant, decimals=0)
    original = p_values("bias/clustered", "original labels")
    binary = p_values("bias/clustered-binary", "yes/no labels", ", on binary labels")

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        Here are the paper's twelve tests of politics, gender and age, treated so. Its files have no annotator
        ids, so we cluster by [a stand-in](bias_design.ipynb). Holm's method guards against a single false finding
        among the twelve, and Benjamini and Hochberg's (BH) only limits their share.
    """)
    display(ladder, original, binary)
    adjusted = binary.matrix()["by sentence and annotator, BH"]
    page.say(f"""
        The cell that survives is politics under G3. On yes/no labels, {adjusted.between(0.05, 0.06).sum()} more miss BH's
        bar only just, so the pattern is firmer than any single cell.
    """)

# %% [markdown]
# ## Does the bias depend on the condition?
#
# An effect under one condition and none under another does not show that the two differ. That takes a test of
# the interaction.

# %%
if condition:
    with page.at_hand():
        labels = labels if data else load_prolific()
        display(pd.DataFrame([interaction_test(labels, group, condition, form=form)]).round(4))

# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
from perspectives_lib.metrics import rate_differences


def with_mc():
    """With a column `mc`, which sets male conservatives against the rest."""
    given = load_prolific()
    return given.with_labels(given.labels.assign(mc=given.labels["group"] == "MC"))


def direct_tests(given, form):
    others, held = given.where(mc=False), ["guideline", "group"]
    tests = {
        "guideline × group": interaction_test(given, "group", "guideline", form=form),
        "guideline × politics": interaction_test(given, "politics", "guideline", form=form),
        "guideline × gender": interaction_test(given, "gender", "guideline", form=form),
        "guideline × MC": interaction_test(given, "mc", "guideline", form=form),
        "guideline × group, without MC": interaction_test(others, "group", "guideline", form=form),
        "group, without MC": clustered_test(others, "group", control="guideline", form=form),
        "age, given group": clustered_test(given, "age", control=held, form=form),
    }
    return pd.DataFrame({name: test.squeeze() for name, test in tests.items()}).T


def in_three_forms():
    given = with_mc()
    table = direct_tests(given, "score")[["statistic", "df", "p"]]
    table["p, Wald form"] = direct_tests(given, "wald")["p"]
    table["p, Rao–Scott form"] = direct_tests(given, "rao-scott")["p"]
    return cells(table.rename(columns={"statistic": "χ²"}))


def gaps_of_mc():
    gaps = rate_differences(with_mc(), "mc", condition="guideline", form="wald")
    return estimates(gaps.assign(name="MC minus the rest"), "guideline", "name")


if page.as_written:
    title = "Does the bias depend on the guideline?"
    direct = page.exhibit("bias/interaction", title, in_three_forms, decimals=4)
    mc = page.exhibit("bias/mc", "Male conservatives' positive rate", gaps_of_mc, decimals=3)

# %% tags=["remove-input"]
if page.as_written:
    p, counts = direct.matrix()["p"], ladder.matrix()
    clustered, corrected = (
        counts.loc["Clustered by sentence and annotator"],
        counts.filter(like="The same", axis=0),
    )
    page.rests_on(
        {
            "guideline and group interact narrowly": 0.03 < p["guideline × group"] < 0.05,
            "one cell survives either correction": (corrected == 1).all(axis=None),
            "the other three groups do not differ": p["group, without MC"] > 0.05,
        }
    )
    page.summarise(f"""
        **The title's claim holds narrowly, and few of the single tests do.** Guideline and group interact at
        p = {p["guideline × group"]:.3f}, though not by every form of the test. Of the paper's {counts.iloc[0, 0]} significant cells, {clustered.iloc[0]} remain
        once we allow that each person gave several labels, and one after a correction for twelve tests.
    """)

# %% tags=["remove-input"]
if page.as_written:
    display(direct)
    gap = 100 * mc.matrix().iloc[:, 0]
    page.say(f"""
        The first row tests the title's claim, and its p depends on the form:
        {direct.ours("guideline × group", "p, Wald form"):.3f} by Wald's, {p["guideline × group"]:.3f} by the score form,
        and {direct.ours("guideline × group", "p, Rao–Scott form"):.2f} by Rao and Scott's, which weighs all nine contrasts
        alike. We had settled on the score form before trying the last, and call the verdict borderline.

        The gap lies with the male conservatives, whom the paper names
        too. They accept {gap.drop("G1").min():.0f} to {gap.drop("G1").max():.0f} more sentences in a hundred than the rest
        under G2 to G4, and {gap["G1"]:.0f} more under G1. That contrast has p = {p["guideline × MC"]:.3f}, but the same data
        suggested it, so it is weaker evidence than it looks.
    """)

# %% mystnb={"figure": {"caption": "Male conservatives' positive rate minus that of the other three groups. Bars are 95% intervals.", "name": "fig-mc"}, "image": {"alt": "Male conservatives' positive rate minus that of the other three groups"}} tags=["remove-input"]
if page.as_written:
    figure = mc.plot_points("guideline", "difference in positive rate", rule=0)

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        **Is it task complexity?** The paper's abstract says that it does not explain the differences. If it did,
        the groups would lie further apart under G3 and G4 than under G1 and G2, which is the paper's own split. We
        test that on positive rates, where the paper grants that it may hold, and on agreement. With one guideline at
        each level of complexity, such a test is coarse.
    """)

# %% [markdown]
# ## Conclusion
#
# Trust the clustered tests over χ², and the test of the interaction over a count of significant cells.

# %% tags=["remove-input"]
if page.as_written:
    page.say(f"""
        By that standard the paper's main claim is likely but not firm, and rests on one group. We find no difference among the other
        three (p = {p["group, without MC"]:.2f}), and no clear one by age once the group is known
        (p = {p["age, given group"]:.2f}). The verdicts follow [one rule](../method.md).
    """)
    display(page.study.claims("bias", about="firmness"))
