# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figure 1: five architectures

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/

# %% tags=["remove-input"]
from perspectives_lib.studies.page import Page

page = Page(globals())

# %% [markdown]
# **The five architectures differ in what their annotators share:** nothing, a combiner, a whole
# recommender, an encoder, or everything. {cite:t}`heinisch2023` ask which is best when the goal is to
# predict each person's own label. This page draws them, gives the training recipe, and counts the weights.

# %% mystnb={"figure": {"caption": "**Figure 1.** The spectrum, drawn for three annotators A, B and C. Blue parts serve everyone; orange parts, marked with a letter, belong to one annotator.", "name": "fig-spectrum"}, "image": {"alt": "Diagrams of the five architectures"}} tags=["remove-input"]
from perspectives_lib import plots
from perspectives_lib.plots.style import WIDTH, styled

SHARED, PRIVATE = "#CFE8F7", "#FBD9B5"
# From the input up: each block's name, and whether each annotator has their own.
BLOCKS = {
    "PerAnnotator": [("enc.", True), ("head", True)],
    "SepREC": [("enc.", True), ("combiner", False)],
    "ShareREC": [("encoder", False), ("combiner", False)],
    "SepHeads": [("encoder", False), ("head", True)],
    "Majority": [("encoder", False), ("head", False)],
}


def box(ax, x, y, width, text, colour):
    ax.bar(x, 0.6, width - 0.08, y - 0.3, color=colour, edgecolor="0.3", linewidth=0.7, zorder=2)
    ax.text(x, y, text, ha="center", va="center", fontsize=8)


def arrow(ax, x, to_level):
    style = {"arrowstyle": "->", "color": "0.3"}
    ax.annotate("", (x, to_level - 0.3), (x, to_level - 0.72), arrowprops=style)


def draw(ax, name):
    text_width = 2.1 if name.endswith("REC") else 3
    box(ax, text_width / 2, 0, text_width, "text", "white")
    for level, (block, private) in enumerate(BLOCKS[name], start=1):
        texts = [f"{block}\n{owner}" for owner in "ABC"] if private else [block]
        width = (text_width if level == 1 else 3) / len(texts)
        for index, text in enumerate(texts):
            box(ax, (index + 0.5) * width, level, width, text, PRIVATE if private else SHARED)
            arrow(ax, (index + 0.5) * width, level)
    if name.endswith("REC"):
        for level, text, colour in ((0, "who", "white"), (1, "user\ntower", SHARED)):
            box(ax, 2.55, level, 0.9, text, colour)
            arrow(ax, 2.55, level + 1)
    outputs = ["one label for all"] if name == "Majority" else ["A's", "B's", "C's"]
    for index, text in enumerate(outputs):
        x = (index + 0.5) * 3 / len(outputs)
        arrow(ax, x, 3)
        ax.text(x, 2.85, text, ha="center", va="center", fontsize=8)


@styled
def spectrum():
    figure, axes = plots.panels(2, 3, size=(WIDTH, 5))
    axes.pop().remove()
    for place, (ax, name) in enumerate(zip(axes, BLOCKS, strict=True), start=1):
        draw(ax, name)
        ax.set(title=f"{place}. {name}", xlim=(-0.1, 3.1), ylim=(-0.4, 3.1))
        ax.set_axis_off()
    return figure


figure = spectrum()

# %% [markdown]
# In order, from sharing nothing to sharing everything:
#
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

# %% mystnb={"code_prompt_show": "Show how this table is computed"} tags=["hide-input"]
import pandas as pd
import torch

from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.pretrained import freeze, random_model
from perspectives_lib.studies.exhibit import cells

with torch.device("meta"):  # It takes no memory there.
    base = freeze(random_model("random:base"))


def trained_millions(architecture, annotators, frozen):
    with torch.device("meta"):
        network = architecture.network.build(architecture, Halves(base, frozen), annotators, 4)
    return sum(weight.numel() for weight in network.parameters() if weight.requires_grad) / 1e6


def millions():
    each, counts = base.num_parameters() / 1e6, {}
    for architecture in (*map(Architecture, ARCHITECTURES), Architecture("SepREC", shared=True)):
        networks = 5 if architecture.model.alone else 1
        encoders = networks * architecture.network.encoders(architecture, 5)
        whole, top = (trained_millions(architecture, 5, frozen) for frozen in (0, 11))
        counts[str(architecture)] = {
            "Encoders": encoders,
            "Encoder weights (M)": encoders * each,
            "Other weights (M)": networks * whole - encoders * each,
            "Trained in laptop (M)": networks * top,
        }
    return cells(pd.DataFrame(counts, dtype=object).T)


sizes = page.exhibit("spectrum/fig1", "Figure 1: the architectures' sizes on ValNov", millions)
sizes

# %% [markdown]
# An `Architecture` names a model and its options. With a profile and some data it makes a *run spec*,
# which holds all that decides a run. The data here are the synthetic demo corpus.

# %%
from perspectives_lib.data import load_demo
from perspectives_lib.experiment import Experiment

architecture = Architecture("SepREC", combiner="Simple", shared=True)
(spec,) = Experiment(load_demo(), architecture, profile="paper", seeds=1).specs()
print(spec)

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
encoders, other = sizes.matrix()["Encoder weights (M)"], sizes.matrix()["Other weights (M)"]
page.say(f"""
    Nearly all weights are in the encoders: ShareREC adds {other["ShareREC"]:.2f} million to its
    encoder's {encoders["ShareREC"]:.0f} million. SepREC needs {encoders["SepREC"]:.0f} million for five
    people. The paper's Appendix A gives that fivefold size to ShareREC, but it is SepREC's. The
    paper's 125 million include a pooling layer, which no model here uses.
""")
