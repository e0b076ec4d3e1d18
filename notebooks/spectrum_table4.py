# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 4: the worst- and best-served annotator

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
data = None  # a file of your own labels, with texts; by default the paper's data
models = None  # such as "Majority,SepREC(penalty=0.5)"; by default the paper's
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
epochs = None  # these three are the profile's by default
learning_rate = None
batch_size = None
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["remove-input"]
from IPython.display import display

from perspectives_lib.studies.page import Page, both

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The experiment
#
# A good mean can hide a person whom the model fails. This table takes each annotator's F1, averages it
# over seeds, and reports the lowest and the highest. [The five models](spectrum_architectures.ipynb) run from sharing nothing between annotators to sharing
# everything: *PerAnnotator*, *SepREC*, *ShareREC*, *SepHeads* and *Majority*.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import PAPER_DATA

experiment = Experiment(data or PAPER_DATA, models, **page.settings)
if train:
    experiment.train(**page.workers)
extremes = experiment.extremes()

# %% tags=["remove-input"]
extremes = page.beside(extremes, "spectrum/table4")
display(extremes.only(columns="Min$"), extremes.only(columns="Max$"))

# %% tags=["remove-input"]
if page.as_written:
    ends, claims = (
        extremes.only(profile="paper"),
        page.study.claims("spectrum", about="table4"),
    )
    (claim,) = claims.frame["row"].unique()
    page.rests_on(
        {
            "no task shows a clear lead for the worst-served annotator": claims.values("low").max()
            < 0,
            "the English leads are not reproduced": set(
                claims.only(columns="Val|Nov").frame["verdict"]
            )
            == {"not reproduced"},
        }
    )
    page.summarise(f"""
        **We find no clear gain for the worst-served annotator.** In the paper, ShareREC lifts that
        person's F1 by {both(claims, claim, "paper")} points over Majority on the two English tasks.
        We find {both(claims, claim, form="+.1f")}, because our Majority serves them far better:
        {ends.ours("Majority", "Validity Min"):.1f} on Validity, against the published
        {ends.ours("Majority", "Validity Min", "paper"):.1f}.
    """)

# %% mystnb={"figure": {"caption": "Table 4 as a chart. Each tick is one seed of the annotator in question, and a missing marker is a cell that was not run.", "name": "fig-table4"}, "image": {"alt": "Lowest and highest annotator F1 of each model"}}
figure = extremes.plot(across=2)

# %% [markdown]
# ## Conclusion
#
# Each of these cells rests on one person's test labels, so it is less certain than a mean over people.

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        The intervals are wide enough to hold a useful gain, and narrow enough to rule out the published
        one on both English tasks. On Concreteness, where our encoder is not the paper's, they settle
        nothing. The verdicts follow [one rule](../method.md).
    """)
    display(claims)
