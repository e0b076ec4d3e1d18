"""From a text's scores and an annotator's parameters to the probability of each class.

Parameters come in blocks, and the parameters of one block vary alike between annotators.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# How far annotators are first taken to differ in each block. Fitting revises it.
SPREADS = {"slope": 0.3, "bias": 1.0, "gaps": 0.5}


class Ordered:
    """A cumulative logit: P(label > k) = σ(slope × score + bias - cut_k).

    The cut points have a mean of zero, and the logarithms of their gaps are parameters.
    """

    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.blocks = ["slope", "bias", *["gaps"] * (classes - 2)]

    def targets(self, labels: np.ndarray) -> np.ndarray:
        """What the shared score should predict of each label."""
        return labels[:, None].astype(float)

    def log_probabilities(self, parameters: Tensor, scores: Tensor) -> Tensor:
        position = parameters[:, :1] * scores + parameters[:, 1:2]
        gaps = parameters[:, 2:].clamp(-12, 5).exp()
        cuts = functional.pad(gaps.cumsum(dim=1), (1, 0))
        above = position - cuts + cuts.mean(dim=1, keepdim=True)
        # σ(a) - σ(a - gap) = σ(a) σ(gap - a) (1 - exp(-gap)), which is stable as a logarithm.
        past_lower = functional.pad(functional.logsigmoid(above), (1, 0))
        under_upper = functional.pad(functional.logsigmoid(-above), (0, 1))
        return past_lower + under_upper + functional.pad(torch.log(-torch.expm1(-gaps)), (1, 1))


class Unordered:
    """A multinomial logit, with a score and a bias for each class: slope × score_k + bias_k."""

    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.blocks = ["slope", *["bias"] * classes]

    def targets(self, labels: np.ndarray) -> np.ndarray:
        return np.eye(self.classes)[labels]

    def log_probabilities(self, parameters: Tensor, scores: Tensor) -> Tensor:
        return (parameters[:, :1] * scores + parameters[:, 1:]).log_softmax(dim=1)


Link = Ordered | Unordered
