"""The training loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perspectives_lib.models.devices import to_device
from perspectives_lib.training.examples import Examples


def cross_entropies(logits: Sequence[Tensor], batch: Examples) -> Tensor:
    """`(pairs, tasks)` unweighted losses from each task's logits, 0 where there is no label."""
    labels = to_device(batch.label, logits[0].device)
    losses = [
        functional.cross_entropy(task, label, ignore_index=-1, reduction="none")
        for task, label in zip(logits, labels.T, strict=True)
    ]
    return torch.stack(losses, dim=1)


def annotator_mean(logits: Sequence[Tensor], batch: Examples) -> Tensor:
    """Class-weighted loss, averaged over each annotator's labels in a task, then over those means.

    It is not divided by the batch's weight sum, which in small batches would cancel the weights.
    """
    return divided_by(batch.label >= 0, logits, batch)


def divided_by(amounts: np.ndarray, logits: Sequence[Tensor], batch: Examples) -> Tensor:
    """The mean over annotators and tasks of their weighted loss over their sum of `amounts`."""
    present, who = np.unique(batch.annotator, return_inverse=True)
    sums = np.zeros((len(present), len(logits)), np.float32)
    np.add.at(sums, who, amounts)
    share = batch.weight / np.maximum(sums[who], 1e-12) / int(np.count_nonzero(sums))
    return (cross_entropies(logits, batch) * to_device(share, logits[0].device)).sum()
