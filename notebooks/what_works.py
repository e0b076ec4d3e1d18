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
import numpy as np
import pandas as pd
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.experiment import Experiment
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.models.scales.dial import DIALS
from perspectives_lib.plots.style import COLOURS, WIDTH, styled
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.page import Page, interval
from perspectives_lib.studies.spectrum import PAPER_DATA
from perspectives_lib.tables import with_columns

page = Page(globals())
page.keep_place()
table3 = Experiment(PAPER_DATA, **page.settings).scores()

# %% [markdown]
# ## SepScale
#
# The first paper's five architectures differ in much else than what they share, so they cannot locate a sweet spot. We
# use a plainer model, which is our own proposal and no part of the reproduction. *SepScale* gives each text a score $s$, by
# a ridge regression on a frozen encoder's features. Each annotator $a$ turns that score into a label with a slope, a bias
# and cut points of their own:
#
# $$P(y > k) = \sigma(w_a s + b_a - c_{ak}).$$
#
# These scales are shrunk toward everyone's. The *dial* lets the score itself differ: at 0 everyone shares one regression,
# and at 1 each person has their own. Cross-validation on the training items chooses both the dial and the shrinkage.
#
# *OneScale* has one score and one scale for all, so the gap between the two models is what knowing the annotator adds.
# SepScale falls back to it where people do not differ. *SepScale dial=0* holds the dial at 0, and always keeps the scales.
# [The guide](../guide/sep_scale.md) has the details. With `train = True`, this fits one task and shows each person's scale:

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
# | ConvAbuse | how abusive a turn in a chat is, −3 to 1 | eight annotators of {cite:t}`cercascurry2021` |
#
# The last three are judged by the measures of the LeWiDi 2025 shared task, and the others by F1, averaged over annotators.
# Paraphrase and VariErrNLI have only 50 test items each. POPQUORN and ConvAbuse have the split that `compare` draws.
# *Baseline* reads no text, and gives each annotator their most frequent label.

# %% mystnb={"code_prompt_show": "Show what is trained on each task"} tags=["hide-input"]
from perspectives_lib import data as corpora
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.corpus import StudyCorpus

BASE, INFERENCE = "FacebookAI/roberta-base", "FacebookAI/roberta-large-mnli"
GERMAN = ("FacebookAI/xlm-roberta-base", "deepset/gbert-base")
SIMILARITY = (BASE, INFERENCE, "cross-encoder/stsb-roberta-large")
NETWORKS, SCALES = (*ARCHITECTURES, "SepToken"), ("OneScale", "SepScale")
ONE_READING, CHOSEN = "SepScale dial=0", "{}, encoder chosen on dev"


class Dataset(StudyCorpus):
    """It is judged at its `level`, and has an experiment for each encoder. Networks use the first."""

    def __init__(self, name, load, encoders, networks=(), level="nominal", cluster="item"):
        fitted_at = "set" if level == "set" else "ordinal"  # To the scales, classes are ordered.
        super().__init__("works", name, lambda: load().at_level(fitted_at), cluster)
        first, *others = [encoder] if encoder or profile == "smoke" else encoders
        models = [*networks, "OneScale", Architecture("SepScale", dial=0), "SepScale"]
        settings = {"most_seeds": 3, "epochs": 1 if profile == "smoke" else None}
        self.level = level
        self.experiments = [page.experiment(self, models, encoder=first, **settings)]
        self.experiments += [
            page.experiment(self, SCALES, encoder=one, **settings) for one in others
        ]

    def specs(self, architecture, profile, **settings):
        """The runs that `compare` would train, but with the first paper's rule for ties."""
        return Corpus.specs(self, architecture, profile, ties="lowest", **settings)


# The first paper's data have the five architectures in its Table 3.
valnov = Dataset("valnov", corpora.load_valnov, (BASE, INFERENCE), ["SepToken"], cluster="premise")
TASKS = {
    "Concreteness": Dataset("concreteness", corpora.load_concreteness, GERMAN, ["SepToken"]),
    "Validity": valnov,
    "Novelty": valnov,
    "HS-Brexit": Dataset("hs-brexit", corpora.load_hs_brexit, [BASE], NETWORKS),
    "POPQUORN": Dataset(
        "popquorn", corpora.load_popquorn, [BASE], ["ShareREC", "Majority", "SepToken"]
    ),
    "Paraphrase": Dataset("paraphrase", corpora.load_paraphrase, SIMILARITY, NETWORKS, "ordinal"),
    "VariErrNLI": Dataset("varierr", corpora.load_varierr, (BASE, INFERENCE), level="set"),
    "ConvAbuse": Dataset("convabuse", corpora.load_convabuse, [BASE], level="ordinal"),
}

# %% mystnb={"code_prompt_show": "Show how their runs are read"} tags=["hide-input"]
from functools import cache, cached_property
from typing import NamedTuple

from perspectives_lib.metrics.headline import Headline
from perspectives_lib.training.predictions import baselines, recorded_predictions

METHOD = (
    "The scales leave the encoder frozen, and need no seed. In the laptop profile, the "
    "networks train its top layer."
)


class Entry(NamedTuple):
    """One table of predictions a seed, and what a cell says of their runs."""

    seeds: list
    basis: dict


@cache
class Recorded:
    """All that a profile has for the task called `name`."""

    def __init__(self, name, profile):
        self.name, self.dataset = name, TASKS[name]
        self.task = name if name in self.dataset.tasks else self.dataset.tasks[0]
        self.headline = Headline(self.dataset.level, self.dataset.cluster)
        self.levels = dict.fromkeys(self.dataset.tasks, self.dataset.level)
        self.test = self.dataset.labels(self.task)
        in_profiles = (one for both in self.dataset.experiments for one in both.by_profile())
        experiments = [one for one in in_profiles if one.profile == profile]
        self.experiment, self.by_encoder = experiments[0], list(map(self.entries, experiments))

    def entry(self, tables, basis):
        return Entry([table[table["task"] == self.task] for table in tables], basis)

    def entries(self, experiment):
        found = {}
        for runs in experiment.runs():
            if runs.task == self.task and runs.seeds:
                seeds = runs.seeds.values()
                tables = (
                    recorded_predictions(one, self.dataset.data, self.levels) for one in seeds
                )
                found[runs.name] = self.entry(tables, runs.basis)
        return found

    @cached_property
    def on_dev(self):
        """Where there are encoders to choose among: SepScale's dev score with each."""
        dev = self.dataset.labels(self.task, "dev")
        tried = [entries for entries in self.by_encoder if "SepScale" in entries]
        scored = [(self.headline.of(dev, one["SepScale"].seeds[0]), one) for one in tried]
        return scored if len(self.by_encoder) > 1 else []

    @cached_property
    def rows(self):
        """The rows of the task's column. It has none until some model is run."""
        trained = dict(self.by_encoder[0])
        if self.on_dev:
            _, best = max(self.on_dev, key=lambda scored: self.headline.merit(scored[0]))
            trained |= {CHOSEN.format(model): best[model] for model in SCALES if model in best}
        trivial = baselines(self.dataset.data, self.levels) if trained else {}
        names = [name for name in trivial if name.startswith("Baseline")]
        return {name: self.entry([trivial[name]], {}) for name in names} | trained


def over_tasks(of_task):
    """Each task's cells, with baselines first and the scales last. A chosen encoder is named."""
    table = pd.DataFrame(
        {"profile": profile, "column": name} | cell
        for profile in page.study.profiles
        for name in TASKS
        for cell in of_task(Recorded(name, profile))
    )
    if table.empty:
        return pd.DataFrame(columns=["profile"])
    rank = table["row"].str.contains("Scale").astype(int) + table["n"].notna()
    table = table.loc[rank.sort_values(kind="stable").index].reset_index(drop=True)
    note = table["encoder"].str.split("/").str[-1].where(table["row"].str.contains("chosen"))
    return table.assign(note=note).rename(columns={"estimate": "ours"})


def by_task(name, title, of_task, decimals=1):
    runs = [experiment for dataset in TASKS.values() for experiment in dataset.experiments]
    looks = {"decimals": decimals, "method": METHOD}
    return page.exhibit(f"works/{name}", title, lambda: over_tasks(of_task), *runs, **looks)


def in_points(task):
    return 1 if task.headline.measure == "f1" else 100


# %% [markdown]
# Our figures on the first seven tasks may lean high. We designed the scales after a prototype had been tried on most of
# their test sets, and after one reading of test we changed how far rare labels are favoured. We then designed the dial,
# knowing that the scales lost on Novelty. We tried three forms of it on train and dev, fixed one, and read test once.
# **ConvAbuse played no part in any choice,** so it is the confirmation. Each task's encoder was chosen on dev:


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def on_dev(task):
    for value, entries in task.on_dev:
        basis = entries["SepScale"].basis
        yield {"row": basis["encoder"], "estimate": value * in_points(task)} | basis


by_task("encoders", "SepScale on dev: F1, or a distance times 100", on_dev)

# %% [markdown]
# ## Is there a sweet spot?
#
# Each curve says how well a setting of the dial predicts left-out training items, as the share of variance explained (R²).
# Each person's mean and slope are allowed for first, so the dial gets no credit for what a scale can do.


# %% mystnb={"code_prompt_show": "Show how the curves are computed"} tags=["hide-input"]
def questions(task):
    """For each: a cell's place and basis, what the fit chose, and its curve in points of R²."""
    for runs in task.experiment.runs("SepScale"):
        for found in (one for record in runs.records() for one in record.measures["dials"]):
            if found["task"] == runs.task == task.task:
                column = ", ".join(filter(None, [task.name, found["label"]]))
                yield {"column": column} | runs.basis, found, 100 * np.array(found["curve"])


def around(estimate, margin):
    return {"estimate": estimate, "low": estimate - margin, "high": estimate + margin}


def along_the_dial(task):
    for cell, found, curve in questions(task):
        cell |= {"chosen": found["dial"], "kept": found["kept"]}
        for setting, (r2, margin, _) in zip(DIALS, curve, strict=True):
            yield cell | {"row": f"{setting:g}", "r2": r2} | around(r2 - curve[0, 0], margin)


def at_the_peak(task):
    for cell, found, curve in questions(task):
        peak = curve[:, 0].argmax()
        r2, from_shared, from_own = curve[peak]
        columns = {
            "R² at 0": {"estimate": curve[0, 0]},
            "peak at": {"estimate": DIALS[peak]},
            "peak minus 0": around(r2 - curve[0, 0], from_shared),
            "peak minus 1": around(r2 - curve[-1, 0], from_own),
            "dial chosen": {"estimate": found["dial"]},
            "scales kept": {"estimate": found["kept"]},
        }
        for name, value in columns.items():
            yield cell | {"row": cell["column"], "column": name} | value


title = "Cross-validated R² at each setting of the dial, minus that at 0"
dial = by_task("dial", title, along_the_dial)
peaks = by_task("peaks", "Where the dial's curve peaks, in points of R²", at_the_peak, decimals=2)

ANNOTATOR_GAIN = "the annotator: SepScale over OneScale"
DIAL_GAIN = "the dial: SepScale over dial=0"
GAINS = {
    ANNOTATOR_GAIN: ("SepScale", "OneScale"),
    "the annotator, at dial=0": (ONE_READING, "OneScale"),
    DIAL_GAIN: ("SepScale", ONE_READING),
    "the annotator, on SepScale's chosen encoder": (
        CHOSEN.format("SepScale"),
        CHOSEN.format("OneScale"),
    ),
    "the encoder: OneScale, chosen over default": (CHOSEN.format("OneScale"), "OneScale"),
    "SepScale over ShareREC": ("SepScale", "ShareREC"),
    "SepScale over Baseline": ("SepScale", "Baseline"),
}


def leads(task):
    for row, names in GAINS.items():
        if set(names) <= set(task.rows):
            first, second = (task.rows[name] for name in names)
            lead = task.headline.lead(task.test, first.seeds, second.seeds)
            points = {key: value * in_points(task) for key, value in lead.items()}
            yield {"row": row} | points | first.basis


gains = by_task("gains", "Paired gains on test: F1, or a distance times 100", leads)


# %% mystnb={"figure": {"caption": "Cross-validated R² at each setting of the dial, minus that of the shared reading, with 95% intervals. A ring marks the setting chosen. The panels' vertical scales differ, and VariErrNLI has a curve for each of its labels.", "name": "fig-dial"}, "image": {"alt": "Cross-validated R² against the dial on eight tasks"}} tags=["remove-input"]
@styled
def curves(cells):
    cells = with_columns(cells, "low", "high", "chosen").dropna(subset="ours")
    figure, axes = plots.panels(4, 3, size=(WIDTH, 7.6))
    for ax in axes[cells["column"].nunique() :]:
        ax.remove()
    for ax, (task, curve) in zip(axes, cells.groupby("column", sort=False), strict=False):
        dial = curve["row"].astype(float)
        ax.axhline(0, color="0.4", linewidth=0.8, linestyle="--")
        ax.fill_between(dial, curve["low"], curve["high"], color=COLOURS[0], alpha=0.2, linewidth=0)
        ax.plot(dial, curve["ours"], ".-", color=COLOURS[0])
        chosen = dial == curve["chosen"]
        ax.scatter(dial[chosen], curve["ours"][chosen], 90, "none", edgecolors=COLOURS[1], zorder=3)
        ax.set(title=task, xticks=[0, 0.5, 1])
    figure.supxlabel("the dial, from one shared reading (0) to each person's own (1)")
    figure.supylabel("points of R² gained")
    return figure


figure = curves(dial.frame)

# %% tags=["remove-input"]
page.say(f"""
    **Only ConvAbuse has a peak that clearly beats both ends.** It lies at {peaks.ours("ConvAbuse", "peak at"):g}, and is
    {interval(peaks, "ConvAbuse", "peak minus 0")} points above the shared reading. That is too little to change many labels:
    on test, the dial gains {interval(gains, DIAL_GAIN, "ConvAbuse", 2)} hundredths of distance. Concreteness peaks at
    {peaks.ours("Concreteness", "peak at"):g}, and the dial adds {interval(gains, DIAL_GAIN, "Concreteness", 2)} points of F1 on test.
    But its curve is nearly flat from there on, so a model for each person does about as well.

    Elsewhere the curve is flat or falls. It falls furthest on POPQUORN, where each person has only a few dozen labels to learn
    from. We expected a peak on HS-Brexit, whose annotators come from two groups, and find none. In the table, a peak is the best
    of six settings, and its intervals do not allow for that choice. *Scales kept* is 0 where everyone got the same scale.
""")
peaks

# %% [markdown]
# ## Results on test

# %% mystnb={"code_prompt_show": "Show how these tables are computed"} tags=["hide-input"]
from perspectives_lib.metrics.lewidi import lewidi_interval, official_measures


def by_f1(task):
    for row, entry in task.rows.items() if task.headline.measure == "f1" else ():
        yield {"row": row} | task.headline.interval(task.test, entry.seeds) | entry.basis


def by_distance(task):
    for measure in official_measures(task.dataset.level) if task.headline.measure != "f1" else ():
        for row, entry in task.rows.items():
            place = {"row": row, "column": f"{task.name}, {measure.replace('_', ' ')}"}
            yield place | lewidi_interval(task.test, entry.seeds, measure) | entry.basis


f1 = by_task("f1", "Annotator-average F1 on test", by_f1)
distances = by_task("distances", "LeWiDi's measures on test (lower is better)", by_distance, 3)
records = page.exhibit("works/records", "The best published results", pd.DataFrame)

# %% mystnb={"figure": {"caption": "Test scores with 95% intervals. The dashed rule is the best published result. “Chosen” rows use the encoder chosen on dev. On the first three tasks, the five architectures are Table 3's top-layer runs, whose spread over seeds is given there.", "name": "fig-works"}, "image": {"alt": "Test scores of each model on eight tasks"}} tags=["remove-input"]
SHORT = {CHOSEN.format(name): f"{name}, chosen" for name in ("OneScale", "SepScale")}
ROWS = [
    "Baseline",
    *ARCHITECTURES,
    "SepToken",
    "OneScale",
    ONE_READING,
    "SepScale",
    *SHORT.values(),
]


@styled
def scores(cells):
    """A task's first measure is its headline."""
    cells = cells.assign(
        task=cells["column"].str.split(",").str[0], row=cells["row"].replace(SHORT)
    )
    cells = with_columns(cells, "low", "high").drop_duplicates(["task", "row"])
    figure, axes = plots.panels(3, 3, size=(WIDTH, 8.4), sharey=True)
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
    **SepScale is no general replacement for the networks.** On Novelty, with the default encoder, it scores
    {f1.ours("SepScale", "Novelty"):.1f}, and {f1.ours(ONE_READING, "Novelty"):.1f} if it must keep its scales. ShareREC scores
    {top.ours("ShareREC", "Novelty"):.1f} with the top layer and {full.ours("ShareREC", "Novelty"):.1f} with all layers. SepScale's
    {f1.ours(CHOSEN.format("SepScale"), "Validity"):.1f} on Validity is the encoder's doing, since OneScale reaches
    {f1.ours(CHOSEN.format("OneScale"), "Validity"):.1f} with the same one. On HS-Brexit it scores
    {f1.ours("SepScale", "HS-Brexit"):.1f} and SepHeads {f1.ours("SepHeads", "HS-Brexit"):.1f}, though those intervals overlap.

    *SepToken* is a network that reads [a token for the annotator](../guide/models.md) along with the text. With the top
    layer its interval holds the best score of the five architectures, on each task where it was run.
""")
display(f1, distances)

# %% [markdown]
# PerAnnotator, SepREC and SepHeads are too large for POPQUORN's 262 annotators, and no network was run on
# VariErrNLI or ConvAbuse. The best published results are the first paper's ShareREC, and the entries in {cite:t}`leonardelli2025`,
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


# %% tags=["remove-input"]
def above_zero(table, names):
    return set(table.frame[names][table.values("low") > 0])


turned = above_zero(peaks.only(columns="peak minus 0"), "row")
helped = above_zero(gains.only(rows=f"^{ANNOTATOR_GAIN}$"), "column")
page.rests_on(
    {
        "the curve clearly rises on Concreteness and ConvAbuse alone": turned
        == {"Concreteness", "ConvAbuse"},
        "it clearly falls again on ConvAbuse": peaks.ours("ConvAbuse", "peak minus 1", "low") > 0,
        "knowing the annotator clearly helps on POPQUORN, Paraphrase and ConvAbuse alone": helped
        == {"POPQUORN", "Paraphrase", "ConvAbuse"},
    }
)
page.summarise(f"""
    **Where there is a sweet spot, it is shallow and lies close to sharing everything.** We turn one dial from a reading of
    the text that all annotators share to a reading for each. With the default encoders, no setting clearly beats the shared
    reading on six of eight tasks. On the other two, the best is at most a quarter of the way along.

    Two plainer things matter more. An encoder that was first trained on inference reaches an F1 of
    {f1.ours(CHOSEN.format("OneScale"), "Validity"):.1f} on Validity without knowing the annotator, above every architecture of
    the first paper. And where people give ratings, it helps to learn how each uses the scale: on POPQUORN that adds
    {interval(gains, ANNOTATOR_GAIN, "POPQUORN")} points of F1.
""")

# %% [markdown]
# ## When does knowing the annotator help?
#
# With the default encoders, it clearly helps on POPQUORN, Paraphrase and ConvAbuse, which all have ratings. Nearly all of
# that gain is there with the dial at 0, so those people differ in how they use the scale far more than in what they see in a text.

# %%
from perspectives_lib.metrics import variance_shares


def sources_of_variance():
    shares = {}
    for name, dataset in TASKS.items():
        labels = dataset.data.where(task=name) if name in dataset.tasks else dataset.data
        shares[name] = variance_shares(labels, level="set" if dataset.level == "set" else "ordinal")
    return cells(100 * pd.DataFrame(shares))


title = "Where the labels' variance comes from, in per cent"
variance = page.exhibit("works/variance", title, sources_of_variance, decimals=0)

# %% tags=["remove-input"]
chosen = "the annotator, on SepScale's chosen encoder"
page.rests_on(
    {"SepScale loses on Novelty's chosen encoder": gains.ours(chosen, "Novelty", "high") < 0}
)
page.say(f"""
    The annotators' share of the labels' variance does not foretell the gain. Concreteness has
    {variance.ours("annotator", "Concreteness"):.0f}%, and gains {interval(gains, chosen, "Concreteness")} with one of its two
    encoders. Novelty has {variance.ours("annotator", "Novelty"):.0f}%, and its scales lose.

    **Cross-validation is a better guide, but it can be wrong too.** With the default encoder it drops Novelty's scales, which
    would have cost {-gains.ours("the annotator, at dial=0", "Novelty"):.1f} points. With the larger encoder it turns the dial up, and
    on test that changes F1 by {interval(gains, chosen, "Novelty")}.
""")
variance

# %% [markdown]
# A direct check for any model is to give each annotator someone else's id, and see what is lost.


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def lost_when_shuffled(task):
    for row in ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "SepToken", "SepScale"):
        if entry := task.rows.get(row):
            lost = task.headline.lost_when_shuffled(task.test, entry.seeds)
            yield {"row": row, "estimate": lost * in_points(task)} | entry.basis


by_task("shuffled", "Lost with shuffled ids: F1, or a distance times 100", lost_when_shuffled)

# %% [markdown]
# ## Conclusion
#
# Share the reading of the text, and let each person have a scale. A private reading added little, and only on tasks with
# hundreds of labels a person or more. So spend effort on the encoder first. Then fit SepScale beside OneScale, which takes seconds, and
# let held-out labels say whether the annotator adds anything.
