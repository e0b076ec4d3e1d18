"""A point on the spectrum, as plain data."""

from dataclasses import dataclass

from perspectives_lib.errors import InputError, check_choice, check_count

ARCHITECTURES = ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "Majority")
USER_TOWERS = ("OneHot", "Simple", "Complex")
COMBINERS = ("Simple", "Medium", "Complex", "DeepCross", "DeepCrossStacked")


@dataclass(frozen=True)
class Architecture:
    """Which parts of a model the annotators share.

    Attributes:
        name: One of `ARCHITECTURES`, which run from sharing nothing to sharing everything.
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
        check_choice("The architecture", self.name, ARCHITECTURES)
        check_choice("user", self.user, USER_TOWERS)
        check_choice("combiner", self.combiner, COMBINERS)
        check_choice("penalty_reduction", self.penalty_reduction, ("mean", "sum"))
        if self.name != "SepREC" and (self.penalty or self.shared):
            raise InputError(f"penalty and shared are options of SepREC, not of {self.name}.")
        check_count("adapter_rank", self.adapter_rank, least=0)
        if self.adapter_rank and (self.name != "SepREC" or self.penalty or self.shared):
            raise InputError("adapter_rank is an option of SepREC without penalty or shared.")
        if not self.name.endswith("REC") and self._parts:
            raise InputError(f"user and combiner are options of recommenders, not of {self.name}.")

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
    def blind(self) -> bool:
        """Whether one trained model gives every annotator the same prediction."""
        return self.name in ("Majority", "PerAnnotator")

    def encoders(self, annotators: int) -> int:
        """How many text encoders one trained model holds."""
        private = self.name == "SepREC" and not self.adapter_rank
        return annotators + self.shared if private else 1
