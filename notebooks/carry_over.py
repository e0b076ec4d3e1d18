# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it carry over?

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
from functools import cache
from itertools import combinations

import pandas as pd
from IPython.display import display

from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, styled
from perspectives_lib.studies.exhibit import cells, estimates, stack
from perspectives_lib.studies.page import Page, interval

page = Page(globals())
page.keep_place()

# %% [markdown]
# The second paper's sentences come [only on request](../guide/ukp.md), so here we put its questions to public data.
# This is a **conceptual replication**: the texts, tasks and people are others. It fills none of that paper's cells, and
# changes none of our verdicts on it. The data are tweets with offensive language, and we quote none.
#
# ## Five ways to ask
#
# {cite:t}`kern2023` had 917 people label 3,000 tweets as offensive and as hateful. Each person worked under one of five
# conditions, A to E, which are versions of the questionnaire. Each tweet has about three labels under each. The data say
# nothing of who the annotators are.

# %%
from perspectives_lib.data import load_kern
from perspectives_lib.metrics import label_rates, pairwise_agreement

TASKS, CONDITIONS = ("offensive", "hate"), "ABCDE"
kern = cache(load_kern)


def by_condition(metric, row):
    found = (metric(kern().where(task=task), "condition").assign(task=task) for task in TASKS)
    return estimates(stack(*found), row, "task")


rates = page.exhibit(
    "sensitivity/rates",
    "Kern et al.: positive rates by condition",
    lambda: by_condition(label_rates, "condition"),
    decimals=3,
)
kappa = page.exhibit(
    "sensitivity/kappa",
    "Kern et al.: Cohen's κ between conditions",
    lambda: by_condition(pairwise_agreement, "pair"),
    decimals=3,
)

# %% mystnb={"figure": {"caption": "The share of positive labels under each condition. Bars are 95% intervals that allow for tweets and annotators.", "name": "fig-kern-rates"}, "image": {"alt": "Positive rates by condition"}} tags=["remove-input"]
figure = rates.plot_points("condition", "positive rate")

# %% tags=["remove-input"]
rates

# %% mystnb={"figure": {"caption": "Cohen's κ between one annotator of each of two conditions.", "name": "fig-kern-kappa"}, "image": {"alt": "Agreement between conditions"}} tags=["remove-input"]
pairs = pd.DataFrame(combinations(CONDITIONS, 2), columns=["first", "second"])
by_task = {
    task: pairs.assign(estimate=[kappa.ours(f"{a}-{b}", task) for a, b in pairs.to_numpy()])
    for task in TASKS
}
figure = plots.agreement_panels(by_task, limits=(0.2, 0.7))

# %% [markdown]
# ## Three guidelines
#
# {cite:t}`rottger2022` had 60 people label 200 tweets as hateful or not, 20 under each of three guidelines. G1 to G3 are
# their three files, and not the second paper's guidelines. Each column's name holds an F or an M, which we read as its
# annotator's gender.

# %%
from perspectives_lib.data import load_roettger
from perspectives_lib.metrics import fleiss_kappa, rate_differences


def by_guideline():
    labels = load_roettger()
    kappas = {name: fleiss_kappa(labels.where(guideline=name)) for name in ("G1", "G2", "G3")}
    shares = stack(
        label_rates(labels, "guideline").assign(gender="all"),
        label_rates(labels, ["guideline", "gender"]),
        rate_differences(labels, "gender", condition="guideline").assign(gender="women minus men"),
    )
    return stack(
        cells(pd.DataFrame({"Fleiss' κ": kappas})), estimates(shares, "guideline", "gender")
    )


title = "Röttger et al.: agreement, and the rate of hateful"
guidelines = page.exhibit("sensitivity/guidelines", title, by_guideline, decimals=3)
guidelines

# %% mystnb={"figure": {"caption": "The share of tweets that men and women call hateful, with 95% intervals.", "name": "fig-roettger"}, "image": {"alt": "Rates of hateful by guideline and gender"}} tags=["remove-input"]
figure = guidelines.only(columns="^(?:men|women)$").plot_points("guideline", "positive rate")

# %% [markdown]
# ## Which differences are clear?
#
# As [in the second paper](bias_firmness.ipynb), plain χ² takes every label to be independent. The clustered test allows
# for people and tweets, and is the one to trust.

# %%
from perspectives_lib.metrics import chi_square, clustered_test, interaction_test


def both_tests(labels, group):
    plain, clustered = chi_square(labels, group), clustered_test(labels, group)
    return {"χ²": plain["p"].item(), "clustered": clustered["p"].item()}


def p_values():
    labels, p = load_roettger(), {}
    for task in TASKS:
        p[f"Kern, {task}: by condition"] = both_tests(kern().where(task=task), "condition")
    p["Röttger: by guideline"] = both_tests(labels, "guideline")
    for name in ("G1", "G2", "G3"):
        p[f"Röttger, {name}: by gender"] = both_tests(labels.where(guideline=name), "gender")
    crossed = interaction_test(labels, "gender", "guideline")
    p["Röttger: gender × guideline"] = {"clustered": crossed["p"]}
    return cells(pd.DataFrame(p).T)


tests = page.exhibit("sensitivity/tests", "p-values of differences in rate", p_values, decimals=4)

# %% tags=["remove-input"]
page.say(
    "By χ², women and men differ under all three guidelines. Counted as people, they clearly differ under none."
)
tests

# %% [markdown]
# ## Do models inherit their condition's rate?
#
# Kern et al. ran this experiment on their data first: they fine-tuned BERT under each condition, and tested it under all
# five. We repeat it in the second paper's form. Each model trains on the 2,250 training tweets, with one condition's
# majority labels, and learns both tasks. It has the second paper's encoder and epochs, but a batch of 32, and we tuned
# nothing. It is tested on each single label of the other 750 tweets. A majority drops a rare label more often than single
# annotators do, so compare the conditions with one another.

# %% mystnb={"code_prompt_show": "Show how the models are trained and scored"} tags=["hide-input"]
import numpy as np

from perspectives_lib.data.annotations import KEY
from perspectives_lib.metrics.transfer_maps import map_of
from perspectives_lib.scoring import predictions_by_source
from perspectives_lib.studies.corpus import StudyCorpus


def majorities():
    """Each condition's most frequent labels. The recorded runs rest on this draw of the ties."""
    rows = kern().labels.assign(annotator=kern().column("condition").astype(str))
    votes = rows.groupby([*KEY, "label"]).size()
    votes = votes + np.random.default_rng(0).random(len(votes))
    chosen = votes.sort_values().reset_index(name="votes").drop_duplicates(KEY, keep="last")
    return kern().with_labels(chosen[[*KEY, "label"]].sort_values(KEY))


@cache
def maps_of(runs):
    predicted = predictions_by_source(runs)
    return {task: map_of(predicted, kern(), "condition", task, "yes") for task in TASKS}


def from_maps(name, title, experiment, of_map, tasks=TASKS):
    def compute(one):
        runs = next(one.runs())
        if not runs.seeds:
            return pd.DataFrame()
        table = stack(*(of_map(task, maps_of(runs)[task]) for task in tasks))
        return table.rename(columns={"estimate": "ours"}).assign(**runs.basis)

    name = f"sensitivity/{name}"
    return page.exhibit(name, title, lambda: experiment.table(compute), experiment, decimals=3)


def rates_on_test(task, found):
    table = found.rates()
    return table.assign(row=table.pop("source"), column=f"{task}, " + table.pop("of"))


def own_advantage(task, found):
    table = found.own_advantages()
    return table.assign(row=task, column=table.pop("measure").str.upper())


corpus = StudyCorpus("sensitivity", "kern", majorities)
apart = page.experiment(corpus, "PerAnnotator", most_seeds=5)
title = "Positive rates on test: each condition's, and its model's"
inherited = from_maps("inherited", title, apart, rates_on_test)
own = from_maps("own", "A map's diagonal less its other cells", apart, own_advantage)

# %% tags=["remove-input"]


def follows(task):
    """How closely the models' rates follow their conditions', as a correlation."""
    sides = (
        [inherited.ours(name, f"{task}, {side}") for name in CONDITIONS]
        for side in ("labels", "model")
    )
    return pd.DataFrame(sides, dtype=float).T.corr().iloc[0, 1]


page.rests_on(
    {
        "the condition clearly moves Kern et al.'s rates": tests.only(
            rows="Kern", columns="clustered"
        )
        .values()
        .max()
        < 0.01,
        "no difference by gender is clear": tests.only(rows="gender", columns="clustered")
        .values()
        .min()
        > 0.05,
        "models follow their condition's rate": min(map(follows, TASKS)) > 0.9,
        "the advantage on a model's own condition is small": own.values().abs().max() < 0.02,
    }
)
page.summarise(f"""
    **On public data, how people are asked changes their labels, and models inherit that.** Over five versions of
    one questionnaire, a model's rate of "offensive" follows its labels' with a correlation of
    {follows("offensive"):.2f}. But a model is hardly better on its own version than on the others. We find no clear
    gap between women and men under any guideline, in a sample too small to rule one out.
""")

# %% mystnb={"figure": {"caption": "Positive rates on the test tweets: of each condition's labels, and of the model trained under it. Bars are 95% intervals.", "name": "fig-inherited"}, "image": {"alt": "Positive rates of labels and of models"}} tags=["remove-input"]
if inherited.values().notna().any():
    figure = next(iter(inherited.by_profile().values())).plot_points("condition", "positive rate")

# %% tags=["remove-input"]
inherited

# %% [markdown]
# ## Is a model best on its own condition?
#
# F1 falls when a model only says yes too often or too seldom. AUC falls only when it ranks the tweets differently. The row
# *yes* is a model that always says yes. [`perspectives transfer`](../guide/transfer.md) draws these maps for your own labels.

# %% mystnb={"figure": {"caption": "Trained under one condition and tested under another. Each map has its own colour scale.", "name": "fig-kern-maps"}, "image": {"alt": "Transfer maps of F1 and AUC"}} tags=["remove-input"]
SIDES = {"trained": "row", "tested": "column"}


def one_map(name, task, measure):
    subject = {"offensive": "Offensive language", "hate": "Hate speech"}[task]
    title = f"{subject}: {measure} trained on one condition (rows), tested on another"
    return from_maps(
        name,
        title,
        apart,
        lambda _, found: found.cells(measure.lower()).rename(columns=SIDES),
        [task],
    )


maps = {
    "offensive, F1": one_map("transfer", "offensive", "F1"),
    "hate, F1": one_map("transfer-hate", "hate", "F1"),
    "offensive, AUC": one_map("auc", "offensive", "AUC"),
    "hate, AUC": one_map("auc-hate", "hate", "AUC"),
}


@styled
def transfer_maps():
    figure, axes = plots.panels(2, 2, size=(WIDTH, 5.4))
    for ax, (title, table) in zip(axes, maps.items(), strict=True):
        matrix = table.matrix().rename_axis(index="trained on", columns="tested on")
        plots.plot_heatmap(matrix.rename({"always positive": "yes"}), ax=ax).set(title=title)
    return figure


if own.values().notna().any():
    figure = transfer_maps()

# %% tags=["remove-input"]
display(maps["offensive, F1"], maps["hate, F1"])

# %% [markdown]
# Some conditions' labels are easier, and some train better models. Both cancel when the diagonal's mean is set against
# that of the other cells.

# %% tags=["remove-input"]
own

# %% [markdown]
# The second paper also trains one encoder with a head for each topic. Here the same model has a head for each condition,
# and is trained once.


# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
def own_heads(task, found):
    f1 = found.cells("f1").rename(columns=SIDES).iloc[:, :5]
    is_head = f1["row"].isin(f1["column"])
    f1 = f1[(f1["row"] == f1["column"]) | ~is_head]
    return f1.assign(row=f"{task}, " + f1["row"].mask(is_head, "own head"))


shared = page.experiment(corpus, "SepHeads", most_seeds=1)
from_maps("shared", "F1 of one encoder with a head for each condition", shared, own_heads)

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
page.say(f"""
    A condition mostly shifts how often people say yes, and a model takes over that shift: most clearly A's low rate,
    in both tasks. The labels' intervals allow for people as well as tweets. A condition hardly changes which tweets
    the model ranks highest: on offensive language, a model's own condition adds {interval(own, "offensive", "AUC", 3)} in
    AUC, which is clear but tiny, and on hate speech {interval(own, "hate", "AUC", 3)}. So fix the questionnaire before collecting labels, and report it with any rate that a model produces.
""")
