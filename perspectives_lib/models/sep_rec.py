"""A recommender with an encoder for each annotator (Heinisch et al. 2023)."""

from typing import TYPE_CHECKING, Any

from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import Model, NetworkModel
from perspectives_lib.models.sep_lora import SepLoRA

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class SepREC(NetworkModel):
    """Each annotator owns an encoder and a user vector. One combiner reads them all."""

    name = "SepREC"
    suits = range(2, 11)
    options = ("user", "combiner", "penalty", "shared")
    grows = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.recommender import Recommender

        return Recommender(
            architecture, halves, annotators, outputs, shared=architecture.shared, private=True
        )

    def variant(self, architecture: Architecture) -> Model:
        return SepLoRA() if architecture.adapter_rank else self

    def encoders(self, architecture: Architecture, annotators: int) -> int:
        return annotators + architecture.shared

    def readings(self, architecture: Architecture, annotators_per_item: float) -> float:
        return annotators_per_item + architecture.shared
