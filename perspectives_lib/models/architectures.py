"""The spectrum of Heinisch et al. 2023, and two more: what each annotator owns of a network.

Each imports its torch modules only when it is built.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from perspectives_lib.errors import InputError
from perspectives_lib.models.model import Architecture, Model, NetworkModel

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves

# From sharing nothing to sharing everything.
ARCHITECTURES = ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "Majority")


class _Network(NetworkModel):
    """`module` names a class in `networks/`, which takes the arguments of `build`."""

    module: str

    def build(self, *arguments: Any) -> Any:
        return resolve_name(f"{__package__}.networks.{self.module}")(*arguments)


class Majority(_Network):
    """One model learns each item's most frequent label, and gives it to everyone."""

    name = "Majority"
    suits = range(1, 10**9)
    slow = blind = learns_majority = True
    module = "heads:Heads"


class PerAnnotator(Majority):
    """Each annotator owns a whole model, which is trained on their labels alone."""

    name = "PerAnnotator"
    suits = range(2, 11)
    alone = True
    learns_majority = False


class SepHeads(_Network):
    """Each annotator owns a classification head (Davani et al. 2022)."""

    name = "SepHeads"
    suits = range(2, 51)
    slow = grows = True
    module = "heads:Heads"

    def trained_weights(self, architecture: Architecture, halves: "Halves", annotators: int) -> int:
        return halves.trained_weights() + annotators * halves.width**2


class ShareREC(_Network):
    """Each annotator owns a user vector, which a combiner joins with the text's."""

    name = "ShareREC"
    suits = range(2, 100_001)
    options = ("user", "combiner")
    slow = adapts = True
    module = "recommender:Recommender"


class SepREC(_Network):
    """Each annotator owns an encoder and a user vector. One combiner reads them all."""

    name = "SepREC"
    suits = range(2, 11)
    options = ("user", "combiner", "penalty", "shared")
    slow = grows = True
    module = "recommender:PrivateRecommender"

    def variant(self, architecture: Architecture) -> Model:
        return SepLoRA() if architecture.adapter_rank else self

    def encoders(self, architecture: Architecture, annotators: int) -> int:
        return annotators + 1 if architecture.shared else annotators

    def readings(self, architecture: Architecture, annotators_per_item: float) -> float:
        return annotators_per_item + 1 if architecture.shared else annotators_per_item


class SepToken(_Network):
    """Each annotator owns a token, which is added to the text. It is trained only when named."""

    name = "SepToken"
    module = "heads:TokenHead"

    def readings(self, architecture: Architecture, annotators_per_item: float) -> float:
        return annotators_per_item


class SepLoRA(_Network):
    """Each annotator owns a user vector, and an adapter in the frozen encoder's top layer."""

    name = "SepLoRA"
    suits = range(11, 501)
    options = ("user", "combiner", "adapter_rank")
    slow = grows = True
    module = "recommender:AdapterRecommender"

    @property
    def architecture(self) -> Architecture:
        return Architecture("SepREC", adapter_rank=4)

    def variant(self, architecture: Architecture) -> Model:
        raise InputError('Describe SepLoRA as Architecture("SepREC", adapter_rank=4).')

    def trained_weights(self, architecture: Architecture, halves: "Halves", annotators: int) -> int:
        from perspectives_lib.models.networks.adapters import adapter_weights

        each = adapter_weights(halves.model.config, architecture.adapter_rank)
        return annotators * each + halves.width**2
