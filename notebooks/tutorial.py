# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tutorial: your own annotations
#
# **Three calls take you from a file of labels to a model of your annotators:** `audit` says whether
# their groups differ, `compare` which model suits them, and `predict` what each would say of a new text.
# Without a `file`, it uses a **synthetic** corpus in which group A is convinced by figures, and group
# B by stories. The book trains nothing, so its comparison is a recorded run on that corpus. Set
# `train = True` to run it anew, which takes under a minute, or to run it on your own file.

# %% tags=["parameters"]
file = None  # your annotations
item = None  # name a column if its name is not a usual one
annotator = None
label = None
text = None
group = None
condition = None
attributes = None  # a table with one row an annotator
on_conflict = "error"
train = False  # whether to train models
profile = None  # laptop, paper or smoke; by default laptop, or smoke for the synthetic corpus
encoder = None  # in place of the profile's
models = None  # such as "ShareREC"; by default the quick ones, or all for the synthetic corpus
seeds = 1
results_dir = None  # a folder for the reports and the model

# %%
from perspectives_lib.data import load_demo, read_annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.methods import Comparison, audit, compare, predict
from perspectives_lib.studies.options import RESULTS
from perspectives_lib.studies.page import check_parameters

check_parameters(globals())
check_choice("train", train, (True, False))
check_choice("profile", profile, (None, "laptop", "paper", "smoke"))

# %% [markdown]
# ## Read
#
# [Many shapes of file](../guide/files.md) become one long table, with a row for each label.

# %%
data = load_demo(annotators=20)
if file:
    data = read_annotations(
        file,
        item=item,
        annotator=annotator,
        label=label,
        text=text,
        group=group,
        condition=condition,
        attributes=attributes,
        on_conflict=on_conflict,
    )
data.labels.head(3)

# %% [markdown]
# ## Audit
#
# `perspectives audit` prints this. An α far below 1 can mean noise, or it can mean perspectives.

# %% tags=["scroll-output"]
report = audit(data, group=group, condition=condition)
print(report)

# %% [markdown]
# A heatmap tells the two apart. Noise lowers every κ, while perspectives make blocks.

# %% mystnb={"figure": {"caption": "A kappa heatmap of agreement between annotators. In the book these are the synthetic ones.", "name": "fig-tutorial"}, "image": {"alt": "Heatmap of agreement between annotators"}}
heatmaps = list(report.figures("pairs"))

# %% [markdown]
# Each table of the report is a DataFrame. The most contested items are the ones to read first.

# %%
report.tables["contested"].head(3)

# %% [markdown]
# ## Compare
#
# If the disagreement follows the annotator, a model that knows who is labelling should beat one that
# learns the majority label. `compare` trains both kinds, and chooses on dev. On the synthetic corpus it
# uses the `smoke` profile: a tiny random encoder, which can learn this corpus and nothing real.

# %%
comparison = None
if train:
    comparison = compare(
        data,
        models=models or (None if file else "all"),
        seeds=seeds,
        profile=profile or ("laptop" if file else "smoke"),
        encoder=encoder,
        out=results_dir,
    )
elif not file:
    comparison = Comparison.load(RESULTS / "tutorial")
print(comparison or "Set train = True to compare models on your file.")

# %% [markdown]
# ## Predict
#
# The recommended model gives each annotator's label, the shares that a jury would give, and how
# contested a text is. Here the jury is the first and the last annotator.

# %%
predicted = None
if comparison:
    jury = [data.annotators[0], data.annotators[-1]]
    texts = data.items.head(2).reset_index()
    predicted = predict(comparison.model, texts, jury).round(2)
predicted

# %% [markdown]
# ## Conclusion
#
# Audit first: if the disagreement is noise, or the groups do not differ, a model of the majority label
# is enough. If it follows the annotator, `compare` shows how much a model of each person gains.
#
# With `results_dir` set, `compare` has kept its runs, report and model there, and the audit joins them.
# [The commands](../guide/own_data.md) do all of the above.

# %%
if results_dir:
    report.write(results_dir)
    if comparison and not train:
        comparison.write(results_dir)
