"""SepREC with low-rank adapters in place of whole encoders."""

from typing import TYPE_CHECKING, Any

from perspectives_lib.errors import InputError
from perspectives_lib.models.architecture import Architecture
from perspectives_lib.models.model import Model, NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves


class SepLoRA(NetworkModel):
    """Each annotator owns a user vector, and an adapter in the frozen encoder's top layer."""

    name = "SepLoRA"
    suits = range(11, 501)
    options = ("user", "combiner", "adapter_rank")
    grows = True

    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        from perspectives_lib.models.networks.recommender import AdapterRecommender

        return AdapterRecommender(architecture, halves, annotators, outputs)

    @property
    def architecture(self) -> Architecture:
        return Architecture("SepREC", adapter_rank=4)

    def variant(self, architecture: Architecture) -> Model:
        raise InputError('Describe SepLoRA as Architecture("SepREC", adapter_rank=4).')

    def trained_weights(self, architecture: Architecture, halves: "Halves", annotators: int) -> int:
        from perspectives_lib.models.networks.adapters import adapter_weights

        each = adapter_weights(halves.model.config, architecture.adapter_rank)
        return annotators * each + halves.width**2
