"""The pole of the spectrum that shares nothing."""

from typing import TYPE_CHECKING, Any

from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class PerAnnotator(NetworkModel):
    """Each annotator owns a whole model, which is trained on their labels alone."""

    name = "PerAnnotator"
    suits = range(2, 11)
    blind = True
    alone = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.heads import Heads

        return Heads(halves, 1, outputs)
