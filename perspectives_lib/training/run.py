"""One run of any model."""

import threading
import time
from typing import NamedTuple

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.models.model import ArrayModel, Arrays, Context, Texts
from perspectives_lib.training.evaluation import evaluate, held_back, with_trained_annotators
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


def run(
    spec: RunSpec, data: Annotations, *, device: str, progress: bool, dev_curve: bool = True
) -> Trained:
    """As `train`, with the learnt arrays too. For `dev_curve`, see `sweep`."""
    from perspectives_lib.training.loop import train_network

    model = spec.architecture.model
    if spec.recipe != model.recipe:
        raise InputError(f"The spec asks for recipe {spec.recipe}; the model's is {model.recipe}.")
    if spec.checksum != data.checksum:
        raise InputError(
            f"The spec is for data with checksum {spec.checksum}, not {data.checksum}."
        )
    if isinstance(model, ArrayModel):
        return _fit_arrays(model, spec, data, device, progress)
    with _ONE_RUN:
        learnt = train_network(spec, data, device=device, progress=progress, dev_curve=dev_curve)
    return Trained(*learnt)


def _fit_arrays(
    model: ArrayModel, spec: RunSpec, data: Annotations, device: str, progress: bool
) -> Trained:
    from perspectives_lib.training.device import choose_device
    from perspectives_lib.training.examples import targets
    from perspectives_lib.training.inputs import RunContext

    started, chosen = time.monotonic(), choose_device(device if model.uses_encoder else "cpu")
    context = RunContext(spec, data.classes, data.levels, chosen, progress)
    training = targets(spec, with_trained_annotators(data).where(split="train"))
    if spec.annotator is not None:
        training = training.where(annotator=spec.annotator)
    arrays = {name: np.array(one, order="C") for name, one in model.fit(training, context).items()}

    trained_on = data.where(split="train").annotators
    newcomers = sorted(set(data.annotators) - set(trained_on)) if model.adapts else []
    for_all = arrays
    if newcomers:
        for_all = model.with_newcomers(arrays, data.attributes().loc[newcomers], None, context)

    def logits(item: np.ndarray, annotator: np.ndarray) -> np.ndarray:
        return array_logits(model, for_all, [data.texts[at] for at in item], annotator, context)

    record = evaluate(context.spec, data, logits, held_back(data), newcomers=newcomers)
    record.seconds = round(time.monotonic() - started, 1)
    record.measures = model.measures(arrays, data)
    context.describe(record)
    return Trained(record, arrays)


def array_logits(
    model: ArrayModel, arrays: Arrays, texts: Texts, annotators: np.ndarray, context: Context
) -> np.ndarray:
    """A model's logits, once they are known to have a column for each class."""
    logits = np.asarray(model.logits(arrays, texts, annotators, context), float)
    wanted = len(texts), sum(map(len, context.classes.values()))
    if logits.shape != wanted:
        raise InputError(
            f"{model.name} gave logits of shape {logits.shape}. They need a row a text and a "
            f"column a class: {wanted}."
        )
    return logits


def cut_note(cut: float, texts: int) -> str:
    """What to say of texts that are longer than the encoder reads."""
    return (
        f"{cut:,.0f} of {texts:,} texts are too long for the encoder, and their ends are cut off."
    )
