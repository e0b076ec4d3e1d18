"""What a run leaves behind: predictions and counts, never weights, texts or human labels."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.errors import InputError
from perspectives_lib.training.spec import RunSpec

FORMAT = 1
Decoder = Callable[[list[np.ndarray]], list[np.ndarray]]


def argmax(logits: list[np.ndarray]) -> list[np.ndarray]:
    """From each task's `(rows, classes)` logits to its class positions. Ties go to the lowest."""
    return [task.argmax(axis=1) for task in logits]


@dataclass
class Record:
    """One finished run. Two records are equal when their specs and logits are.

    Attributes:
        logits: For dev and test, parallel lists `item`, `annotator` and `values` (three decimals,
            the tasks side by side). `annotator` is None where the model is blind to them.
        confusion: `[split][task][annotator]` counts, true classes in rows.
        curve: Each epoch's mean training `loss`, and its annotator-average `dev_f1` by task.
        measures: Other figures of the trained model, such as `encoder_distance`.
    """

    spec: RunSpec
    logits: dict[str, dict[str, Any]]
    classes: dict[str, list[str]] = field(compare=False)
    annotators: list[str] = field(compare=False)
    confusion: dict[str, Any] = field(compare=False, default_factory=dict)
    curve: list[dict[str, Any]] = field(compare=False, default_factory=list)
    measures: dict[str, float] = field(compare=False, default_factory=dict)
    seconds: float = field(compare=False, default=0.0)
    hardware: dict[str, Any] = field(compare=False, default_factory=dict)
    packages: dict[str, str] = field(compare=False, default_factory=dict)

    def __repr__(self) -> str:
        return f"Record({self.spec})"

    def codes(
        self, split: str = "test", *, decoder: Decoder | None = None
    ) -> dict[str, np.ndarray]:
        """Each task's class position for each row of a split's `logits`."""
        ends = np.cumsum([len(names) for names in self.classes.values()])
        by_task = np.split(np.array(self.logits[split]["values"]), ends[:-1], axis=1)
        decode = decoder or self.spec.hook("decoder", argmax)
        return dict(zip(self.classes, decode(by_task), strict=True))

    def predictions(self, split: str = "test", *, decoder: Decoder | None = None) -> pd.DataFrame:
        """Columns `item`, `annotator`, `task` and `label`, decoded as the spec says by default."""
        logits, codes = self.logits[split], list(self.codes(split, decoder=decoder).values())
        items, annotators = np.array(logits["item"]), logits["annotator"]
        if annotators is None:
            annotators = np.tile(self.annotators, len(items))
            items, *codes = (x.repeat(len(self.annotators)) for x in (items, *codes))
        pairs = pd.DataFrame({"item": items, "annotator": annotators})
        parts = [
            pairs.assign(task=task, label=np.array(names)[code])
            for (task, names), code in zip(self.classes.items(), codes, strict=True)
        ]
        return pd.concat(parts, ignore_index=True)

    def to_bytes(self) -> bytes:
        """The stored form: gzipped JSON with a `format` version."""
        content = {part.name: getattr(self, part.name) for part in fields(self)}
        content = {"format": FORMAT} | content | {"spec": self.spec.to_dict()}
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
