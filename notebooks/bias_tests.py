# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The bias study's Table 3: χ² tests, and age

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

from perspectives_lib.studies.bias.labels import ATTRIBUTES, answers
from perspectives_lib.studies.exhibit import cells, estimates
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()
condition = condition or (None if data else "guideline")

# %% [markdown]
# ## The tests
#
# Within each condition, a χ² test asks whether the labels depend on the annotator's group.
#
# The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).

# %%
from perspectives_lib.data import load_prolific, read_annotations
from perspectives_lib.metrics import chi_square

with page.at_hand():
    labels = read_annotations(data, group=group, condition=condition) if data else load_prolific()
    display(chi_square(labels, group, condition=condition))

# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
from perspectives_lib.metrics import mediation


def level(p):
    """A p-value as the paper prints it."""
    return next((f"≤ {bound}" for bound in (0.0001, 0.001, 0.01, 0.05) if p <= bound), "ns")


def twelve_tests():
    p = {
        name: chi_square(answers(), column, condition="guideline").set_index("guideline")["p"]
        for name, column in ATTRIBUTES.items()
    }
    table = cells(pd.DataFrame(p).T)
    return table.assign(level=table["ours"].map(level))


def through_age():
    given = load_prolific()
    given = given.with_labels(given.labels.assign(middle=given.labels["age"] == "31–40"))
    effects = {
        "age as a scale": mediation(given, "group", "MC", "age"),
        "aged 31–40 or not": mediation(given, "group", "MC", "middle"),
    }
    return estimates(pd.concat(effects, names=["age", "effect"]).reset_index(), "age", "effect")


if page.as_written:
    tests = page.exhibit("bias/table3", "Table 3: p-values of χ² tests", twelve_tests, decimals=4)

# %% tags=["remove-input"]
if page.as_written:
    title = "Age as a mediator of MC's positive rate"
    mediated = page.exhibit("bias/mediation", title, through_age, decimals=3)

# %% tags=["remove-input"]
if page.as_written:
    page.summarise(f"""
        **All twelve p-values fall in the bands that the paper reports,** and {(tests.values() < 0.05).sum()} are
        below 0.05. As the paper says, age does not explain why male conservatives accept more.
    """)

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        The paper tests politics, gender and age in turn. It takes the answers as each guideline names them,
        before they are made binary.
    """)
    display(tests)
    page.say("""
        **Is it age?** The male conservatives are older than the others. The paper names its tool for mediation,
        statsmodels' `Mediation`, but not the recipe. We compare MC with all other groups over all guidelines, with
        a linear model for age, a logistic one for the label, and errors clustered by annotator stand-in.
    """)
    display(mediated)
    band = "aged 31–40 or not"
    page.say(f"""
        As a scale of five bands, age mediates nothing. The second row is a coding of our own, and no claim of the
        paper's: being aged 31–40 carries about {mediated.ours(band, "Mediated") / mediated.ours(band, "Total"):.0%}
        of the gap. That band was picked from the same data.
    """)
    display(page.study.claims("bias", about="table3"))

# %% [markdown]
# ## Conclusion
#
# A χ² test takes every label to be independent. Where each person gives several labels, it finds differences too
# easily. [How firm are the findings?](bias_firmness.ipynb) drops that assumption, and fewer of them remain.
