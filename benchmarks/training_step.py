"""Time one training step of all layers, three ways, against the matrix-product rate.

    python benchmarks/training_step.py [--device cuda] [--encoder random:base] [--profile]

All contenders see the same real ValNov batches, and take turns on each, so that a machine whose
speed drifts treats them alike. Each has a process of its own, with its own allocator settings.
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
PRODUCT_SIZE, PRODUCTS = 2048, 12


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


@cache
def contender(name: str, spec: RunSpec, device: str) -> Step:
    if name == OURS:
        keep_freed_memory()  # as the command line and the workers do
        learner = Learner(spec, VALNOV.data, device=device)
        learner.network.train()
        return partial(learner.step, learning_rate=1e-5)
    if name == PRODUCT:
        kind = torch.bfloat16 if spec.precision == "bf16" else torch.float32
        a, out = torch.randn(
            2, PRODUCT_SIZE, PRODUCT_SIZE, dtype=kind, device=choose_device(device)
        )
        return lambda _: [torch.mm(a, a, out=out) for _ in range(PRODUCTS)]
    return stock_step(spec, choose_device(device), 512 if name == PAPER else None)


def seconds(name: str, spec: RunSpec, device: str, items: np.ndarray) -> float:
    step = contender(name, spec, device)
    start = time.perf_counter()
    step(items)
    if choose_device(device).type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - start


def needed_operations(lengths: np.ndarray, width: int, depth: int) -> float:
    """Forward and backward products for real tokens: full layers, then one for first tokens."""
    weights = 12 * width**2
    full = weights * lengths.sum() + 2 * width * (lengths**2).sum()
    return 6.0 * ((depth - 1) * full + weights * len(lengths))


def profile_ours(spec: RunSpec, device: str, batches: list[np.ndarray]) -> str:
    with torch.profiler.profile() as profiler:
        for items in batches:
            seconds(OURS, spec, device, items)
    times = {event.key: event.self_cpu_time_total for event in profiler.key_averages()}
    top = sorted(times, key=times.__getitem__, reverse=True)[:12]
    return tabulate([(key, f"{times[key] / sum(times.values()):.1%}") for key in top])


def main(
    device: str = "auto",
    encoder: str = "FacebookAI/roberta-base",
    precision: str = "fp32",
    steps: int = 8,
    profile: bool = False,
) -> None:
    (spec,) = VALNOV.specs(
        Architecture("Majority"), "paper", seed=0, encoder=encoder, precision=precision
    )
    data, pretrained = VALNOV.data, load_pretrained(encoder)
    batches = shuffled(training_examples(spec, data), 8, np.random.default_rng(0))[: steps + 2]
    lengths = np.array([len(text) for text in pretrained.tokenize(data.texts, 512).ids])
    spawn = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, spawn))
            for name in (PAPER, STOCK, OURS, PRODUCT)
        }
        times = [
            [
                pool.submit(seconds, name, spec, device, items).result()
                for name, pool in pools.items()
            ]
            for items in tqdm(batches)
        ]
        hot = (
            pools[OURS].submit(profile_ours, spec, device, batches[2:5]).result() if profile else ""
        )

    *each, product = np.mean(times[2:], axis=0)  # The first two steps warm up.
    shape = pretrained.model.config.hidden_size, pretrained.model.config.num_hidden_layers
    needed = np.mean([needed_operations(lengths[items], *shape) for items in batches[2:]])
    peak = PRODUCTS * 2 * PRODUCT_SIZE**3 / product
    print(describe_hardware(choose_device(device)), encoder, precision, f"{steps} steps")
    print(f"(d) matrix products: {peak / 1e9:.0f} GFLOP/s; a step needs {needed / 1e9:.0f} GFLOP")
    rows = [
        (name, t, t / each[-1], needed / t / peak) for name, t in zip(pools, each, strict=False)
    ]
    print(tabulate(rows, ["", "s/step", "times ours", "share of (d)"], floatfmt=".2f"))
    print(hot)


if __name__ == "__main__":
    typer.run(main)
