"""Equation 1 of Heinisch et al. 2023: the squared distance between SepREC's private encoders."""

from collections import defaultdict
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
    time linear in n. A GPU takes all tensors in a few `batched` operations. A CPU takes them one
    by one, so that each stays in its cache.
    """

    def __init__(self, encoders: Sequence[nn.Module], model: Any, reduction: str = "mean") -> None:
        whole = {
            m.weight: m.table.numel() for m in encoders[0].modules() if isinstance(m, SeenRows)
        }
        tensors = len(list(model.parameters()))
        self.batched = any(not weight.is_cpu for weight in encoders[0].parameters())
        per_pair = 2 / max(len(encoders) - 1, 1)
        self._copies: list[tuple[float, Sequence[Tensor]]] = []
        for copies in zip(*(encoder.parameters() for encoder in encoders), strict=True):
            size = whole.get(copies[0], copies[0].numel())
            if copies[0].requires_grad:
                scale = per_pair if reduction == "sum" else per_pair / (size * tensors)
                self._copies.append((scale, copies))

    def _deviations(self) -> Iterator[tuple[float, list[Tensor], Sequence[Tensor]]]:
        """Weights that share a scale, and each one's difference from its mean over encoders."""
        for batch in [self._copies] if self.batched else [[one] for one in self._copies]:
            first, *others = zip(*(copies for _, copies in batch), strict=True)
            means = torch._foreach_mul(first, 1)
            for count, weights in enumerate(others, start=2):
                torch._foreach_lerp_(means, weights, 1 / count)  # exact where the copies are equal
            by_scale: dict[float, list[tuple[Tensor, Tensor]]] = defaultdict(list)
            for (scale, copies), mean in zip(batch, means, strict=True):
                by_scale[scale] += [(weight, mean) for weight in copies]
            for scale, pairs in by_scale.items():
                members, centres = zip(*pairs, strict=True)
                yield scale, list(members), torch._foreach_sub(members, centres)

    @torch.no_grad()
    def value(self) -> float:
        """The distance, without λ."""
        parts = self._deviations()
        return sum(scale * float(gap.square().sum()) for scale, _, gaps in parts for gap in gaps)

    @torch.no_grad()
    def add_gradient(self, strength: float) -> None:
        """Add the gradient of `strength` times the distance. Autograd would keep every gap."""
        for scale, weights, gaps in self._deviations():
            gradients: Any = [weight.grad for weight in weights]
            torch._foreach_add_(gradients, list(gaps), alpha=2 * strength * scale)
