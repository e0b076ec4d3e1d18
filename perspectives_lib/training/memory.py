"""Refuse a run that cannot fit, before anything large is allocated."""

from pathlib import Path

import numpy as np
import psutil
import torch

from perspectives_lib.errors import InputError
from perspectives_lib.models.encoders.bert import has_fast_path
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Tokens
from perspectives_lib.training.examples import Examples
from perspectives_lib.training.spec import RunSpec

BYTES_PER_TRAINED_WEIGHT = 16  # the weight, its gradient and Adam's two moments
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def needed_bytes(spec: RunSpec, halves: Halves, examples: Examples, tokens: Tokens) -> int:
    """An estimate of the peak: pretrained and trained weights, and one batch's activations."""
    architecture, config, width = spec.architecture, halves.model.config, halves.width
    annotators = examples.annotator.max() + 1
    trained = architecture.network.trained_weights(architecture, halves, annotators)
    others = sum(weight.numel() for weight in halves.model.parameters())
    if tokens.device.type != "cpu":
        encoders = architecture.network.encoders(architecture, annotators)
        others += encoders * halves.borrowed_weights()
        if architecture.penalty:  # Its batched differences.
            others += trained

    items = np.unique(examples.item)
    readings = architecture.network.readings(architecture, len(examples.item) / len(items))
    length = np.quantile(tokens.lengths[items], 0.9)
    layers = config.num_hidden_layers - halves.frozen
    if has_fast_path(halves.model):  # Its last layer is computed for the first token alone.
        layers = max(layers - 1, 0)
    per_token = 20 * width + 3 * getattr(config, "num_attention_heads", 12) * length
    activations = spec.batch_size * readings * length * (width + layers * per_token)
    return int(trained * BYTES_PER_TRAINED_WEIGHT + 4 * (others + activations))


def available_bytes(device: torch.device) -> int:
    """What this process could use, counting what it holds already."""
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    if device.type == "mps":
        return torch.mps.recommended_max_memory()
    free = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return min(free, int(limit)) if limit.isdigit() else free


def check_fits(spec: RunSpec, needed: int, device: torch.device) -> None:
    """Stop with the estimate and the alternatives, unless `needed` bytes are available."""
    available = available_bytes(device)
    if needed <= available:
        return
    remedies = ["a smaller encoder", "a smaller batch", "a machine with more memory"]
    if spec.trainable_layers != 1:
        remedies.insert(0, "trainable_layers=1 (the laptop profile)")
    if spec.architecture.network.grows:
        remedies.insert(0, "ShareREC, which hardly grows with the number of annotators")
    raise InputError(
        f"{spec.architecture} needs about {needed / 1e9:.1f} GB, and {device} has "
        f"{available / 1e9:.1f} GB available. Use {'; or '.join(remedies)}."
    )
