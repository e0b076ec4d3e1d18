"""Audit a million synthetic labels by 5,000 annotators, and time α against crowd-kit's.

pip install ".[benchmarks]" && python benchmarks/audit.py
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib import Annotations
from perspectives_lib.metrics import krippendorff_alpha

ITEMS, EACH, ANNOTATORS, CLASSES = 200_000, 5, 5_000, 5


def synthetic_labels() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item = np.arange(ITEMS).repeat(EACH)
    steps = rng.integers(1, ANNOTATORS // EACH, (ITEMS, EACH)).cumsum(1)
    who = ((rng.integers(ANNOTATORS, size=(ITEMS, 1)) + steps) % ANNOTATORS).ravel()
    guess = rng.integers(CLASSES, size=len(item))
    label = np.where(rng.random(len(item)) < 0.6, item % CLASSES, guess)
    rows = {"item": item, "annotator": who, "label": label, "group": who % 4, "condition": item % 2}
    return pd.DataFrame(rows).assign(text=[f"Synthetic text {n} of some length." for n in item])


def main() -> None:
    rows = synthetic_labels()
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder) / "labels.csv", index=False)
        command = [
            sys.executable,
            "-m",
            "perspectives_lib.cli",
            "audit",
            str(file),
            "--out",
            folder,
        ]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(
        f"audit: {seconds:.0f} s, {peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f} GB"
    )

    from crowdkit.metrics.data import alpha_krippendorff

    start = time.perf_counter()
    ours = krippendorff_alpha(Annotations(rows[["item", "annotator", "label"]]))
    middle = time.perf_counter()
    theirs = alpha_krippendorff(rows.rename(columns={"item": "task", "annotator": "worker"}))
    ratio = (time.perf_counter() - middle) / (middle - start)
    print(f"α {ours:.6f} in {middle - start:.1f} s; crowd-kit {theirs:.6f}, {ratio:.0f}x as long")


if __name__ == "__main__":
    main()
