"""What a model is: either a network on an encoder, or anything else that learns some arrays."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.models.architecture import Architecture

if TYPE_CHECKING:
    from perspectives_lib.models.encoders.halves import Halves
    from perspectives_lib.training.context import Context

Arrays = dict[str, np.ndarray]
Texts = Sequence[Sequence[str]]


class Model:
    """What every kind of model says of itself. Subclass `ArrayModel` or `NetworkModel`.

    Attributes:
        name: How users, run specs and saved models refer to it.
        suits: The numbers of annotators for which `compare` trains it unasked.
        options: The fields of `Architecture` that it takes.
        blind: Whether one run gives every annotator the same prediction.
        alone: Whether each annotator has a run of their own.
        balanced: Whether it is trained as if each annotator's classes were equally common.
        uses_encoder: Whether it loads the spec's encoder, which a sweep then checks first.
        adapts: Whether a new annotator can be added to a fitted model.
        seeded: Whether another seed gives another fit.
        recipe: Raise it when the model changes, so that its stored runs are trained again.
    """

    name: str
    suits = range(0)
    options: tuple[str, ...] = ()
    blind = False
    alone = False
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

    def targets(self, data: Annotations) -> Annotations:
        """The labels that it learns from."""
        return data

    def label_counts(self, counts: np.ndarray) -> np.ndarray:
        """The class counts that `balanced` training evened out, from each annotator's own."""
        return counts


class ArrayModel(Model, ABC):
    """A model that trains itself, such as one from scikit-learn."""

    @abstractmethod
    def fit(self, data: Annotations, context: "Context") -> Arrays:
        """Learn from the training labels. The arrays are all that is kept of the model.

        An array "power" has a number for each task. A label is then chosen after dividing the
        probabilities by the annotator's class counts to that power, which favours rare labels.
        """

    @abstractmethod
    def logits(
        self, arrays: Arrays, texts: Texts, annotators: np.ndarray, context: "Context"
    ) -> np.ndarray:
        """A row for each text and the annotator beside it, with each task's classes side by side.

        A text is a tuple of its parts. Annotators are positions in the training data's.
        """

    def with_newcomers(
        self, arrays: Arrays, people: pd.DataFrame, labels: Annotations | None, context: "Context"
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
