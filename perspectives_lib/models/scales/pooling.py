"""Each annotator's parameters, shrunk toward what their attributes and everyone else suggest.

    parameters = common + attributes @ effects + own,   own ~ Normal(0, spread²)

The fit is the most probable one. The spreads are estimated in turn with it, by a Laplace
approximation with a diagonal Fisher information. Each pass is linear in the labels.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perspectives_lib.models.scales.links import SPREADS, Link

ROUNDS, STEPS = 4, 30
COMMON_SPREAD = 5.0
# An attribute's effect is taken to be this share of the first spread between annotators.
EFFECT_SHARE = 0.3
# The first spread counts as much as this many annotators.
PRIOR_ANNOTATORS = 2
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


class Observed(NamedTuple):
    """For each label: its item's scores, its annotator's position, and its class."""

    scores: Tensor
    annotator: Tensor
    label: Tensor


class Scales(NamedTuple):
    """`parameters` and their `standard_error` have a row for each annotator.

    The first row of `effects` is common to all, and the others belong to the attributes.
    """

    parameters: np.ndarray
    standard_error: np.ndarray
    effects: np.ndarray
    spread: np.ndarray


def fit_scales(link: Link, seen: Observed, attributes: np.ndarray, *, personal: bool) -> Scales:
    """Without `personal` parameters, all annotators get the common ones."""
    design = _design(attributes)
    first = _first_spread(link)
    effect_spread = _effect_spread(first, design)
    effects = torch.zeros(design.shape[1], len(first), dtype=torch.float64)
    offsets = torch.zeros(len(design), len(first), dtype=torch.float64)
    spread = first if personal else first * 1e-6

    def loss(effects: Tensor, offsets: Tensor) -> Tensor:
        prior = (effects / effect_spread).square().sum() + (offsets / spread).square().sum()
        by_label = (design @ effects + offsets)[seen.annotator]
        return prior / 2 - _log_likelihoods(link, by_label, seen).sum()

    for turn in range(ROUNDS):
        information = _information(link, design @ effects + offsets, seen)
        standard_error = (information + spread**-2).rsqrt()
        if turn and personal:
            spread = _spreads(link, offsets.square() + standard_error.square(), first)
        effect_error = (design.square().T @ information + effect_spread**-2).rsqrt()
        effects, offsets = _minimise(loss, [effects, offsets], [effect_error, standard_error])
    parameters = design @ effects + offsets
    standard_error = (_information(link, parameters, seen) + spread**-2).rsqrt()
    return Scales(parameters.numpy(), standard_error.numpy(), effects.numpy(), spread.numpy())


def held_out_fits(
    link: Link,
    scales: Scales,
    seen: Observed,
    attributes: np.ndarray,
    group: np.ndarray,
    shares: np.ndarray,
) -> list[np.ndarray]:
    """Each label's log likelihood, with each of some `shares` of people's differences kept.

    One Newton step takes the label's whole `group` out of its annotator's parameters, and out of
    the effects of their attributes.
    """
    parameters, design = torch.tensor(scales.parameters), _design(attributes)
    gradients, who = _gradients(link, parameters, seen), seen.annotator
    cell = torch.tensor(pd.factorize(group * len(design) + who.numpy())[0])
    others = torch.tensor(scales.standard_error)[who] ** -2 - _sums(gradients.square(), cell)
    step = _sums(gradients, cell) / others.maximum(torch.tensor(scales.spread) ** -2)

    precision = design.square().T @ _information(link, parameters, seen)
    precision += _effect_spread(_first_spread(link), design) ** -2
    for column in range(1, design.shape[1]):
        holds = design[who, column, None]
        step += holds * _sums(holds * gradients, torch.tensor(group)) / precision[column]

    common = torch.tensor(scales.effects[0])
    differences = parameters[who] - step - common
    return [_log_likelihoods(link, common + share * differences, seen).numpy() for share in shares]


def shrunk(scales: Scales, share: float) -> Scales:
    """With this share of people's differences kept. A newcomer may still differ as much."""
    common = scales.effects[:1]
    return scales._replace(
        parameters=common + share * (scales.parameters - common),
        standard_error=share * scales.standard_error,
        effects=np.vstack([common, share * scales.effects[1:]]),
    )


def with_newcomers(link: Link, known: Scales, seen: Observed, attributes: np.ndarray) -> Scales:
    """Further annotators, from their attributes and any labels. Nobody else changes."""
    prior, spread = _design(attributes) @ torch.tensor(known.effects), torch.tensor(known.spread)

    def loss(offsets: Tensor) -> Tensor:
        fit = _log_likelihoods(link, (prior + offsets)[seen.annotator], seen).sum()
        return (offsets / spread).square().sum() / 2 - fit

    offsets = torch.zeros_like(prior)
    for _ in range(2):
        standard_error = (_information(link, prior + offsets, seen) + spread**-2).rsqrt()
        (offsets,) = _minimise(loss, [offsets], [standard_error])
    return known._replace(
        parameters=np.vstack([known.parameters, (prior + offsets).numpy()]),
        standard_error=np.vstack([known.standard_error, standard_error.numpy()]),
    )


def predict(link: Link, scales: Scales, scores: np.ndarray, annotator: np.ndarray) -> np.ndarray:
    """Each class's probability, averaged over what is unknown of the annotator's bias.

    That keeps it calibrated for someone with few labels. Unordered classes have several biases,
    and take the most probable ones.
    """
    parameters, standard_error = scales.parameters[annotator], scales.standard_error[annotator]
    along = np.arange(len(link.blocks)) == link.blocks.index("bias")
    along &= link.blocks.count("bias") == 1
    total = np.zeros((len(scores), link.classes))
    for node, weight in zip(NODES, WEIGHTS / WEIGHTS.sum(), strict=True):
        shifted = torch.tensor(parameters + node * standard_error * along)
        total += weight * link.log_probabilities(shifted, torch.tensor(scores)).exp().numpy()
    return total


def _design(attributes: np.ndarray) -> Tensor:
    return torch.tensor(np.column_stack([np.ones(len(attributes)), attributes]))


def _first_spread(link: Link) -> Tensor:
    return torch.tensor([SPREADS[block] for block in link.blocks], dtype=torch.float64)


def _effect_spread(first: Tensor, design: Tensor) -> Tensor:
    spread = (EFFECT_SHARE * first).repeat(design.shape[1], 1)
    spread[0] = COMMON_SPREAD
    return spread


def _sums(values: Tensor, group: Tensor) -> Tensor:
    """For each row, the sum of its group's rows."""
    empty = values.new_zeros(int(group.max()) + 1, values.shape[1])
    return empty.index_add_(0, group, values)[group]


def _log_likelihoods(link: Link, by_label: Tensor, seen: Observed) -> Tensor:
    return link.log_probabilities(by_label, seen.scores).gather(1, seen.label[:, None])[:, 0]


@torch.enable_grad()
def _gradients(link: Link, parameters: Tensor, seen: Observed) -> Tensor:
    """Of each label's log likelihood, by its annotator's parameters."""
    by_label = parameters[seen.annotator].requires_grad_()
    return torch.autograd.grad(_log_likelihoods(link, by_label, seen).sum(), by_label)[0]


def _information(link: Link, parameters: Tensor, seen: Observed) -> Tensor:
    """For each annotator and parameter, the sum of its squared gradients over their labels."""
    squares = _gradients(link, parameters, seen).square()
    return torch.zeros_like(parameters).index_add_(0, seen.annotator, squares)


def _spreads(link: Link, second_moments: Tensor, first: Tensor) -> Tensor:
    blocks = np.array(link.blocks)
    same_block = torch.tensor(blocks[:, None] == blocks).double()
    total = same_block @ second_moments.sum(dim=0) + PRIOR_ANNOTATORS * first**2
    return (total / (same_block.sum(dim=1) * len(second_moments) + PRIOR_ANNOTATORS)).sqrt()


@torch.enable_grad()
def _minimise(
    loss: Callable[..., Tensor], start: list[Tensor], units: list[Tensor]
) -> list[Tensor]:
    """L-BFGS, with each value measured in its own unit, so that all converge alike."""
    moves = [torch.zeros_like(values, requires_grad=True) for values in start]
    optimizer = torch.optim.LBFGS(
        moves, max_iter=STEPS, history_size=10, tolerance_change=1e-4, line_search_fn="strong_wolfe"
    )

    def current() -> list[Tensor]:
        return [at + move * unit for at, move, unit in zip(start, moves, units, strict=True)]

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        value = loss(*current())
        value.backward()
        return value.detach()

    optimizer.step(evaluate)
    return [values.detach() for values in current()]
