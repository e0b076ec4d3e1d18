"""An encoder with classification heads, and the item–annotator pairs that every network reads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from perspectives_lib.models.devices import to_device
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.model import Architecture


class Pairs(NamedTuple):
    """Which annotator's label is wanted for which text of the batch, sorted by text."""

    text: np.ndarray
    annotator: np.ndarray


def take(x: Tensor, rows: np.ndarray) -> Tensor:
    """Some rows of `x`."""
    return x.index_select(0, to_device(rows, x.device))


def by_annotator(pairs: Pairs, compute: Callable[[int, np.ndarray], Tensor]) -> Tensor:
    """Call `compute(annotator, their texts)` for each one present, and restore the pairs' order."""
    parts = [compute(a, pairs.text[pairs.annotator == a]) for a in np.unique(pairs.annotator)]
    computed_order = pairs.annotator.argsort(kind="stable")
    return take(torch.cat(parts), computed_order.argsort())


def make_head(width: int, outputs: int) -> nn.Sequential:
    """Dropout, dense, tanh, dropout, projection, initialised as a BERT encoder's own layers."""
    dense, projection = nn.Linear(width, width), nn.Linear(width, outputs)
    for linear in (dense, projection):
        nn.init.normal_(linear.weight, std=0.02)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.Dropout(0.1), dense, nn.Tanh(), nn.Dropout(0.1), projection)


class Heads(nn.Module):
    """One encoder, and a head for each annotator that it tells apart."""

    def __init__(
        self, architecture: Architecture, halves: Halves, annotators: int, outputs: int
    ) -> None:
        super().__init__()
        heads = 1 if architecture.model.blind else annotators
        self.encoder = halves.upper()
        self.heads = nn.ModuleList(make_head(halves.width, outputs) for _ in range(heads))

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        vectors = self.encoder(texts)
        return by_annotator(pairs, lambda who, rows: self.heads[who](take(vectors, rows)))


class TokenHead(Heads):
    """One head. The encoder reads a text once for each annotator, with their token at its end."""

    def __init__(
        self, architecture: Architecture, halves: Halves, annotators: int, outputs: int
    ) -> None:
        super().__init__(architecture, halves, 1, outputs)
        self.tokens = nn.Embedding(annotators, halves.width)

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        tokens = self.tokens(to_device(pairs.annotator, texts.values.device))
        return self.heads[0](self.encoder(texts.select(pairs.text).ending_in(tokens)))
