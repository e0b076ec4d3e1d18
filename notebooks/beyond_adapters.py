# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # SepREC for hundreds of annotators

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
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The model
#
# [SepREC](spectrum_architectures.ipynb) gives each annotator an encoder, so its memory grows with their number,
# and the paper stops at five. Here all share one frozen encoder, and annotator $a$ gets a low-rank update
# {cite:p}`hu2022` of four matrices in its top layer: the query, the attention output, and both feed-forward ones.
#
# $$W_a = W + \tfrac{16}{r} B_a A_a, \qquad r = 4.$$
#
# The user tower and combiner are SepREC's, and the projection of the text vector is shared. In `compare` this
# model is called SepLoRA. The adapters sit in the top layer in every profile.
#
# The table counts the trained weights with their gradients and Adam's moments, for one trained layer. The
# frozen encoder comes on top, once.

# %%
import pandas as pd
import torch

from perspectives_lib.models import Architecture
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.pretrained import freeze, random_model
from perspectives_lib.studies.exhibit import cells

BYTES_PER_WEIGHT = 16
models = {
    "SepREC": Architecture("SepREC"),
    "SepREC, adapters": Architecture("SepREC", adapter_rank=4),
    "ShareREC": Architecture("ShareREC"),
}


def gigabytes():
    weights = {5: {}, 50: {}, 500: {}}
    with torch.device("meta"):  # The networks take no memory there.
        halves = Halves(freeze(random_model("random:base")), frozen=11)
        for people, by_model in weights.items():
            for name, model in models.items():
                network = model.network.build(model, halves, people, 4)
                by_model[name] = sum(w.numel() for w in network.parameters() if w.requires_grad)
    return cells(pd.DataFrame(weights) * BYTES_PER_WEIGHT / 1e9)


memory = page.exhibit("spectrum/adapter-memory", "GB of training state, by annotators", gigabytes)
memory

# %% [markdown]
# ## F1
#
# The adapters had [the same budget for tuning](differences.ipynb) as every architecture: two rates, one seed, on dev.

# %%
from perspectives_lib.studies.spectrum import PAPER_DATA

experiment = page.experiment(PAPER_DATA, models)
title = "SepREC with low-rank adapters"
scores = page.exhibit(
    "spectrum/adapters", title, lambda: experiment.scores(baseline=False), experiment
)
scores

# %% mystnb={"figure": {"caption": "SepREC with adapters of rank 4, beside SepREC and ShareREC. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-adapters"}, "image": {"alt": "SepREC with adapters, beside SepREC and ShareREC"}} tags=["remove-input"]
figure = scores.plot()

# %%
pairs = {f"adapters minus {name}": ("SepREC, adapters", name) for name in ("SepREC", "ShareREC")}
title = "What adapters do to F1"
gaps = page.exhibit(
    "spectrum/adapter-gaps", title, lambda: experiment.differences(pairs), experiment
)
gaps = gaps.only(profile="laptop")
gaps

# %% tags=["remove-input"]
page.rests_on({"adapters beat ShareREC on no task": gaps.only(rows="ShareREC").values().max() < 0})
page.summarise(f"""
    **Adapters make SepREC fit, but they do not make it the better choice.** For 500 annotators they take
    {memory.ours("SepREC, adapters", "500"):.2f} GB of training state, where SepREC takes
    {memory.ours("SepREC", "500"):.0f}. ShareREC is smaller still, and with five annotators it scores higher on
    all three tasks.
""")

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
against = gaps.only(rows="minus SepREC")
page.rests_on(
    {
        "adapters do not differ clearly from SepREC": against.values("low").max()
        < 0
        < against.values("high").min()
    }
)
page.say(f"""
    Adapters cost SepREC {-against.values().max():.1f} to {-against.values().min():.1f} points, which
    {against.values("n").min():.0f} seeds cannot tell from nothing. Use them where a private part for each of many
    people is the point. Their F1 is measured with five annotators only.
""")
