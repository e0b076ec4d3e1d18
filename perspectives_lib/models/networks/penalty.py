"""Equation 1 of Heinisch et al. 2023: the squared distance between SepREC's private encoders."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from perspectives_lib.models.encoders.bert import SeenRows


class Penalty:
    """The mean, over pairs of encoders, of the squared difference between their weights.

    With `reduction="sum"` differences are summed over weights. With "mean" they are averaged
    within each tensor and then over tensors. Weights of the pretrained `model` that do not train
    count as zeros, so that λ means the same whatever is frozen.

    The sum over pairs is n times the summed squared distance to the encoders' mean, which takes
    time linear in n.
    """

    def __init__(self, encoders: Sequence[nn.Module], model: Any, reduction: str = "mean") -> None:
        whole = {
            m.weight: m.table.numel() for m in encoders[0].modules() if isinstance(m, SeenRows)
        }
        tensors = len(list(model.parameters()))
        per_pair = 2 / max(len(encoders) - 1, 1)
        self._copies: list[tuple[float, Sequence[Tensor]]] = []
        for copies in zip(*(encoder.parameters() for encoder in encoders), strict=True):
            size = whole.get(copies[0], copies[0].numel())
            if copies[0].requires_grad:
                scale = per_pair if reduction == "sum" else per_pair / (size * tensors)
                self._copies.append((scale, copies))

    def _deviations(self) -> Iterator[tuple[float, Tensor, Tensor]]:
        for scale, copies in self._copies:
            mean = copies[0].clone()
            for count, weight in enumerate(copies[1:], start=2):
                mean.lerp_(weight, 1 / count)  # exact where the copies are equal
            for weight in copies:
                yield scale, weight, weight - mean

    @torch.no_grad()
    def value(self) -> float:
        """The distance, without λ."""
        return sum(scale * float(gap.square().sum()) for scale, _, gap in self._deviations())

    @torch.no_grad()
    def add_gradient(self, strength: float) -> None:
        """Add the gradient of `strength` times the distance. Autograd would keep every gap."""
        for scale, weight, gap in self._deviations():
            assert weight.grad is not None
            weight.grad.add_(gap, alpha=2 * strength * scale)
