# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 8: between SepREC and ShareREC

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
data = None  # a file of your own labels, with texts; by default the paper's data
lambdas = None  # such as "0,0.5,5"; by default the paper's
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
# [SepREC](spectrum_architectures.ipynb) has a private text encoder for each annotator. Two changes move it
# toward sharing. `+shared` adds one more encoder that everyone uses. The paper's Equation 1 ties the $n$
# private encoders' weights $W_i$ together, or with $\lambda < 0$ pushes them apart:
#
# $$\mathcal{L}_+ = \lambda \binom{n}{2}^{-1} \sum_{i<j} (W_i - W_j)^2.$$
#
# It does not say whether the squares are summed or averaged over weights. We follow the released code,
# which averages within each tensor and then over tensors. Frozen tensors count as zeros, so λ means the
# same in every profile. All rows use SepREC's learning rate.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import PAPER_DATA
from perspectives_lib.studies.spectrum.grid import penalties

variants = penalties(lambdas)
experiment = Experiment(data or PAPER_DATA, variants, **page.settings)
if train:
    experiment.train(**page.workers)
scores = experiment.scores(baseline=False)

# %% tags=["remove-input"]
scores = page.beside(scores, "spectrum/table8")
scores

# %% mystnb={"figure": {"caption": "Table 8 as a chart. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table8"}, "image": {"alt": "F1 of each variant of SepREC on each task"}}
figure = scores.plot()

# %% [markdown]
# `experiment.differences()` sets each row against plain SepREC, on the same seeds and test items:

# %%
differences = page.differences("spectrum/table8-gaps", experiment, minus="λ=0.0")
differences

# %% tags=["remove-input"]
if page.as_written:
    gaps, claims = (
        differences.only(profile="laptop"),
        page.study.claims("spectrum", about="table8"),
    )
    tied, shared = gaps.only(rows=r"\d$"), "λ=0.0 +shared"
    page.rests_on(
        {
            "no λ has a clear effect": tied.values("low").max() < 0 < tied.values("high").min(),
            "the verdicts on a shared encoder are inconclusive": set(
                claims.only(rows="shared").frame["verdict"]
            )
            == {"inconclusive"},
        }
    )
    page.summarise(f"""
        **The penalty that should tie SepREC's encoders together is too weak to act, and a shared encoder may
        help.** No λ has a clear effect on F1: the largest paired estimate is
        {tied.values().abs().max():.1f} points, and the intervals are wide. A shared encoder adds
        {both(gaps, shared)} points on the English tasks, about as published, but
        {gaps.ours(shared, "Validity", "n")} seeds cannot tell that from none. These runs train only the
        encoder's top layer.
    """)

# %% [markdown]
# ## Conclusion
#
# Averaging makes the penalty's gradient on a weight matrix about $10^8$ times smaller than a sum would. So
# the λ rows are little more than repeats of SepREC.

# %% tags=["remove-input"]
if page.as_written:
    page.say("""
        The published ones, too, lie within two points of each other in every task. Summed,
        [the penalty does move the encoders](spectrum_departures.ipynb). The verdicts follow
        [one rule](../method.md).
    """)
    display(claims)
