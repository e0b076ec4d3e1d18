"""The architectures as torch modules.

Each maps a batch of texts and `Pairs` to one row of logits a pair, the tasks side by side.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from perspectives_lib.models.adapters import AdaptedLayer
from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.combiners import make_combiner
from perspectives_lib.models.encoder import make_encoder
from perspectives_lib.models.heads import make_head
from perspectives_lib.models.packed import Packed
from perspectives_lib.models.towers import make_tower


class Pairs(NamedTuple):
    """Which annotator's label is wanted for which text of the batch, sorted by text."""

    text: np.ndarray
    annotator: np.ndarray


def _take(x: Tensor, rows: np.ndarray) -> Tensor:
    return x.index_select(0, torch.as_tensor(rows, device=x.device))


def _by_annotator(pairs: Pairs, compute: Callable[[int, np.ndarray], Tensor]) -> Tensor:
    """Call `compute(annotator, their texts)` for each one present, and restore the pairs' order."""
    parts = [compute(a, pairs.text[pairs.annotator == a]) for a in np.unique(pairs.annotator)]
    return _take(torch.cat(parts), pairs.annotator.argsort(kind="stable").argsort())


class Heads(nn.Module):
    """One encoder, and a head for each annotator. Majority and PerAnnotator have one."""

    def __init__(self, encoder: nn.Module, width: int, annotators: int, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.ModuleList(make_head(width, outputs) for _ in range(annotators))

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        vectors = self.encoder(texts)
        return _by_annotator(pairs, lambda a, own: self.heads[a](_take(vectors, own)))


class Recommender(nn.Module):
    """A text vector and a user vector, combined. Encoders are shared, private, or both."""

    def __init__(
        self,
        architecture: Architecture,
        new_encoder: Callable[[], nn.Module],
        width: int,
        annotators: int,
        outputs: int,
    ) -> None:
        super().__init__()
        self.tower, size = make_tower(architecture.user, annotators)
        self.combiner = make_combiner(architecture.combiner, 3 * size, outputs)
        readers = [
            nn.Sequential(new_encoder(), nn.Linear(width, size))
            for _ in range(architecture.encoders(annotators))
        ]
        self.shared = (
            readers.pop() if architecture.name == "ShareREC" or architecture.shared else None
        )
        self.private = nn.ModuleList(readers)

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        vectors = []
        if self.shared is not None:
            vectors.append(_take(self.shared(texts), pairs.text))
        if self.private:  # Each private encoder reads only the texts that its annotator needs.
            vectors.append(_by_annotator(pairs, lambda a, own: self.private[a](texts.select(own))))
        low, high = torch.minimum(vectors[0], vectors[-1]), torch.maximum(vectors[0], vectors[-1])
        user = self.tower(torch.as_tensor(pairs.annotator, device=low.device))
        return self.combiner(torch.cat([low, high, user], dim=1))


class AdapterRecommender(nn.Module):
    """SepREC in which each annotator's encoder is a shared, frozen one with their own adapter."""

    def __init__(
        self,
        architecture: Architecture,
        layer: nn.Module,
        width: int,
        annotators: int,
        outputs: int,
    ) -> None:
        super().__init__()
        self.tower, size = make_tower(architecture.user, annotators)
        self.combiner = make_combiner(architecture.combiner, 3 * size, outputs)
        self.layer, self.projection = layer, nn.Linear(width, size)

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        states, mask = (_take(x, pairs.text) for x in (texts.padded, texts.mask))
        annotator = torch.as_tensor(pairs.annotator, device=states.device)
        vector = self.projection(self.layer(states, mask, annotator))
        return self.combiner(torch.cat([vector, vector, self.tower(annotator)], dim=1))


def build_network(
    architecture: Architecture,
    model: Any,
    *,
    annotators: int,
    outputs: int,
    frozen: int = 0,
    vocabulary: Tensor | None = None,
) -> nn.Module:
    """A trainable network on copies of the pretrained `model`.

    Args:
        annotators: How many annotators it tells apart. Ignored where the architecture is blind.
        outputs: The number of classes, summed over tasks.
        frozen: How many bottom layers of the encoder do not train.
        vocabulary: The token ids that occur in training, if known.
    """
    width = model.config.hidden_size

    def new_encoder() -> nn.Module:
        return make_encoder(model, frozen, vocabulary)

    if architecture.adapter_rank:
        layer = AdaptedLayer(model, frozen, annotators, architecture.adapter_rank)
        return AdapterRecommender(architecture, layer, width, annotators, outputs)
    if architecture.name.endswith("REC"):
        return Recommender(architecture, new_encoder, width, annotators, outputs)
    return Heads(new_encoder(), width, 1 if architecture.blind else annotators, outputs)
