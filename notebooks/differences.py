# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Differences from the papers
#
# Where our set-up is not theirs, where their text and their tables part, and what our runs cost.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["hide-input"]
from perspectives_lib.book import conclusions
from perspectives_lib.book.steps import at_hand, runs_of
from perspectives_lib.studies import Study

study = Study(
    profile=profile,
    seeds=seeds,
    train=train,
    results_dir=results_dir,
    encoder=encoder,
    precision=precision,
    device=device,
    jobs=jobs,
    scheduler=scheduler,
)

# %% [markdown]
# ## Ours
#
# | | the paper | here |
# |---|---|---|
# | layers trained | all twelve | all in the `paper` profile; the top one in `laptop`, above layers that run without dropout |
# | German encoder | roberta-base-wechsel-german | the same by default in `paper`, and XLM-R where that has no runs; XLM-R in `laptop`. Each table names its encoders |
# | batch size | 2 for SepREC; the other figure is missing from our copy of the text | 8, [which we infer](spectrum_gain.ipynb); in `laptop` also for SepREC |
# | learning rate | 1e-5 | the same in `paper`; chosen on dev in `laptop` |
# | seeds | ten | the same ten, in their order; each table says how many are run |
# | arithmetic | not stated | fp32, or bf16 autocast for speed: see [Compute](#compute) |
# | padding | to 512 tokens | none, which leaves the mathematics unchanged |
# | MT-DNN | Microsoft's toolkit | BERT with one head a topic, in our loop and with AdamW |
# | annotator ids of the bias study | known to the authors | a stand-in built from demographic answers |
#
# For `laptop`, every architecture got the same budget: two rates, one seed, both data sets. It keeps
# the rate with the higher dev F1, however small the lead.

# %%
study.table("spectrum/tuning")

# %% [markdown]
# ## Do it yourself
#
# A record keeps its learning curve on dev, and what it was trained on. The last point of this curve
# enters the table of rates.

# %%
from perspectives_lib.models import Architecture

with at_hand():
    first_seed = runs_of(study, Architecture("SepHeads"), "valnov", learning_rate=3e-4)[0]
    print([epoch["dev_f1"]["Validity"] for epoch in first_seed.curve])
    print(first_seed.seconds, "seconds on", first_seed.hardware)

# %% [markdown]
# ## Theirs
#
# These are small slips, of the kind that any close reading finds. None changes a paper's argument.
# The places where the released code departs from the first paper have
# [their own chapter](spectrum_gain.ipynb).
#
# **Heinisch et al. 2023**
#
# | place | the text says | the tables give |
# |---|---|---|
# | Section 5.2, ShareREC's best validity | 71.12 | 71.16 |
# | Appendix A, 625 million weights | ShareREC | that is SepREC's size |
# | Appendix C.1, Simple/Medium on novelty | 49.34 | 49.43 |
# | Appendix C.2, lowest Concreteness score | 56.93 | 56.30, for `+shared` |
# | Appendix C.2, λ = 0.1 on novelty | 58.86, a sweet spot | 56.86, below λ = 0 |
# | Appendix C.2, `+shared` on validity | 65.97 | 65.67 |
# | Appendix C.2, worst annotator with `+shared` | 52.59 | that is plain SepREC's value in Table 4 |
#
# **Thorn Jakobsen et al. 2022.** Each of these is shown on its page: two margins of
# [Table 12 and two columns of Table 14](bias_pilot.ipynb), the stance cells of
# [Table 7](bias_examples.ipynb), and the caption of [Figure 5](bias_agreement.ipynb). The caption of
# Figure 7 speaks of 300 sentences where the method has 600; we test on all 600.
#
# ## Compute
#
# Hours are wall-clock time summed over runs, which may have shared the machine. They leave out the
# one pass through the frozen layers.

# %%
study.table("spectrum/compute")

# %% tags=["remove-input"]
conclusions.precisions(study)
