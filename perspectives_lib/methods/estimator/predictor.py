"""A fitted model, built again so that it can read texts. It computes in fp32."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.models.encoders.pretrained import RANDOM_SHAPES
from perspectives_lib.models.model import ArrayModel, Arrays, Texts
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.models.networks.newcomer import Newcomer
from perspectives_lib.progress import bar
from perspectives_lib.training.device import choose_device
from perspectives_lib.training.evaluation import POPULATION, pairs_behind
from perspectives_lib.training.examples import training_examples
from perspectives_lib.training.inputs import RunContext
from perspectives_lib.training.learner import TEXTS_AT_ONCE, predict_pairs
from perspectives_lib.training.predictions import Probabilities
from perspectives_lib.training.run import array_logits, cut_note

log = logging.getLogger(__name__)

# At most so many texts have their frozen states on disk, and so many logits are in memory.
MOST_TEXTS, MOST_LOGITS = 2000, 400_000


def texts_at_once(fitted: Fitted, annotators: int) -> int:
    """How many texts to take together, if each is predicted for so many annotators."""
    return int(np.clip(MOST_LOGITS // (annotators * len(fitted.counts[0])), 1, MOST_TEXTS))


class Predictor:
    """The `encoder` is the model's own, or another name for the same weights."""

    def __init__(self, fitted: Fitted, encoder: str | None, device: str, progress: bool) -> None:
        trained = fitted.specs[0]
        spec = replace(trained, encoder=encoder or trained.encoder, precision="fp32")
        self.fitted, self.progress = fitted, progress
        on = choose_device(device if fitted.model.uses_encoder else "cpu")
        self.context = RunContext(spec, fitted.class_names, fitted.levels, on, progress, keep=False)
        if not fitted.model.uses_encoder:
            return
        pretrained = self.context.pretrained
        digests = {pretrained.digest, trained.encoder_digest} - {None}
        is_other = pretrained.fingerprint != fitted.fingerprint or len(digests) > 1
        if is_other and spec.encoder not in RANDOM_SHAPES:
            raise InputError(
                f"The encoder {spec.encoder!r} has other weights than the model was trained "
                f"on ({trained.encoder!r}). Pass --encoder with a copy of those."
            )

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
            found = decoding.probabilities(self._logits(some, pairs), pairs.annotator)
            raw[rows] = (mean @ found.raw)[: len(rows)]
            true[rows], jurors = np.split(mean @ found.true, [len(rows)])
            if len(jury):
                by_text = jurors.reshape(len(some), len(jury), -1).mean(axis=1)
                shares[rows] = by_text[text[rows] - first]
        if self.context.texts_cut:
            log.warning(cut_note(self.context.texts_cut, len(texts)))
        return Probabilities(raw, true), shares

    def _logits(self, texts: Texts, pairs: Pairs) -> np.ndarray:
        """One row for each of the sorted pairs, from its annotator's own run or the only one."""
        model = self.fitted.model
        run = pairs.annotator if model.alone else np.zeros_like(pairs.annotator)
        who = np.zeros_like(pairs.annotator) if model.blind else pairs.annotator
        logits, inputs = np.empty((len(run), len(self.fitted.counts[0]))), None
        with TemporaryDirectory() as scratch:  # For frozen states, which are not kept.
            for position in np.unique(run):
                rows, arrays = run == position, self.fitted.arrays_of(position)
                if isinstance(model, ArrayModel):
                    asked = [texts[at] for at in pairs.text[rows]]
                    logits[rows] = array_logits(model, arrays, asked, who[rows], self.context)
                else:
                    inputs = inputs or self.context.inputs(self.context.tokens(texts), scratch)
                    forward = partial(self._forward, self._network(arrays), inputs)
                    logits[rows] = predict_pairs(forward, pairs.text[rows], who[rows])
        return logits

    def _network(self, arrays: Arrays) -> Any:
        architecture, fitted = self.context.spec.architecture, self.fitted
        halves = self.context.halves(torch.tensor(arrays["vocabulary"]))
        outputs = len(fitted.counts[0])
        with torch.random.fork_rng(devices=[]):
            network = architecture.network.build(architecture, halves, fitted.trained, outputs)
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                weight.data = torch.tensor(arrays[name])
        return network.eval().requires_grad_(False).to(self.context.device)

    def _forward(self, network: Any, inputs: Any, items: np.ndarray, pairs: Pairs) -> Tensor:
        texts, is_new = inputs.read(items), pairs.annotator >= self.fitted.trained
        logits = network(texts, Pairs(pairs.text, np.where(is_new, 0, pairs.annotator)))
        vectors = network.shared(texts) if is_new.any() else logits
        for position in np.unique(pairs.annotator[is_new]):
            arrays = self.fitted.arrays_of(f"newcomer/{position}")
            fit = {name: torch.tensor(one, device=logits.device) for name, one in arrays.items()}
            rows = pairs.annotator == position
            logits[rows] = Newcomer(**fit).logits(network, vectors[pairs.text[rows]])
        return logits

    def with_newcomers(self, people: pd.DataFrame, labels: Annotations | None = None) -> Fitted:
        """The model with further `people`, from their attributes and any labels."""
        model, known = self.fitted.model, self.fitted.arrays_of(0)
        if isinstance(model, ArrayModel):
            found = model.with_newcomers(known, people, labels, self.context)
            arrays = {f"0/{name}": np.array(one, order="C") for name, one in found.items()}
        else:
            arrays = dict(self._fit_newcomers(self._network(known), cast(Annotations, labels)))
        return self.fitted.with_newcomers(list(people.index), labels, arrays)

    def _fit_newcomers(self, network: Any, labels: Annotations) -> Iterator[tuple[str, np.ndarray]]:
        """The name and value of each array that a network needs for them."""
        fitted, examples = self.fitted, training_examples(self.context.spec, labels)
        items, sizes = np.arange(len(labels.texts)), list(map(len, fitted.classes.values()))
        with TemporaryDirectory() as scratch:
            inputs = self.context.inputs(self.context.tokens(labels.texts), scratch)
            batches = np.split(items, items[TEXTS_AT_ONCE::TEXTS_AT_ONCE])
            vectors = torch.cat([network.shared(inputs.read(batch)) for batch in batches])
        for who in np.unique(examples.annotator):
            rows = examples.annotator == who
            own = vectors[examples.item[rows]], examples.label[rows]
            newcomer = Newcomer.fit(network, np.arange(fitted.trained), *own, sizes)
            for name, value in newcomer._asdict().items():
                yield f"newcomer/{len(fitted.annotators) + who}/{name}", value.cpu().numpy()
