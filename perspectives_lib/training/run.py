"""One run of any model."""

import threading
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.models.model import ArrayModel, Arrays, Texts
from perspectives_lib.training.evaluation import evaluate, held_back
from perspectives_lib.training.population import without_strangers
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RunSpec

# torch has one random generator a process, so runs in one process take turns.
_ONE_RUN = threading.Lock()


class Trained(NamedTuple):
    """A run's record, and the arrays that it has learnt."""

    record: Record
    arrays: Arrays


def train(
    spec: RunSpec, annotations: Annotations, *, device: str = "auto", progress: bool = False
) -> Record:
    """Train one run and return its record. An interrupted run resumes from its checkpoint."""
    return run(spec, annotations, device=device, progress=progress).record


def run(spec: RunSpec, data: Annotations, *, device: str, progress: bool) -> Trained:
    """As `train`, with the learnt arrays too."""
    from perspectives_lib.training.loop import train_network

    model = spec.architecture.model
    if spec.recipe != model.recipe:
        raise InputError(f"The spec asks for recipe {spec.recipe}; the model's is {model.recipe}.")
    if spec.checksum != data.checksum:
        raise InputError(
            f"The spec is for data with checksum {spec.checksum}, not {data.checksum}."
        )
    if isinstance(model, ArrayModel):
        return _fit_arrays(model, spec, data)
    with _ONE_RUN:
        return Trained(*train_network(spec, data, device=device, progress=progress))


def _fit_arrays(model: ArrayModel, spec: RunSpec, data: Annotations) -> Trained:
    from perspectives_lib.training.device import package_versions

    started = time.monotonic()
    training = model.targets(without_strangers(data).where(split="train"))
    if spec.annotator is not None:
        training = training.where(annotator=spec.annotator)
    arrays = {name: np.array(one, order="C") for name, one in model.fit(training, spec).items()}
    outputs = sum(map(len, data.classes.values()))

    def logits(item: np.ndarray, annotator: np.ndarray) -> np.ndarray:
        return array_logits(model, arrays, [data.texts[at] for at in item], annotator, outputs)

    spec = replace(spec, precision="fp32" if spec.precision == "auto" else spec.precision)
    record = evaluate(spec, data, logits, held_back(data))
    record.seconds, record.packages = round(time.monotonic() - started, 1), package_versions()
    return Trained(record, arrays)


def array_logits(
    model: ArrayModel, arrays: Arrays, texts: Texts, annotators: np.ndarray, outputs: int
) -> np.ndarray:
    """A model's logits, once they are known to have a column for each class."""
    logits = np.asarray(model.logits(arrays, texts, annotators), float)
    if logits.shape != (len(texts), outputs):
        raise InputError(
            f"{model.name} gave logits of shape {logits.shape}. They need a row a text and a "
            f"column a class: {len(texts), outputs}."
        )
    return logits
