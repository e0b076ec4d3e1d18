# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table 3: which architecture is best?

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

from perspectives_lib.studies.page import Page, both, interval
from perspectives_lib.studies.spectrum import CONCRETENESS
from perspectives_lib.studies.spectrum.claims import SWEET_SPOT

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## The experiment
#
# [The five models](spectrum_architectures.ipynb) run from sharing nothing between annotators to sharing
# everything: *PerAnnotator*, *SepREC*, *ShareREC*, *SepHeads* and *Majority*. Each is scored by macro F1 against
# every annotator's own test labels, and then by the mean over the $A$ annotators, so that each person counts alike:
#
# $$F = \frac{1}{A} \sum_{a=1}^{A} \text{macro-F1}_a.$$
#
# The *Baseline* row reads no text, and gives each annotator their most frequent training label.
#
# In the call below, `data`, `models` and `train` are this notebook's parameters, and `page` passes on the others.
# For [your own labels](../guide/experiments.md), it is `Experiment("labels.csv")`, then `train()` and `scores()`.

# %%
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.spectrum import PAPER_DATA

experiment = Experiment(data or PAPER_DATA, models, **page.settings)
if train:
    experiment.train(**page.workers)
scores = experiment.scores()

# %% tags=["remove-input"]
scores = page.beside(scores, "spectrum/table3")
scores

# %% tags=["remove-input"]
if page.as_written:
    f1, lead = scores.only(profile="paper"), page.table("spectrum/lead", "paper")
    claims, gain = page.study.claims("spectrum", about="table3"), "ShareREC minus Majority"
    english = lead.only(columns="Validity|Novelty")
    page.rests_on(
        {
            "ShareREC scores within three points of the paper": (
                f1.only(rows="ShareREC").values() - f1.only(rows="ShareREC").values("paper")
            )
            .abs()
            .max()
            <= 3,
            "it has the highest mean on every task": (f1.matrix().idxmax() == "ShareREC").all(),
            "its English leads are positive": english.values().min() > 0,
            "the published English leads are ruled out": (
                english.values("paper") - english.values("high")
            ).min()
            > 0,
            "the German lead is reproduced": claims.ours(
                "ShareREC beats Majority", "Concreteness", "verdict"
            )
            == "reproduced",
        }
    )
    page.summarise(f"""
        **With all layers ShareREC scores highest, as published, but on the English tasks by a far smaller margin.**
        On those two, Validity and Novelty, it scores {both(f1, "ShareREC")}, close to the paper's {both(f1, "ShareREC", "paper")}.
        What differs is Majority, the model of the majority vote: ours scores {both(f1, "Majority")}, and the paper's
        {both(f1, "Majority", "paper")}. So a lead of {both(lead, gain, "paper")} points shrinks to
        {both(lead, gain)}.
        [Two lines of the released code](spectrum_gain.ipynb) can account for that. On the German task, the published
        lead is reproduced.
    """)

# %% mystnb={"figure": {"caption": "Table 3 as a chart. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-table3"}, "image": {"alt": "F1 of each model on each task"}}
figure = scores.plot()

# %% [markdown]
# ## The lead over Majority
#
# `experiment.differences()` compares each model with Majority on the same seeds and the same test items.
# A model with fewer seeds meets only those runs of Majority, so its difference need not equal the gap between the
# means above. Here `page` makes that call, and keeps the result for other pages.

# %%
gaps = page.differences("spectrum/table3-gaps", experiment, minus="Majority")
gaps

# %% tags=["remove-input"]
if page.as_written:
    dev = experiment.scores(split="dev").only(profile="paper")
    all_layers, separate = gaps.only(profile="paper"), ("PerAnnotator", "Concreteness")
    page.rests_on(
        {
            "Majority leads on Validity's dev set": dev.ours("Majority", "Validity")
            > dev.ours("ShareREC", "Validity"),
            "the lead on Validity is unclear": lead.ours(gain, "Validity", "low") < 0,
            "the lead on Novelty is clear": lead.ours(gain, "Novelty", "low") > 0,
            "PerAnnotator beats Majority on Concreteness": all_layers.ours(*separate, "low") > 0,
        }
    )
    page.say(f"""
        With all layers, the lead is {interval(lead, gain, "Validity")} on Validity and
        {interval(lead, gain, "Novelty")} on Novelty. The first interval holds zero, and the second lies
        above it. They rest on
        {lead.ours(gain, "Validity", "n")} trainings of each model and on one test set, and the order
        can turn round: on Validity's dev set, Majority scores {dev.ours("Majority", "Validity"):.1f}
        and ShareREC {dev.ours("ShareREC", "Validity"):.1f}.

        On the German task, Concreteness, the lead is {interval(lead, gain, "Concreteness")}, on the
        {lead.ours(gain, "Concreteness", "n")} seeds that both models have. That interval lies above zero and
        holds the published {lead.ours(gain, "Concreteness", "paper"):.1f}, though our encoder there is XLM-R, not
        the paper's. It does not show that sharing helps. PerAnnotator shares nothing, and also leads Majority, by
        {interval(all_layers, *separate)} on {all_layers.ours(*separate, "n")} seeds. It scores
        {f1.ours(*separate):.1f} there, against the published {f1.ours(*separate, "paper"):.1f}.
    """)

# %% [markdown]
# ## Conclusion
#
# A model is clearly better than another only where the interval of their difference lies above zero.

# %% tags=["remove-input"]
if page.as_written:
    over_separate = "ShareREC beats PerAnnotator", "Concreteness"
    is_open = claims.ours(*over_separate, "verdict") == "inconclusive"
    page.rests_on({"the German lead over PerAnnotator is inconclusive": is_open})
    page.say(f"""
        With all layers, Novelty shows a sweet spot, though a much shallower one than published: ShareREC
        clearly beats both poles, PerAnnotator and Majority. On Validity it clearly beats only PerAnnotator.
        On Concreteness it clearly beats only Majority, since its lead over PerAnnotator is
        {interval(claims, *over_separate)}.
    """)
    top_layer = gaps.only(profile="laptop")
    if len(top_layer.frame):
        clear = top_layer.values("low") > 0
        only_one = top_layer.ours("SepHeads", "Validity", "low") > 0 and clear.sum() == 1
        page.rests_on(
            {"with the top layer, only SepHeads on Validity clearly beats Majority": only_one}
        )
        page.say(f"""
            With the top layer, one of the twelve leads over Majority is clear: that of SepHeads on Validity,
            {interval(top_layer, "SepHeads", "Validity")}.
        """)
    over_seprec = "ShareREC beats SepREC on sparse labels"
    sparse = claims.only(rows=over_seprec)
    page.say(f"""
        Whether ShareREC beats SepREC on the English tasks is open. With all layers it leads by
        {interval(sparse, over_seprec, "Validity")} on Validity and {interval(sparse, over_seprec, "Novelty")}
        on Novelty, and both intervals hold zero as well as the published lead.
    """)
    page.rests_on(
        {
            "the leads over SepREC are inconclusive": set(sparse.frame["verdict"])
            == {"inconclusive"},
            "ShareREC's English lead over PerAnnotator is smaller than published": set(
                claims.only(rows="beats PerAnnotator", columns="Val|Nov").frame["verdict"]
            )
            == {"smaller than published"},
        }
    )

# %% tags=["remove-input"]
if page.as_written:
    validity, german = (SWEET_SPOT, "Validity"), (SWEET_SPOT, "Concreteness")
    paired = int(claims.ours(*german, "n"))
    same_seeds = Experiment(
        CONCRETENESS, "SepREC,ShareREC", **page.settings | {"seeds": max(paired, 1)}
    )
    on_dev = same_seeds.scores(split="dev").only(profile="paper")
    ahead = on_dev.ours("SepREC", "Concreteness") - on_dev.ours("ShareREC", "Concreteness")
    page.rests_on(
        {
            "SepREC stands for the sweet spot on Validity": claims.ours(*validity, "note")
            == "SepREC minus Majority",
            "it does on Concreteness too": claims.ours(*german, "note")
            == "SepREC minus PerAnnotator",
            "it is chosen there by under a point": 0 < ahead < 1,
            "the German sweet spot is not reproduced": claims.ours(*german, "verdict")
            == "not reproduced",
            "that verdict is borderline": claims.ours(*german, "qualifier") == "borderline",
        }
    )
    page.say(f"""
        To judge the sweet spot, we take the middle model that is best on dev, and the smaller of its
        leads over the two poles. We compare that with ShareREC's smaller lead in the paper. On Validity our
        model is SepREC, which leads Majority by {interval(claims, *validity)} on the
        {claims.ours(*validity, "n")} seeds that both have.

        On Concreteness it is SepREC too, and SepREC minus PerAnnotator is
        {interval(claims, *german)}. That interval ends just below the published lead of
        {claims.ours(*german, "paper"):.1f}, so with our encoder the sweet spot is not reproduced, and that verdict is borderline. It also
        turns on a close choice. On dev, SepREC is just {ahead:.1f} points ahead of ShareREC, and choosing ShareREC
        would have left the question open. Every verdict follows [one rule](../method.md).
    """)
    display(claims)
