"""A model with its options, as plain data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.models import registry

if TYPE_CHECKING:
    from perspectives_lib.models.model import Model, NetworkModel

# The spectrum of Heinisch et al. 2023, from sharing nothing to sharing everything.
ARCHITECTURES = ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "Majority")
USER_TOWERS = ("OneHot", "Simple", "Complex")
COMBINERS = ("Simple", "Medium", "Complex", "DeepCross", "DeepCrossStacked")


@dataclass(frozen=True)
class Architecture:
    """Which parts of a model the annotators share.

    >>> print(Architecture("SepREC", penalty=0.1, shared=True))
    SepREC λ=0.1 +shared

    Attributes:
        name: One of `ARCHITECTURES`, or the name of another registered model.
        user: A recommender's user tower: OneHot, Simple or Complex.
        combiner: A recommender's combiner: Simple, Medium, Complex, DeepCross (parallel) or
            DeepCrossStacked.
        penalty: SepREC's λ, the weight of the squared distance between its encoders.
        penalty_reduction: Whether that distance is a "mean" or a "sum" over weights.
        shared: Give SepREC one more encoder, common to all annotators.
        adapter_rank: If not 0, SepREC keeps one frozen encoder, and gives each annotator an
            adapter of this rank in its top layer.
    """

    name: str
    user: str = "Complex"
    combiner: str = "DeepCross"
    penalty: float = 0.0
    penalty_reduction: str = "mean"
    shared: bool = False
    adapter_rank: int = 0

    def __post_init__(self) -> None:
        check_choice("user", self.user, USER_TOWERS)
        check_choice("combiner", self.combiner, COMBINERS)
        check_choice("penalty_reduction", self.penalty_reduction, ("mean", "sum"))
        check_count("adapter_rank", self.adapter_rank, least=0)
        model = self.model
        for option in ("user", "combiner", "penalty", "shared", "adapter_rank"):
            chosen = getattr(self, option) != getattr(Architecture, option)
            if chosen and option not in model.options:
                owners = [name for name, one in registry.MODELS.items() if option in one.options]
                raise InputError(f"{option} is an option of {', '.join(owners)}, not {model.name}.")

    def __str__(self) -> str:
        total = " (sum)" if self.penalty_reduction == "sum" else ""
        penalty = f" λ={self.penalty:g}{total}" if self.penalty else ""
        rank = f" rank {self.adapter_rank}" if self.adapter_rank else ""
        return self.name + self._parts + penalty + rank + (" +shared" if self.shared else "")

    @property
    def _parts(self) -> str:
        parts = f" {self.user}/{self.combiner}"
        return "" if parts == " Complex/DeepCross" else parts

    @property
    def model(self) -> "Model":
        """The model that this describes."""
        return registry.find(self.name).variant(self)

    @property
    def network(self) -> "NetworkModel":
        """The same, where it is known to be a network."""
        return cast("NetworkModel", self.model)

    @property
    def blind(self) -> bool:
        """Whether one trained model gives every annotator the same prediction."""
        return self.model.blind

    def encoders(self, annotators: int) -> int:
        """How many text encoders one trained network holds."""
        return self.network.encoders(self, annotators)
