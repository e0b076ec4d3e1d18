"""One suite of edge cases over every architecture."""

from copy import deepcopy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import spec_for, two_tasks
from sklearn.metrics import f1_score
from sklearn.utils.class_weight import compute_sample_weight

from perspectives_lib import InputError
from perspectives_lib.metrics.scores import scores_from_counts
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.models.encoders.pretrained import load_pretrained
from perspectives_lib.models.model import COMBINERS, USER_TOWERS
from perspectives_lib.models.networks.adapters import ADAPTED, AdaptedLayer, adapter_weights
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.training import learner as learning
from perspectives_lib.training import train
from perspectives_lib.training.examples import Examples, training_examples
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.loss import annotator_mean

MAIN = [*map(Architecture, ARCHITECTURES), Architecture("SepREC", penalty=1.0, shared=True)]
PARTS = [Architecture("ShareREC", user=user) for user in USER_TOWERS[:2]]
PARTS += [Architecture("ShareREC", combiner=name) for name in COMBINERS if name != "DeepCross"]
main = pytest.mark.parametrize("architecture", MAIN, ids=str)
every = pytest.mark.parametrize("architecture", MAIN + PARTS, ids=str)


@pytest.fixture(scope="module")
def sparse(demo):
    return two_tasks(demo)


@every
def test_every_example_and_task_in_a_batch_moves_the_loss(architecture, sparse):
    learner = Learner(spec_for(sparse, architecture), sparse)
    learner.network.eval()
    batch = learner.examples.of(np.unique(learner.examples.item)[:8])
    items, pairs = batch.batch()
    texts = learner.inputs.read(items)
    texts.values.requires_grad_(True)
    logits = learner.network(texts, pairs)
    logits.retain_grad()
    learner.criterion(logits.split(learner.sizes, dim=1), batch).backward()
    moved = [task.abs().sum(1) > 0 for task in logits.grad.split(learner.sizes, dim=1)]
    assert np.array_equal(torch.stack(moved, dim=1).cpu(), batch.label >= 0)
    assert all(text.any() for text in texts.values.grad.split(texts.lengths.tolist()))


@every
def test_a_pairs_logits_do_not_depend_on_its_batch(architecture, sparse):
    learner = Learner(spec_for(sparse, architecture), sparse)
    network = learner.network.eval()
    items, pairs = learner.examples.of(np.unique(learner.examples.item)[:6]).batch()
    alone = [
        network(learner.inputs.read(items[[text]]), Pairs(np.array([0]), np.array([annotator])))
        for text, annotator in zip(*pairs, strict=True)
    ]
    torch.testing.assert_close(network(learner.inputs.read(items), pairs), torch.cat(alone))


@main
def test_a_batch_that_lacks_an_annotator_gives_a_finite_loss(architecture, sparse):
    learner = Learner(spec_for(sparse, architecture), sparse)
    items, counts = np.unique(learner.examples.item, return_counts=True)
    assert counts.min() < len(sparse.annotators)
    assert learner.step(items[[counts.argmin()]], 1e-3).isfinite()
    assert all(weight.isfinite().all() for weight in learner.weights)


@pytest.mark.parametrize("perfect", [True, False], ids=["perfect", "imperfect"])
@pytest.mark.parametrize("batch_size", [1, 2, 7, 100])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_known_predictions_score_what_scikit_learn_gives(
    name, batch_size, perfect, sparse, monkeypatch
):
    """The network's logits are replaced by known ones; all that follows is the real path."""
    blind, rng = Architecture(name).model.blind, np.random.default_rng(0)
    data = sparse
    if blind and perfect:  # One label for all can be perfect only where all agree.
        agreed = sparse.majority("lowest").labels.drop(columns="annotator")
        data = sparse.with_labels(sparse.labels.drop(columns="label").merge(agreed))
    codes = data.codes()
    seat = codes["annotator"] * (not blind)
    sizes = [len(names) for names in data.classes.values()]
    planned = rng.integers(sizes, size=(len(data.items), len(data.annotators), 2))
    if perfect:
        planned[codes["item"], seat, codes["task"]] = codes["label"]
    real = Learner._logits

    def known(self, items, pairs):
        chosen = planned[items[pairs.text], pairs.annotator]
        logits = np.hstack([np.eye(size)[chosen[:, task]] for task, size in enumerate(sizes)])
        return 0 * real(self, items, pairs) + torch.tensor(logits).float().to(self.device)

    monkeypatch.setattr(Learner, "_logits", known)
    monkeypatch.setattr(learning, "TEXTS_AT_ONCE", batch_size)
    record = train(spec_for(data, name, epochs=1, max_steps=1, batch_size=batch_size), data)
    scores = scores_from_counts(record.confusion["test"])

    rows = codes.assign(predicted=planned[codes["item"], seat, codes["task"]])
    expected = rows[data.column("split") == "test"].groupby(["annotator", "task"])
    expected = expected.apply(lambda x: 100 * f1_score(x["label"], x["predicted"], average="macro"))
    np.testing.assert_allclose(scores.by_annotator, expected.unstack())
    assert (scores.overall == 100).all() == perfect


def test_class_weights_are_scikit_learns_for_each_annotator_and_task(sparse):
    examples = training_examples(spec_for(sparse), sparse)
    for annotator in range(4):
        for task in range(2):
            own = (examples.annotator == annotator) & (examples.label[:, task] >= 0)
            expected = compute_sample_weight("balanced", examples.label[own, task])
            np.testing.assert_allclose(examples.weight[own, task], expected, rtol=1e-6)


def test_the_loss_of_a_hand_worked_batch():
    # Annotator 0 has two labels in task 0 and one in task 1. Annotator 1 has one, in task 0.
    batch = Examples(
        item=np.array([0, 0, 1]),
        annotator=np.array([0, 1, 0]),
        label=np.array([[0, 1], [1, -1], [1, -1]]),
        weight=np.array([[2, 0.5], [4, 0], [1, 0]], np.float32),
    )
    loss = annotator_mean([torch.zeros(3, 2), torch.zeros(3, 3)], batch)
    assert loss == pytest.approx(((2 + 1) / 2 * np.log(2) + 0.5 * np.log(3) + 4 * np.log(2)) / 3)


@pytest.mark.parametrize("layers", [1, None])
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_the_penalty_is_equation_1_over_all_pairs(reduction, layers, demo):
    architecture = Architecture("SepREC", penalty=2.0, penalty_reduction=reduction, shared=True)
    learner = Learner(spec_for(demo, architecture, trainable_layers=layers), demo)
    assert learner.penalty.value() == 0
    encoders = [reader[0] for reader in learner.network.private]
    weights = [weight for encoder in encoders for weight in encoder.parameters()]
    for weight in weights:
        weight.data += torch.randn_like(weight)
        weight.grad = torch.zeros_like(weight)

    def distance(first, second):
        total = 0
        for (name, a), b in zip(first.named_parameters(), second.parameters(), strict=True):
            size = 2048 * 32 if "word_embeddings" in name else a.numel()
            total += (a - b).square().sum() / (size * (5 + 2 * 16) if reduction == "mean" else 1)
        return total

    expected = torch.stack([distance(*pair) for pair in combinations(encoders, 2)]).mean()
    assert learner.penalty.value() == pytest.approx(expected.item(), rel=1e-4)
    learner.penalty.add_gradient(2.0)
    for weight, gradient in zip(weights, torch.autograd.grad(2 * expected, weights), strict=True):
        torch.testing.assert_close(
            weight.grad, gradient, rtol=1e-3, atol=1e-5 * gradient.abs().max()
        )


def test_a_summed_penalty_pulls_encoders_together_or_apart(demo):
    distances = pd.Series(
        train(
            spec_for(demo, Architecture("SepREC", penalty=penalty, penalty_reduction="sum")), demo
        ).measures["encoder_distance"]
        for penalty in (-0.5, 0.0, 2.0)
    )
    assert (distances.diff().dropna() < 0).all()


def test_options_of_another_architecture_are_refused():
    with pytest.raises(InputError, match="shared is an option of SepREC, not ShareREC"):
        Architecture("ShareREC", shared=True)
    with pytest.raises(
        InputError, match="one of PerAnnotator, SepREC, SepLoRA, ShareREC, SepHeads, SepToken"
    ):
        Architecture("sharerec")


def test_an_adapter_equals_a_stock_layer_with_its_annotators_update_merged_in():
    model = load_pretrained("random:tiny").model
    adapted = AdaptedLayer(model, 1, annotators=3, rank=2).eval()
    for adapter in adapted.adapters:
        torch.nn.init.normal_(adapter.up, std=0.05)
    states, annotators = torch.randn(2, 5, 32), torch.tensor([2, 0])
    outputs = adapted(states, torch.ones(2, 5, dtype=torch.bool), annotators)
    for state, who, output in zip(states, annotators, outputs, strict=True):
        merged = deepcopy(model.encoder.layer[1])
        for name, adapter in zip(ADAPTED, adapted.adapters, strict=True):
            merged.get_submodule(name).weight.data += 8 * (adapter.down[who] @ adapter.up[who]).T
        torch.testing.assert_close(output, merged(state[None])[0, 0], rtol=1e-4, atol=1e-5)
    trained = sum(weight.numel() for weight in adapted.parameters() if weight.requires_grad)
    assert trained == 3 * adapter_weights(model.config, 2)
