# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where does the gain come from?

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
from dataclasses import replace
from itertools import pairwise
from textwrap import fill

from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, styled
from perspectives_lib.studies.page import Page, both, interval
from perspectives_lib.studies.spectrum.ablations import code_link
from perspectives_lib.tables import with_columns

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## Two lines of code

# %% tags=["remove-input"]
page.say(f"""
    Validity and novelty are trained together, and both lines apply only with two tasks.

    - **Departure 1, in the loss** ({code_link("training/singletask.py", 35, 36)}). Only the first example of each batch enters the
      loss. At a batch of 8, the model learns from an eighth of each epoch.
    - **Departure 2, in the scoring** ({code_link("eval/metrics.py", 77)}). The predicted label is an argmax over the two
      tasks, and not over the classes. Even perfect logits would lose F1.
""")

# %% [markdown]
# Throughout this book, *as released* means **our own model with their departures copied in, at a batch
# of 8**. A departure in training is a *hook*, a function that the run names. One in scoring needs no new
# run, only another decoder.

# %%
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.studies.spectrum.ablations import HOOKS, across_tasks

majority = Architecture("Majority")
first_only = {"batching": f"{HOOKS}:first_example_only"}
variants = {
    "Majority, departures 1 and 2": Variant(majority, first_only, decoder=across_tasks),
    "Majority, departure 1": Variant(majority, first_only),
    "Majority": majority,
    "ShareREC": "ShareREC",
}
experiment = page.experiment(VALNOV, variants)
title = "Majority as released, on ValNov"
page.exhibit("spectrum/released", title, lambda: experiment.scores(baseline=False), experiment)

# %% [markdown]
# ## The authors' code gives the published scores
#
# Their own source was also trained and scored end to end, **outside this project**, which holds none of
# it. Those runs took their configuration for Majority on ValNov, roberta-base with all layers, and their
# ten seeds, on a CPU in fp32. The batch size was set to 8.

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
import pandas as pd

from perspectives_lib.studies.spectrum.ablations import (
    beside_table3,
    published_side,
    their_runs,
    welch,
)


def their_code(experiment):
    copy = beside_table3(experiment).astype({"n": float}).set_index("column")
    paper, runs = published_side(copy), their_runs()
    theirs = {"ours": runs.mean(), "sd": runs.std(), "n": len(runs)}
    basis = copy[["n", "encoder", "precision"]]
    rows = {
        "Published": pd.DataFrame(paper).drop(columns="n"),
        "Their code": pd.DataFrame(theirs).drop(columns="n"),
        "Our copy": basis.join(copy[["ours", "sd"]]),
        "Their code minus published": pd.DataFrame(welch(theirs, paper)),
        "Their code minus our copy": basis.assign(**welch(theirs, copy)),
    }
    return pd.concat(rows, names=["row", "column"]).reset_index()


released = variants["Majority, departures 1 and 2"]
ours = page.experiment(VALNOV, {"Our copy": released})
title = "Majority's F1 by the authors' code at batch 8, run outside this project on ten seeds"
theirs = page.exhibit("spectrum/their-code", title, lambda: ours.table(their_code), ours)
theirs = theirs.only(profile="paper")
theirs

# %% tags=["remove-input"]
page.say(f"""
    Their code lands within chance of the published means, with the same spread, and our copy agrees
    with it. On Validity it lies {interval(theirs, "Their code minus published", "Validity")} from the
    paper, just past the three points that we call close. The intervals are Welch's, over seeds. Their
    code was not run with the two lines mended: the scores without the departures are our model's.
""")

# %% [markdown]
# ## What each line costs
#
# The walk below starts at Majority as released, mends the scoring, mends the loss, and ends at ShareREC.

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
shared = Variant(Architecture("ShareREC"))
STEPS = {
    "Majority as released": released,
    "argmax over classes": variants["Majority, departure 1"],
    "whole batches": majority,
    "everyone's labels, ShareREC's head": shared.changed(head_init=f"{HOOKS}:blind"),
    "a bias per annotator": shared.changed(head_init=f"{HOOKS}:bias_only"),
    "the user tower: ShareREC": shared,
}


def changes(experiment):
    """The first F1, then each step's change and `level`.

    A level uses all seeds of its model, and a change all that its two models share. Where the
    controls have no runs, one step leads from Majority to ShareREC.
    """
    for task in VALNOV.tasks:
        steps = [runs for runs in experiment.runs() if runs.task == task]
        *poles, blind, biased, last = steps
        if last.seeds and not (blind.seeds and biased.seeds):
            steps = [*poles, replace(last, name="everyone's labels and ids: ShareREC")]
        cells = [steps[0].cell(steps[0].f1().mean(axis=1))]
        cells += [after.minus(before) for before, after in pairwise(steps)]
        for runs, cell in zip(steps, cells, strict=True):
            yield cell | {"level": runs.f1().mean(axis=1).mean()}


walked = page.experiment(VALNOV, STEPS)
title = "From Majority as released to ShareREC"
walks = page.exhibit("spectrum/walk", title, lambda: walked.table(changes), walked)


# %% mystnb={"figure": {"caption": "From Majority as released to ShareREC, with all layers. Each dot is a model's mean over all its seeds. Each bar is its paired change from the model above, on the seeds that both have, with a 95% interval.", "name": "fig-walk"}, "image": {"alt": "The walk from Majority as released to ShareREC"}} tags=["remove-input"]
@styled
def waterfall(table):
    figure, axes = plots.panels(1, 2, size=(WIDTH, 3), sharey=True)
    for ax, (task, cells) in zip(axes, table.frame.groupby("column", sort=False), strict=False):
        steps = with_columns(cells, "low", "high", "level").set_index("row")
        steps = steps[["ours", "low", "high", "level"]].rename(columns={"ours": "estimate"})
        plots.plot_waterfall(steps.rename(lambda row: fill(row, 22)), ax=ax).set(title=task)
    figure.supxlabel("annotator-average macro F1", size=9)
    return figure


figure = waterfall(next(iter(walks.by_profile().values())))

# %% tags=["remove-input"]
walk = walks.only(profile="paper")
lead, gain = page.table("spectrum/lead", "paper"), "ShareREC minus Majority"
gaps, english = theirs.only(rows="minus"), lead.only(columns="Validity|Novelty")
page.rests_on(
    {
        "the authors' code agrees with the paper and with our copy": gaps.values("low").max()
        < 0
        < gaps.values("high").min(),
        "departure 2 clearly costs F1 on Validity": walk.ours(
            "argmax over classes", "Validity", "low"
        )
        > 0,
        "departure 1 clearly costs F1 on Novelty": walk.ours("whole batches", "Novelty", "low") > 0,
        "most of the published lead is gone": (english.values() / english.values("paper")).max()
        < 0.5,
        "only the lead on Novelty is clear": list(english.values("low") > 0) == [False, True],
    }
)
page.summarise(f"""
    **Most of ShareREC's published lead lies in the baseline.** Two lines of the authors' released code
    handicap Majority, the model of each item's most common label, and do not touch ShareREC. With them,
    our Majority scores {both(walk, "Majority as released")} on Validity and Novelty, about as
    published. Without them it scores {both(walk, "whole batches", "level")}. What is left of a lead
    of {both(lead, gain, "paper")} points is {both(lead, gain)}.
""")

# %% tags=["remove-input"]
page.say(f"""
    With all layers and in this order, each mend clearly lifts one task. Mending the argmax adds
    {interval(walk, "argmax over classes", "Validity")}
    on Validity. On Novelty, a model that sees one example a batch has learnt almost nothing, so the right
    argmax only reveals that, and whole batches then add {interval(walk, "whole batches", "Novelty")}.

    With the top layer we can take ShareREC's step apart too. It first trains on everyone's labels, blind
    to who gave them, then gets a bias for each annotator, and then its *user tower*, the layers that turn
    an annotator's id into a vector.
""")
display(walks)

# %% [markdown]
# ## The batch size is an inference
#
# Departure 1 keeps one example of each batch, so its cost depends on the batch size. The plain text of the paper
# that we worked from has lost that number. We infer 8, for four reasons.

# %% tags=["remove-input"]
page.say(f"""
    1. The paper calls SepREC's batch of 2 the only exception. So Majority's was not 2, although that
       is the code's default ({code_link("run.py", 181)}).
    2. Training and scoring share one batch size ({code_link("run.py", 291, 292)}). The released scorer
       assumes 8 when it matches labels to annotators. At 1, 2, 4, 16 or 32, it scores ShareREC and SepREC wrongly.
    3. Only one of the 32 released configurations sets a size, and it sets 8.
    4. That mix-up leaves a pattern in the annotators' scores. [The published Table 6](spectrum_departures.ipynb)
       shows it for SepREC, whose batch is 2, and not for ShareREC.

    As a check of sensitivity, we also trained at batch 2. The model then sees four times as many
    examples, and scores well above the paper. So the explanation fails at batch 2, which the
    paper's own text rules out.
""")
sizes = {"Majority, batch 8": released, "Majority, batch 2": released.changed(batch_size=2)}
sized, title = page.experiment(VALNOV, sizes), "Majority as released, by batch size"
batches = page.exhibit(
    "spectrum/batch-size", title, lambda: sized.table(beside_table3), sized, near=3
)
at_two = batches.only(rows="batch 2")
page.rests_on(
    {"batch 2 scores well above the paper": (at_two.values() - at_two.values("paper")).min() > 3}
)
batches

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
page.say(f"""
    Against a baseline that is trained as the paper describes it, ShareREC leads by
    {interval(lead, gain, "Validity")} on Validity and {interval(lead, gain, "Novelty")} on Novelty. So
    a smaller lead remains on Novelty, and may on Validity. The published size is ruled out on both.

    We could ask all this only because the authors released their code and data. They released no result
    files, so that code may differ from what produced their tables, and we have
    [not yet asked them](../questions.md). [An appendix](spectrum_departures.ipynb) has the other
    departures and checks.
""")
