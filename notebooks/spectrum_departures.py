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
from IPython.display import display

from perspectives_lib.studies.page import Page, both, interval
from perspectives_lib.studies.spectrum.ablations import COMMIT, REPOSITORY, code_link

page = Page(globals())

# %% tags=["remove-input"]
effects, prints = page.table("spectrum/ablations"), page.table("spectrum/fingerprint", "paper")
tasks = ("Validity", "Novelty")


def nearer(first, second):
    return all(prints.ours(first, task) < prints.ours(second, task) for task in tasks)


page.rests_on(
    {
        "departure 3 clearly lowers SepHeads": effects.only(rows="departure 3").values("high").max()
        < 0,
        "Table 6 points to batch 8 for ShareREC": nearer(
            "ShareREC, scored at batch 8", "ShareREC, scored at batch 2"
        ),
        "it points to batch 2 for SepREC": nearer(
            "SepREC, scored at batch 2", "SepREC, scored at batch 8"
        ),
        "it points to both departures for Majority": all(
            prints.only(rows="Majority", columns=task).values().min()
            == prints.ours("Majority, both, batch 8", task)
            for task in tasks
        ),
    }
)
page.say("""
    **Two more departures of the released code leave a trace in the published tables.** Large starting
    weights cost SepHeads about as much as it trails ours, and SepREC's scores for single annotators look
    as if labels were credited to the wrong people. [The two that matter most](spectrum_gain.ipynb) have
    their own page.
""")

# %% [markdown]
# ## The eight departures

# %% tags=["remove-input"]
page.say(f"""
    All are in [the released code]({REPOSITORY}/tree/{COMMIT}/argperspectives), which may differ from
    what produced the paper's tables. Four contradict the paper:

    - **Departure 1.** With two tasks, only the first example of each batch enters the loss
      ({code_link(1)}). It can move Majority and PerAnnotator on ValNov.
    - **Departure 2.** With two tasks, the argmax runs over tasks and not classes ({code_link(2)}). It
      can move the same cells.
    - **Departure 6.** Scoring assumes batches of 8. At SepREC's 2, labels are credited to the wrong
      annotators ({code_link(6)}). It can move SepREC on ValNov, and Table 8.
    - **Departure 8.** The configuration `4.1-per-annotator-cimt-test` names multilingual BERT. The
      RoBERTa class then warns, starts every weight at random, and trains. It could move PerAnnotator on
      Concreteness, but the configuration may just be stale, and we do not measure it.

    Two are unusual, and the paper does not mention them:

    - **Departure 3.** SepHeads' heads start with a standard deviation of 1, where the library's default
      is 0.02 ({code_link(3)}). It can move every SepHeads cell.
    - **Departure 4.** Dropout and the activation also act on a feed-forward combiner's logits
      ({code_link(4)}). It touches five of [Table 7](spectrum_table7.ipynb)'s six rows.

    Two are choices that the paper leaves open, and contradict nothing:

    - **Departure 5.** Equation 1 is averaged over weights, not summed ({code_link(5)}). We do the same.
    - **Departure 7.** The loss is divided by the batch's sum of class weights, which weakens those
      weights ({code_link(7)}). It can move the recommenders, and both poles on Concreteness.
""")

# %% [markdown]
# ## One change at a time
#
# Each cell is F1 with the departure minus F1 without it, on the same seeds and test items. The row at
# batch 2 is set against Majority at batch 8. An effect's size with the top layer need not carry over to
# all layers.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.studies.spectrum.ablations import ABLATED, ABLATIONS

with page.at_hand("spectrum/ablations"):
    display(Experiment(VALNOV, ABLATED, **page.settings).differences(ABLATIONS))

# %% [markdown]
# ## PerAnnotator and SepHeads

# %% tags=["remove-input"]
explained = page.table("spectrum/explanation", "paper")
released_loss = code_link("SepHeads' loss")
page.rests_on(
    {
        "PerAnnotator as released is within three points of the paper": explained.only(
            rows="PerAnnotator, as released"
        )
        .values()
        .abs()
        .max()
        <= 3
    }
)
page.say(f"""
    PerAnnotator goes through the same two lines as Majority. With them it lies
    {both(explained, "PerAnnotator, as released", form="+.1f")} points from the published scores, and
    without them {both(explained, "PerAnnotator, as described", form="+.1f")}. **This is a weak check.**
    The published PerAnnotator lies only 1 to 7 points above the Baseline that reads no text, so anything
    that kept it from learning would score much the same.

    SepHeads has code of its own. As described it lies
    {both(explained, "SepHeads, as described", form="+.1f")} points from the paper, and with departure 3
    {both(explained, "SepHeads, departure 3 alone", form="+.1f")}. That copy is incomplete: the released
    loss averages over an item's annotators ({released_loss}), which gives the busiest of them far more
    weight than ours does. *SepHeads, as released* has both. With the top layer, it lies
    {both(page.table("spectrum/explanation", "laptop"), "SepHeads, as released", form="+.1f")} points from
    the paper. The intervals below are Welch's, over both sides' seeds.
""")
page.table("spectrum/explanation")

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

# %% tags=["remove-input"]
display(page.table("spectrum/fingerprint"))
page.say(f"""
    With all layers, Majority is nearest with both departures at batch 8. ShareREC is nearer scored at 8,
    and SepREC scored at 2, which is its published batch size. So the published Table 6 does show departure
    6 in SepREC, though our all-layer row has only {prints.ours("SepREC, scored at batch 2", "Validity", "n")}
    of the ten seeds, and the top layer agrees on Validity alone. The annotators' average moves much less:
""")
page.table("spectrum/departure6")

# %% [markdown]
# ## Equation 1 as a sum
#
# *Distance* is the Euclidean distance between two of SepREC's private encoders after training, as the root
# mean square over pairs. A penalty that works must change it.

# %% tags=["remove-input"]
equation1, tied = (
    page.table("spectrum/equation1", "laptop"),
    page.table("spectrum/equation1-gaps", "laptop"),
)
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

# %% tags=["remove-input"]
longer = page.table("spectrum/longer", "laptop")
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
# that much: Majority, PerAnnotator, SepHeads and the Medium combiner. ShareREC has none that matters, and
# it is the model that we reproduce best. A departure that brings us to a published number is a possible
# explanation, and no proof of what was run.
