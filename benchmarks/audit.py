"""Time the audit on synthetic labels, and its α, Dawid–Skene and MACE against crowd-kit's.

    python benchmarks/audit.py [--against CHECKOUT] [--only sizes|judges|tags|labels]

`--against` also times another checkout's audit on the same file. "labels" times nothing: it
simulates how accurate and how well calibrated the recommended label is.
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
from perspectives_lib.data.levels import as_set
from perspectives_lib.methods import audit
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.consensus import consensus

HERE = Path(__file__).parents[1]
EACH = 5
RARE, THREE = (0.95, 0.05), (1 / 3, 1 / 3, 1 / 3)
REGIMES: dict[str, dict[str, Any]] = {
    "people alike": {},
    "30 items": {"items": 30, "people": 3},
    "a 5% class": {"people": 3, "shares": RARE, "right": (0.85, 0.85)},
    "a 5% class, hard items": {"each": 9, "shares": RARE, "right": (0.95, 0.95), "hard": 0.2},
    "four labels a person": {"people": 450, "shares": THREE},
    "everyone weak": {"right": (0.52, 0.72)},
    "unequal skill": {"each": 5, "shares": THREE, "right": (0.35, 0.95)},
    "six of ten guess": {"each": 5, "right": (0.9, 0.9), "guessers": 6},
    "four of ten give one label": {"each": 5, "right": (0.9, 0.9), "constant": 4},
    "30% hard items": {"each": 5, "right": (0.9, 0.9), "hard": 0.3},
    "ratings of a continuum": {"each": 5, "shares": (0.2,) * 5, "rating_noise": 0.5},
}


def synthetic_labels(items: int, annotators: int, classes: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item = np.arange(items).repeat(EACH)
    steps = rng.integers(1, annotators // EACH, (items, EACH)).cumsum(1)
    who = ((rng.integers(annotators, size=(items, 1)) + steps) % annotators).ravel()
    guess = rng.integers(classes, size=len(item))
    label = np.where(rng.random(len(item)) < 0.6, rng.integers(classes, size=items)[item], guess)
    rows = {"item": item, "annotator": who, "label": label, "group": who % 4, "condition": item % 2}
    return pd.DataFrame(rows).assign(text=[f"Synthetic text {n} of some length." for n in item])


def audited(rows: pd.DataFrame, checkout: Path = HERE, judges: Any = None) -> tuple[float, float]:
    """The seconds and the peak GB of the whole command, with its report."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder) / "labels.csv", index=False)
        line = [sys.executable, "-m", "perspectives_lib.cli", "audit", str(file), "--out", folder]
        if judges is not None:
            judges.to_csv(Path(folder) / "models.csv", index=False)
            line += ["--judge", str(Path(folder) / "models.csv")]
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


def simulated(
    rng: np.random.Generator,
    items: int = 600,
    people: int = 10,
    each: int = 3,
    shares: tuple[float, ...] = (0.5, 0.5),
    right: tuple[float, float] = (0.8, 0.8),
    guessers: int = 0,
    constant: int = 0,
    hard: float = 0,
    rating_noise: float = 0,
) -> tuple[Annotations, np.ndarray]:
    """Labels and the truth. Accuracies are drawn from `right`. On hard items, 80% are guesses."""
    classes, size = len(shares), (items, each)
    truth = rng.choice(classes, (items, 1), p=shares)
    who = rng.random((items, people)).argsort(axis=1)[:, :each]
    wrong = (truth + rng.integers(1, classes, size)) % classes
    label = np.where(rng.random(size) < rng.uniform(*right, people)[who], truth, wrong)
    is_guess = (who < guessers) | (rng.random((items, 1)) < hard) & (rng.random(size) < 0.8)
    label = np.where(is_guess, rng.integers(classes, size=size), label)
    label[who < constant] = 0
    if rating_noise:
        quality = rng.normal(size=(items, 1))
        cuts = np.quantile(quality, np.cumsum(shares)[:-1])
        seen = quality + rng.normal(0, 0.3, people)[who] + rng.normal(0, rating_noise, size)
        truth, label = cuts.searchsorted(quality), cuts.searchsorted(seen)
    rows = {"item": np.arange(items).repeat(each), "annotator": who.ravel(), "label": label.ravel()}
    return Annotations(pd.DataFrame(rows)), truth.ravel()


def labels(studies: int = 30) -> None:
    rng, table = np.random.default_rng(2025), {}
    for name, regime in REGIMES.items():
        results = []
        for data, truth in (simulated(rng, **regime) for _ in range(studies)):
            coded = Coded.of(data)
            (label, confidence), classes = consensus(coded), np.array(coded.classes, int)
            majority = (data.majority().labels["label"].astype(int) == truth).mean()
            results.append([majority, (classes[label] == truth).mean(), confidence.mean()])
        found = 100 * pd.DataFrame(results, columns=["majority", "label", "confidence"])
        gain = found["label"] - found["majority"]
        table[name] = {**found.mean(), "SE of the gain": gain.sem(), "worst gain": gain.min()}
    print(pd.DataFrame(table).T.round(1).to_string())


def judges() -> None:
    for items, annotators in ((1_000, 20), (40_000, 1_000)):
        rows = synthetic_labels(items, annotators, 5)
        models = rows[["item", "label"]].assign(annotator=[f"m{n % EACH}" for n in rows.index])
        ratio = audited(rows, judges=models)[0] / audited(rows)[0]
        print(f"{len(rows):,} labels: with {EACH} judges the audit takes {ratio:.2f}x as long")


def tags() -> None:
    rng, rows, seconds = np.random.default_rng(0), synthetic_labels(1_000, 20, 2), {}
    for count in (7, 7, 14, 28, 56):  # The first call imports scipy.
        names = np.array([f"tag{n}" for n in range(count)])
        sets = [as_set(rng.choice(names, rng.integers(1, 4))) for _ in rows.index]
        seconds[count] = timed(audit, Annotations(rows.assign(label=sets)))
    print(", ".join(f"{count} tags: {one / seconds[7]:.1f}x" for count, one in seconds.items()))


def sizes(against: Path | None) -> None:
    for items, annotators in ((80, 20), (200_000, 5_000)):
        few, many = (synthetic_labels(items, annotators, classes) for classes in (5, 30))
        (seconds, peak), (longer, higher) = audited(few), audited(many)
        print(f"{len(few):,} labels in 5 classes: {seconds:.1f} s, {peak:.2f} GB")
        print(f"  in 30 classes: {longer / seconds:.2f}x as long, {higher:.2f} GB")
    if against:
        print(f"  in 5 classes, {against} takes {audited(few, against)[0] / seconds:.2f}x as long")
    against_crowd_kit(synthetic_labels(5_000, 100, 5))


def main(against: Path | None = None, only: str | None = None) -> None:
    parts = {"sizes": lambda: sizes(against), "judges": judges, "tags": tags, "labels": labels}
    for name in [only] if only else parts:
        parts[name]()


if __name__ == "__main__":
    typer.run(main)
