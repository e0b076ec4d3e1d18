# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 3: the paper's tests, and age
#
# Within each guideline, a χ² test asks whether the labels, before they are made binary, depend on
# politics, gender or age.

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

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %% tags=["remove-input"]
keys.BIAS

# %%
tests = study.table("bias/table3")
tests

# %% [markdown]
# ## Is it age?
#
# The male conservatives are older than the others, and the paper reports that age does not mediate
# their higher rate. It names the tool, statsmodels' `Mediation`, but not the recipe. We compare MC
# with all other groups over all guidelines, with a linear model for age, a logistic one for the label,
# and errors clustered by annotator stand-in. Age enters once as a scale of five bands, and once as
# the band that the paper singles out.

# %%
mediation = study.table("bias/mediation")
mediation

# %% [markdown]
# ## Do it yourself
#
# The tests use the answers as the guidelines name them, and not the yes/no labels.

# %%
from perspectives_lib.data import Annotations, load_prolific
from perspectives_lib.metrics import chi_square

with at_hand():
    data = load_prolific()
    answers = Annotations(data.labels.assign(label=data.labels["answer"]))
    print(chi_square(answers, "politics", condition="guideline"))

# %% [markdown]
# ## Verdicts
#
# Each claim is put as a difference and judged by its 95% interval, under [one rule](../method.md).

# %%
study.claims("bias").about("table3")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
effects = mediation.matrix()
share = effects.at["aged 31–40 or not", "Mediated"] / effects.at["aged 31–40 or not", "Total"]
Prose(
    "All twelve p-values fall in the paper's bands. As a scale, age mediates nothing, as the paper "
    f"says. Being aged 31–40 carries a small part of the gap, about {share:.0%}. That band was "
    "picked from the same data, and most of the gap remains either way. These χ² tests take every label to be independent: "
    "[How firm are the findings?](bias_firmness.ipynb) drops that assumption."
)
