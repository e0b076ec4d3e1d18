# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does work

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
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.plots.style import COLOURS, WIDTH, looks, shared_legend, styled
from perspectives_lib.studies.page import Page, interval
from perspectives_lib.studies.works.exhibits import ANNOTATOR_GAIN
from perspectives_lib.studies.works.grid import TASKS
from perspectives_lib.tables import with_columns

page = Page(globals())

# %% tags=["remove-input"]
f1, distances, records, gains = (
    page.table(f"works/{name}") for name in ("f1", "distances", "records", "gains")
)
table3, CHOSEN = page.study.read("spectrum/table3"), "{}, encoder chosen on dev"
annotator = gains.only(rows=f"^{ANNOTATOR_GAIN}$")
helped = annotator.frame["column"][annotator.values("low") > 0]
page.rests_on(
    {
        "knowing the annotator clearly helps on POPQUORN and Paraphrase alone": set(helped)
        == {"POPQUORN", "Paraphrase"},
        "it clearly hurts on Novelty": annotator.ours(ANNOTATOR_GAIN, "Novelty", "high") < 0,
    }
)
page.say(f"""
    **A better encoder helps most, and a scale for each person helps where people rate on a scale.** An encoder that
    was first trained on inference lifts a plain model to {f1.ours(CHOSEN.format("OneScale"), "Validity"):.1f} on Validity,
    above every architecture of the first paper, without knowing the annotator. Knowing the annotator clearly helps on
    two of seven tasks, both with ratings: it adds {interval(gains, ANNOTATOR_GAIN, "POPQUORN")} points of F1 on POPQUORN.
    On Novelty it *costs* {-gains.ours(ANNOTATOR_GAIN, "Novelty"):.1f}.
""")

# %% [markdown]
# ## SepScale
#
# ShareREC [hardly uses who is labelling](spectrum_annotator_use.ipynb), so we try a plainer model. It is our own proposal,
# and no part of the reproduction. *SepScale* gives each text one score $s$, by a ridge regression on a frozen encoder's
# features. Each annotator $a$ turns that score into a label with a slope, a bias and cut points of their own:
#
# $$P(y > k) = \sigma(w_a s + b_a - c_{ak}).$$
#
# These are shrunk toward everyone's, and fitted on scores that left each item out. *OneScale* is the same model with one
# scale for all, so the gap between the two is what knowing the annotator adds. [The guide](../guide/sep_scale.md) has the
# details. With `train = True`, this fits it on one task and shows each annotator's scale:

# %%
from perspectives_lib.data import load_paraphrase
from perspectives_lib.methods import PerspectiveClassifier

if train:
    own_profile = "smoke" if profile == "smoke" else "laptop"
    model = PerspectiveClassifier("SepScale", profile=own_profile, encoder=encoder)
    display(model.fit(load_paraphrase()).scales_.round(2))

# %% [markdown]
# ## The tasks
#
# | task | labels | labelled by |
# |---|---|---|
# | Concreteness, Validity, Novelty | [as in the first paper](spectrum_data.ipynb) | five annotators each |
# | HS-Brexit | whether a tweet is hate speech | six annotators of {cite:t}`akhtar2021` |
# | POPQUORN | how offensive a comment is, 1 to 5 | 262 annotators of {cite:t}`pei2023` |
# | Paraphrase | how alike two questions are, −5 to 5 | four annotators of {cite:t}`leonardelli2025` |
# | VariErrNLI | a set of inference labels | four annotators of {cite:t}`webergenzel2024` |
#
# The last two are judged by the measures of the LeWiDi 2025 shared task, on 50 test items each. The others are judged by
# F1, averaged over annotators. POPQUORN has the split that `compare` draws. *Baseline* reads no text, and gives each
# annotator their most frequent label.
#
# We fixed the method by cross-validation and on dev, and chose each task's encoder on dev. Test was read twice, and not
# once as planned. After the first reading we changed how far rare labels are favoured, which raised POPQUORN's dev score.
# An earlier prototype had also been tried on most of these test sets. So our figures may lean high.

# %% tags=["remove-input"]
page.table("works/encoders")

# %% [markdown]
# ## Results

# %% mystnb={"figure": {"caption": "Test scores with 95% intervals. The dashed rule is the best published result. “Chosen” rows use the encoder chosen on dev. On the first three tasks, the five architectures are Table 3's top-layer runs, whose spread over seeds is given there.", "name": "fig-works"}, "image": {"alt": "Test scores of each model on seven tasks"}} tags=["remove-input"]
SHORT = {CHOSEN.format(name): f"{name}, chosen" for name in ("OneScale", "SepScale")}
ROWS = ["Baseline", *ARCHITECTURES, "OneScale", "SepScale", *SHORT.values()]


@styled
def scores(cells):
    """A task's first measure is its headline."""
    cells = cells.assign(
        task=cells["column"].str.split(",").str[0], row=cells["row"].replace(SHORT)
    )
    cells = with_columns(cells, "low", "high").drop_duplicates(["task", "row"])
    figure, axes = plots.panels(3, 3, size=(WIDTH, 7.2), sharey=True)
    colours = [COLOURS[1] if "SepScale" in row else COLOURS[0] for row in ROWS]
    published = records.matrix("paper")
    for ax, (name, task) in zip(axes, TASKS.items(), strict=False):
        shown = cells[cells["task"] == name].set_index("row")[["ours", "low", "high"]]
        shown = shown.reindex(ROWS).astype(float)
        ax.hlines(range(len(ROWS)), shown["low"], shown["high"], colours, linewidth=1)
        ax.scatter(shown["ours"], range(len(ROWS)), 16, colours)
        is_f1 = task.level == "nominal"
        if name in published:
            best = published[name].max() if is_f1 else published[name].min()
            ax.axvline(best, color="0.3", linewidth=0.8, linestyle="--")
        ax.set(title=name, xlabel="F1" if is_f1 else "error (lower is better)")
        ax.grid(axis="y")
    axes[0].set_yticks(range(len(ROWS)), ROWS)
    axes[0].set_ylim(len(ROWS) - 0.5, -0.5)
    for ax in axes[len(TASKS) :]:
        ax.remove()
    return figure


figure = scores(pd.concat(table.frame for table in (f1, distances, table3)).dropna(subset="ours"))

# %% tags=["remove-input"]
top, full = table3.only(profile="laptop"), table3.only(profile="paper")
page.say(f"""
    SepScale is no general replacement for the networks. On Novelty, with the default encoder, it scores
    {f1.ours("SepScale", "Novelty"):.1f}, where ShareREC scores {top.ours("ShareREC", "Novelty"):.1f} with the top layer and
    {full.ours("ShareREC", "Novelty"):.1f} with all layers. Its {f1.ours(CHOSEN.format("SepScale"), "Validity"):.1f} on Validity is
    the encoder's doing, since OneScale reaches {f1.ours(CHOSEN.format("OneScale"), "Validity"):.1f} with the same one. On
    HS-Brexit it scores {f1.ours("SepScale", "HS-Brexit"):.1f} and SepHeads {f1.ours("SepHeads", "HS-Brexit"):.1f}, though those
    intervals overlap.
""")
display(f1, distances)

# %% [markdown]
# PerAnnotator, SepREC and SepHeads are too large for POPQUORN's 262 annotators, and the five architectures were not run on
# VariErrNLI's sets. The best published results are the first paper's ShareREC, and the entries in {cite:t}`leonardelli2025`,
# whose overall winner is a large language model. Our Baseline takes each annotator's most frequent whole set, and on VariErrNLI
# does not give exactly the published figure, so a difference of a hundredth there says little.

# %% tags=["remove-input"]
records

# %% [markdown]
# ## The encoder's share, and the annotator's
#
# Each gain is paired by test item, and is above zero where the first model is better. An encoder that was first trained on
# inference or on similarity has seen labelled data that the others have not. Its gain says which starting point suits a task,
# and nothing about annotators.

# %% tags=["remove-input"]
gains

# %% [markdown]
# ## When does knowing the annotator help?
#
# A scale can learn only an annotator's steady leaning. One might hope to foresee its gain from that leaning's share of the
# labels' variance.

# %% tags=["remove-input"]
variance = page.table("works/variance")
variance


# %% mystnb={"figure": {"caption": "What knowing the annotator adds on the default encoder, with 95% intervals: points of F1, or a distance times 100.", "name": "fig-gain-by-share"}, "image": {"alt": "The gain from knowing the annotator against the annotators' share of the variance"}} tags=["remove-input"]
@styled
def gain_by_share():
    figure, (ax,) = plots.panels(size=(WIDTH, 3.6))
    for task, (colour, marker) in zip(TASKS, looks(), strict=False):
        share = variance.ours("annotator", task)
        gain, low, high = (gains.ours(ANNOTATOR_GAIN, task, end) for end in ("ours", "low", "high"))
        ax.vlines(share, low, high, colour, linewidth=1)
        ax.plot(share, gain, marker, color=colour, label=task)
    ax.axhline(0, color="0.4", linewidth=0.8, linestyle="--")
    ax.margins(0.1)
    ax.set(xlabel="annotators' share of the variance, %", ylabel="SepScale over OneScale, points")
    shared_legend(figure)
    return figure


figure = gain_by_share()

# %% tags=["remove-input"]
chosen = "the annotator, on SepScale's chosen encoder"
page.say(f"""
    The two tasks with a large share do gain, but below that the share says little. Novelty has
    {variance.ours("annotator", "Novelty"):.0f}% and loses. Concreteness has {variance.ours("annotator", "Concreteness"):.0f}%, and
    gains {interval(gains, chosen, "Concreteness")} with one of its two encoders. A direct check is better: give each
    annotator someone else's id, and see what is lost.
""")
page.table("works/shuffled")

# %% [markdown]
# ## Conclusion
#
# Spend effort on the encoder first. Then fit SepScale beside OneScale, which takes seconds, and let dev say whether the
# annotator adds anything. Expect a gain where people rate on a scale and use it differently, and little where they only say
# yes or no.
