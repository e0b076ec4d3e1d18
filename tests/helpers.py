"""Small things that several test files share."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from perspectives_lib import Annotations
from perspectives_lib.models import Architecture
from perspectives_lib.training import RunSpec

ROOT = Path(__file__).parents[1]


def table(text, **options):
    """Annotations from a whitespace-separated table."""
    header, *rows = (line.split() for line in text.strip().splitlines())
    return Annotations(pd.DataFrame(rows, columns=header), **options)


def spec_for(data, architecture="ShareREC", **changes):
    architecture = Architecture(architecture) if isinstance(architecture, str) else architecture
    settings = {
        "dataset": "synthetic",
        "checksum": data.checksum,
        "encoder": "random:tiny",
        "architecture": architecture,
        "annotator": data.annotators[0] if architecture.name == "PerAnnotator" else None,
        "seed": 1,
        "epochs": 2,
        "learning_rate": 3e-3,
        "trainable_layers": 1,
        "precision": "fp32",
    }
    return RunSpec(**settings | changes)


def two_tasks(data):
    """A second, three-class task, and a third of all labels missing."""
    first = data.labels
    second = first.assign(
        task="size", label=[("s", "m", "l")[i % 7 % 3] for i in range(len(first))]
    )
    labels = pd.concat([first, second]).sample(frac=2 / 3, random_state=0)
    return Annotations(labels, data.items.reset_index())


def command(*arguments, **options):
    """Run the command line in a process of its own."""
    line = [sys.executable, "-m", "perspectives_lib.cli", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
