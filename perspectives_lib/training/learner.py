"""A network with its data and optimizer: one training step, and predictions."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.data import Annotations
from perspectives_lib.models.model import Arrays
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.models.networks.penalty import Penalty
from perspectives_lib.training.device import choose_device, seed_torch
from perspectives_lib.training.evaluation import with_trained_annotators
from perspectives_lib.training.examples import training_examples
from perspectives_lib.training.inputs import RunContext
from perspectives_lib.training.loss import annotator_mean
from perspectives_lib.training.memory import check_fits, needed_bytes
from perspectives_lib.training.spec import RunSpec

TEXTS_AT_ONCE, PAIRS_AT_ONCE = 32, 512


class Learner:
    """A new network for a spec, ready to train on the annotations."""

    def __init__(
        self, spec: RunSpec, annotations: Annotations, device: str = "auto", progress: bool = False
    ) -> None:
        self.annotations = data = with_trained_annotators(annotations)
        self.device = choose_device(device)
        self.context = context = RunContext(spec, data.classes, data.levels, self.device, progress)
        self.spec, self.examples = context.spec, training_examples(spec, data)
        self.sizes = [len(names) for names in data.classes.values()]
        self.criterion = spec.hook("loss", annotator_mean)

        tokens = context.tokens(data.texts)
        seen = [tokens.ids[item] for item in np.unique(self.examples.item)]
        self.vocabulary = torch.as_tensor(np.unique(np.concatenate(seen)))
        halves, annotators = context.halves(self.vocabulary), len(data.annotators)
        check_fits(spec, needed_bytes(spec, halves, self.examples, tokens), self.device)
        self.inputs = context.inputs(tokens)

        model = spec.architecture.network
        seed_torch(spec.seed, self.device)
        self.network = model.build(spec.architecture, halves, annotators, sum(self.sizes))
        spec.hook("head_init", lambda network: None)(self.network)
        self.network.to(self.device)
        self.weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, weight_decay=0.0, fused=True)
        self.penalty = self.encoder_distance(spec.architecture.penalty_reduction)

    def encoder_distance(self, reduction: str) -> Penalty | None:
        """Equation 1 for the network's private encoders, if it has any."""
        if not getattr(self.network, "private", None):
            return None
        encoders = [next(reader.children()) for reader in self.network.private]
        return Penalty(encoders, self.context.pretrained.model, reduction)

    def _logits(self, items: np.ndarray, pairs: Pairs) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.spec.precision == "bf16"):
            return self.network(self.inputs.read(items), pairs).float()

    def step(self, items: np.ndarray, learning_rate: float) -> Tensor:
        """Train on a batch of items, and return its loss without the penalty."""
        batch = self.examples.of(items)
        loss = self.criterion(self._logits(*batch.batch()).split(self.sizes, dim=1), batch)
        loss.backward()
        self._zero_absent_gradients()
        if self.penalty and self.spec.architecture.penalty:
            self.penalty.add_gradient(self.spec.architecture.penalty)
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=self.device.type != "mps")
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()

    def _zero_absent_gradients(self) -> None:
        """An absent annotator's weights still move by their momentum."""
        absent = [weight for weight in self.weights if weight.grad is None]
        zeros = [torch.empty_like(weight) for weight in absent]
        if absent:
            torch._foreach_zero_(zeros)
        for weight, zero in zip(absent, zeros, strict=True):
            weight.grad = zero

    def predict(self, item: np.ndarray, annotator: np.ndarray) -> np.ndarray:
        """The logits of pairs that are sorted by item."""
        self.network.eval()
        return predict_pairs(self._logits, item, annotator)

    def arrays(self) -> Arrays:
        """The trained weights, and the token ids whose embeddings they hold."""
        trained = {
            name: weight.detach().cpu().contiguous().numpy()
            for name, weight in self.network.named_parameters()
            if weight.requires_grad
        }
        return {"vocabulary": self.vocabulary.numpy()} | trained


@torch.no_grad()
def predict_pairs(
    forward: Callable[[np.ndarray, Pairs], Tensor], item: np.ndarray, annotator: np.ndarray
) -> np.ndarray:
    """The one way in which a network predicts: while it trains, and once it is loaded again.

    The pairs are sorted by item. `forward` takes some items, and the pairs within them.
    """
    starts = item.searchsorted(np.unique(item)[::TEXTS_AT_ONCE])
    parts = []
    for start, end in zip(starts, [*starts[1:], len(item)], strict=True):
        for first in range(start, end, PAIRS_AT_ONCE):
            rows = slice(first, min(first + PAIRS_AT_ONCE, end))
            items, text = np.unique(item[rows], return_inverse=True)
            parts.append(forward(items, Pairs(text, annotator[rows])))
    return torch.cat(parts).cpu().double().numpy()
