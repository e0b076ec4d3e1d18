"""The torch side of a fitted model: train it, build it again, and read texts with it."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.methods.fitted import Fitted
from perspectives_lib.models.encoder import frozen_layers, has_fast_path
from perspectives_lib.models.networks import Pairs, build_network
from perspectives_lib.models.newcomer import Newcomer
from perspectives_lib.models.packed import Packed
from perspectives_lib.models.pretrained import load_pretrained
from perspectives_lib.training import RunSpec
from perspectives_lib.training.device import choose_device
from perspectives_lib.training.inputs import FrozenStates, Tokens
from perspectives_lib.training.workers import train_learner

Texts = Sequence[Sequence[str]]
TEXTS_ON_DISK, TEXTS_AT_ONCE, PAIRS_AT_ONCE = 2000, 16, 512


def fingerprint(encoder: str) -> str:
    """A hash that tells whether an encoder's name still gives the same weights."""
    sample = load_pretrained(encoder).sample().round(4) + 0
    return hashlib.sha256(sample.tobytes()).hexdigest()[:16]


def fit(specs: list[RunSpec], data: Annotations, device: str, progress: bool) -> Fitted:
    """Train each run on annotations that are all for training."""
    arrays, resolved = {}, []
    for run, spec in enumerate(specs):
        _, learner = train_learner(spec, data, device=device, progress=progress)
        resolved.append(learner.spec)
        arrays[f"{run}/vocabulary"] = learner.vocabulary.numpy()
        for name, weight in learner.network.named_parameters():
            if weight.requires_grad:
                arrays[f"{run}/{name}"] = weight.detach().cpu().contiguous().numpy()
        del learner
    classes = {task: list(names) for task, names in data.classes.items()}
    digest, counts = fingerprint(specs[0].encoder), class_counts(data)
    return Fitted(resolved, data.annotators, 0, classes, list(data.text), counts, digest, arrays)


def class_counts(data: Annotations) -> list[list[int]]:
    """Each annotator's labels by class, the tasks side by side."""
    codes, starts = data.codes(), np.cumsum([0, *map(len, data.classes.values())])
    counts = np.zeros((len(data.annotators), starts[-1]), int)
    np.add.at(counts, (codes["annotator"], starts[codes["task"]] + codes["label"]), 1)
    return counts.tolist()


class Predictor:
    """A fitted model's networks, in fp32. With `keep_states`, frozen states go to the cache."""

    def __init__(
        self,
        fitted: Fitted,
        encoder: str | None,
        device: str,
        *,
        progress: bool = False,
        keep_states: bool = False,
    ) -> None:
        self.fitted, self.spec = fitted, fitted.specs[0]
        self.progress, self.keep_states = progress, keep_states
        self.device, encoder = choose_device(device), encoder or self.spec.encoder
        if not encoder.startswith("random:") and fingerprint(encoder) != fitted.fingerprint:
            raise InputError(
                f"The encoder {encoder!r} has other weights than the model was trained on "
                f"({self.spec.encoder!r}). Pass --encoder with a copy of those."
            )
        self.pretrained = load_pretrained(encoder)
        self.frozen = frozen_layers(self.pretrained.model, self.spec.trainable_layers)
        with torch.random.fork_rng(devices=[]):
            self.networks = [self._network(run) for run in range(len(fitted.specs))]

    def _array(self, name: str) -> Tensor:
        return torch.tensor(self.fitted.arrays[name])

    def _network(self, run: int) -> Any:
        network = build_network(
            self.spec.architecture,
            self.pretrained.model,
            annotators=self.fitted.trained,
            outputs=len(self.fitted.counts[0]),
            frozen=self.frozen,
            vocabulary=self._array(f"{run}/vocabulary"),
        )
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                weight.data = self._array(f"{run}/{name}")
        return network.eval().requires_grad_(False).to(self.device)

    def _batches(self, texts: Texts) -> Iterator[tuple[int, Packed]]:
        """Batches of texts, each with the position of its first one."""
        cached = self.frozen and has_fast_path(self.pretrained.model)
        for start in range(0, len(texts), TEXTS_ON_DISK):
            part = texts[start : start + TEXTS_ON_DISK]
            tokens = Tokens(self.pretrained.tokenize(part, self.spec.max_length), self.device)
            with nullcontext("") if self.keep_states else TemporaryDirectory() as scratch:
                where = self.pretrained, self.frozen, tokens, self.progress
                inputs = (
                    FrozenStates(*where, Path(scratch) if scratch else None) if cached else tokens
                )
                for first in range(0, len(part), TEXTS_AT_ONCE):
                    items = np.arange(first, min(first + TEXTS_AT_ONCE, len(part)))
                    yield start + first, inputs.read(items)

    def logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        """One row for each of the pairs, which are distinct and sorted."""
        parts = []
        for first, batch in self._batches(texts):
            start, end = pairs.text.searchsorted([first, first + len(batch.lengths)])
            for at in range(start, end, PAIRS_AT_ONCE):
                rows = slice(at, min(at + PAIRS_AT_ONCE, end))
                needed, text = np.unique(pairs.text[rows] - first, return_inverse=True)
                parts.append(self._logits(batch.select(needed), Pairs(text, pairs.annotator[rows])))
        return torch.cat(parts).cpu().double().numpy()

    def _logits(self, batch: Packed, pairs: Pairs) -> Tensor:
        text, annotator = pairs
        if self.spec.architecture.blind:
            everyone = Pairs(np.arange(len(batch.lengths)), np.zeros(len(batch.lengths), int))
            each = torch.stack([network(batch, everyone) for network in self.networks])
            return each[annotator * (len(self.networks) > 1), text]
        (network,), new = self.networks, annotator >= self.fitted.trained
        logits = network(batch, Pairs(text, np.where(new, 0, annotator)))
        if not new.any():
            return logits
        vectors = network.shared(batch)
        for position in np.unique(annotator[new]):
            own = (self._array(f"newcomer/{position}/{n}") for n in Newcomer._fields)
            newcomer, rows = Newcomer(*(x.to(self.device) for x in own)), annotator == position
            logits[rows] = newcomer.logits(network, vectors[text[rows]])
        return logits

    def newcomer(self, texts: Texts, labels: np.ndarray) -> dict[str, np.ndarray]:
        """The arrays of an annotator who gave these `(texts, tasks)` class positions."""
        (network,), sizes = self.networks, list(map(len, self.fitted.classes.values()))
        vectors = torch.cat([network.shared(batch) for _, batch in self._batches(texts)])
        fitted = Newcomer.fit(network, np.arange(self.fitted.trained), vectors, labels, sizes)
        return {name: value.cpu().numpy() for name, value in fitted._asdict().items()}
