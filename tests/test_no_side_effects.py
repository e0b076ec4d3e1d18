"""Importing or calling the library leaves the caller's process as it was."""

import subprocess
import sys

import pytest

SCRIPT = """
import csv, logging, os, random, sys
import matplotlib.pyplot as plt, numpy as np, pandas as pd, sklearn.pipeline, torch, transformers

def state():
    plt.close(plt.figure())
    return {
        "csv": csv.field_size_limit(),
        "environment": {k: v for k, v in os.environ.items() if not k.startswith(THEIRS)},
        "logging": (logging.root.level, len(logging.root.handlers)),
        "matplotlib": dict(plt.rcParams),
        "numpy": np.random.get_state()[1].tolist(),
        "pandas": pd.get_option("display.max_rows"),
        "random": random.getstate(),
        "torch": (torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled()),
        "transformers": transformers.logging.get_verbosity(),
    }

THEIRS = ("KMP_", "TORCHINDUCTOR_")  # set by importing scikit-learn and parts of torch
before = state()
from perspectives_lib.data import load_demo
from perspectives_lib.methods import audit, compare, predict
from perspectives_lib.training import workers
workers.ctypes = None  # The allocator's settings cannot be read back, so setting them must fail.
load_demo(items=40).to_frame().to_csv(sys.argv[1], index=False)
audit(sys.argv[1]).write(sys.argv[1] + ".report")
found = compare(sys.argv[1], models=["ShareREC"], profile="smoke", epochs=1, progress=False)
predict(found.model, ["Prices fell."])
print([name for name, value in state().items() if value != before[name]])
"""


@pytest.mark.slow
def test_nothing_process_wide_changes(tmp_path):
    line = [sys.executable, "-c", SCRIPT, tmp_path / "labels.csv"]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    assert result.stdout.strip() == "[]", result.stderr
