# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 6: every annotator's score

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
import re

from IPython.display import display

from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The experiment
#
# These are the scores that [Table 3](spectrum_table3.ipynb) averages. [The five models](spectrum_architectures.ipynb) run from sharing nothing between annotators to sharing
# everything: *PerAnnotator*, *SepREC*, *ShareREC*, *SepHeads* and *Majority*.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import PAPER_DATA

experiment = Experiment(data or PAPER_DATA, models, **page.settings)
if train:
    experiment.train(**page.workers)
by_annotator = experiment.by_annotator()

# %% tags=["remove-input"]
by_annotator = page.beside(by_annotator, "spectrum/table6")
for corpus in experiment.corpora:
    for task in corpus.tasks:
        display(by_annotator.only(columns=f"^{re.escape(task)} "))

# %% tags=["remove-input"]
if page.as_written:
    each = by_annotator.only(profile="paper")
    trained, shared = each.only(rows="^(?!Baseline)"), each.only(rows="ShareREC")
    poles = each.only(rows="PerAnnotator|Majority", columns="Validity|Novelty")
    off, shared_off, poles_off = (
        (part.values() - part.values("paper")).dropna() for part in (trained, shared, poles)
    )
    page.rests_on(
        {
            "most of ShareREC's cells agree with the paper's": (shared_off.abs() <= 3).mean() > 0.5,
            "both poles score above the paper for every English annotator": poles_off.min() > 0,
        }
    )
    page.summarise(f"""
        **ShareREC's scores mostly agree with the paper's, person by person. The baselines' do not.**
        With all layers, {(off.abs() > 3).sum()} of our {len(off)} cells lie more than three points from
        the published ones, and only {(shared_off.abs() > 3).sum()} of those are ShareREC's. On the English
        tasks, our Majority and PerAnnotator score above the paper's for every annotator.
    """)

# %% mystnb={"figure": {"caption": "Table 6 as a chart, with annotators down and tasks across. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table6"}, "image": {"alt": "F1 of each model for each annotator"}} tags=["remove-input"]
from dataclasses import replace

cells = by_annotator.frame
if cells["column"].nunique() <= 30:  # More panels could not be read.
    by_person = cells.sort_values(
        "column", key=lambda names: names.str.split().str[-1], kind="stable"
    )
    figure = replace(by_annotator, frame=by_person).plot()

# %% [markdown]
# ## Conclusion
#
# An annotator with few test labels has an uncertain score, so one such cell is weak evidence.

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        In ValNov that is #5, who also has the fewest labels to learn from. All fifteen Baseline cells
        equal the paper's, so our test labels and scoring are theirs, and the differences come from the
        trained models. The pattern over the five annotators is
        [a fingerprint](spectrum_departures.ipynb) of how those were trained.
    """)
