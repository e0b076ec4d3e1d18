"""A fitted model, built again so that it can read texts. It computes in fp32."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.models.encoders.halves import Halves, frozen_layers
from perspectives_lib.models.encoders.pretrained import RANDOM_SHAPES, load_pretrained
from perspectives_lib.models.model import ArrayModel, Arrays, Texts
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.models.networks.newcomer import Newcomer
from perspectives_lib.progress import bar
from perspectives_lib.training.device import choose_device
from perspectives_lib.training.evaluation import POPULATION, pairs_behind
from perspectives_lib.training.examples import training_examples
from perspectives_lib.training.inputs import FrozenStates, RunContext, Tokens, encoder_inputs
from perspectives_lib.training.learner import TEXTS_AT_ONCE, predict_pairs
from perspectives_lib.training.predictions import Probabilities
from perspectives_lib.training.run import array_logits, cut_note

log = logging.getLogger(__name__)

# At most so many texts have their frozen states on disk, and so many logits are in memory.
MOST_TEXTS, MOST_LOGITS = 2000, 400_000
Inputs = Tokens | FrozenStates


def texts_at_once(fitted: Fitted, annotators: int) -> int:
    """How many texts to take together, if each is predicted for so many annotators."""
    return int(np.clip(MOST_LOGITS // (annotators * len(fitted.counts[0])), 1, MOST_TEXTS))


class Predictor(ABC):
    """The `encoder` is the model's own, or another name for the same weights."""

    def __init__(self, fitted: Fitted, encoder: str | None, device: str, progress: bool) -> None:
        trained = fitted.specs[0]
        self.fitted, self.device, self.progress, self.texts_cut = fitted, device, progress, 0
        self.spec = replace(trained, encoder=encoder or trained.encoder, precision="fp32")
        if not fitted.model.uses_encoder:
            return
        self.pretrained = load_pretrained(self.spec.encoder)
        digests = {self.pretrained.digest, trained.encoder_digest} - {None}
        is_other = self.pretrained.fingerprint != fitted.fingerprint or len(digests) > 1
        if is_other and self.spec.encoder not in RANDOM_SHAPES:
            raise InputError(
                f"The encoder {self.spec.encoder!r} has other weights than the model was trained "
                f"on ({trained.encoder!r}). Pass --encoder with a copy of those."
            )

    @abstractmethod
    def logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        """One row for each of the pairs, which are distinct and sorted."""

    @abstractmethod
    def with_newcomers(self, people: pd.DataFrame, labels: Annotations) -> Fitted:
        """The model with further `people`, from their attributes and their labels."""

    def probabilities(
        self, texts: Texts, text: np.ndarray, who: np.ndarray, jury: np.ndarray
    ) -> tuple[Probabilities, np.ndarray]:
        """For each position of a `text` and of an annotator: their probabilities, and the jury's.

        Texts are read once, a few at a time. The population is the mean of all who were trained on.
        """
        populations = int(np.count_nonzero(jury == POPULATION)) + int(POPULATION in who)
        step = texts_at_once(self.fitted, 1 + len(jury) + populations * self.fitted.trained)
        decoding = self.fitted.decoding
        raw, true, shares = np.zeros((3, len(text), decoding.counts.shape[1]))
        for first in bar(range(0, len(texts), step), "predicting", self.progress):
            some = texts[first : first + step]
            rows = np.flatnonzero((text >= first) & (text < first + step))
            *needed, mean = pairs_behind(
                np.r_[text[rows] - first, np.arange(len(some)).repeat(len(jury))],
                np.r_[who[rows], np.tile(jury, len(some))],
                self.fitted.trained,
            )
            pairs = Pairs(*needed)
            found = decoding.probabilities(self.logits(some, pairs), pairs.annotator)
            raw[rows] = (mean @ found.raw)[: len(rows)]
            true[rows], jurors = np.split(mean @ found.true, [len(rows)])
            if len(jury):
                by_text = jurors.reshape(len(some), len(jury), -1).mean(axis=1)
                shares[rows] = by_text[text[rows] - first]
        if self.texts_cut:
            log.warning(cut_note(self.texts_cut, len(texts)))
        return Probabilities(raw, true), shares


class ArrayPredictor(Predictor):
    """Of an `ArrayModel`."""

    @property
    def _model(self) -> ArrayModel:
        return cast(ArrayModel, self.fitted.model)

    def _context(self) -> RunContext:
        tasks = self.fitted.class_names, self.fitted.levels
        return RunContext(self.spec, *tasks, self.device, self.progress, keep=False)

    def logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        model, context = self._model, self._context()
        run = pairs.annotator if model.alone else np.zeros_like(pairs.annotator)
        who = np.zeros_like(pairs.annotator) if model.blind else pairs.annotator
        logits = np.empty((len(run), len(self.fitted.counts[0])))
        for position in np.unique(run):
            rows, arrays = run == position, self.fitted.arrays_of(position)
            asked = [texts[at] for at in pairs.text[rows]]
            logits[rows] = array_logits(model, arrays, asked, who[rows], context)
        self.texts_cut += context.texts_cut
        return logits

    def with_newcomers(self, people: pd.DataFrame, labels: Annotations | None = None) -> Fitted:
        found = self._model.with_newcomers(
            self.fitted.arrays_of(0), people, labels, self._context()
        )
        arrays = {f"0/{name}": np.array(one, order="C") for name, one in found.items()}
        return self.fitted.with_newcomers(list(people.index), labels, arrays)


class NetworkPredictor(Predictor):
    """Of a `NetworkModel`, which has one network, or one for each annotator."""

    def __init__(self, fitted: Fitted, encoder: str | None, device: str, progress: bool) -> None:
        super().__init__(fitted, encoder, device, progress)
        self.on = choose_device(device)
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
        return network.eval().requires_grad_(False).to(self.on)

    @contextmanager
    def _inputs(self, texts: Texts) -> Iterator[Inputs]:
        spec = self.spec
        tokenized = self.pretrained.tokenize(texts, spec.max_length, pairs=spec.text_pairs)
        self.texts_cut += tokenized.cut
        tokens = Tokens(tokenized, self.on)
        halves = Halves(self.pretrained.model, self.frozen)
        with TemporaryDirectory() as scratch:
            yield encoder_inputs(self.pretrained, halves, tokens, self.progress, Path(scratch))

    def logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        forward = self._blind if self.fitted.model.blind else self._aware
        with self._inputs(texts) as inputs:
            return predict_pairs(partial(forward, inputs), pairs.text, pairs.annotator)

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
            fit = {name: torch.tensor(one, device=self.on) for name, one in arrays.items()}
            rows = pairs.annotator == position
            logits[rows] = Newcomer(**fit).logits(network, vectors[pairs.text[rows]])
        return logits

    def with_newcomers(self, people: pd.DataFrame, labels: Annotations) -> Fitted:
        examples, arrays = training_examples(self.spec, labels), {}
        for position in range(len(people)):
            rows = examples.annotator == position
            texts = [labels.texts[item] for item in examples.item[rows]]
            for name, array in self._newcomer(texts, examples.label[rows]).items():
                arrays[f"newcomer/{len(self.fitted.annotators) + position}/{name}"] = array
        return self.fitted.with_newcomers(list(people.index), labels, arrays)

    def _newcomer(self, texts: Texts, labels: np.ndarray) -> Arrays:
        """The arrays of an annotator who gave these `(texts, tasks)` class positions."""
        (network,), sizes = self.networks, list(map(len, self.fitted.classes.values()))
        batches = np.split(np.arange(len(texts)), range(TEXTS_AT_ONCE, len(texts), TEXTS_AT_ONCE))
        with self._inputs(texts) as inputs:
            vectors = torch.cat([network.shared(inputs.read(items)) for items in batches])
        fitted = Newcomer.fit(network, np.arange(self.fitted.trained), vectors, labels, sizes)
        return {name: value.cpu().numpy() for name, value in fitted._asdict().items()}
