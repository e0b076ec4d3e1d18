# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 10, Tables 12 and 14: the pilot
#
# Before the main study, the authors ran the same design on Mechanical Turk. They could not balance
# the recruits there, and caution against reading much into it. Without annotator ids, we can only
# bound the number of people from below, by counting distinct demographic profiles.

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

# %% mystnb={"figure": {"caption": "**Figure 10.** A lower bound on the pilot's annotators. The paper's text gives one value, a single FL annotator under G4.", "name": "fig-pilot-people"}, "image": {"alt": "The pilot's annotators by guideline and group"}}
people = study.table("bias/fig10")
figure = figures.counts(people)

# %% [markdown]
# With so few people, a "group" here is close to an individual. The intervals resample sentences only,
# and say nothing about other annotators.

# %%
rates = study.table("bias/table12")
rates

# %% [markdown]
# Table 14 measures agreement as the F1 of the positive class.

# %%
agreement = study.table("bias/table14")
agreement

# %% mystnb={"figure": {"caption": "Table 14 as heatmaps: F1 between the pilot's groups, from the released labels.", "name": "fig-pilot-f1"}, "image": {"alt": "Heatmaps of F1 between the pilot's groups"}}
figure = figures.agreement(agreement, limits=(0.5, 0.9))

# %% [markdown]
# ## Do it yourself
#
# The pilot loads like the main study, and takes the same calls.

# %%
from perspectives_lib.data import load_mturk
from perspectives_lib.metrics import label_rates

with at_hand():
    pilot_rates = label_rates(load_mturk(), ["guideline", "group"], cluster="item")
    print(pilot_rates.pivot(index="guideline", columns="group", values="estimate").round(3))

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
Prose(
    "All 16 cells of Table 12 match. Two of its margins are not the mean of their cells: G4 is "
    f"{rates.ours('G4', 'mean'):.3f} and FC is {rates.ours('mean', 'FC'):.3f}. All 24 values of "
    "Table 14 are in the data, but in every guideline the paper's ML-MC and FC-MC have changed "
    "places. In the pilot the female liberals accept the most on average, and not the male "
    "conservatives: with a handful of people a cell, personal habits can outweigh any group's."
)
