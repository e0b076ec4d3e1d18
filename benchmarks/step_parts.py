"""Where the time of an all-layer step goes on a CPU, for the two dearest architectures.

    python benchmarks/step_parts.py [--threads 1] [--bf16]

Each model trains on real ValNov batches of the paper's size. `--bf16` adds that precision, which
is slow on a processor without instructions for it.
"""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
import typer
from tqdm import tqdm

from perspectives_lib.models import Architecture
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.training.device import describe_hardware
from perspectives_lib.training.examples import shuffled
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.workers import keep_freed_memory

# The first steps fault their memory in, which the profiler would charge to copies.
WARM_UP = 5
PARTS = {
    "products": ("aten::mm", "aten::addmm", "aten::bmm"),
    "Adam": ("aten::_fused_adamw_",),
    "casts and copies": ("aten::copy_",),
}


def profiled(model: str, precision: str, steps: int) -> dict[str, str]:
    """The seconds of a step, without the profiler and with it, and each part's share."""
    spec = VALNOV.specs(Architecture(model), "paper", seed=0, precision=precision)[0]
    learner = Learner(spec, VALNOV.data, device="cpu")
    learner.network.train()
    batches = shuffled(learner.examples, spec.batch_size, np.random.default_rng(0))
    measured = batches[WARM_UP : WARM_UP + steps]

    def train_on(chosen: Sequence[np.ndarray]) -> None:
        for items in chosen:
            learner.step(items, spec.learning_rate)

    train_on(batches[:WARM_UP])
    # The profiler slows some steps much more than others, so the clock runs without it.
    start = time.perf_counter()
    train_on(measured)
    seconds = time.perf_counter() - start
    with torch.profiler.profile() as profiler:
        train_on(measured)

    times = {event.key: event.self_cpu_time_total / 1e6 for event in profiler.key_averages()}
    total = sum(times.values())
    shares = {part: sum(times[key] for key in keys) / total for part, keys in PARTS.items()}
    shares["the rest"] = 1 - sum(shares.values())
    printed = {part: f"{share:.0%}" for part, share in shares.items()}
    timings = {"seconds a step": f"{seconds / steps:.2f}", "profiled": f"{total / steps:.2f}"}
    return timings | printed


def main(threads: int = 1, steps: int = 5, bf16: bool = False) -> None:
    keep_freed_memory()  # as the command line and the workers do
    torch.set_num_threads(threads)
    precisions = ("fp32", "bf16") if bf16 else ("fp32",)
    cases = [(model, kind) for model in ("PerAnnotator", "SepREC") for kind in precisions]
    rows = {f"{model}, {kind}": profiled(model, kind, steps) for model, kind in tqdm(cases)}
    print(describe_hardware(torch.device("cpu")), f"{steps} steps")
    print(pd.DataFrame(rows).T.to_markdown())


if __name__ == "__main__":
    typer.run(main)
