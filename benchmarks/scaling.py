"""How time and memory grow with items, annotators and architecture.

    python benchmarks/scaling.py [items] [annotators] [memory] [repeat] [--device cuda]

Each measurement has a fresh process. `items` and `annotators` use synthetic labels.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from perspectives_lib import Annotations
from perspectives_lib.data import load_demo
from perspectives_lib.experiment import SEEDS
from perspectives_lib.models import Architecture
from perspectives_lib.studies.spectrum import CONCRETENESS, VALNOV
from perspectives_lib.training import RunSpec, loop, train


def _train(spec: RunSpec, data: Annotations, device: str) -> tuple[float, float, float]:
    loop.CHECKPOINT_SECONDS = 0  # Writing a checkpoint is part of a long run's peak.
    start = time.perf_counter()
    record = train(spec, data, device=device)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        time.perf_counter() - start,
        record.seconds,
        peak / (1e9 if sys.platform == "darwin" else 2**-10 * 1e9),
    )


def measure(spec: RunSpec, data: Annotations, device: str) -> tuple[float, float, float]:
    """Seconds in all, seconds in the loop, and the peak resident memory in GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_train, spec, data, device).result()


def laptop_sharerec(data: Annotations) -> RunSpec:
    return RunSpec(
        dataset="synthetic",
        checksum=data.checksum,
        encoder="FacebookAI/roberta-base",
        architecture=Architecture("ShareREC"),
        trainable_layers=1,
        seed=0,
        epochs=1,
        learning_rate=1e-4,
    )


def items(device: str) -> None:
    results = []
    for count in (400, 4000):
        data = load_demo(items=count)
        with tempfile.TemporaryDirectory() as os.environ["PERSPECTIVES_CACHE"]:
            cold, warm = (measure(laptop_sharerec(data), data, device) for _ in range(2))
        results.append([cold[0], warm[1], warm[2]])
        print(f"{count} items: {cold[0]:.1f} s cold, {warm[1]:.1f} s in the loop, {warm[2]:.2f} GB")
    del os.environ["PERSPECTIVES_CACHE"]
    first, loop_only, peak = np.divide(results[1], results[0])
    print(f"Ten times the items: {first:.1f}x cold, {loop_only:.1f}x loop, {peak:.2f}x memory")


def annotators(device: str) -> None:
    few, seconds = load_demo(items=1000, annotators=5), []
    rng = np.random.default_rng(0)
    names = np.concatenate([rng.choice(1000, 5, replace=False) for _ in range(1000)])
    for data in (few, few.with_labels(few.labels.assign(annotator=names))):
        seconds.append(measure(laptop_sharerec(data), data, device)[1])
        print(f"{len(data.annotators)} annotators, {len(data.labels)} labels: {seconds[-1]:.1f} s")
    print(f"Cost per label: {seconds[1] / seconds[0]:.2f}x")


def memory(device: str) -> None:
    """SepREC with +shared, shortened. In `paper`, few items are scored and all words are kept."""
    for profile, corpus in (("laptop", VALNOV), ("laptop", CONCRETENESS), ("paper", VALNOV)):
        data = corpus.data
        if profile == "paper":
            early = data.items.groupby("split").cumcount() < 32
            kept = data.items.index[early | (data.items["split"] == "train")]
            data = data.with_labels(data.labels[data.labels["item"].isin(kept)])
        (spec,) = corpus.specs(Architecture("SepREC", shared=True), profile, seed=0)
        spec = replace(
            spec, checksum=data.checksum, epochs=2, max_steps=4 if profile == "paper" else 30
        )
        print(f"{profile} SepREC +shared on {corpus.name}: {measure(spec, data, device)[2]:.1f} GB")


def repeat(device: str) -> None:
    """Train a recorded laptop run again, and compare."""
    (spec,) = VALNOV.specs(Architecture("Majority"), "laptop", seed=SEEDS[0])
    same = train(spec, VALNOV.data, device=device) == VALNOV.store.get(spec)
    print(f"{spec}: the logits {'equal' if same else 'differ from'} the recorded ones")


def main(parts: Annotated[list[str] | None, typer.Argument()] = None, device: str = "auto") -> None:
    for part in (items, annotators, memory, repeat):
        if not parts or part.__name__ in parts:
            part(device)


if __name__ == "__main__":
    typer.run(main)
