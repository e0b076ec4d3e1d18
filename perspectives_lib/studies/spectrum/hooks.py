"""Training hooks for the ablations, controls and extensions. Only run specs name them.

Departures are places where the authors' released code differs from their paper. They are written
here from its behaviour, and numbered as in the book.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from perspectives_lib.models.devices import to_device
from perspectives_lib.models.networks.newcomer import Newcomer
from perspectives_lib.studies.spectrum.grid import KS
from perspectives_lib.training.examples import Examples, shuffled, training_examples
from perspectives_lib.training.loss import cross_entropies, divided_by

# Adam moves a weight by about the learning rate a step. Unscaled, a bias could not reach 0.2.
BIAS_GAIN = 10


def first_example_only(examples: Examples, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Departure 1: as many steps as ever, but each learns from its batch's first example alone."""
    return [batch[:1] for batch in shuffled(examples, size, rng)]


def wide_heads(network: Any) -> None:
    """Departure 3: the heads' weights start with a standard deviation of 1."""
    for module in network.heads.modules():
        if isinstance(module, nn.Linear):
            nn.init.normal_(module.weight, std=1.0)


def activated_logits(network: Any) -> None:
    """Departure 4: the Medium combiner's dropout and ReLU also act on its logits."""
    network.combiner.extend([nn.Dropout(0.2), nn.ReLU()])


def divided_by_weights(logits: Sequence[Tensor], batch: Examples) -> Tensor:
    """Departure 7: each annotator's loss is divided by their weight sum in the batch."""
    return divided_by(batch.weight, logits, batch)


def item_mean(logits: Sequence[Tensor], batch: Examples) -> Tensor:
    """The released SepHeads' loss: a mean over tasks, then an item's annotators, then items.

    An abstention counts as zero. Someone who labelled many items alone weighs the most.
    """
    items, item, annotators = np.unique(batch.item, return_inverse=True, return_counts=True)
    share = batch.weight / (len(logits) * annotators[item, None] * len(items))
    share = to_device(share.astype(np.float32), logits[0].device)
    return (cross_entropies(logits, batch) * share).sum()


def blind(network: Any) -> None:
    """A control: the user tower is told that every annotator is the first."""
    network.tower.register_forward_pre_hook(lambda _, inputs: torch.zeros_like(inputs[0]))


def bias_only(network: Any) -> None:
    """A control: as `blind`, but each annotator adds a constant of their own to each logit."""
    blind(network)
    shape = network.tower[0].annotators, network.combiner.projection.out_features
    network.annotator_bias = nn.Parameter(torch.zeros(shape))

    def add_bias(module: Any, inputs: Any, logits: Tensor) -> Tensor:
        annotator = to_device(inputs[1].annotator, logits.device)
        return logits + BIAS_GAIN * module.annotator_bias[annotator]

    network.register_forward_hook(add_bias)


def adapt_to_held_out(learner: Any) -> dict[str, dict[str, Any]]:
    """The held-out annotator's test logits after each of `KS` of their training items.

    The seed orders those items, so each k takes in the smaller ones.
    """
    spec, data, network = learner.spec, learner.annotations, learner.network.eval()
    everyone = training_examples(replace(spec, held_out=None), data)
    position = data.annotators.index(spec.held_out)
    own = np.flatnonzero(everyone.annotator == position)
    own = np.random.default_rng([spec.seed, position]).permutation(own)[: max(KS)]
    test = np.flatnonzero(data.items["split"] == "test")
    with torch.no_grad():
        shown, tested = (
            torch.cat([network.shared(learner.inputs.read(one)) for one in items[:, None]])
            for items in (everyone.item[own], test)
        )
    known, results = np.unique(learner.examples.annotator), {}
    for k in KS:
        newcomer = Newcomer.fit(network, known, shown[:k], everyone.label[own[:k]], learner.sizes)
        with torch.no_grad():
            logits = newcomer.logits(network, tested).cpu().double().numpy()
        results[f"k={k}"] = {
            "item": data.items.index[test].tolist(),
            "annotator": [spec.held_out] * len(test),
            "values": logits.round(3).tolist(),
        }
    return results
