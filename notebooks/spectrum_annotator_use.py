# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the models use the annotator?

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

from perspectives_lib.studies.exhibit import stack
from perspectives_lib.studies.page import Page
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum import PAPER_DATA, VALNOV
from perspectives_lib.studies.spectrum.ablations import HOOKS
from perspectives_lib.studies.spectrum.datasets import TASKS
from perspectives_lib.studies.spectrum.grid import SPECTRUM

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## Permuted ids
#
# Give each annotator the predictions meant for someone else. A model that has learnt who is who loses F1,
# and Majority loses nothing. [The five models](spectrum_architectures.ipynb) run from sharing nothing between annotators to sharing
# everything: *PerAnnotator*, *SepREC*, *ShareREC*, *SepHeads* and *Majority*.

# %%
from perspectives_lib.metrics.scores import f1_by_annotator


def lost_when_permuted(experiment):
    """The four rotations give the mean over all permutations that leave nobody in place."""
    for runs in experiment.runs():
        test = runs.corpus.labels(runs.task)
        labels, losses = test.codes(), []
        for seed in runs.seeds:
            predicted = runs.for_everyone(seed).loc[test.items.index].to_numpy()
            right, *wrong = (
                np.nanmean(f1_by_annotator(labels, rotated[labels["item"], labels["annotator"]]))
                for rotated in (np.roll(predicted, by, axis=1) for by in range(5))
            )
            losses.append(right - np.mean(wrong))
        yield runs.cell(losses)


five, title = page.experiment(PAPER_DATA), "F1 lost when annotator ids are permuted"
permuted = page.exhibit("spectrum/permuted", title, lambda: five.table(lost_when_permuted), five)
permuted

# %% tags=["remove-input"]
lost = permuted.only(rows="ShareREC").values()
private = permuted.only(rows="PerAnnotator|SepREC|SepHeads")
separate, separate_top = (private.only(profile=name).values() for name in ("paper", "laptop"))
page.rests_on(
    {
        "permuted ids cost ShareREC under half a point": lost.max() < 0.5,
        "they cost the models with private parts more": separate.min() > lost.max(),
        "with the top layer, they cost those models over half a point": separate_top.min() > 0.5,
    }
)
page.summarise(f"""
    **ShareREC takes the annotator's id and all but ignores it.** Told the wrong person, it loses at most
    {lost.max():.1f} points of F1 on any task. The three models that keep a private part for each person
    lose {separate.min():.1f} to {separate.max():.1f} points with all layers. Heinisch et al. note
    themselves that ShareREC's predictions hardly diverge. This page measures what that means for its score.
""")

# %% [markdown]
# ## Predicted agreement
#
# If a model captured the disagreement, its five predictions for an item would agree about as much as the
# five people do. A low κ can also come from noise, so it is no merit by itself.

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
from perspectives_lib.metrics import fleiss_kappa
from perspectives_lib.studies.spectrum.claims import agreement_by_item, kappa_of_sums


def predicted_kappa(experiment):
    for runs in experiment.runs():
        sums = (agreement_by_item(runs, seed).sum().to_numpy() for seed in runs.seeds)
        yield runs.cell([kappa for kappa in map(kappa_of_sums, sums) if np.isfinite(kappa)])


def beside_people(experiment):
    for task, corpus in TASKS.items():
        test = corpus.labels(task)
        everyone = test.labels["item"].value_counts().max()
        yield {"row": "Humans", "column": task, "ours": fleiss_kappa(test, least=everyone)}
    yield from predicted_kappa(experiment)


title = "Fleiss' κ of the predictions"
kappa = page.exhibit("spectrum/kappa", title, lambda: five.table(beside_people), five)
kappa

# %% tags=["remove-input"]
all_layers = kappa.only(profile="paper")
divided = SPECTRUM["SepREC"].changed(batch_size=2, loss=f"{HOOKS}:divided_by_weights")
losses = page.experiment(VALNOV, {"SepREC, departure 7 at batch 2": divided, "SepREC": "SepREC"})
theirs = published("spectrum/kappa").query("row == 'SepREC'").drop(columns="row")
released = page.exhibit(
    "spectrum/kappa-departure7",
    "Fleiss' κ of SepREC's predictions",
    lambda: losses.table(predicted_kappa).frame.merge(theirs, "left", on="column"),
    losses,
).only(profile="laptop")
weakened = released.ours("SepREC, departure 7 at batch 2", "Novelty")
page.rests_on(
    {
        "departure 7 leaves SepREC's κ low": weakened < 0.4,
        "SepREC's κ is far below the published one": (
            kappa.only(rows="SepREC").values("paper") - kappa.only(rows="SepREC").values()
        ).min()
        > 0.2,
    }
)
page.say(f"""
    As the paper says, ShareREC's predictions agree far more than SepREC's. But **we do not reproduce its
    figures for SepREC.** It gives 0.79 on Concreteness and 0.73 on Novelty, where with all layers we find
    {all_layers.ours("SepREC", "Concreteness"):.2f} and {all_layers.ours("SepREC", "Novelty"):.2f}. We take all five predictions
    for every test item. The paper does not say which it took, and the released code has nothing for this κ.

    One large difference in training might have been the cause: the released loss weakens the class weights
    ([departure 7](spectrum_departures.ipynb)), most of all at SepREC's batch of 2. But with
    both, our top-layer κ on Novelty is still only {weakened:.2f}. All layers may behave otherwise.

    [Our rule](../method.md) calls a κ "smaller than published" if its interval lies between zero and the published
    value. The direction that then holds is only that the predictions agree more than by chance.
""")
display(released, page.study.claims("spectrum", about="kappa"))

# %% [markdown]
# ## Unanimous and contested items
#
# Knowing the annotator can help only where annotators differ. `Experiment.table` makes a table of any statistic
# that has a value for each seed.


# %%
def by_kind_of_item(experiment):
    for runs in experiment.runs():
        labels = runs.corpus.labels(runs.task).codes()
        disputed = (labels.groupby("item")["label"].transform("nunique") > 1).to_numpy()
        for kind, keep in {"unanimous": ~disputed, "contested": disputed}.items():
            seeds = (f1_by_annotator(labels[keep], one[keep]) for one in runs.test_codes.values())
            yield runs.cell(list(map(np.nanmean, seeds)), column=f"{runs.task} {kind}")


title = "F1 on unanimous and on contested items"
contested = page.exhibit("spectrum/contested", title, lambda: five.table(by_kind_of_item), five)
display(contested.only(columns="unanimous"), contested.only(columns="contested"))

# %% [markdown]
# ## Controls
#
# *Annotator-blind* is ShareREC with every id made the same: it has all individual labels, the same head and
# the same epochs. *Annotator bias only* adds to it one constant for each annotator and class. *Text length
# alone* is a logistic regression for each annotator on the log length of the text.

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
from sklearn.linear_model import LogisticRegression

from perspectives_lib.metrics import score


def length_alone():
    for task, corpus in TASKS.items():
        data, parts = corpus.data.where(task=task), []
        lengths = np.log(data.items[list(data.text)].map(len))
        for annotator in data.annotators:
            own = data.where(annotator=annotator)
            known, asked = own.where(split="train").labels, own.where(split="test").labels
            model = LogisticRegression(class_weight="balanced")
            model.fit(lengths.loc[known["item"]], known["label"])
            parts.append(asked.assign(label=model.predict(lengths.loc[asked["item"]])))
        f1 = score(corpus.labels(task), pd.concat(parts)).overall[task]
        yield {"row": "Text length alone", "column": task, "ours": f1}


def with_length(experiment):
    return stack(pd.DataFrame(length_alone()), experiment.scores(baseline=False).frame)


models = {
    "Majority": "Majority",
    "Annotator-blind": SPECTRUM["ShareREC"].changed(head_init=f"{HOOKS}:blind"),
    "Annotator bias only": SPECTRUM["ShareREC"].changed(head_init=f"{HOOKS}:bias_only"),
    "ShareREC": "ShareREC",
}
controlled = page.experiment(PAPER_DATA, models)
title = "ShareREC and its controls"
controls = page.exhibit(
    "spectrum/controls", title, lambda: controlled.table(with_length), controlled
)
controls

# %% mystnb={"figure": {"caption": "ShareREC beside its controls. Each tick is one seed, and a missing marker is a cell that was not run.", "name": "fig-controls"}, "image": {"alt": "ShareREC beside its controls"}} tags=["remove-input"]
figure = controls.plot()

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
top = controls.only(profile="laptop")
apart = max(
    abs(top.ours("ShareREC", task) - top.ours("Annotator-blind", task))
    for task in ("Concreteness", "Validity", "Novelty")
)
page.rests_on({"ShareREC is within a point of its blind control": apart < 1})
page.say(f"""
    If ShareREC modelled anyone's perspective, it would beat its blind control and lose F1 when the ids are
    permuted. It does neither: with the top layer, the two lie within {apart:.1f} points on every task.
    Whatever lead it has over Majority comes from how it is trained, such as on everyone's single labels.
""")
