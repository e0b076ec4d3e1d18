"""A recommender with one encoder for everyone (Heinisch et al. 2023)."""

from typing import TYPE_CHECKING, Any

from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class ShareREC(NetworkModel):
    """Each annotator owns a user vector, which a combiner joins with the text's."""

    name = "ShareREC"
    suits = range(2, 100_001)
    options = ("user", "combiner")
    adapts = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.recommender import Recommender

        return Recommender(architecture, halves, annotators, outputs, shared=True, private=False)
