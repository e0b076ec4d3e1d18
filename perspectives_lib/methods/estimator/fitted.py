"""What a fitted model is, as plain data, and its stored form."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.models.model import Architecture, Arrays, Model
from perspectives_lib.training import RunSpec
from perspectives_lib.training.predictions import Decoding, Outputs, class_counts
from perspectives_lib.training.record import NewerFormatError
from perspectives_lib.training.run import Trained

# Versions 2 and 3 added parameters and fields. Their defaults are what version 1 did.
FORMAT = 3


@dataclass(frozen=True)
class Fitted:
    """Only trained weights are kept. The frozen ones are loaded by the encoder's name.

    Attributes:
        annotators: Those with training labels, and after them the `newcomers` adapted to.
        classes: Each learnt task's labels, in the type that they were given in.
        counts: For each annotator, their training labels by class, the tasks side by side.
        fingerprint: A hash of a sample of the pretrained weights.
        arrays: "RUN/NAME" for each trained weight, "RUN/vocabulary", and for each newcomer
            "newcomer/POSITION/user" and "newcomer/POSITION/bias".
        levels: Each task's kind of scale. Version 1 has none, and its tasks are nominal.
        tags: Those of each task that was learnt as one task a tag.
    """

    specs: list[RunSpec]
    annotators: list[str]
    newcomers: int
    classes: dict[str, list[Any]]
    text: list[str]
    counts: list[list[int]]
    fingerprint: str
    arrays: Arrays
    levels: dict[str, str] = field(default_factory=dict)
    tags: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_runs(cls, runs: Sequence[Trained], training: Annotations) -> "Fitted":
        """The model that some runs make together, given the labels that they were trained on."""
        tags, training = training.tags, training.by_tag()
        arrays = {
            f"{position}/{name}": array
            for position, run in enumerate(runs)
            for name, array in run.arrays.items()
        }
        return cls(
            specs=[run.record.spec for run in runs],
            annotators=training.annotators,
            newcomers=0,
            classes={task: list(names) for task, names in training.classes.items()},
            text=list(training.text),
            counts=class_counts(training).tolist(),
            fingerprint=runs[0].record.packages.get("encoder_fingerprint", ""),
            arrays=arrays,
            levels=training.levels,
            tags=tags,
        )

    @property
    def model(self) -> Model:
        """The kind of model."""
        return self.specs[0].architecture.model

    @property
    def trained(self) -> int:
        """How many annotators it was trained on."""
        return len(self.annotators) - self.newcomers

    @property
    def class_names(self) -> dict[str, tuple[str, ...]]:
        """The classes as `Annotations` spell them."""
        return {task: tuple(map(as_text, names)) for task, names in self.classes.items()}

    @property
    def decoding(self) -> Decoding:
        """How its logits become probabilities and labels."""
        powers, alike = (list(self.arrays.get(f"0/{name}", [])) for name in ("power", "alike"))
        counts = np.array(self.counts)
        return Decoding(self.specs[0], self.classes, counts, self.trained, powers, alike)

    @property
    def outputs(self) -> Outputs:
        """How its learnt tasks become the user's."""
        return Outputs(self.classes, self.tags)

    def with_newcomers(
        self, names: list[str], labels: Annotations | None, arrays: Arrays
    ) -> "Fitted":
        """With further annotators, their labels if they have any, and the arrays that change."""
        counts = np.zeros((len(names), len(self.counts[0])), int)
        if labels:
            counts = class_counts(labels)
        return replace(
            self,
            annotators=self.annotators + names,
            newcomers=self.newcomers + len(names),
            counts=self.counts + counts.tolist(),
            arrays=self.arrays | arrays,
        )

    def arrays_of(self, owner: int | str) -> Arrays:
        """The arrays of a run, or of "newcomer/POSITION", under their own names."""
        prefix = f"{owner}/"
        names = (name for name in self.arrays if name.startswith(prefix))
        return {name.removeprefix(prefix): self.arrays[name] for name in names}


def save(fitted: Fitted, parameters: dict[str, Any], folder: Path) -> None:
    """Write `weights.safetensors` and `model.json`, which holds the weights' checksum."""
    weights = safetensors.numpy.save(fitted.arrays)
    about = {part.name: getattr(fitted, part.name) for part in fields(fitted)}
    del about["arrays"]
    about["specs"] = list(map(asdict, fitted.specs))
    digest = hashlib.sha256(weights).hexdigest()
    content = {"format": FORMAT, "parameters": parameters, "sha256": digest, "fitted": about}
    with atomic(folder / "model.json") as first, atomic(folder / "weights.safetensors") as second:
        first.write_text(json.dumps(content, indent=1), encoding="utf-8")
        second.write_bytes(weights)


def load(folder: Path, estimator: Callable[..., Any]) -> Any:
    """The `estimator` that was saved. The folder that `compare` wrote will do, too."""
    folder = folder / "model" if (folder / "model/model.json").exists() else folder
    try:
        content = json.loads((folder / "model.json").read_bytes())
        if content["format"] > FORMAT:
            raise NewerFormatError(
                f"{folder} has format {content['format']}. Upgrade perspectives."
            )
        weights = (folder / "weights.safetensors").read_bytes()
        if hashlib.sha256(weights).hexdigest() != content["sha256"]:
            raise ValueError("weights.safetensors has the wrong checksum")
        specs = [RunSpec.from_stored(spec) for spec in content["fitted"]["specs"]]
        about = content["fitted"] | {"specs": specs, "arrays": safetensors.numpy.load(weights)}
        fitted, parameters = Fitted(**about), content["parameters"]
        if content["format"] < 3 and "ordinal" in fitted.levels.values():
            # These chose a nominal label unless they were given a level.
            parameters["level"] = parameters.get("level") or "nominal"
        if isinstance(parameters["model"], dict):
            parameters["model"] = Architecture(**parameters["model"])
        model = estimator(**parameters)
        model.fitted_ = fitted
        return model
    except InputError:  # A newer format, or a model that is not registered.
        raise
    except OSError as error:
        raise InputError(
            f"{folder} holds no saved model ({Path(error.filename).name}: {error.strerror}). "
            "Pass the --out folder of `perspectives compare`."
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Save it again.") from None
