"""What a step does to the gradients, between the backward pass and Adam."""

import torch
from torch import Tensor

MAX_NORM = 1.0


def clip(weights: list[Tensor]) -> None:
    """Scale the gradients down, if together they are longer than `MAX_NORM`."""
    if not weights[0].is_cpu:
        torch.nn.utils.clip_grad_norm_(weights, MAX_NORM, foreach=not weights[0].is_mps)
        return
    # On a CPU a dot product uses every thread, and torch's norm only one.
    gradients = [weight.grad.flatten() for weight in weights if weight.grad is not None]
    squares = torch.stack([gradient.dot(gradient) for gradient in gradients])
    torch.nn.utils.clip_grads_with_norm_(weights, MAX_NORM, squares.sum().sqrt(), foreach=True)


def zero_absent(weights: list[Tensor], *, writable: bool) -> None:
    """Give zeros to the weights without a gradient, so that they still move by their momentum.

    These are the weights of annotators who are absent from the batch. Unless the zeros have to be
    `writable`, all are views of one tensor, which spares filling whole encoders at each step.
    """
    absent = [weight for weight in weights if weight.grad is None]
    if not absent:
        return
    if writable:
        zeros = [torch.empty_like(weight) for weight in absent]
        torch._foreach_zero_(zeros)
    else:
        shared = absent[0].new_zeros(max(weight.numel() for weight in absent))
        zeros = [shared.as_strided(weight.shape, weight.stride()) for weight in absent]
    for weight, zero in zip(absent, zeros, strict=True):
        weight.grad = zero
