"""Training hooks for the ablations and controls. Run specs name them; the library never does.

Departures are places where the authors' released code differs from their paper. They are written
here from its behaviour, and numbered as in the book.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from perspectives_lib.training.examples import Examples, shuffled
from perspectives_lib.training.loss import cross_entropies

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
    present, who = np.unique(batch.annotator, return_inverse=True)
    sums = np.zeros((len(present), len(logits)), np.float32)
    np.add.at(sums, who, batch.weight)
    share = batch.weight / np.maximum(sums[who], 1e-12) / int(np.count_nonzero(sums))
    return (cross_entropies(logits, batch) * torch.as_tensor(share, device=logits[0].device)).sum()


def blind(network: Any) -> None:
    """A control: the user tower is told that every annotator is the first."""
    network.tower.register_forward_pre_hook(lambda _, inputs: torch.zeros_like(inputs[0]))


def bias_only(network: Any) -> None:
    """A control: as `blind`, but each annotator adds a constant of their own to each logit."""
    blind(network)
    shape = network.tower[0].annotators, network.combiner.projection.out_features
    network.annotator_bias = nn.Parameter(torch.zeros(shape))

    def add_bias(module: Any, inputs: Any, logits: Tensor) -> Tensor:
        annotator = torch.as_tensor(inputs[1].annotator, device=logits.device)
        return logits + BIAS_GAIN * module.annotator_bias[annotator]

    network.register_forward_hook(add_bias)
