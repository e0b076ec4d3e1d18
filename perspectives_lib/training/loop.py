"""The one training loop."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.metrics.scores import confusion_counts, scores_from_counts
from perspectives_lib.training.checkpoint import Checkpoint
from perspectives_lib.training.device import describe_hardware, package_versions
from perspectives_lib.training.examples import shuffled
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RECIPE, RunSpec

# An epoch ends with a checkpoint if this much work would otherwise be lost.
CHECKPOINT_SECONDS = 120.0


def run(
    spec: RunSpec, annotations: Annotations, *, device: str, progress: bool
) -> tuple[Record, Learner]:
    """Train with AdamW and a rate that falls linearly to zero, and score the last epoch."""
    if spec.recipe != RECIPE:
        raise InputError(f"The spec asks for recipe {spec.recipe}; this release trains {RECIPE}.")
    if spec.checksum != annotations.checksum:
        raise InputError(
            f"The spec is for data with checksum {spec.checksum}, not {annotations.checksum}."
        )
    learner = Learner(spec, annotations, device=device, progress=progress)
    splits = [split for split in ("dev", "test") if (annotations.column("split") == split).any()]
    checkpoint = Checkpoint(learner.spec, learner.optimizer)
    curve, earlier = checkpoint.restore()
    started = saved = time.monotonic()
    for epoch in range(len(curve), spec.epochs):
        point: dict[str, Any] = {"loss": _train_epoch(learner, epoch, progress)}
        if "dev" in splits:
            counts = _evaluate(learner, ["dev"], labelled_only=True).confusion["dev"]
            point["dev_f1"] = scores_from_counts(counts).overall.round(2).to_dict()
        curve.append(point)
        if len(curve) < spec.epochs and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            checkpoint.save(curve, earlier + time.monotonic() - started)
            saved = time.monotonic()

    distance = learner.encoder_distance("sum")
    record = replace(
        _evaluate(learner, splits),
        curve=curve,
        measures={"encoder_distance": round(math.sqrt(distance.value()), 4)} if distance else {},
        seconds=round(earlier + time.monotonic() - started, 1),
        hardware=describe_hardware(learner.device),
        packages=package_versions(),
    )
    for name, logits in spec.hook("finish", lambda learner: {})(learner).items():
        record.logits[name] = logits
        scored = annotations.where(split="test").labels
        scored = scored[scored["annotator"].isin(logits["annotator"])]
        record.confusion[name] = confusion_counts(
            annotations.with_labels(scored), record.predictions(name)
        )
    checkpoint.remove()
    return record, learner


def _train_epoch(learner: Learner, epoch: int, progress: bool) -> float:
    spec = learner.spec
    rng = np.random.default_rng([spec.seed, epoch])
    torch.manual_seed(int(rng.integers(2**32)))
    batching = spec.hook("batching", shuffled)
    batches = batching(learner.examples, spec.batch_size, rng)[: spec.max_steps]
    learner.network.train()
    total = torch.zeros((), device=learner.device)
    title = f"epoch {epoch + 1}/{spec.epochs}"
    for step, items in enumerate(tqdm(batches, title, leave=False, disable=not progress)):
        done = (epoch + step / len(batches)) / spec.epochs
        total += learner.step(items, spec.learning_rate * (1 - done))
    if not total.isfinite():
        raise FloatingPointError(f"The loss is not finite in {title}. Lower the learning rate.")
    return round(float(total) / len(batches), 4)


def _evaluate(learner: Learner, splits: list[str], *, labelled_only: bool = False) -> Record:
    data = learner.annotations
    record = Record(
        learner.spec,
        {split: learner.predict(split, labelled_only=labelled_only) for split in splits},
        {task: list(names) for task, names in data.classes.items()},
        data.annotators,
    )
    for split in splits:
        record.confusion[split] = confusion_counts(
            data.where(split=split), record.predictions(split)
        )
    return record
