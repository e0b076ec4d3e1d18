"""Time the audit on synthetic labels, and its α, Dawid–Skene and MACE against crowd-kit's.

    python benchmarks/audit.py [--against CHECKOUT]

`--against` also times another checkout's audit on the same file.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer

from perspectives_lib import Annotations, metrics

HERE = Path(__file__).parents[1]
EACH = 5


def synthetic_labels(items: int, annotators: int, classes: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item = np.arange(items).repeat(EACH)
    steps = rng.integers(1, annotators // EACH, (items, EACH)).cumsum(1)
    who = ((rng.integers(annotators, size=(items, 1)) + steps) % annotators).ravel()
    guess = rng.integers(classes, size=len(item))
    label = np.where(rng.random(len(item)) < 0.6, rng.integers(classes, size=items)[item], guess)
    rows = {"item": item, "annotator": who, "label": label, "group": who % 4, "condition": item % 2}
    return pd.DataFrame(rows).assign(text=[f"Synthetic text {n} of some length." for n in item])


def audited(rows: pd.DataFrame, checkout: Path = HERE) -> tuple[float, float]:
    """The seconds and the peak GB of the whole command, with its report."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder) / "labels.csv", index=False)
        line = [sys.executable, "-m", "perspectives_lib.cli", "audit", str(file), "--out", folder]
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(line, cwd=checkout, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(f"The audit of {checkout} failed.")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def timed(call: Callable[[Any], Any], given: Any) -> float:
    start = time.perf_counter()
    call(given)
    return time.perf_counter() - start


def against_crowd_kit(rows: pd.DataFrame) -> None:
    from crowdkit.aggregation import MACE, DawidSkene
    from crowdkit.metrics.data import alpha_krippendorff

    warnings.simplefilter("ignore")
    data = Annotations(rows[["item", "annotator", "label"]])
    theirs = rows.rename(columns={"item": "task", "annotator": "worker"})
    pairs: dict[str, tuple[Any, Any]] = {
        "α": (metrics.krippendorff_alpha, alpha_krippendorff),
        "Dawid–Skene": (metrics.dawid_skene, DawidSkene().fit),
        "MACE, one start": (metrics.mace, MACE(n_restarts=1).fit),
    }
    for name, (ours, peer) in pairs.items():
        ours(data)  # The first call imports scipy.
        ratio = timed(peer, theirs) / timed(ours, data)
        print(f"{name}, {len(rows):,} labels: crowd-kit takes {ratio:.0f}x as long")


def main(against: Path | None = None) -> None:
    for items, annotators in ((80, 20), (200_000, 5_000)):
        few, many = (synthetic_labels(items, annotators, classes) for classes in (5, 30))
        (seconds, peak), (longer, higher) = audited(few), audited(many)
        print(f"{len(few):,} labels in 5 classes: {seconds:.1f} s, {peak:.2f} GB")
        print(f"  in 30 classes: {longer / seconds:.2f}x as long, {higher:.2f} GB")
    if against:
        print(f"  in 5 classes, {against} takes {audited(few, against)[0] / seconds:.2f}x as long")
    against_crowd_kit(synthetic_labels(5_000, 100, 5))


if __name__ == "__main__":
    typer.run(main)
