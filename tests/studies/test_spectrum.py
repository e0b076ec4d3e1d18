"""Heinisch et al. 2023: our data and profiles against the paper's cells and settings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import spec_for, two_tasks
from pages import recorded

from perspectives_lib import Annotations
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics import score
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.studies import Study
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import (
    CONCRETENESS,
    PAPER_DATA,
    VALNOV,
    ablations,
    datasets,
    hooks,
)
from perspectives_lib.training import Store, profiles, train
from perspectives_lib.training.examples import Examples, shuffled
from perspectives_lib.training.learner import Learner


@pytest.mark.parametrize(
    ("name", "rows", "count"),
    [
        ("table1", "", 8),
        ("table2", "", 30),
        ("table3", "Baseline", 3),
        ("table6", "Baseline", 15),
        ("table5", "Human", 5),
    ],
)
def test_cells_computed_from_the_data_equal_the_papers(name, rows, count, real_data):
    table = Study().table(f"spectrum/{name}").only(rows=rows)
    assert not table.recorded
    assert len(table.frame.dropna(subset=["paper", "ours"])) == count
    assert table.differences().empty


def test_the_paper_profile_is_appendix_a():
    specs = Experiment(PAPER_DATA, profile="paper", seeds=10).specs()
    assert list(dict.fromkeys(spec.seed for spec in specs)) == [
        2923262358, 1842330218, 827634346, 171049425, 991167630,
        1070299506, 762227973, 555596930, 1010185121, 419984946,
    ]  # fmt: skip
    assert len(specs) == 10 * 2 * (4 + 5)
    epochs = {"Majority": 10, "PerAnnotator": 10, "SepHeads": 7, "SepREC": 12}
    for spec in specs:
        name, english = spec.architecture.name, spec.dataset == "valnov"
        assert spec.epochs == epochs.get(name, 14 if english else 20)
        assert spec.batch_size == (2 if name == "SepREC" else 8)
        assert spec.encoder.split("/")[1] == "roberta-base" + ("" if english else "-wechsel-german")
        assert (spec.learning_rate, spec.max_length, spec.class_weights) == (1e-5, 512, True)
        assert (spec.trainable_layers, spec.max_steps, spec.loss, spec.batching) == (None,) * 4
        assert (spec.architecture.user, spec.architecture.combiner) == ("Complex", "DeepCross")


@pytest.mark.slow
def test_the_paper_profile_trains_every_layer_of_roberta_on_real_data(real_data):
    spec = VALNOV.specs(Architecture("ShareREC"), "paper", seed=1)[0]
    learner = Learner(spec, VALNOV.data)
    encoder = learner.network.shared[0]
    before = [weight.detach().clone() for weight in encoder.parameters()]
    for items in shuffled(learner.examples, spec.batch_size, np.random.default_rng(0))[:2]:
        assert learner.step(items, spec.learning_rate).isfinite()
    named = zip(encoder.named_parameters(), before, strict=True)
    still = [name for (name, weight), old in named if torch.equal(weight, old)]
    assert len(encoder.layers) == 12
    assert all(name.endswith("key.bias") for name in still)  # These cannot change a softmax.


def test_a_conclusion_follows_its_premise_after_one_separator(real_data):
    from perspectives_lib.models.encoders.pretrained import load_pretrained

    roberta = load_pretrained("FacebookAI/roberta-base")
    (ids,) = roberta.tokenize([("It rains.", "Stay in.")], 512).ids
    assert roberta.tokenizer.decode(ids) == "<s>It rains. </s> Stay in.</s>"


def test_each_laptop_rate_is_the_better_one_on_dev():
    dev = recorded("spectrum/tuning").matrix().rename({"SepREC, adapters": "SepLoRA"})
    assert dev.notna().all(axis=None)
    for model, rate in dev.idxmax(axis=1).items():
        assert profiles.settings("laptop", model)["learning_rate"] == float(rate)


@pytest.mark.parametrize("number", range(3, 9))
def test_every_cell_has_a_recorded_laptop_run(number):
    cells = Study().table(f"spectrum/table{number}").frame
    assert cells[["paper", "ours"]].notna().all(axis=None)


def test_table_4_holds_the_extremes_of_table_6():
    each, ends = (Study().table(f"spectrum/table{number}").matrix() for number in (6, 4))
    for task in datasets.TASKS:
        own = each.loc[list(ARCHITECTURES)].filter(like=task)
        np.testing.assert_allclose(ends.filter(like=task), own.agg(["min", "max"], axis=1))


def test_concreteness_alone_trains_with_another_encoder_and_is_found_without_it(tmp_path):
    xlmr = "FacebookAI/xlm-roberta-base"
    study = Study(profile="paper", seeds=1, encoder=xlmr, results_dir=tmp_path)
    specs, _ = study.missing(study.trainable("spectrum/concreteness"))
    assert [(s.dataset, s.trainable_layers) for s in specs] == [("concreteness", None)] * 2
    for spec in specs:  # Top-layer records stand in for the runs.
        (laptop,) = CONCRETENESS.specs(spec.architecture, "laptop", seed=spec.seed)
        record = Options().store.get(laptop)
        Store(tmp_path).put(replace(record, spec=replace(spec, precision="fp32")))
    table = Study(profile="paper", results_dir=tmp_path).table("spectrum/table3")
    assert table.provenance.startswith(f"All layers: paper profile, {xlmr}, 1 seed.")


def test_parameter_counts_by_hand():
    sizes = Study().table("spectrum/fig1")
    head = (768 * 768 + 768 + 768 * 4 + 4) / 1e6
    assert sizes.ours("Majority", "Encoder weights (M)") == pytest.approx(124.05504)
    assert sizes.ours("SepHeads", "Other weights (M)") == pytest.approx(5 * head)
    assert sizes.matrix()["Encoders"].tolist() == [5, 5, 1, 1, 1, 6]


def test_departure_2_spoils_perfect_logits(real_data):
    test = VALNOV.data.where(split="test")
    majority = test.majority("lowest").codes().pivot(index="item", columns="task", values="label")
    logits = [np.eye(2)[majority[task].fillna(0).astype(int)] for task in majority]
    decoded = np.array(ablations.across_tasks(logits))
    codes = test.codes()
    names = np.array(list(test.classes.values()))[
        codes["task"], decoded[codes["task"], codes["item"]]
    ]
    f1 = score(test, test.labels.assign(label=names)).overall
    assert f1.tolist() == pytest.approx([76.33, 57.43], abs=0.005)


@pytest.mark.parametrize(
    ("model", "field", "hook"),
    [
        ("Majority", "batching", "first_example_only"),
        ("SepHeads", "head_init", "wide_heads"),
        (Architecture("ShareREC", combiner="Medium"), "head_init", "activated_logits"),
        ("ShareREC", "loss", "divided_by_weights"),
    ],
)
def test_each_switch_reaches_the_loop(model, field, hook, demo):
    data = two_tasks(demo)
    plain = spec_for(data, model)
    switched = replace(plain, **{field: f"{ablations.HOOKS}:{hook}"})
    assert train(switched, data).logits != train(plain, data).logits


def test_a_decoder_reaches_the_loop(demo, monkeypatch):
    """Class 0 leads in both tasks, but the second task holds both of the larger logits."""
    labels = pd.concat([demo.labels, demo.labels.assign(task="second")])
    data = Annotations(labels, demo.items.reset_index())
    planted, real = torch.tensor([20.0, 0.0, 40.0, 20.0]), Learner._logits

    def known(self, items, pairs):
        return 0 * real(self, items, pairs) + planted.to(self.device)

    monkeypatch.setattr(Learner, "_logits", known)
    plain = spec_for(data, "Majority", epochs=1)
    changed = replace(plain, decoder=f"{ablations.__name__}:across_tasks")
    for spec, never in ((plain, 1), (changed, 0)):
        counts = np.array(list(train(spec, data).confusion["test"]["convincing"].values()))
        assert not counts[..., never].any()


@pytest.mark.parametrize("hook", ["blind", "bias_only"])
def test_a_control_tells_annotators_apart_by_a_constant_at_most(hook, demo):
    data = two_tasks(demo)
    record = train(spec_for(data, "ShareREC", head_init=f"{ablations.HOOKS}:{hook}"), data)
    by_annotator = np.reshape(record.logits["test"]["values"], (16, -1, 5))
    gaps = by_annotator - by_annotator[:, :1]
    assert np.ptp(gaps, axis=0).max() < 0.003  # Logits are stored to three decimals.
    assert (np.abs(gaps).max() > 0.01) == (hook == "bias_only")


def test_departure_7_is_torchs_weighted_mean(demo):
    examples = Learner(spec_for(demo, "PerAnnotator"), demo).examples.of(np.arange(8))
    weights, logits = torch.tensor([0.3, 2.0]), torch.randn(len(examples.item), 2)
    batch = replace(examples, weight=weights.numpy()[examples.label])
    expected = torch.nn.functional.cross_entropy(logits, torch.tensor(batch.label[:, 0]), weights)
    torch.testing.assert_close(hooks.divided_by_weights([logits], batch), expected)


def test_the_released_sep_heads_loss_by_hand():
    """Item 0 has one annotator, who abstains on a task. Item 1 has two, and one weighs double."""
    label, weight = np.array([[0, -1], [1, 0], [0, 1]]), np.array([[1, 0], [1, 1], [2, 2]])
    batch = Examples(np.array([0, 1, 1]), np.array([0, 0, 1]), label, weight.astype(np.float32))
    undecided = [torch.zeros(3, 2)] * 2
    by_item = [(1 + 0) / 2, ((1 + 1) / 2 + (2 + 2) / 2) / 2]
    assert hooks.item_mean(undecided, batch) == pytest.approx(np.mean(by_item) * np.log(2))


def test_the_authors_code_gives_the_figures_that_were_reported_for_it(real_data):
    table = Study(profile="paper").table("spectrum/their-code")
    assert table.matrix().loc["Their code"].round(2).tolist() == [50.93, 44.82]
    gap = [table.ours("Their code minus published", "Validity", f) for f in ("ours", "low", "high")]
    assert np.round(gap, 1).tolist() == [3.3, -3.8, 10.4]


def test_the_kappa_of_predictions_is_statsmodels(real_data):
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    experiment = Experiment(CONCRETENESS, "SepREC", seeds=1)
    (runs,) = experiment.runs()
    theirs = fleiss_kappa(aggregate_raters(runs.for_everyone(*runs.seeds).to_numpy())[0])
    ours = Study(seeds=1).table("spectrum/kappa").ours("SepREC", "Concreteness")
    assert ours == pytest.approx(theirs)


def test_every_link_to_the_authors_code_has_its_folder_and_lines():
    assert ablations.code_link("models/RecommenderComponents.py", 205, 215).endswith(
        "/argperspectives/models/RecommenderComponents.py#L205-L215)"
    )
    assert ablations.code_link("eval/metrics.py", 77).endswith(
        "/argperspectives/eval/metrics.py#L77)"
    )
