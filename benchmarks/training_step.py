"""Time one training step of all layers, three ways, against the matrix-product rate.

    python benchmarks/training_step.py [--encoder random:base] [--profile]
    python benchmarks/training_step.py --precision bf16 --steps 90 --turn 30 --passes 3

All contenders see the same real ValNov batches, and take turns of `--turn` batches, so that a
machine whose speed drifts treats them alike. Each has a process of its own, with its own allocator
settings. On a GPU, (b) is much slower in the first of the `--passes`, when it meets each padded
length for the first time.
"""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from functools import cache, partial

import numpy as np
import torch
import typer
from tabulate import tabulate
from tqdm import tqdm

from perspectives_lib.models import Architecture
from perspectives_lib.models.encoders.pretrained import load_pretrained
from perspectives_lib.models.networks.heads import make_head
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.training import RunSpec
from perspectives_lib.training.device import choose_device, describe_hardware
from perspectives_lib.training.examples import Examples, shuffled, training_examples
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.loss import annotator_mean
from perspectives_lib.training.workers import keep_freed_memory

Step = Callable[[np.ndarray], object]
PAPER, STOCK, OURS, PRODUCT = "(a) padded to 512", "(b) padded to the longest", "(c) ours", "(d)"
PRODUCTS, WARM_UP = 12, 2


def stock_step(spec: RunSpec, device: torch.device, length: int | None) -> Step:
    """Stock `transformers`: padded to `length` with plain AdamW, or to the longest with fused."""
    data, pretrained = VALNOV.data, load_pretrained(spec.encoder)
    examples, ids = training_examples(spec, data), pretrained.tokenize(data.texts, 512).ids
    head = make_head(pretrained.model.config.hidden_size, 4)
    model = torch.nn.ModuleList([deepcopy(pretrained.model), head]).to(device)
    model.train().requires_grad_(True)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, weight_decay=0, fused=length is None)

    def step(items: np.ndarray) -> None:
        batch: Examples = examples.of(items)
        texts = [ids[item] for item in batch.item]
        width = length or max(map(len, texts))
        padded = torch.tensor([text + [1] * (width - len(text)) for text in texts], device=device)
        with torch.autocast(device.type, torch.bfloat16, spec.precision == "bf16"):
            states = model[0](input_ids=padded, attention_mask=padded != 1).last_hidden_state
            logits = head(states[:, 0]).float()
        annotator_mean(logits.split(2, dim=1), batch).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def product_size(device: str) -> int:
    """The side of matrices that are large enough to fill the device."""
    return 2048 if choose_device(device).type == "cpu" else 4096


@cache
def contender(name: str, spec: RunSpec, device: str) -> Step:
    if name == OURS:
        keep_freed_memory()  # as the command line and the workers do
        learner = Learner(spec, VALNOV.data, device=device)
        learner.network.train()
        return partial(learner.step, learning_rate=1e-5)
    if name == PRODUCT:
        kind = torch.bfloat16 if spec.precision == "bf16" else torch.float32
        size = product_size(device)
        a, out = torch.randn(2, size, size, dtype=kind, device=choose_device(device))
        return lambda _: [torch.mm(a, a, out=out) for _ in range(PRODUCTS)]
    return stock_step(spec, choose_device(device), 512 if name == PAPER else None)


def seconds(name: str, spec: RunSpec, device: str, batches: list[np.ndarray]) -> float:
    """The mean time of a step. As in training, the host waits for the device only at the end."""
    step, on_gpu = contender(name, spec, device), choose_device(device).type != "cpu"
    start = time.perf_counter()
    for items in batches:
        step(items)
    if on_gpu:
        torch.accelerator.synchronize()
    return (time.perf_counter() - start) / len(batches)


def needed_operations(lengths: np.ndarray, width: int, depth: int) -> float:
    """Forward and backward products for real tokens: full layers, then one for first tokens."""
    weights = 12 * width**2
    full = weights * lengths.sum() + 2 * width * (lengths**2).sum()
    return 6.0 * ((depth - 1) * full + weights * len(lengths))


def profile_ours(spec: RunSpec, device: str, batches: list[np.ndarray]) -> str:
    """Where the host's time goes, and for how long a step keeps a GPU at work."""
    with torch.profiler.profile() as profiler:
        seconds(OURS, spec, device, batches)
    events = profiler.key_averages()
    on_host = [event for event in events if event.device_type == torch.autograd.DeviceType.CPU]
    times = {event.key: event.self_cpu_time_total for event in on_host}
    top = sorted(times, key=times.__getitem__, reverse=True)[:12]
    table = tabulate([(key, f"{times[key] / sum(times.values()):.1%}") for key in top])
    busy = sum(event.self_device_time_total for event in on_host) / len(batches) / 1e6
    return f"{table}\nThe GPU works for {busy:.4f} s a step." if busy else table


def report(each: list[float], peak: float, needed: float) -> None:
    print(f"(d) matrix products: {peak / 1e9:.0f} GFLOP/s; a step needs {needed / 1e9:.0f} GFLOP")
    rows = [
        (name, t, t / each[-1], needed / t / peak)
        for name, t in zip((PAPER, STOCK, OURS), each, strict=True)
    ]
    print(tabulate(rows, ["", "s/step", "times ours", "share of (d)"], floatfmt=".3g"))


def main(
    device: str = "auto",
    encoder: str = "FacebookAI/roberta-base",
    precision: str = "fp32",
    steps: int = 8,
    turn: int = 1,
    passes: int = 1,
    profile: bool = False,
) -> None:
    (spec,) = VALNOV.specs(
        Architecture("Majority"), "paper", seed=0, encoder=encoder, precision=precision
    )
    data, pretrained = VALNOV.data, load_pretrained(encoder)
    epoch = shuffled(training_examples(spec, data), 8, np.random.default_rng(0))
    warm_up, batches = epoch[:WARM_UP], epoch[WARM_UP : WARM_UP + steps]
    turns = [batches[start : start + turn] for start in range(0, len(batches), turn)]
    lengths = np.array([len(text) for text in pretrained.tokenize(data.texts, 512).ids])
    spawn = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, spawn))
            for name in (PAPER, STOCK, OURS, PRODUCT)
        }

        def in_turn(chosen: list[np.ndarray]) -> list[float]:
            return [
                pool.submit(seconds, name, spec, device, chosen).result()
                for name, pool in pools.items()
            ]

        begun = [pool.submit(seconds, name, spec, device, warm_up) for name, pool in pools.items()]
        for future in begun:
            future.result()
        print(describe_hardware(choose_device(device)), encoder, precision, f"{len(batches)} steps")
        shape = pretrained.model.config.hidden_size, pretrained.model.config.num_hidden_layers
        needed = sum(needed_operations(lengths[items], *shape) for items in batches) / len(batches)
        for _ in range(passes):
            times = [in_turn(chosen) for chosen in tqdm(turns)]
            *each, product = np.average(times, axis=0, weights=list(map(len, turns)))
            report(each, PRODUCTS * 2 * product_size(device) ** 3 / product, needed)
        if profile:
            print(pools[OURS].submit(profile_ours, spec, device, batches[:3]).result())


if __name__ == "__main__":
    typer.run(main)
