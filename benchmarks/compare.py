"""CPU seconds of `compare` from a cold cache: the default against SepScale alone, and by tags.

    python benchmarks/compare.py [default] [tags]

The first is on POPQUORN with RoBERTa. The second is on 2,000 synthetic labels, in the smoke
profile. Each is one command in a process of its own, with its workers and its imports counted.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from perspectives_lib.data import load_popquorn


def cpu_seconds(labels: pd.DataFrame, *flags: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with TemporaryDirectory() as folder:
        labels.to_csv(file := Path(folder) / "labels.csv", index=False)
        line = [sys.executable, "-m", "perspectives_lib.cli", "compare", str(file), *flags]
        cold = os.environ | {"PERSPECTIVES_CACHE": folder}
        subprocess.run(line, env=cold, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def default(labels: pd.DataFrame) -> None:
    alone, usual = cpu_seconds(labels, "--models", "SepScale"), cpu_seconds(labels)
    print(f"SepScale alone {alone:.0f} s, the default {usual:.0f} s: {usual / alone:.2f}x")


def tags() -> None:
    rng, item = np.random.default_rng(0), np.arange(2000) // 4
    for count in (4, 8, 12, 28, 56):
        sets = [
            ";".join(f"t{n}" for n in rng.choice(count, rng.integers(1, 4), False)) for _ in item
        ]
        rows = {"item": item, "annotator": np.arange(2000) % 20, "label": sets}
        labels = pd.DataFrame(rows).assign(text=[f"text number {n}" for n in item])
        seconds = cpu_seconds(labels, "--models", "SepScale", "--profile", "smoke")
        print(f"{count} tags: {seconds:.1f} s")


if __name__ == "__main__":
    parts = sys.argv[1:] or ["default", "tags"]
    if "default" in parts:
        default(load_popquorn().to_frame())
    if "tags" in parts:
        tags()
