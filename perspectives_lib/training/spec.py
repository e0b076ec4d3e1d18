"""All that decides a training run, its key, and the hooks that it may call.

Results get passed around, so a stored file cannot choose any code.
"""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any

from perspectives_lib.data.annotations import TIE_RULES
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.models import Architecture

HOOK_FIELDS = ("loss", "batching", "head_init", "decoder", "finish")
_PACKAGE_HOOKS = {
    "training.examples": "shuffled one_annotator_a_batch",
    "training.loss": "annotator_mean",
    "training.record": "argmax",
    "studies.bias.batches": "one_topic_a_batch",
    "studies.spectrum.ablations": "across_tasks",
    "studies.spectrum.hooks": (
        "first_example_only wide_heads activated_logits divided_by_weights blind bias_only "
        "item_mean adapt_to_held_out"
    ),
}
# Whole names: a prefix would also admit whatever a module imports, as in "files:os.system".
OWN_HOOKS = frozenset(
    f"perspectives_lib.{module}:{name}"
    for module, names in _PACKAGE_HOOKS.items()
    for name in names.split()
)
# Stored keys hash a hook's name, so one that has moved keeps it.
MOVED_HOOKS = {
    "perspectives_lib.studies.bias.batches:one_topic_a_batch": (
        "perspectives_lib.training.examples:one_annotator_a_batch"
    )
}
_named_by_the_program: set[str] = set()
PRECISIONS = ("auto", "fp32", "bf16")


class StoredName(str):
    """A hook's name as a file gave it. It stays marked in every copy of its spec."""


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
        if self.held_out is not None and self.architecture.model.blind:
            raise InputError(f"held_out needs a model of all annotators, not {self.architecture}.")
        for path in self._hooks():
            if not isinstance(path, StoredName):
                _named_by_the_program.add(path)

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
        if (path := getattr(self, name)) is None:
            return default
        if isinstance(path, StoredName) and path not in OWN_HOOKS | _named_by_the_program:
            raise InputError(
                f"A stored run names the {name} hook {path!r}, which is not part of perspectives, "
                f"so it is not run. If you trust it, first make a RunSpec with {name}={path!r}."
            )
        try:
            return resolve_name(MOVED_HOOKS.get(path, path))
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"The {name} hook {path!r} cannot be imported: {error}.") from None

    @classmethod
    def from_stored(cls, content: dict[str, Any]) -> "RunSpec":
        """The inverse of `dataclasses.asdict`, for a file's content. Its hooks are not trusted."""
        named = [name for name in HOOK_FIELDS if content.get(name) is not None]
        content = content | {name: StoredName(content[name]) for name in named}
        content["architecture"] = Architecture(**content["architecture"])
        return cls(**content)


def _chosen(spec: RunSpec | Architecture) -> dict[str, Any]:
    """The fields that differ from their defaults, with 1 and 1.0 spelled alike."""
    values = {field: getattr(spec, field.name) for field in fields(spec)}
    return {
        field.name: float(value) if field.type is float else value
        for field, value in values.items()
        if value != field.default
    }
