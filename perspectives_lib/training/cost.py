"""A rough cost of a run, from its size alone."""

import math
import time
from functools import lru_cache

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.models import NetworkModel
from perspectives_lib.training.spec import RunSpec

# The layers and weights per layer of a base-size encoder, which any other is taken to be.
BASE = (12, 12 * 768**2)
SHAPES = {"random:tiny": (2, 8 * 32**2)}
CHARACTERS_PER_TOKEN = 4.5
# Updating a weight is bound by memory. It takes as long as this many operations of a product.
UPDATE = 400
STEP_OVERHEAD = 4e8
SHARE_OF_PEAK = 0.8
# A model that trains itself is taken to need some seconds.
WITHOUT_A_NETWORK = 10**11


@lru_cache(maxsize=8)
def _size(annotations: Annotations) -> tuple[int, float, dict[str, int]]:
    """Training items, their mean tokens, and the items of each annotator."""
    train = annotations.where(split="train")
    tokens = np.mean([len(" ".join(parts)) for parts in train.texts]) / CHARACTERS_PER_TOKEN
    labelled = train.labels.groupby("annotator")["item"].nunique().to_dict()
    return len(train.items), float(tokens), labelled


def operations(spec: RunSpec, annotations: Annotations) -> int:
    """The floating-point operations that take as long as the run, without the frozen layers."""
    architecture, model = spec.architecture, spec.architecture.model
    if not isinstance(model, NetworkModel):
        return WITHOUT_A_NETWORK
    items, tokens, labelled = _size(annotations)
    items = labelled.get(spec.annotator, 1) if spec.annotator else items
    depth, weights = SHAPES.get(spec.encoder, BASE)
    layers = depth if spec.trainable_layers is None else spec.trainable_layers
    readings = model.readings(architecture, sum(labelled.values()) / items)
    tokens_per_step = spec.batch_size * readings * min(tokens, spec.max_length)
    updates = model.encoders(architecture, len(labelled)) * (1.4 if architecture.penalty else 1)
    step = weights * (6 * max(layers - 1, 0) * tokens_per_step + UPDATE * layers * updates)
    steps = min(math.ceil(items / spec.batch_size), spec.max_steps or items) * spec.epochs
    return round(steps * (step + STEP_OVERHEAD))


def cpu_seconds(total_operations: float) -> float:
    """How long that takes on this machine's CPU, by its measured matrix-product rate."""
    matrix = np.ones((1024, 1024), np.float32)
    fastest = math.inf
    for _ in range(5):
        start = time.perf_counter()
        matrix @ matrix
        fastest = min(fastest, time.perf_counter() - start)
    return total_operations / (SHARE_OF_PEAK * 2 * 1024**3 / fastest)
