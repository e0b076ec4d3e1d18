"""Fit a new annotator into a trained ShareREC, and change none of its weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


class Newcomer(NamedTuple):
    """A user vector, and a bias on each logit."""

    user: Tensor
    bias: Tensor

    def logits(self, network: Any, texts: Tensor) -> Tensor:
        """Their logits for some text vectors."""
        user = self.user.expand(len(texts), -1)
        return network.combiner(torch.cat([texts, texts, user], dim=1)) + self.bias

    @classmethod
    def fit(
        cls,
        network: Any,
        known: np.ndarray,
        texts: Tensor,
        labels: np.ndarray,
        sizes: Sequence[int],
    ) -> "Newcomer":
        """The most probable newcomer, given `(texts, tasks)` labels in which -1 is no label.

        The prior is normal, so there is nothing to tune: the user vector has the mean and the
        covariance of the `known` annotators' vectors, and each bias has variance 1. Classes are
        balanced as in training. Without labels, the result is the prior's mean.
        """
        device = texts.device
        with torch.no_grad():
            users = network.tower(torch.as_tensor(known, device=device))
        spread = (users - users.mean(0)) / max(len(users) - 1, 1) ** 0.5
        free = [torch.zeros(n, device=device, requires_grad=True) for n in (len(users), sum(sizes))]
        optimizer = torch.optim.LBFGS(free, max_iter=100, line_search_fn="strong_wolfe")
        targets = torch.as_tensor(labels.T.copy(), device=device)

        def current() -> "Newcomer":
            return cls(users.mean(0) + free[0] @ spread, free[1])

        def loss() -> Tensor:
            optimizer.zero_grad()
            total = torch.cat(free).square().sum() / 2
            logits = current().logits(network, texts).split(list(sizes), dim=1)
            for task, target in zip(logits, targets, strict=True):
                counts = target[target >= 0].bincount(minlength=task.shape[1])
                weight = counts.sum() / (counts.count_nonzero() * counts).clamp(min=1)
                total = total + functional.cross_entropy(
                    task, target, weight, ignore_index=-1, reduction="sum"
                )
            total.backward(inputs=free)
            return total.detach()

        if len(texts):
            optimizer.step(loss)
        return cls(*(part.detach() for part in current()))
