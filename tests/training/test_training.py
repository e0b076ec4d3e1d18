import gzip
import json
from dataclasses import replace

import hooks
import numpy as np
import pytest
import torch
from helpers import spec_for, two_tasks

from perspectives_lib import InputError
from perspectives_lib.data import load_demo
from perspectives_lib.metrics import score
from perspectives_lib.metrics.scores import scores_from_counts
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.training import Record, Store, loop, memory, sweep, train
from perspectives_lib.training.learner import Learner


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_aware_models_recover_opposed_annotators_where_majority_cannot(name, opposed):
    record = train(spec_for(opposed, name, epochs=25), opposed)
    f1 = scores_from_counts(record.confusion["test"]).by_annotator["convincing"]
    if name == "Majority":
        assert f1.mean() <= 50
    else:
        assert (f1[[record.spec.annotator]] if record.spec.annotator else f1).min() > 90


@pytest.mark.parametrize("layers", [0, 1, None])
def test_one_seed_gives_the_same_record_twice(layers, demo):
    spec = spec_for(demo, "SepREC", trainable_layers=layers)
    first = train(spec, demo)
    assert train(spec, demo) == first
    assert train(replace(spec, seed=2), demo).logits != first.logits


def test_a_record_holds_counts_that_follow_from_its_logits_and_no_text(demo):
    data = two_tasks(demo)
    record = train(spec_for(data), data)
    stored = Record.from_bytes(record.to_bytes())
    assert vars(stored) == vars(record)
    rescored = score(data.where(split="test"), stored.predictions())
    assert rescored.by_annotator.equals(scores_from_counts(stored.confusion["test"]).by_annotator)
    content = gzip.decompress(record.to_bytes()).decode()
    assert json.loads(content)["format"] == 3
    assert not any(text in content for text in data.items["text"])
    assert len(record.curve) == 2
    assert record.curve[-1]["dev_f1"].keys() == data.classes.keys()


def test_leaving_out_the_dev_curve_changes_no_prediction(demo, tmp_path):
    spec, store = spec_for(demo, trainable_layers=None), Store(tmp_path / "results")
    sweep([spec], {spec.dataset: demo}, store, dev_curve=False)
    without, usual = store.get(spec), train(spec, demo)
    assert (without.logits, without.confusion) == (usual.logits, usual.confusion)
    assert without.curve == [{"loss": point["loss"]} for point in usual.curve]


def test_with_many_annotators_only_labelled_pairs_are_kept():
    data = load_demo(items=40, annotators=30)
    data = data.with_labels(data.labels.sample(frac=0.2, random_state=0))
    record = train(spec_for(data), data)
    labelled = data.where(split="test").labels
    assert len(record.predictions(pairs=labelled)) == len(labelled)
    assert len(record.predictions()) <= 4 * len(labelled)  # with three shuffles of the ids


def test_the_rate_falls_linearly_to_zero(demo, monkeypatch):
    rates = []
    monkeypatch.setattr(
        Learner, "step", lambda self, items, rate: rates.append(rate) or torch.ones(())
    )
    train(spec_for(demo, learning_rate=1.2), demo)
    np.testing.assert_allclose(rates, np.arange(12, 0, -1) / 10)


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("layers", [1, None])
def test_a_resumed_run_equals_an_unbroken_one(layers, damaged, demo, cache, monkeypatch, caplog):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(hooks, "EPOCHS", [])
    spec = spec_for(demo, "SepREC", epochs=4, trainable_layers=layers)
    broken = replace(spec, batching="hooks:stops_in_third_epoch")
    with pytest.raises(KeyboardInterrupt):
        train(broken, demo)
    (checkpoint,) = (cache / "checkpoints").iterdir()
    if damaged:
        checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    resumed, unbroken = train(broken, demo), train(spec, demo)
    assert len(hooks.EPOCHS) == 3 + (4 if damaged else 2)
    assert (f"{checkpoint} is damaged" in caplog.text) == damaged
    assert (resumed.logits, resumed.curve) == (unbroken.logits, unbroken.curve)
    assert not checkpoint.exists()


def test_a_truncated_cache_file_is_named_and_redone(demo, cache, caplog):
    first = train(spec_for(demo), demo)
    (states,) = cache.glob("states/*.f32")
    whole = states.read_bytes()
    states.write_bytes(whole[:-4])
    assert train(spec_for(demo), demo) == first
    assert f"{states} is damaged" in caplog.text
    assert states.read_bytes() == whole


def test_a_model_too_large_is_refused_before_it_is_built(demo, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda device: 400_000)
    monkeypatch.setattr("perspectives_lib.training.inputs.FrozenStates", None)
    message = r"SepREC needs about .* GB, and .* available\. Use ShareREC.*trainable_layers=1"
    with pytest.raises(InputError, match=message):
        train(spec_for(demo, "SepREC", trainable_layers=None), demo)


def test_the_memory_estimate_covers_the_weights_and_their_state(demo):
    spec = spec_for(demo, Architecture("SepREC", shared=True), trainable_layers=None)
    learner = Learner(spec, demo)
    encoders = 5 * 16 * sum(weight.numel() for weight in learner.network.shared[0].parameters())
    halves = Halves(learner.context.pretrained.model, 0, learner.vocabulary)
    needed = memory.needed_bytes(spec, halves, learner.examples, learner.inputs)
    assert encoders < needed < 4 * encoders


def test_bf16_is_recorded_with_the_run(demo):
    half, full = (
        train(spec_for(demo, precision=name), demo, device="cpu") for name in ("bf16", "auto")
    )
    assert (half.spec.precision, full.spec.precision) == ("bf16", "fp32")
    assert half.spec.key != full.spec.key
    assert half.logits != full.logits
    np.testing.assert_allclose(
        half.logits["test"]["values"], full.logits["test"]["values"], atol=0.1
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"checksum": "other"}, "for data with checksum other"),
        ({"trainable_layers": 3}, "trainable_layers must be a whole number from 0 to 2"),
        ({"loss": "nowhere:nothing"}, "loss hook 'nowhere:nothing' cannot be imported"),
        ({"learning_rate": "1e-3"}, "learning_rate must be a positive number"),
        ({"recipe": 0}, "asks for recipe 0"),
    ],
)
def test_bad_specs_are_refused(changes, message, demo):
    with pytest.raises(InputError, match=message):
        train(spec_for(demo, **changes), demo)
