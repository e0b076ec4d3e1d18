"""From a model's logits to how likely each label is, and to the label that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import distances
from perspectives_lib.training.population import as_logits, softmax
from perspectives_lib.training.record import by_task
from perspectives_lib.training.spec import RunSpec


class Probabilities(NamedTuple):
    """The model's `own` probabilities, and `natural` ones, with any class balancing undone."""

    own: np.ndarray
    natural: np.ndarray


@dataclass
class Decoding:
    """What decides a fitted model's labels, besides its logits.

    Attributes:
        counts: Each annotator's training labels by class. The first `trained` were trained on.
        powers: For each task, how far to favour rare labels: see `ArrayModel.fit`.
    """

    spec: RunSpec
    classes: Mapping[str, Sequence[Any]]
    counts: np.ndarray
    trained: int
    powers: Sequence[float]

    @cached_property
    def _log_counts(self) -> np.ndarray:
        """Smoothed by one label that is spread like everyone's. The last row is the population."""
        everyone = by_task(self.counts[: self.trained].sum(axis=0) + 1, self.classes)
        one_label = np.hstack([task / task.sum() for task in everyone])
        own = self.spec.architecture.model.label_counts(self.counts)
        return np.log(np.vstack([own + one_label, one_label]))

    def probabilities(self, logits: np.ndarray, who: np.ndarray) -> Probabilities:
        """Balancing is undone by multiplying by how often the annotator gives each label."""
        own = softmax(logits, self.classes)
        if not (self.spec.architecture.model.balanced and self.spec.class_weights):
            return Probabilities(own, own)
        return Probabilities(own, softmax(logits + self._log_counts[who], self.classes))

    def labels(
        self, found: Probabilities, who: np.ndarray, levels: Mapping[str, str]
    ) -> list[np.ndarray]:
        """Each task's class positions. Ties go to the lowest.

        At the nominal level this is the most probable class, with rare ones favoured. At others it
        is the class with the least expected distance, which on a scale is the median.
        """
        arrays = as_logits(found.own), found.natural, self._log_counts[who]
        tasks = zip(self.classes, *(by_task(one, self.classes) for one in arrays), strict=True)
        chosen = []
        for position, (task, own, natural, log_counts) in enumerate(tasks):
            if levels[task] == "nominal":
                power = self.powers[position] if len(self.powers) and self.spec.class_weights else 0
                chosen.append((own - power * log_counts).argmax(axis=1))
            else:
                chosen.append(
                    (natural @ distances(self.classes[task], levels[task])).argmin(axis=1)
                )
        return chosen


def class_counts(data: Annotations) -> np.ndarray:
    """Each annotator's labels by class, the tasks side by side."""
    codes, starts = data.codes(), np.cumsum([0, *map(len, data.classes.values())])
    counts = np.zeros((len(data.annotators), starts[-1]), int)
    np.add.at(counts, (codes["annotator"], starts[codes["task"]] + codes["label"]), 1)
    return counts


def named(kind: str, classes: Sequence[object], values: np.ndarray) -> dict[str, np.ndarray]:
    """One column a class, named as in "p(yes)"."""
    return {f"{kind}({name})": column for name, column in zip(classes, values.T, strict=True)}
