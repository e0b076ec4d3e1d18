"""What a fitted model is, as plain data, and its stored form."""

import hashlib
import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.training import RunSpec
from perspectives_lib.training.record import NewerFormatError

FORMAT = 1


@dataclass(frozen=True)
class Fitted:
    """Only trained weights are kept. The frozen ones are loaded by the encoder's name.

    Attributes:
        annotators: Those with training labels, and after them the `newcomers` adapted to.
        classes: Each task's labels, in the type that they were given in.
        counts: For each annotator, their training labels by class, the tasks side by side.
        fingerprint: A hash of a sample of the pretrained weights.
        arrays: "RUN/NAME" for each trained weight, "RUN/vocabulary", and for each newcomer
            "newcomer/POSITION/user" and "newcomer/POSITION/bias".
    """

    specs: list[RunSpec]
    annotators: list[str]
    newcomers: int
    classes: dict[str, list[Any]]
    text: list[str]
    counts: list[list[int]]
    fingerprint: str
    arrays: dict[str, np.ndarray]

    @property
    def trained(self) -> int:
        """How many annotators the networks were trained on."""
        return len(self.annotators) - self.newcomers

    def by_task(self, values: np.ndarray) -> list[np.ndarray]:
        """Split an array whose last axis holds the tasks' classes side by side."""
        return np.split(values, np.cumsum([len(c) for c in self.classes.values()])[:-1], axis=-1)


def save(fitted: Fitted, parameters: dict[str, Any], folder: Path) -> None:
    """Write `weights.safetensors` and `model.json`, which holds the weights' checksum."""
    weights = safetensors.numpy.save(fitted.arrays)
    about = {part.name: getattr(fitted, part.name) for part in fields(fitted)}
    del about["arrays"]
    about["specs"] = [spec.to_dict() for spec in fitted.specs]
    digest = hashlib.sha256(weights).hexdigest()
    content = {"format": FORMAT, "parameters": parameters, "sha256": digest, "fitted": about}
    with atomic(folder / "model.json") as first, atomic(folder / "weights.safetensors") as second:
        first.write_text(json.dumps(content, indent=1), encoding="utf-8")
        second.write_bytes(weights)


def load(folder: Path) -> tuple[Fitted, dict[str, Any]]:
    """The inverse of `save`. The folder that `compare` wrote will do, too."""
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
        return Fitted(**about), content["parameters"]
    except NewerFormatError:
        raise
    except OSError as error:
        raise InputError(
            f"{folder} holds no saved model ({Path(error.filename).name}: {error.strerror}). "
            "Pass the --out folder of `perspectives compare`."
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Save it again.") from None
