# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 1: five architectures
#
# {cite:t}`heinisch2023` ask how much of a model its annotators should share, when the goal is to
# predict each one's own label. This page draws their five answers (their Figure 1), gives the
# training recipe, and counts the weights.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["hide-input"]
from perspectives_lib.book.sentences import Prose
from perspectives_lib.studies import Study
from perspectives_lib.studies.spectrum import figures

study = Study(profile=profile, seeds=seeds, train=train, results_dir=results_dir)

# %% mystnb={"figure": {"caption": "**Figure 1.** The spectrum, drawn for three annotators A, B and C. Blue parts serve everyone; orange parts, marked with a letter, belong to one annotator.", "name": "fig-spectrum"}, "image": {"alt": "Diagrams of the five architectures"}}
figure = figures.spectrum()

# %% [markdown]
# - **PerAnnotator** trains a separate model on each person's labels.
# - **SepREC** keeps a private encoder for each person, but one combiner reads them all.
# - **ShareREC** has one encoder. A user tower turns the annotator's id into a vector, and a combiner
#   joins it with the text's, as recommender systems do {cite:p}`gordon2022`.
# - **SepHeads** has one encoder and a classification head for each person {cite:p}`davani2022`.
# - **Majority** learns each item's majority label, and gives it to everyone.
#
# ## The parts
#
# The *text vector* is the last hidden state of the first token. A ValNov text is the premise, one
# separator token and the conclusion. A *head* is dropout, a dense layer, tanh, dropout and a
# projection.
#
# A recommender projects the text vector linearly to the size of the user vector $u$. Its combiner
# reads $[\min_k t_k,\ \max_k t_k,\ u]$, elementwise over the text vectors $t_k$ that this annotator
# has. With one encoder the vector appears twice. The default combiner is DeepCross
# {cite:p}`wang2021`: it appends 30 linear features to make $x_0$, and runs three ReLU layers beside
# three cross layers
#
# $$x_{l+1} = x_0 \odot (W_l x_l + b_l) + x_l.$$
#
# ## The loss
#
# Validity and novelty are trained together. A batch holds texts with all their labels. With
# $B_{at}$ the labels that annotator $a$ gave in task $t$, and $C$ the pairs $(a, t)$ that have any,
#
# $$\mathcal{L} = \frac{1}{|C|} \sum_{(a,t) \in C} \frac{1}{|B_{at}|}
# \sum_{i \in B_{at}} w_{a t y_i} \, \big({-\log p(y_i \mid x_i, a)}\big).$$
#
# The weights $w$ balance the classes in each annotator's training labels. Majority's ties go to the
# lowest class. AdamW runs without weight decay or warm-up, its rate falls linearly to zero, the
# gradient's norm is clipped at 1, and the last epoch is scored.
#
# ## Sizes
#
# The counts are read from the models that this project builds, for ValNov's five annotators and an
# encoder of roberta-base's shape.

# %%
sizes = study.table("spectrum/fig1")
sizes

# %% [markdown]
# ## Do it yourself
#
# An `Architecture` names a model and its options. With a profile and some data it makes a *run spec*,
# which holds all that decides a run. The data here are the synthetic demo corpus.

# %%
from perspectives_lib.data import load_demo
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.models import Architecture

architecture = Architecture("SepREC", combiner="Simple", shared=True)
model = PerspectiveClassifier(architecture, profile="paper")
(spec,) = model.specs(load_demo())  # model.fit(load_demo()) would train it
print(spec)

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
encoders, other = sizes.matrix()["Encoder weights (M)"], sizes.matrix()["Other weights (M)"]
Prose(
    f"Nearly all weights are in the encoders: ShareREC adds {other['ShareREC']:.2f} million to "
    f"its encoder's {encoders['ShareREC']:.0f} million. SepREC needs {encoders['SepREC']:.0f} "
    "million for five people. The paper's Appendix A gives that fivefold size to ShareREC; it "
    "is SepREC's. (Its 125 million include a pooling layer, which no model here uses.)"
)
