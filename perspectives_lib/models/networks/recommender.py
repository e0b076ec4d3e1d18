"""Networks that combine a text vector with a user vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from perspectives_lib.models.devices import to_device
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.model import Architecture
from perspectives_lib.models.networks.adapters import AdaptedLayer
from perspectives_lib.models.networks.combiners import make_combiner
from perspectives_lib.models.networks.heads import Pairs, by_annotator, take


class OneHot(nn.Module):
    """The annotator as a one-hot vector."""

    def __init__(self, annotators: int) -> None:
        super().__init__()
        self.annotators = annotators

    def forward(self, annotator: Tensor) -> Tensor:
        return functional.one_hot(annotator, self.annotators).float()


def make_tower(name: str, annotators: int) -> tuple[nn.Sequential, int]:
    """A tower and its output width: one-hot, then linear, dropout and activation per layer."""
    layers: list[nn.Module] = [OneHot(annotators)]
    if name == "OneHot":
        return nn.Sequential(*layers), annotators
    if name == "Simple":
        return nn.Sequential(*layers, nn.Linear(annotators, 25), nn.Dropout(0.2)), 25
    for inputs in (annotators, 50, 50):
        layers += [nn.Linear(inputs, 50), nn.Dropout(0.2), nn.ReLU()]
    return nn.Sequential(*layers), 50


class Recommender(nn.Module):
    """It has one encoder, which is `shared` by all annotators."""

    always_shared = True

    def __init__(
        self, architecture: Architecture, halves: Halves, annotators: int, outputs: int
    ) -> None:
        super().__init__()
        self.tower, size = make_tower(architecture.user, annotators)
        self.combiner = make_combiner(architecture.combiner, 3 * size, outputs)
        count = architecture.network.encoders(architecture, annotators)
        is_shared = self.always_shared or architecture.shared
        readers = [
            nn.Sequential(halves.upper(), nn.Linear(halves.width, size)) for _ in range(count)
        ]
        self.shared = readers.pop() if is_shared else None
        self.private = nn.ModuleList(readers)

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        vectors = []
        if self.shared is not None:
            vectors.append(take(self.shared(texts), pairs.text))
        if self.private:  # Each private encoder reads only the texts that its annotator needs.
            vectors.append(
                by_annotator(pairs, lambda who, rows: self.private[who](texts.select(rows)))
            )
        low, high = torch.minimum(vectors[0], vectors[-1]), torch.maximum(vectors[0], vectors[-1])
        user = self.tower(to_device(pairs.annotator, low.device))
        return self.combiner(torch.cat([low, high, user], dim=1))


class PrivateRecommender(Recommender):
    """It has a `private` encoder for each annotator, and a shared one only if asked."""

    always_shared = False


class AdapterRecommender(nn.Module):
    """Each annotator's encoder is a shared, frozen one with their own adapter."""

    def __init__(
        self, architecture: Architecture, halves: Halves, annotators: int, outputs: int
    ) -> None:
        super().__init__()
        layer = AdaptedLayer(halves.model, halves.frozen, annotators, architecture.adapter_rank)
        self.tower, size = make_tower(architecture.user, annotators)
        self.combiner = make_combiner(architecture.combiner, 3 * size, outputs)
        self.layer, self.projection = layer, nn.Linear(halves.width, size)

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        states, mask = (take(x, pairs.text) for x in (texts.padded, texts.mask))
        annotator = to_device(pairs.annotator, states.device)
        vector = self.projection(self.layer(states, mask, annotator))
        return self.combiner(torch.cat([vector, vector, self.tower(annotator)], dim=1))
