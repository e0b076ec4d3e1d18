"""A fitted model, built again so that it can read texts."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.methods.estimator.samples import cut_note
from perspectives_lib.models.encoders.halves import Halves, frozen_layers
from perspectives_lib.models.model import Arrays, Texts
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.models.networks.newcomer import Newcomer
from perspectives_lib.training.device import choose_device
from perspectives_lib.training.examples import training_examples
from perspectives_lib.training.inputs import FrozenStates, Tokens, encoder_inputs
from perspectives_lib.training.predictor import TEXTS_AT_ONCE, predict_pairs

log = logging.getLogger(__name__)

# The frozen states of this many texts are on disk at a time.
TEXTS_ON_DISK = 2000
Inputs = Tokens | FrozenStates


class RebuiltNetworks:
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
        self.device, self.pretrained = choose_device(device), fitted.pretrained(encoder)
        self.frozen = frozen_layers(self.pretrained.model, self.spec.trainable_layers)
        with torch.random.fork_rng(devices=[]):
            self.networks = [self._network(run) for run in range(len(fitted.specs))]

    def _network(self, run: int) -> Any:
        architecture, arrays = self.spec.architecture, self.fitted.arrays_of(run)
        halves = Halves(self.pretrained.model, self.frozen, torch.tensor(arrays["vocabulary"]))
        outputs = sum(map(len, self.fitted.classes.values()))
        network = architecture.network.build(architecture, halves, self.fitted.trained, outputs)
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                weight.data = torch.tensor(arrays[name])
        return network.eval().requires_grad_(False).to(self.device)

    @contextmanager
    def _inputs(self, texts: Texts) -> Iterator[Inputs]:
        spec = self.spec
        tokenized = self.pretrained.tokenize(texts, spec.max_length, pairs=spec.text_pairs)
        if tokenized.cut:
            log.warning(cut_note(tokenized.cut, len(texts)))
        tokens = Tokens(tokenized, self.device)
        halves = Halves(self.pretrained.model, self.frozen)
        with TemporaryDirectory() as scratch:
            folder = None if self.keep_states else Path(scratch)
            yield encoder_inputs(self.pretrained, halves, tokens, self.progress, folder)

    def logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        """One row for each of the pairs, which are distinct and sorted."""
        parts = []
        for first in range(0, len(texts), TEXTS_ON_DISK):
            rows = slice(*pairs.text.searchsorted([first, first + TEXTS_ON_DISK]))
            with self._inputs(texts[first : first + TEXTS_ON_DISK]) as inputs:
                forward = self._blind if self.fitted.model.blind else self._aware
                text, annotator = pairs.text[rows] - first, pairs.annotator[rows]
                parts.append(predict_pairs(partial(forward, inputs), text, annotator))
        return np.concatenate(parts)

    def _blind(self, inputs: Inputs, items: np.ndarray, pairs: Pairs) -> Tensor:
        """Each network reads each text once. An annotator takes their own, or the only one."""
        texts, once = inputs.read(items), Pairs(np.arange(len(items)), np.zeros(len(items), int))
        by_network = torch.stack([network(texts, once) for network in self.networks])
        return by_network[pairs.annotator if self.fitted.model.alone else 0, pairs.text]

    def _aware(self, inputs: Inputs, items: np.ndarray, pairs: Pairs) -> Tensor:
        (network,), texts = self.networks, inputs.read(items)
        is_new = pairs.annotator >= self.fitted.trained
        logits = network(texts, Pairs(pairs.text, np.where(is_new, 0, pairs.annotator)))
        vectors = network.shared(texts) if is_new.any() else logits
        for position in np.unique(pairs.annotator[is_new]):
            arrays = self.fitted.arrays_of(f"newcomer/{position}")
            own = {name: torch.tensor(one, device=self.device) for name, one in arrays.items()}
            rows = pairs.annotator == position
            logits[rows] = Newcomer(**own).logits(network, vectors[pairs.text[rows]])
        return logits

    def with_newcomers(self, people: pd.DataFrame, labels: Annotations) -> Fitted:
        """The model with further `people`, each fitted to their own labels."""
        examples, arrays = training_examples(self.spec, labels), {}
        for position in range(len(people)):
            own = examples.annotator == position
            texts = [labels.texts[item] for item in examples.item[own]]
            for name, array in self._newcomer(texts, examples.label[own]).items():
                arrays[f"newcomer/{len(self.fitted.annotators) + position}/{name}"] = array
        return self.fitted.with_newcomers(list(people.index), labels, arrays)

    def _newcomer(self, texts: Texts, labels: np.ndarray) -> Arrays:
        """The arrays of an annotator who gave these `(texts, tasks)` class positions."""
        (network,), sizes = self.networks, list(map(len, self.fitted.classes.values()))
        batches = np.array_split(np.arange(len(texts)), -(-len(texts) // TEXTS_AT_ONCE))
        with self._inputs(texts) as inputs:
            vectors = torch.cat([network.shared(inputs.read(items)) for items in batches])
        fitted = Newcomer.fit(network, np.arange(self.fitted.trained), vectors, labels, sizes)
        return {name: value.cpu().numpy() for name, value in fitted._asdict().items()}
