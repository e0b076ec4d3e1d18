"""Refuse a run that cannot fit, before anything large is allocated."""

from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch

from perspectives_lib.errors import InputError
from perspectives_lib.models.adapters import adapter_weights
from perspectives_lib.models.encoder import frozen_layers, has_fast_path, trained_part
from perspectives_lib.training.examples import Examples
from perspectives_lib.training.inputs import Tokens
from perspectives_lib.training.spec import RunSpec

BYTES_PER_TRAINED_WEIGHT = 16  # the weight, its gradient and Adam's two moments
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def needed_bytes(
    spec: RunSpec, model: Any, examples: Examples, tokens: Tokens, annotators: int
) -> int:
    """An estimate of the peak: pretrained and trained weights, and one batch's activations."""
    config, architecture = model.config, spec.architecture
    frozen, width = frozen_layers(model, spec.trainable_layers), config.hidden_size
    items = np.unique(examples.item)
    encoder = sum(weight.numel() for weight in trained_part(model, frozen).parameters())
    if has_fast_path(model) and not frozen:
        encoder -= (config.vocab_size - len(tokens.vocabulary(items))) * width
    if architecture.adapter_rank:
        encoder = annotators * adapter_weights(config, architecture.adapter_rank)
    heads = annotators if architecture.name == "SepHeads" else 1
    trained = architecture.encoders(annotators) * encoder + heads * width**2

    readings = len(examples.item) / len(items) + architecture.shared
    texts = spec.batch_size * (readings if architecture.name == "SepREC" else 1)
    length = np.quantile(tokens.lengths[items], 0.9)
    layers = max(config.num_hidden_layers - frozen - has_fast_path(model), 0)
    per_token = 20 * width + 3 * getattr(config, "num_attention_heads", 12) * length
    activations = texts * length * (width + layers * per_token)
    pretrained = sum(weight.numel() for weight in model.parameters())
    return int(trained * BYTES_PER_TRAINED_WEIGHT + 4 * (pretrained + activations))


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
    if spec.architecture.name in ("SepREC", "SepHeads"):
        remedies.insert(0, "ShareREC, which hardly grows with the number of annotators")
    raise InputError(
        f"{spec.architecture} needs about {needed / 1e9:.1f} GB, and {device} has "
        f"{available / 1e9:.1f} GB available. Use {'; or '.join(remedies)}."
    )
