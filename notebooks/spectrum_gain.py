# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where does the gain come from?
#
# The paper reports that ShareREC beats Majority by up to 43%. Its released code departs from its
# text in several places, and some of them touch Majority and not ShareREC. The authors released no result
# files, so that code may differ from what produced their tables. We measure what each departure does
# to our own models, and impute nothing further.
#
# | departure | what the released code does | cells it can move |
# |---|---|---|
# | 1 | With two tasks, only the first example of a batch enters the loss. | Majority and PerAnnotator on ValNov |
# | 2 | With two tasks, the argmax runs over tasks and not over classes. | the same |
# | 3 | Heads start with a standard deviation of 1, not 0.02. | SepHeads |
# | 4 | Dropout and the activation also act on the combiner's logits. | Table 7's Medium rows |
# | 5 | Equation 1 is averaged over weights. We do the same. | Table 8 |
# | 6 | Scoring assumes a batch of 8. At 2, labels go to the wrong annotators. | SepREC on ValNov |
# | 7 | The loss is divided by the batch's weight sum, which weakens class weights. | recommenders; both poles on Concreteness |
# | 8 | One configuration names an encoder that its model class cannot load. | PerAnnotator on Concreteness |
#
# Departures 6 and 8 are not ablated. The ablations are on ValNov.

# %% tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
encoder = None  # in place of the profile's
precision = "auto"
device = "auto"
jobs = None  # worker processes
scheduler = None  # a Dask scheduler's address

# %% tags=["hide-input"]
from perspectives_lib.studies import Study, reading
from perspectives_lib.studies.spectrum import figures

study = Study(
    profile=profile,
    seeds=seeds,
    train=train,
    results_dir=results_dir,
    encoder=encoder,
    precision=precision,
    device=device,
    jobs=jobs,
    scheduler=scheduler,
)

# %% [markdown]
# ## Majority as released

# %%
released = study.table("spectrum/released")
released

# %% tags=["remove-input"]
reading.gap(released, "Majority", "Majority, departures 1 and 2")

# %% [markdown]
# With all layers trained, departure 1 leaves Novelty at the Baseline of
# [Table 3](spectrum_table3.ipynb). With both departures, Validity varies by many points between
# seeds, as it does in the paper. How near its mean comes to the published one is partly chance.

# %% tags=["remove-cell"]
if study.is_the_books:
    full = released.only(profile="paper")
    table3 = study.table("spectrum/table3")
    baseline = table3.ours("Baseline", "Novelty")
    assert abs(full.ours("Majority, departure 1", "Novelty") - baseline) < 0.5
    assert full.ours("Majority, departures 1 and 2", "Validity", "sd") > 5

# %% [markdown]
# ## One change at a time
#
# Each cell is F1 with the departure minus F1 without it. Both models have the same seeds, and the
# interval resamples seeds and premises.

# %%
ablations = study.table("spectrum/ablations")
ablations

# %% [markdown]
# In the `laptop` profile, departures 1 to 4 each clearly lower both tasks at a batch of 8, and departure
# 7 has no clear effect. Departure 4 also makes [the Medium combiner](spectrum_table7.ipynb) unstable.
# Departure 3 costs the most on Validity: it takes our SepHeads from well above the published score to
# well below it. That size need not carry over to training all layers.

# %% tags=["remove-cell"]
if study.is_the_books:
    laptop = ablations.only(profile="laptop")
    assert laptop.only(rows="departure [1-4]$").frame.eval("high < 0").all()
    assert laptop.only(rows="departure 7").frame.eval("low < 0 < high").all()
    assert laptop.matrix()["Validity"].idxmin() == "SepHeads, departure 3"
    above = table3.ours("SepHeads", "Validity") - table3.ours("SepHeads", "Validity", "paper")
    assert above + laptop.ours("SepHeads, departure 3", "Validity") < -5 < 5 < above

# %% [markdown]
# ## Equation 1 as a sum
#
# *Distance* is the Euclidean distance between two private encoders after training (the root mean
# square over pairs). A penalty that works must change it.

# %%
equation1 = study.table("spectrum/equation1")
equation1

# %%
tied = study.table("spectrum/equation1-gaps")
tied

# %% [markdown]
# These are `laptop` runs, on three seeds. As a mean, the released code's reading, no λ moves the
# distance by even one per cent, or has a clear effect on F1. As a sum, the penalty works. A negative λ
# drives the encoders apart and ruins both tasks. Every positive λ all but merges them. λ = 0.1 then
# gains over five points on Validity, much as a shared encoder does, and nothing on Novelty.

# %% tags=["remove-cell"]
if study.is_the_books:
    distance = equation1.matrix()["Distance"] / equation1.ours("λ=0.0", "Distance")
    assert distance.filter(like="mean").between(0.99, 1.01).all()
    assert tied.only(profile="laptop", rows="mean").frame.eval("n == 3 and low < 0 < high").all()
    assert distance["λ=-0.5 (sum)"] > 10
    assert (tied.matrix("high").loc["λ=-0.5 (sum)"] < -10).all()
    assert (distance.filter(regex=r"=\d.*sum") < 0.05).all()
    assert tied.ours("λ=0.1 (sum)", "Validity") > 5
    assert tied.ours("λ=0.1 (sum)", "Validity", "low") > 0 > tied.ours("λ=0.1 (sum)", "Novelty")

# %% [markdown]
# ## Concreteness
#
# Concreteness has one task, so departures 1 and 2 cannot touch it. A lead there needs another cause.
# Our runs use XLM-R in place of the paper's German encoder.

# %%
study.table("spectrum/concreteness")

# %%
lead = study.table("spectrum/lead")
concrete = lead.only(columns="Concreteness")
concrete

# %% [markdown]
# Here the paper may well be right. ShareREC is ahead in both profiles, and both intervals hold the
# published size. The `laptop` interval also holds zero. The `paper` one does not, but rests on one
# seed, which is too few for a verdict. The lead does not come from knowing the annotator: ShareREC
# keeps it [when their ids are permuted](spectrum_annotator_use.ipynb). That leaves its individual
# labels, its head and its longer training, which these two rows do not separate.

# %% tags=["remove-cell"]
if study.is_the_books:
    assert concrete.frame.eval("ours > 0 and low < paper < high").all()
    assert concrete.only(profile="laptop").frame.eval("low < 0").all()
    assert concrete.only(profile="paper").frame.eval("n == 1 and low > 0").all()
    lost = study.table("spectrum/permuted").only(rows="ShareREC", columns="Concreteness")
    assert (lost.frame["ours"] < 1).all()

# %% [markdown]
# ## Conclusion: from Majority as released to ShareREC
#
# The walk first removes departures 2 and 1. It then trains on everyone's labels with ShareREC's head
# and epochs, but blind to the annotator; adds a bias for each annotator; and ends at ShareREC. Only
# the last two steps let the model know who is labelling.

# %% mystnb={"figure": {"caption": "The walk from Majority as released to ShareREC. Bars are each step's change, and lines its 95% interval. Where the two controls have no runs, one step leads from Majority to ShareREC.", "name": "fig-walk"}, "image": {"alt": "The walk from Majority as released to ShareREC"}}
walk = study.table("spectrum/walk")
figure = figures.walk(walk)

# %%
walk

# %% tags=["remove-input"]
reading.clear_effects(walk)

# %% [markdown]
# In the `laptop` profile, departures 1 and 2 bring our Majority to within a few points of the
# published one. Removing them accounts for nearly the whole way to ShareREC, and the steps that tell
# the model who is labelling add nothing clear. This suggests that much of the published ValNov gain
# lies in the baseline.
#
# The `paper` profile, which trains all layers, agrees. There too the departures bring Majority close
# to the published score, and removing them covers over four fifths of the way. ShareREC stays a few
# points ahead, and the intervals on that lead hold zero and end below half the published size. A
# small lead may well be real: three seeds cannot tell. Two of Majority's three
# [ran in bf16](differences.ipynb); the fp32 seed alone also rules out the published size.
#
# Both profiles use a batch of 8, our reading of the paper, and the reading matters. At 2, the released
# code's default, departure 1 has no clear effect on Validity in the `laptop` profile, and under a third
# of its effect on Novelty.

# %% tags=["remove-cell"]
if study.is_the_books:
    paper = table3.matrix("paper").loc["Majority", ["Validity", "Novelty"]]
    for _, part in released.by_profile():
        assert (part.matrix().loc["Majority, departures 1 and 2"] - paper).abs().max() < 5
    at_2, at_8 = "Majority, departure 1 at batch 2", "Majority, departure 1"
    assert ablations.ours(at_2, "Validity", "low") < 0 < ablations.ours(at_2, "Validity", "high")
    assert 0 < ablations.ours(at_2, "Novelty") / ablations.ours(at_8, "Novelty") < 1 / 3
    for name, share in {"laptop": 0.85, "paper": 0.8}.items():
        steps = walk.only(profile=name).matrix()[1:]
        assert (steps[:2].sum() > share * steps.sum()).all()
    assert (walk.only(profile="laptop").matrix("low")[-2:] < 0).all(axis=None)
    valnov = {"profile": "paper", "columns": "Validity|Novelty"}
    assert lead.only(**valnov).frame.eval("n == 3 and low < 0 < ours < high < paper / 2").all()
    if not lead.recorded:  # An aggregate cannot be split by precision.
        fp32 = Study(profile="paper", precision="fp32").table("spectrum/lead")
        assert fp32.only(**valnov).frame.eval("n == 1 and high < paper").all()
