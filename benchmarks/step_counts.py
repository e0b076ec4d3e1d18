"""Count what one training step would ask of a GPU, without one.

    python benchmarks/step_counts.py

The step runs on torch's "meta" device, which takes the GPU's code path and computes nothing. It
uses real ValNov batches and a randomly initialised encoder of roberta-base's size. Attention counts
as one operation each way, and the few batched ones of clipping and Adam are left out.
"""

from collections import Counter
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
import torch
from tabulate import tabulate
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from perspectives_lib.data import Annotations
from perspectives_lib.models import Architecture
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.training import RunSpec
from perspectives_lib.training.examples import shuffled
from perspectives_lib.training.learner import Learner

MODELS = [Architecture("ShareREC"), Architecture("SepREC"), Architecture("SepREC", penalty=0.1)]
STEPS = 5


class Operations(TorchDispatchMode):
    """Counts operations on the device. Views and allocations launch nothing."""

    def __init__(self, counts: Counter[str]) -> None:
        super().__init__()
        self.counts = counts

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        free = func.is_view or any(word in str(func) for word in ("empty", "_unsafe_view"))
        self.counts["operations"] += not free
        return func(*args, **kwargs or {})


class Copies(TorchFunctionMode):
    """Counts copies to the device that wait for it. Reading a value back fails on "meta"."""

    def __init__(self, counts: Counter[str]) -> None:
        super().__init__()
        self.counts = counts

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if func in (torch.as_tensor, torch.tensor, torch.Tensor.to) and result.is_meta:
            from_host = not getattr(args[0], "is_meta", False)
            self.counts["blocking copies"] += from_host and not (kwargs or {}).get("non_blocking")
        return result


def counts_of_a_step(spec: RunSpec, data: Annotations, steps: int = STEPS) -> dict[str, float]:
    """The means over some steps, and how many attention calls may go to cuDNN."""
    counts: Counter[str] = Counter({"operations": 0, "blocking copies": 0, "cuDNN allowed": 0})

    def attention(query: Any, key: Any, value: Any, **options: Any) -> Any:
        counts["cuDNN allowed"] += torch.backends.cuda.cudnn_sdp_enabled()
        return torch.addcmul(query, key, value)

    with patch("perspectives_lib.training.learner.check_fits"):
        learner = Learner(spec, data, device="cpu")
    learner.network.to("meta").train()
    learner.inputs.device = torch.device("meta")  # type: ignore[union-attr]
    learner.weights = [weight for weight in learner.network.parameters() if weight.requires_grad]
    learner.penalty = learner.encoder_distance(spec.architecture.penalty_reduction)
    learner.optimizer = Mock(param_groups=[{}], zero_grad=learner.network.zero_grad)

    batches = shuffled(learner.examples, spec.batch_size, np.random.default_rng(0))[:steps]
    with (
        patch("torch.nn.functional.scaled_dot_product_attention", attention),
        patch("torch.nn.utils.clip_grad_norm_"),
        Operations(counts),
        Copies(counts),
    ):
        for items in batches:
            learner.step(items, spec.learning_rate)
    return {name: count / len(batches) for name, count in counts.items()}


if __name__ == "__main__":
    rows = []
    for architecture in MODELS:
        (spec,) = VALNOV.specs(
            architecture, "paper", seed=0, encoder="random:base", precision="fp32"
        )
        rows.append({"model": architecture} | counts_of_a_step(spec, VALNOV.data))
    print(tabulate(rows, "keys", floatfmt=".0f"))
