"""Hooks that make runs misbehave. Workers import them by name, as they do a study's."""

import os
import time
from pathlib import Path

import numpy as np

from perspectives_lib.training.examples import shuffled
from perspectives_lib.training.loss import annotator_mean


def nan_loss(logits, batch):
    return annotator_mean(logits, batch) * float("nan")


def always_last(logits):
    return [np.full(len(task), task.shape[1] - 1) for task in logits]


def raises(network):
    raise RuntimeError("planted failure")


def fails_on_gpu_1(network):
    if os.environ["CUDA_VISIBLE_DEVICES"] == "1":
        raise RuntimeError("CUDA error: uncorrectable ECC error encountered")


def dies(network):
    os._exit(9)


def waits_at_gate(network):
    """Note the process id in the folder TEST_GATE, and wait until a file `open` is there."""
    gate = Path(os.environ["TEST_GATE"])
    (gate / f"{os.getpid()}.pid").touch()
    deadline = time.monotonic() + 120
    while not (gate / "open").exists() and time.monotonic() < deadline:
        time.sleep(0.02)


EPOCHS = []


def stops_in_third_epoch(examples, size, rng):
    EPOCHS.append(None)
    if len(EPOCHS) == 3:
        raise KeyboardInterrupt
    return shuffled(examples, size, rng)
