"""All that decides a training run, and its key."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any

from perspectives_lib.data.annotations import TIE_RULES
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.models import Architecture
from perspectives_lib.training.hook_names import HOOK_FIELDS, StoredName, note_named, resolve

PRECISIONS = ("auto", "fp32", "bf16")


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """One training run. A hook names an importable function, as "package.module:function".

    Attributes:
        dataset: A short name, which is also the run's folder in the store.
        checksum: The `checksum` of the annotations.
        also_read: A hash of what the model reads of them that `checksum` leaves out.
        encoder: A Hugging Face name or folder, "random:tiny" or "random:base".
        encoder_digest: A hash of the encoder's files, if it is a folder.
        annotator: Whose labels a PerAnnotator run learns.
        held_out: An annotator whose labels an annotator-aware run does not train on.
        trainable_layers: How many top layers train. None trains all, and the embeddings.
        text_pairs: Encode a text's first part and its rest as the encoder's own kind of pair. The
            study joins them with a separator token, as its paper does.
        max_steps: Stop each epoch after this many steps, for a shortened run.
        class_weights: Balance the classes for each annotator and task.
        ties: How a majority label is chosen in a tie: see `Annotations.majority`.
        by_tag: Learn many different sets of labels as one yes or no for each tag.
        precision: "auto" is bf16 on a GPU that has it and else fp32. Records hold the choice.
        loss: A hook in place of `training.loss.annotator_mean`.
        batching: A hook in place of `training.examples.shuffled`.
        head_init: A hook that is called with the new network, and changes it in place.
        decoder: A hook in place of `training.record.argmax`.
        finish: A hook that is called with the trained `Learner`. It returns further test logits,
            by name, for the record.
        recipe: The `recipe` of the model.
    """

    dataset: str
    checksum: str
    also_read: str | None = None
    encoder: str
    encoder_digest: str | None = None
    architecture: Architecture
    seed: int
    epochs: int
    learning_rate: float
    batch_size: int = 8
    annotator: str | None = None
    held_out: str | None = None
    trainable_layers: int | None = None
    max_length: int = 512
    text_pairs: bool = False
    max_steps: int | None = None
    class_weights: bool = True
    ties: str = "lowest"
    by_tag: bool = False
    precision: str = "auto"
    loss: str | None = None
    batching: str | None = None
    head_init: str | None = None
    decoder: str | None = None
    finish: str | None = None
    recipe: int = 1

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.dataset):
            raise InputError(f"dataset may hold letters, digits and . _ -; got {self.dataset!r}.")
        for name, least in {"seed": 0, "epochs": 1, "batch_size": 1, "max_length": 3}.items():
            check_count(name, getattr(self, name), least=least)
        if self.max_steps is not None:
            check_count("max_steps", self.max_steps)
        if not isinstance(self.learning_rate, int | float) or not self.learning_rate > 0:
            raise InputError(
                f"learning_rate must be a positive number; got {self.learning_rate!r}."
            )
        check_choice("precision", self.precision, PRECISIONS)
        check_choice("ties", self.ties, TIE_RULES)
        if self.architecture.model.alone != (self.annotator is not None):
            raise InputError("A PerAnnotator run names its annotator, and no other run does.")
        if self.held_out is not None and self.architecture.blind:
            raise InputError(f"held_out needs a model of all annotators, not {self.architecture}.")
        for path in self._hooks():
            note_named(path)

    def _hooks(self) -> list[str]:
        return [path for name in HOOK_FIELDS if (path := getattr(self, name))]

    def __str__(self) -> str:
        who = f" {self.annotator}" if self.annotator else ""
        who += f" without {self.held_out}" if self.held_out else ""
        changes = "".join(f" +{path.partition(':')[2]}" for path in self._hooks())
        settings = f"rate {self.learning_rate:g}, batch {self.batch_size}, seed {self.seed}"
        return f"{self.dataset} {self.architecture}{who}{changes}, {settings}"

    @property
    def key(self) -> str:
        """A hash of the spec. Options at their defaults stay out, so new options keep old keys."""
        content = _chosen(self) | {
            "architecture": _chosen(self.architecture),
            "recipe": self.recipe,
        }
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def single_threaded(self) -> bool:
        """Whether the run keeps to one CPU thread, and so gives the same record on any worker.

        With one trained layer a step is bound by memory, and more threads gain almost nothing.
        """
        return self.trainable_layers in (0, 1)

    def hook(self, name: str, default: Callable[..., Any]) -> Callable[..., Any]:
        """The function that the field `name` names, or else `default`."""
        path = getattr(self, name)
        return default if path is None else resolve(name, path)

    def to_dict(self) -> dict[str, Any]:
        """The spec as JSON values."""
        return asdict(self)

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "RunSpec":
        """The inverse of `to_dict`."""
        content = content | {"architecture": Architecture(**content["architecture"])}
        return cls(**content)

    @classmethod
    def from_stored(cls, content: dict[str, Any]) -> "RunSpec":
        """As `from_dict`, for a file's content, whose hooks are not trusted."""
        named = [name for name in HOOK_FIELDS if content.get(name) is not None]
        return cls.from_dict(content | {name: StoredName(content[name]) for name in named})


def _chosen(spec: RunSpec | Architecture) -> dict[str, Any]:
    """The fields that differ from their defaults, with 1 and 1.0 spelled alike."""
    values = {field: getattr(spec, field.name) for field in fields(spec)}
    return {
        field.name: float(value) if field.type is float else value
        for field, value in values.items()
        if value != field.default
    }
