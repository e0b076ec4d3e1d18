# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The other departures, and further checks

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
from functools import cache

import numpy as np
import pandas as pd
from IPython.display import display

from perspectives_lib.data.datasets.download import SOURCES
from perspectives_lib.metrics.scores import f1_by_annotator
from perspectives_lib.studies.page import Page, both, interval
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum import CONCRETENESS, VALNOV, ablations, grid
from perspectives_lib.studies.spectrum.ablations import CODE, HOOKS, code_link

page = Page(globals())

# %% [markdown]
# **Two more departures of the released code leave a trace in the published tables.** Large starting
# weights cost our SepHeads its whole lead over the published one, and a few points more. SepREC's scores
# for single annotators look as if labels were credited to the wrong people.
# [The two that matter most](spectrum_gain.ipynb) have their own page.

# %% [markdown]
# ## The eight departures

# %% tags=["remove-input"]
page.say(f"""
    All are in [the released code]({CODE}), which may differ from
    what produced the paper's tables. Four contradict the paper:

    - **Departure 1.** With two tasks, only the first example of each batch enters the loss
      ({code_link("training/singletask.py", 35, 36)}). It can move Majority and PerAnnotator on ValNov.
    - **Departure 2.** With two tasks, the argmax runs over tasks and not classes ({code_link("eval/metrics.py", 77)}). It
      can move the same cells.
    - **Departure 6.** Scoring assumes batches of 8. At SepREC's 2, labels are credited to the wrong
      annotators ({code_link("eval/metrics.py", 129, 169)}). It can move SepREC on ValNov, and Table 8.
    - **Departure 8.** The configuration `4.1-per-annotator-cimt-test` names multilingual BERT. The
      RoBERTa class then warns, starts every weight at random, and trains. It could move PerAnnotator on
      Concreteness, but the configuration may just be stale, and we do not measure it.

    Two are unusual, and the paper does not mention them:

    - **Departure 3.** SepHeads' heads start with a standard deviation of 1, where the library's default
      is 0.02 ({code_link("models/multiannotator.py", 73)}). It can move every SepHeads cell.
    - **Departure 4.** Dropout and the activation also act on a feed-forward combiner's logits
      ({code_link("models/RecommenderComponents.py", 205, 215)}). It touches five of [Table 7](spectrum_table7.ipynb)'s six rows.

    Two are choices that the paper leaves open, and contradict nothing:

    - **Departure 5.** Equation 1 is averaged over weights, not summed ({code_link("models/Recommender.py", 327, 333)}). We do the same.
    - **Departure 7.** The loss is divided by the batch's sum of class weights, which weakens those
      weights ({code_link("models/Recommender.py", 304, 319)}). It can move the recommenders, and both poles on Concreteness.
""")

# %% [markdown]
# ## One change at a time
#
# Each cell is F1 with the departure minus F1 without it, on the same seeds and test items. The row at
# batch 2 is set against Majority at batch 8. An effect's size with the top layer need not carry over to
# all layers.

# %%
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Variant

majority, shared = Variant(Architecture("Majority")), Variant(Architecture("ShareREC"))
medium = Variant(Architecture("ShareREC", combiner="Medium"))
first_only = majority.changed(batching=f"{HOOKS}:first_example_only")
plain = {"Majority": majority, "SepHeads": "SepHeads", "Complex/Medium": medium, "ShareREC": shared}
changed = {
    "Majority, departure 1": first_only,
    "Majority, departure 1 at batch 2": first_only.changed(batch_size=2),
    "Majority, departure 2": replace(majority, decoder=ablations.across_tasks),
    "SepHeads, departure 3": Variant(
        Architecture("SepHeads"), {"head_init": f"{HOOKS}:wide_heads"}
    ),
    "Complex/Medium, departure 4": medium.changed(head_init=f"{HOOKS}:activated_logits"),
    "ShareREC, departure 7": shared.changed(loss=f"{HOOKS}:divided_by_weights"),
}
experiment = page.experiment(VALNOV, changed | plain)
pairs = {name: (name, name.partition(",")[0]) for name in changed}
title = "What each departure does to F1"
effects = page.exhibit(
    "spectrum/ablations", title, lambda: experiment.differences(pairs), experiment
)
effects

# %% tags=["remove-input"]
page.rests_on(
    {
        "departure 3 clearly lowers SepHeads": effects.only(rows="departure 3").values("high").max()
        < 0
    }
)

# %% [markdown]
# ## PerAnnotator and SepHeads


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def minus_published(experiment):
    """Both sides have one test set, so only seeds vary."""
    cells = ablations.beside_table3(experiment).astype({"n": float})
    gaps = ablations.welch(cells, ablations.published_side(cells))
    return cells[["row", "column", "n", "encoder", "precision"]].assign(**gaps)


def as_released(model):
    """A model of one label an item, with departures 1 and 2."""
    return replace(
        model.changed(batching=f"{HOOKS}:first_example_only"), decoder=ablations.across_tasks
    )


released, wide_heads = as_released(majority), changed["SepHeads, departure 3"]
EXPLAINED = {
    "Majority, as described": "Majority",
    "Majority, as released": released,
    "Majority, as released at batch 2": released.changed(batch_size=2),
    "PerAnnotator, as described": "PerAnnotator",
    "PerAnnotator, as released": as_released(grid.SPECTRUM["PerAnnotator"]),
    "SepHeads, as described": "SepHeads",
    "SepHeads, departure 3 alone": wide_heads,
    "SepHeads, as released": wide_heads.changed(loss=f"{HOOKS}:item_mean"),
}
copies = page.experiment(VALNOV, EXPLAINED)
title = "Our F1 minus the published F1"
explanation = page.exhibit(
    "spectrum/explanation", title, lambda: copies.table(minus_published), copies
)

# %% tags=["remove-input"]
explained = explanation.only(profile="paper")
released_loss = code_link("models/multiannotator.py", 159, 182)
sep_heads = explained.only(rows="SepHeads, as released")
wide_alone = explained.only(rows="SepHeads, departure 3 alone")
page.rests_on(
    {
        "PerAnnotator as released is within three points of the paper": explained.only(
            rows="PerAnnotator, as released"
        )
        .values()
        .abs()
        .max()
        <= 3,
        "departure 3 takes SepHeads below the paper": wide_alone.values().max() < 0,
        "so does the full copy": sep_heads.values().max() < 0,
        "that is clear on Validity alone": list(sep_heads.values("high") < 0) == [True, False],
    }
)
page.say(f"""
    PerAnnotator goes through the same two lines as Majority. With them it lies
    {both(explained, "PerAnnotator, as released", form="+.1f")} points from the published scores, and
    without them {both(explained, "PerAnnotator, as described", form="+.1f")}. **This is a weak check.**
    The published PerAnnotator lies only 1 to 7 points above the Baseline that reads no text, so anything
    that kept it from learning would score much the same.

    SepHeads has code of its own. As described it lies
    {both(explained, "SepHeads, as described", form="+.1f")} points from the paper. With departure 3 it lies
    {both(explained, "SepHeads, departure 3 alone", form="+.1f")}. That copy is incomplete: the released
    loss averages over an item's annotators ({released_loss}), which gives the busiest of them far more
    weight than ours does. *SepHeads, as released* has both, and lies
    {interval(explained, "SepHeads, as released", "Validity")} from the paper on Validity and
    {interval(explained, "SepHeads, as released", "Novelty")} on Novelty. **So our copy overshoots.**
    The released code's choices are enough to explain why the published SepHeads scores below ours, but
    on Validity they take ours clearly lower still, and we do not know why.

    These scores are with all layers. The intervals are Welch's, over both sides' seeds.
""")
explanation

# %% [markdown]
# Smaller differences remain. Under departure 1, their code keeps items on which an annotator abstained
# from both tasks, and ours drops them. In a feed-forward combiner, their dropout follows each linear layer,
# and ours precedes it.
#
# ## Table 6 as a fingerprint
#
# The published [Table 6](spectrum_table6.ipynb) has a score for each of the five annotators. The way a model
# was trained and scored shapes that pattern, so we can ask which way comes nearest. Each cell below is the
# root mean square distance between our five scores and the published five. The distances have no interval,
# so small differences mean little.
#
# The recommenders' rows rescore our predictions as departure 6 would. The test items are sorted by id and
# cut into batches, and each batch lists those who were asked about any of its items. A label by the $k$-th
# person on its own batch's list is credited to the $k$-th person on the list of batch $\lfloor i/8 \rfloor$,
# where $i$ is the item's position. If that list is shorter, the label is dropped. At batch 8 this changes
# nothing. Our distances equal those that the authors' own scorer gives for these runs.

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
ASSUMED_BATCH, DROPPED = 8, -1


@cache
def asked():
    """Who was asked about each test item, abstainers included. Items are sorted as text."""
    file = SOURCES["valnov"].fetch("ValNov_test_non-aggr_v2.csv")
    answers = pd.read_csv(file, index_col="ID", skipinitialspace=True).filter(like="validity_")
    return answers.notna().sort_index()


def credited_to(was_asked, batch):
    """For each item and annotator, whose score that label enters, or `DROPPED`."""
    starts = range(0, len(was_asked), batch)
    lists = [np.flatnonzero(was_asked[start : start + batch].any(axis=0)) for start in starts]
    credited = np.full(was_asked.shape, DROPPED)
    for item in range(len(was_asked)):
        matched = zip(lists[item // batch], lists[item // ASSUMED_BATCH], strict=False)
        for giver, receiver in matched:
            credited[item, giver] = receiver
    return credited


def rescored(runs, batch):
    """As `runs.f1()`, had the released code scored these predictions in batches of that size."""
    test = runs.corpus.labels(runs.task)
    item, codes = asked().index.get_indexer(test.labels["item"]), test.codes()
    codes["annotator"] = credited_to(asked().to_numpy(), batch)[item, codes["annotator"]]
    kept = (codes["annotator"] != DROPPED).to_numpy()
    by_seed = [f1_by_annotator(codes[kept], one[kept]) for one in runs.test_codes.values()]
    return pd.DataFrame(by_seed, list(runs.seeds), VALNOV.annotators, float)


def distance(row, runs, f1):
    table6 = published("spectrum/table6").set_index(["row", "column"])["paper"].astype(float)
    theirs = [table6[row.partition(",")[0], f"{runs.task} {who}"] for who in VALNOV.annotators]
    apart = np.sqrt(np.mean((f1.mean().to_numpy() - theirs) ** 2))
    return {"row": row, "column": runs.task, "ours": apart} | runs.basis


def distances(experiment):
    for runs in experiment.runs(*MAJORITIES):
        yield distance(runs.name, runs, runs.f1())
    for runs in experiment.runs(*RECOMMENDERS):
        for batch in (8, 2):
            yield distance(f"{runs.name}, scored at batch {batch}", runs, rescored(runs, batch))


def at_batch_2(experiment):
    for runs in experiment.runs(*RECOMMENDERS):
        yield runs.cell((rescored(runs, 2) - runs.f1()).mean(axis=1))


RECOMMENDERS = {"ShareREC": "ShareREC", "SepREC": "SepREC"}
MAJORITIES = {
    "Majority, neither departure": "Majority",
    "Majority, departure 1": first_only,
    "Majority, departure 2": changed["Majority, departure 2"],
    "Majority, both, batch 8": released,
    "Majority, both, batch 2": released.changed(batch_size=2),
}
scored = page.experiment(VALNOV, MAJORITIES | RECOMMENDERS)
title = "Distance from the published Table 6, in points of F1"
fingerprint = page.exhibit("spectrum/fingerprint", title, lambda: scored.table(distances), scored)
fingerprint

# %% tags=["remove-input"]
prints = fingerprint.only(profile="paper")


def nearer(first, second):
    return all(prints.ours(first, task) < prints.ours(second, task) for task in VALNOV.tasks)


page.rests_on(
    {
        "Table 6 points to batch 8 for ShareREC": nearer(
            "ShareREC, scored at batch 8", "ShareREC, scored at batch 2"
        ),
        "it points to batch 2 for SepREC": nearer(
            "SepREC, scored at batch 2", "SepREC, scored at batch 8"
        ),
        "it points to both departures for Majority": all(
            prints.only(rows="Majority", columns=task).values().min()
            == prints.ours("Majority, both, batch 8", task)
            for task in VALNOV.tasks
        ),
    }
)
page.say(f"""
    With all layers, Majority is nearest with both departures at batch 8. ShareREC is nearer scored at 8,
    and SepREC scored at 2, which is its published batch size. So the published Table 6 does show departure
    6 in SepREC, though our all-layer row has only {prints.ours("SepREC, scored at batch 2", "Validity", "n")}
    of the ten seeds, and the top layer agrees on Validity alone. The annotators' average moves much less:
""")
title = "What scoring at batch 2 does to F1 (departure 6)"
page.exhibit("spectrum/departure6", title, lambda: scored.table(at_batch_2), scored)

# %% [markdown]
# ## Equation 1 as a sum
#
# *Distance* is the Euclidean distance between two of SepREC's private encoders after training, as the root
# mean square over pairs. A penalty that works must change it.


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def with_distance(experiment):
    yield from experiment.scores(baseline=False).frame.to_dict("records")
    for name in experiment.models:
        runs = next(experiment.runs(name))
        by_seed = [record.measures["encoder_distance"] for record in runs.records()]
        yield runs.cell(by_seed, column="Distance")


READINGS = {"λ=0.0": "SepREC"} | {
    f"λ={penalty} ({reduction})": Architecture(
        "SepREC", penalty=penalty, penalty_reduction=reduction
    )
    for reduction in ("mean", "sum")
    for penalty in filter(None, grid.LAMBDAS)
}
readings = page.experiment(VALNOV, READINGS)
title = "Equation 1 as a mean and as a sum"
equation1 = page.exhibit(
    "spectrum/equation1", title, lambda: readings.table(with_distance), readings
)
title = "F1 under each reading of Equation 1, minus that at λ=0.0"
tied = page.exhibit(
    "spectrum/equation1-gaps", title, lambda: readings.differences("λ=0.0"), readings
)

# %% tags=["remove-input"]
equation1, tied = equation1.only(profile="laptop"), tied.only(profile="laptop")
plain = equation1.ours("λ=0.0", "Distance")
averaged = equation1.only(rows="mean", columns="Distance").values() / plain
page.rests_on(
    {
        "averaged, the penalty leaves the encoders where they are": (averaged - 1).abs().max()
        < 0.05,
        "summed, λ = 0.1 helps on Validity": tied.ours("λ=0.1 (sum)", "Validity", "low") > 0,
    }
)
display(equation1, tied)
page.say(f"""
    Averaged, as released, the penalty changes the distance by at most {(averaged - 1).abs().max():.1%}.
    Summed, λ = 0.1 shrinks it from {plain:.1f} to {equation1.ours("λ=0.1 (sum)", "Distance"):.2f}, and adds
    {interval(tied, "λ=0.1 (sum)", "Validity")} on Validity. That is one of sixteen comparisons, on test data.
""")

# %% [markdown]
# ## Is the German lead only longer training?
#
# Concreteness has one task, so departures 1 and 2 cannot touch it, and ShareREC's lead there needs another
# cause. It is [not the annotator's id](spectrum_annotator_use.ipynb). But ShareREC trains for 20 epochs, and
# Majority for 10. All these runs use XLM-R, and not the paper's encoder.

# %%
epochs = {**grid.HEADLINE, "Majority, 20 epochs": majority.changed(epochs=20)}
german = page.experiment(CONCRETENESS, epochs)
title = "F1 on Concreteness minus that of Majority at its 10 epochs"
longer = page.exhibit("spectrum/longer", title, german.differences, german).only(profile="laptop")

# %% tags=["remove-input"]
page.rests_on(
    {"20 epochs add under a point": longer.ours("Majority, 20 epochs", "Concreteness") < 1}
)
display(longer)
page.say(f"""
    Longer training does not seem to be the cause. With the top layer, ShareREC leads by
    {interval(longer, "ShareREC", "Concreteness")}, and training Majority as long changes its F1 by
    {interval(longer, "Majority, 20 epochs", "Concreteness")}. Both intervals are wide, and all layers
    may behave otherwise.
""")

# %% [markdown]
# ## Conclusion
#
# Each model whose published score lies far below ours has a departure of its own that lowers it by about
# that much: Majority, PerAnnotator, SepHeads and the Medium combiner. SepHeads falls a few points too far.
# ShareREC has none that matters, and it is the model that we reproduce best. A departure that brings us to
# a published number is a possible explanation, and no proof of what was run.
