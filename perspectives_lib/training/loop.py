"""The one training loop, and the checkpoints from which an unfinished run resumes."""

import json
import logging
import math
import time
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from perspectives_lib.data import Annotations
from perspectives_lib.files import atomic, cache_folder
from perspectives_lib.metrics.scores import confusion_counts, scores_from_counts
from perspectives_lib.models.model import Arrays
from perspectives_lib.progress import bar
from perspectives_lib.training import device as devices
from perspectives_lib.training.evaluation import evaluate, held_back
from perspectives_lib.training.examples import shuffled
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

CHECKPOINT_FORMAT = 1
MOMENTS = ("step", "exp_avg", "exp_avg_sq")
# An epoch ends with a checkpoint if this much work would otherwise be lost.
CHECKPOINT_SECONDS = 120.0


class Checkpoint:
    """Trained weights and Adam's state. Each epoch is seeded anew, so no random state is kept."""

    def __init__(self, spec: RunSpec, optimizer: torch.optim.Optimizer) -> None:
        self.path = cache_folder("checkpoints") / f"{spec.key}.v{CHECKPOINT_FORMAT}.safetensors"
        self.optimizer = optimizer
        self.weights = optimizer.param_groups[0]["params"]

    def save(self, curve: list[dict[str, Any]], seconds: float) -> None:
        """Keep the state. If the disk refuses it, warn: the run itself can still finish."""
        tensors = {}
        for index, weight in enumerate(self.weights):
            tensors[f"{index}.weight"] = weight.detach()
            tensors |= {f"{index}.{name}": self.optimizer.state[weight][name] for name in MOMENTS}
        try:
            with atomic(self.path) as partial:
                save_file(tensors, partial, {"progress": json.dumps([curve, seconds])})
        except (OSError, SafetensorError) as error:
            log.warning("%s was not written (%s). Training goes on without it.", self.path, error)

    def restore(self) -> tuple[list[dict[str, Any]], float]:
        """Load the state, if there is one, and return the curve and the seconds spent so far."""
        try:
            opened = safe_open(self.path, "pt")
        except FileNotFoundError:
            return [], 0.0
        except SafetensorError as error:
            log.warning("%s is damaged (%s). The run starts again.", self.path, error)
            return [], 0.0
        with opened as file:
            for index, weight in enumerate(self.weights):
                weight.data.copy_(file.get_tensor(f"{index}.weight"))
                self.optimizer.state[weight] = {
                    name: file.get_tensor(f"{index}.{name}").to(weight.device, copy=True)
                    for name in MOMENTS
                }
            curve, seconds = json.loads(file.metadata()["progress"])
        log.info("Resuming after epoch %d from %s.", len(curve), self.path)
        return curve, seconds

    def remove(self) -> None:
        """Delete the checkpoint, and any half-written one that a killed process left."""
        for path in self.path.parent.glob(f"{self.path.name}*"):
            path.unlink(missing_ok=True)


def train_network(
    spec: RunSpec, data: Annotations, *, device: str, progress: bool, dev_curve: bool = True
) -> tuple[Record, Arrays]:
    """Train with AdamW and a rate that falls linearly to zero, and score the last epoch."""
    threads = devices.one_thread() if spec.single_threaded else nullcontext()
    with threads, devices.borrowed(devices.choose_device(device)):
        learner = Learner(spec, data, device=device, progress=progress)
        checkpoint = Checkpoint(learner.spec, learner.optimizer)
        curve, seconds = _train_epochs(learner, data, checkpoint, progress, dev_curve)
        record = evaluate(learner.spec, data, learner.predict, held_back(data))
        record.curve, record.seconds = curve, round(seconds, 1)
        learner.context.describe(record)
        if distance := learner.encoder_distance("sum"):
            record.measures["encoder_distance"] = round(math.sqrt(distance.value()), 4)
        _finish(learner, data, record)
    checkpoint.remove()
    return record, learner.arrays()


def _train_epochs(
    learner: Learner, data: Annotations, checkpoint: Checkpoint, progress: bool, dev_curve: bool
) -> tuple[list[dict[str, Any]], float]:
    """The learning curve, and the seconds spent."""
    spec = learner.spec
    curve, earlier = checkpoint.restore()
    started = saved = time.monotonic()
    for epoch in range(len(curve), spec.epochs):
        point: dict[str, Any] = {"loss": _train_epoch(learner, epoch, progress)}
        if dev_curve and "dev" in held_back(data):
            dev = evaluate(spec, data, learner.predict, ["dev"], labelled_only=True)
            point["dev_f1"] = scores_from_counts(dev.confusion["dev"]).overall.round(2).to_dict()
        curve.append(point)
        if len(curve) < spec.epochs and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            checkpoint.save(curve, earlier + time.monotonic() - started)
            saved = time.monotonic()
    return curve, earlier + time.monotonic() - started


def _train_epoch(learner: Learner, epoch: int, progress: bool) -> float:
    spec = learner.spec
    rng = np.random.default_rng([spec.seed, epoch])
    devices.seed_torch(int(rng.integers(2**32)), learner.device)
    batching = spec.hook("batching", shuffled)
    batches = batching(learner.examples, spec.batch_size, rng)[: spec.max_steps]
    learner.network.train()
    total = torch.zeros((), device=learner.device)
    title = f"epoch {epoch + 1}/{spec.epochs}"
    for step, items in enumerate(bar(batches, title, progress)):
        done = (epoch + step / len(batches)) / spec.epochs
        total += learner.step(items, spec.learning_rate * (1 - done))
    if not total.isfinite():
        raise FloatingPointError(f"The loss is not finite in {title}. Lower the learning rate.")
    return round(float(total) / len(batches), 4)


def _finish(learner: Learner, data: Annotations, record: Record) -> None:
    """Add the further test logits that the spec's `finish` hook gives."""
    for name, logits in learner.spec.hook("finish", lambda learner: {})(learner).items():
        record.logits[name] = logits
        test = data.where(split="test").labels
        scored = data.with_labels(test[test["annotator"].isin(logits["annotator"])])
        record.confusion[name] = confusion_counts(scored, record.predictions(name))
