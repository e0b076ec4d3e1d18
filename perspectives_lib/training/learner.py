"""A network with its data and optimizer: one training step, and predictions."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.models.encoder import frozen_layers, has_fast_path
from perspectives_lib.models.networks import Pairs, Recommender, build_network
from perspectives_lib.models.penalty import Penalty
from perspectives_lib.models.pretrained import load_pretrained
from perspectives_lib.training.device import choose_device, choose_precision, keep_freed_memory
from perspectives_lib.training.examples import training_examples
from perspectives_lib.training.inputs import FrozenStates, Tokens
from perspectives_lib.training.loss import annotator_mean
from perspectives_lib.training.memory import check_fits, needed_bytes
from perspectives_lib.training.spec import RunSpec

# With more annotators than this, only the labelled pairs are predicted.
MANY_ANNOTATORS = 20
TEXTS_PER_PREDICTION = 32


class Learner:
    """A new network for a spec, ready to train on the annotations."""

    def __init__(
        self,
        spec: RunSpec,
        annotations: Annotations,
        *,
        device: str = "auto",
        progress: bool = False,
    ) -> None:
        keep_freed_memory()
        self.device = choose_device(device)
        self.spec = replace(spec, precision=choose_precision(spec.precision, self.device))
        self.annotations = annotations
        self.examples = training_examples(spec, annotations)
        self.sizes = [len(names) for names in annotations.classes.values()]
        self.criterion = spec.hook("loss", annotator_mean)

        pretrained = load_pretrained(spec.encoder)
        self.pretrained = model = pretrained.model
        frozen = frozen_layers(model, spec.trainable_layers)
        tokens = Tokens(pretrained.tokenize(annotations.texts, spec.max_length), self.device)
        annotators = len(annotations.annotators)
        check_fits(spec, needed_bytes(spec, model, self.examples, tokens, annotators), self.device)
        cached = frozen and has_fast_path(model)
        self.inputs = FrozenStates(pretrained, frozen, tokens, progress) if cached else tokens

        self.vocabulary = tokens.vocabulary(np.unique(self.examples.item))
        torch.manual_seed(spec.seed)
        self.network = build_network(
            spec.architecture,
            model,
            annotators=annotators,
            outputs=sum(self.sizes),
            frozen=frozen,
            vocabulary=self.vocabulary,
        )
        spec.hook("head_init", lambda network: None)(self.network)
        self.network.to(self.device)
        self.weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, weight_decay=0.0, fused=True)
        self.penalty = self.encoder_distance(spec.architecture.penalty_reduction)

    def encoder_distance(self, reduction: str) -> Penalty | None:
        """Equation 1 for the network's private encoders, if it has any."""
        if not (isinstance(self.network, Recommender) and self.network.private):
            return None
        encoders = [next(reader.children()) for reader in self.network.private]
        return Penalty(encoders, self.pretrained, reduction)

    def _logits(self, items: np.ndarray, pairs: Pairs) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.spec.precision == "bf16"):
            return self.network(self.inputs.read(items), pairs).float()

    def step(self, items: np.ndarray, learning_rate: float) -> Tensor:
        """Train on a batch of items, and return its loss without the penalty."""
        batch = self.examples.of(items)
        loss = self.criterion(self._logits(*batch.batch()).split(self.sizes, dim=1), batch)
        loss.backward()
        for weight in self.weights:
            if weight.grad is None:  # An absent annotator's weights still move by their momentum.
                weight.grad = torch.zeros_like(weight)
        if self.penalty and self.spec.architecture.penalty:
            self.penalty.add_gradient(self.spec.architecture.penalty)
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=self.device.type != "mps")
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()

    @torch.no_grad()
    def predict(self, split: str, *, labelled_only: bool = False) -> dict[str, Any]:
        """A split's logits, in the form of `Record.logits`."""
        self.network.eval()
        item, annotator = self._pairs(split, labelled_only)
        items, text = np.unique(item, return_inverse=True)
        parts = []
        for start in range(0, len(items), TEXTS_PER_PREDICTION):
            rows = slice(*text.searchsorted([start, start + TEXTS_PER_PREDICTION]))
            pairs = Pairs(text[rows] - start, annotator[rows])
            parts.append(self._logits(items[start : start + TEXTS_PER_PREDICTION], pairs))
        logits = torch.cat(parts).cpu().double().numpy()
        if not np.isfinite(logits).all():
            raise FloatingPointError(f"The {split} logits are not finite. Lower the learning rate.")
        names = np.array(self.annotations.annotators)[annotator].tolist()
        return {
            "item": self.annotations.items.index[item].tolist(),
            "annotator": None if self.spec.architecture.blind else names,
            "values": logits.round(3).tolist(),
        }

    def _pairs(self, split: str, labelled_only: bool) -> tuple[np.ndarray, np.ndarray]:
        items = np.flatnonzero(self.annotations.items["split"] == split)
        count = 1 if self.spec.architecture.blind else len(self.annotations.annotators)
        if count == 1 or (count <= MANY_ANNOTATORS and not labelled_only):
            return items.repeat(count), np.tile(np.arange(count), len(items))
        pairs = np.unique(self.annotations.codes()[["item", "annotator"]].to_numpy(), axis=0)
        item, annotator = pairs[np.isin(pairs[:, 0], items)].T.copy()
        return item, annotator
