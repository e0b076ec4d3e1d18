# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 7: the recommender's parts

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
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.studies.spectrum.ablations import HOOKS

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The experiment
#
# [ShareREC](spectrum_architectures.ipynb) turns the annotator's id into a vector with a *user tower*, and
# joins that with the text in a *combiner*. Rows are named *user tower / combiner*.
#
# | part | name | layers |
# |---|---|---|
# | user tower | Simple | one of width 25, no activation |
# | | Complex | three of width 50, ReLU |
# | combiner | Simple | one, no activation |
# | | Medium | three, ReLU |
# | | Complex | five, tanh |
# | | DeepCross | three cross layers beside three ReLU layers |
#
# All but DeepCross use a dropout of 20%. Complex/DeepCross is the ShareREC of Table 3, and all rows
# use its learning rate. The table compares configurations on test data, so we choose nothing by it.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import PAPER_DATA
from perspectives_lib.studies.spectrum.grid import RECOMMENDERS

experiment = Experiment(data or PAPER_DATA, models or RECOMMENDERS, **page.settings)
if train:
    experiment.train(**page.workers)
scores = experiment.scores(baseline=False)

# %% tags=["remove-input"]
scores = page.beside(scores, "spectrum/table7")
scores

# %% mystnb={"figure": {"caption": "Table 7 as a chart. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table7"}, "image": {"alt": "F1 of each configuration on each task"}}
figure = scores.plot()

# %% [markdown]
# `experiment.differences()` sets each row against the last, on the same seeds and test items:

# %%
differences = page.differences("spectrum/table7-gaps", experiment, minus="Complex/DeepCross")
differences

# %% tags=["remove-input"]
if page.as_written:
    gaps = differences.only(profile="laptop")
    page.rests_on(
        {
            "no configuration differs clearly from the paper's choice": gaps.values("low").max()
            < 0
            < gaps.values("high").min()
        }
    )
    page.summarise(f"""
        **ShareREC's parts hardly matter.** No user tower or combiner differs clearly from the paper's
        choice, and all lie within {gaps.values().abs().max():.1f} points of it. The paper also finds most of
        them alike. Our runs of the other configurations train only the encoder's top layer.
    """)

# %% tags=["remove-input"]
if page.as_written:
    plain, released = RECOMMENDERS["Complex/Medium"], "Complex/Medium, departure 4"
    activated = plain.changed(head_init=f"{HOOKS}:activated_logits")
    combiners = page.experiment(VALNOV, {"Complex/Medium": plain, released: activated})
    title = "The Medium combiner as released, on ValNov"
    medium = page.exhibit(
        "spectrum/medium", title, lambda: combiners.scores(baseline=False), combiners
    )
    medium = medium.only(profile="laptop")
    page.rests_on(
        {
            "departure 4 lowers Medium and makes it unstable": all(
                medium.ours(released, task) < medium.ours("Complex/Medium", task)
                and medium.ours(released, task, "sd")
                > 2 * medium.ours("Complex/Medium", task, "sd")
                for task in ("Validity", "Novelty")
            )
        }
    )
    page.say(f"""
        The published Medium rows are low and unstable on the English tasks, and ours are not. In the
        released code, a combiner's dropout and activation also act on its logits
        ([departure 4](spectrum_departures.ipynb)), and Medium's ReLU can then silence an output. With
        that copied in, our Complex/Medium falls from {both(medium, "Complex/Medium")} to
        {both(medium, released)}, and its spread over seeds grows as in the paper.
    """)
    display(medium)

# %% [markdown]
# ## Conclusion
#
# The Simple combiner only adds an annotator term to a text term. It cannot learn that one person reads a
# text differently from another, so DeepCross should beat it wherever that matters.

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        It does not, here or in the paper, where DeepCross leads by under a point. That fits our finding
        that ShareREC [hardly uses the annotator](spectrum_annotator_use.ipynb).
    """)
