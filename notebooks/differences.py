# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Differences from the papers

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["remove-input"]
import pandas as pd

from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.page import Page

page = Page(globals())

# %% [markdown]
# **Our set-up differs from the papers' in three ways that matter:** some runs train only the encoder's top
# layer, the German encoder is another, and the batch size is inferred. The papers also have some small slips
# of their own, none of which changes an argument.

# %% [markdown]
# ## Ours
#
# | | the paper | here |
# |---|---|---|
# | layers trained | all twelve | all in the `paper` profile; the top one in `laptop`, above layers that run without dropout |
# | German encoder | roberta-base-wechsel-german | XLM-R in every recorded run. The `paper` profile trains the paper's by default |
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
from perspectives_lib.experiment import Experiment
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.spectrum import PAPER_DATA

tried = {name: Architecture(name) for name in ARCHITECTURES}
tried["SepREC, adapters"] = Architecture("SepREC", adapter_rank=4)
variants = {
    f"{name} {rate:g}": Variant(architecture, {"learning_rate": rate})
    for name, architecture in tried.items()
    for rate in (1e-4, 3e-4)
}
experiment = Experiment(PAPER_DATA, variants, **page.settings | {"seeds": 1})
tuned = [experiment] if experiment.profile == "laptop" else []
if train and tuned:
    experiment.train(**page.workers)


def over_tasks(experiment):
    for name, tasks in experiment.scores(split="dev").frame.groupby("row", sort=False):
        row, rate = name.rsplit(" ", 1)
        runs = {"n": tasks["n"].min(), "encoder": " and ".join(tasks["encoder"].dropna().unique())}
        yield {"row": row, "column": rate, "ours": tasks["ours"].mean(skipna=False)} | runs


title = "Dev F1 by learning rate, over the three tasks"
tuning = page.exhibit("spectrum/tuning", title, lambda: experiment.table(over_tasks), *tuned)
tuning

# %% [markdown]
# ## Theirs
#
# These are slips of the kind that any close reading finds.
# The places where the released code departs from the first paper have
# [their own appendix](spectrum_departures.ipynb).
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


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def hours_spent():
    runs = [
        {
            "row": f"{record.spec.encoder}, {record.spec.trainable_layers or 'all'} trained, "
            + "{name}, {threads} thread(s), ".format(**record.hardware)
            + record.spec.precision,
            "hours": record.seconds / 3600,
        }
        for record in page.study.store
        if record.spec.dataset != "own"
    ]
    hours = pd.DataFrame(runs, columns=["row", "hours"]).groupby("row")["hours"]
    return cells(pd.DataFrame({"Runs": hours.size(), "Hours": hours.sum()}))


page.exhibit("spectrum/compute", "The training time behind the recorded runs", hours_spent)

# %% [markdown]
# Some all-layer runs used bf16 arithmetic for speed, and the note under each table says which rows hold them.
# Where a seed was trained in both precisions, the tables read the fp32 run. Those pairs show what bf16 changes,
# together with the processor, which also differed:

# %%
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.studies.spectrum.grid import SPECTRUM

majority = {name: SPECTRUM["Majority"].changed(precision=name) for name in ("bf16", "fp32")}
twice = page.study.experiment(VALNOV, majority)
pairs = {"Majority, bf16 minus fp32": ("bf16", "fp32")}
title = "The same seeds in two precisions, in points of F1"
page.exhibit("spectrum/precision", title, lambda: twice.differences(pairs)).only(profile="paper")

# %% [markdown]
# ## Conclusion
#
# Read a result that says *top layer* as indicative, and one on Concreteness as a test of the architectures with
# another encoder. So few seeds were trained in both precisions that we cannot say whether bf16 moves a mean.
