"""One encoder with a head for each annotator (Davani et al. 2022)."""

from typing import TYPE_CHECKING, Any

from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class SepHeads(NetworkModel):
    """Each annotator owns a classification head."""

    name = "SepHeads"
    suits = range(2, 51)
    grows = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.heads import Heads

        return Heads(halves, annotators, outputs)

    def trained_weights(self, architecture: Architecture, halves: "Halves", annotators: int) -> int:
        return halves.trained_weights() + annotators * halves.width**2
