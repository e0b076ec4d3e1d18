"""What a model is, the options that describe one, and the names that models are known by."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice, check_count

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves

Arrays = dict[str, np.ndarray]
Texts = Sequence[Sequence[str]]

USER_TOWERS = ("OneHot", "Simple", "Complex")
COMBINERS = ("Simple", "Medium", "Complex", "DeepCross", "DeepCrossStacked")
MODELS: dict[str, "Model"] = {}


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
        dial: SepScale's, from one shared reading of the text at 0 to each annotator's own at 1.
            None chooses it by cross-validation, as the model does when it is asked for by name.
    """

    name: str
    user: str = "Complex"
    combiner: str = "DeepCross"
    penalty: float = 0.0
    penalty_reduction: str = "mean"
    shared: bool = False
    adapter_rank: int = 0
    dial: float | None = 0.0

    def __post_init__(self) -> None:
        check_choice("user", self.user, USER_TOWERS)
        check_choice("combiner", self.combiner, COMBINERS)
        check_choice("penalty_reduction", self.penalty_reduction, ("mean", "sum"))
        check_count("adapter_rank", self.adapter_rank, least=0)
        if self.dial is not None:
            if not (isinstance(self.dial, int | float) and 0 <= self.dial <= 1):
                raise InputError(f"dial must be from 0 to 1, or None; got {self.dial!r}.")
            object.__setattr__(self, "dial", float(self.dial))  # 1 and 1.0 are one key.
        model = self.model
        for option in ("user", "combiner", "penalty", "shared", "adapter_rank", "dial"):
            chosen = getattr(self, option) != getattr(Architecture, option)
            if chosen and option not in model.options:
                owners = [name for name, one in MODELS.items() if option in one.options]
                raise InputError(f"{option} is an option of {', '.join(owners)}, not {model.name}.")

    def __str__(self) -> str:
        words = [self.name]
        if (self.user, self.combiner) != (Architecture.user, Architecture.combiner):
            words.append(f"{self.user}/{self.combiner}")
        if self.penalty:
            words.append(f"λ={self.penalty:g}")
        if self.penalty and self.penalty_reduction == "sum":
            words.append("(sum)")
        if self.adapter_rank:
            words.append(f"rank {self.adapter_rank}")
        if self.shared:
            words.append("+shared")
        if "dial" in self.model.options and self.dial is not None:
            words.append(f"dial={self.dial:g}")
        return " ".join(words)

    @property
    def model(self) -> "Model":
        """The model that this describes."""
        return find(self.name).variant(self)

    @property
    def network(self) -> "NetworkModel":
        """The same, where it is known to be a network."""
        return cast("NetworkModel", self.model)


class Model:
    """What every kind of model says of itself. Subclass `ArrayModel` or `NetworkModel`.

    Attributes:
        name: How users, run specs and saved models refer to it.
        suits: The numbers of annotators for which `compare` trains it without naming it.
        slow: Whether `compare` then still waits to be asked for all models.
        options: The fields of `Architecture` that it takes.
        blind: Whether one run gives every annotator the same prediction.
        alone: Whether each annotator has a run of their own.
        learns_majority: Whether it learns each item's most frequent label, in place of all labels.
        balanced: Whether it is trained as if each annotator's classes were equally common.
        uses_encoder: Whether it loads the spec's encoder, which a sweep then checks first.
        adapts: Whether a new annotator can be added to a fitted model.
        seeded: Whether another seed gives another fit.
        recipe: Raise it when the model changes, so that its stored runs are trained again.
    """

    name: str
    suits = range(0)
    slow = False
    options: tuple[str, ...] = ()
    blind = False
    alone = False
    learns_majority = False
    balanced = False
    uses_encoder = False
    adapts = False
    seeded = True
    recipe = 1

    @property
    def architecture(self) -> Architecture:
        """The model with its default options."""
        return Architecture(self.name)

    def variant(self, architecture: Architecture) -> "Model":
        """The model that an architecture of this name describes."""
        return self

    def also_reads(self, data: Annotations) -> object:
        """What it learns from besides texts and labels, as JSON values. A run's key covers it."""
        return None


class Context(Protocol):
    """What an `ArrayModel` is given besides the data: its tasks, and a frozen encoder."""

    classes: dict[str, tuple[str, ...]]
    levels: dict[str, str]

    def features(self, texts: Texts) -> np.ndarray:
        """A row for each text: see `encoders.features`."""


class ArrayModel(Model, ABC):
    """A model that trains itself, such as one from scikit-learn."""

    @abstractmethod
    def fit(self, data: Annotations, context: Context) -> Arrays:
        """Learn from the training labels. The arrays are all that is kept of the model.

        An array "power" has a number for each task. A label is then chosen after dividing the
        probabilities by the annotator's class counts to that power, which favours rare labels.
        Where an array "alike" is true for the task, those are everyone's counts.
        """

    def measures(self, arrays: Arrays, data: Annotations) -> dict[str, Any]:
        """What a run's record keeps of the arrays, as JSON values."""
        return {
            f"{name} {task}": value.item()
            for name in ("power", "alike")
            for task, value in zip(data.classes, arrays.get(name, []), strict=False)
        }

    @abstractmethod
    def logits(
        self, arrays: Arrays, texts: Texts, annotators: np.ndarray, context: Context
    ) -> np.ndarray:
        """A row for each text and the annotator beside it, with each task's classes side by side.

        A text is a tuple of its parts. Annotators are positions in the training data's.
        """

    def with_newcomers(
        self, arrays: Arrays, people: pd.DataFrame, labels: Annotations | None, context: Context
    ) -> Arrays:
        """If it `adapts`: the arrays with further `people`, from attributes and any labels."""
        raise NotImplementedError


class NetworkModel(Model, ABC):
    """A torch network on a pretrained encoder, which the training loop trains.

    `grows` says whether it takes much more memory with each annotator.
    """

    balanced = True
    uses_encoder = True
    grows = False

    @abstractmethod
    def build(
        self, architecture: Architecture, halves: "Halves", annotators: int, outputs: int
    ) -> Any:
        """A new network. `outputs` is the number of classes, summed over tasks."""

    def encoders(self, architecture: Architecture, annotators: int) -> int:
        """How many text encoders the network holds."""
        return 1

    def readings(self, architecture: Architecture, annotators_per_item: float) -> float:
        """How many times a step encodes each text."""
        return 1

    def trained_weights(self, architecture: Architecture, halves: "Halves", annotators: int) -> int:
        """Roughly how many weights train."""
        return self.encoders(architecture, annotators) * halves.trained_weights() + halves.width**2


def register(model: Model) -> None:
    """Make a model known by its name, to `compare`, the estimator and saved models."""
    taken = MODELS.get(model.name)
    if type(taken).__module__.startswith("perspectives_lib.") and type(taken) is not type(model):
        raise InputError(f"{model.name} is one of the package's models. Choose another name.")
    MODELS[model.name] = model


def find(name: str) -> Model:
    """A registered model, or one that an installed package offers under that name."""
    if name not in MODELS:
        for offer in entry_points(group="perspectives.models", name=name):
            register(offer.load()())
    if name not in MODELS:
        raise InputError(
            f"A model must be one of {', '.join(MODELS)}; got {name!r}. "
            "To use your own, first pass it to perspectives_lib.models.register."
        )
    return MODELS[name]
