"""The pole of the spectrum that shares everything."""

from typing import TYPE_CHECKING, Any

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class Majority(NetworkModel):
    """One model learns each item's most frequent label, and gives it to everyone."""

    name = "Majority"
    suits = range(1, 10**9)
    blind = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.heads import Heads

        return Heads(halves, 1, outputs)

    def targets(self, data: Annotations) -> Annotations:
        return data.majority("lowest")

    def label_counts(self, counts: np.ndarray) -> np.ndarray:
        return np.broadcast_to(counts.sum(axis=0), counts.shape)
