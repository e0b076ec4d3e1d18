"""What a run leaves behind: predictions and counts, never weights, texts or human labels."""

import gzip
import json
from collections.abc import Callable, Mapping, Sized
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from perspectives_lib.errors import InputError
from perspectives_lib.training.spec import RunSpec

# Versions 2 and 3 added fields to the spec. Their defaults are what version 1 did.
FORMAT = 3
Decoder = Callable[[list[np.ndarray]], list[np.ndarray]]


def argmax(logits: list[np.ndarray]) -> list[np.ndarray]:
    """From each task's `(rows, classes)` logits to its class positions. Ties go to the lowest."""
    return [task.argmax(axis=1) for task in logits]


def by_task(values: np.ndarray, classes: Mapping[str, Sized]) -> list[np.ndarray]:
    """Split an array whose last axis holds the tasks' classes side by side."""
    ends = np.cumsum([len(names) for names in classes.values()])
    return np.split(values, ends[:-1], axis=-1)


def softmax(logits: np.ndarray, classes: Mapping[str, Sized]) -> np.ndarray:
    """Probabilities that sum to one within each task."""
    tasks = [special.softmax(task, axis=-1) for task in by_task(logits, classes)]
    return np.concatenate(tasks, axis=-1)


def as_logits(probabilities: np.ndarray) -> np.ndarray:
    """Finite logits that give these probabilities."""
    return np.log(probabilities.clip(min=1e-12))


@dataclass
class Record:
    """One finished run. Two records are equal when their specs and logits are.

    Attributes:
        logits: For dev and test, parallel lists `item`, `annotator` and `values` (three decimals,
            the tasks side by side). `annotator` is None where the model is blind to them.
            Someone without training labels has the logarithm of everyone's mean probabilities.
        confusion: `[split][task][annotator]` counts, true classes in rows.
        curve: Each epoch's mean training `loss`, and its annotator-average `dev_f1` by task
            if dev was scored then.
        measures: Other figures of the trained model, such as `encoder_distance` and `texts_cut`.
        packages: The versions that trained it, with the encoder's revision and fingerprint.
    """

    spec: RunSpec
    logits: dict[str, dict[str, Any]]
    classes: dict[str, list[str]] = field(compare=False)
    annotators: list[str] = field(compare=False)
    confusion: dict[str, Any] = field(compare=False, default_factory=dict)
    curve: list[dict[str, Any]] = field(compare=False, default_factory=list)
    measures: dict[str, Any] = field(compare=False, default_factory=dict)
    seconds: float = field(compare=False, default=0.0)
    hardware: dict[str, Any] = field(compare=False, default_factory=dict)
    packages: dict[str, str] = field(compare=False, default_factory=dict)

    def __repr__(self) -> str:
        return f"Record({self.spec})"

    def codes(
        self, split: str = "test", *, decoder: Decoder | None = None
    ) -> dict[str, np.ndarray]:
        """Each task's class position for each row of a split's `logits`."""
        tasks = by_task(np.array(self.logits[split]["values"]), self.classes)
        decode = decoder or self.spec.hook("decoder", argmax)
        return dict(zip(self.classes, decode(tasks), strict=True))

    def rows(self, split: str, pairs: pd.DataFrame) -> np.ndarray:
        """For each `item` and `annotator` of `pairs`, its row in a split's `logits`."""
        logits = self.logits[split]
        key = ["item"] if logits["annotator"] is None else ["item", "annotator"]
        recorded = zip(*(logits[name] for name in key), strict=True)
        row_of = {pair: row for row, pair in enumerate(recorded)}
        asked = zip(*(pairs[name].tolist() for name in key), strict=True)
        rows = np.array([row_of.get(pair, -1) for pair in asked], int)
        if (rows < 0).any():
            raise InputError(f"{self} has no prediction for {pairs[rows < 0].iloc[0].to_dict()}.")
        return rows

    def predictions(self, split: str = "test", pairs: pd.DataFrame | None = None) -> pd.DataFrame:
        """Columns `item`, `annotator`, `task` and `label`, decoded as the spec says.

        They cover all that was predicted, or only the items and annotators of `pairs`.
        """
        pairs = self._all_pairs(split) if pairs is None else pairs
        pairs = pairs[["item", "annotator"]].drop_duplicates()
        rows = self.rows(split, pairs)
        parts = [
            pairs.assign(task=task, label=np.array(self.classes[task])[codes[rows]])
            for task, codes in self.codes(split).items()
        ]
        return pd.concat(parts, ignore_index=True)

    def _all_pairs(self, split: str) -> pd.DataFrame:
        items, annotators = self.logits[split]["item"], self.logits[split]["annotator"]
        if annotators is None:
            annotators = np.tile(self.annotators, len(items))
            items = np.repeat(items, len(self.annotators))
        return pd.DataFrame({"item": items, "annotator": annotators})

    def to_bytes(self) -> bytes:
        """The stored form: gzipped JSON with a `format` version."""
        content = {part.name: getattr(self, part.name) for part in fields(self)}
        content = {"format": FORMAT} | content | {"spec": asdict(self.spec)}
        text = json.dumps(content, separators=(",", ":"), allow_nan=False)
        return gzip.compress(text.encode(), mtime=0)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Record":
        """The inverse of `to_bytes`."""
        content = json.loads(gzip.decompress(stored))
        if (version := content.pop("format")) > FORMAT:
            raise NewerFormatError(f"its format is {version}, and this release reads {FORMAT}")
        return cls(**content | {"spec": RunSpec.from_stored(content["spec"])})


class NewerFormatError(InputError):
    """A file from a later release. It is not damaged, and must not be overwritten."""
