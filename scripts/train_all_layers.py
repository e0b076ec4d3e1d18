"""Train the queued runs that are not yet recorded, the most telling first.

It can be stopped and started again: finished runs are kept, and long ones resume from checkpoints.
"""

import argparse
import logging
import sys
from dataclasses import replace

import torch

from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import CONCRETENESS, PAPER_DATA, VALNOV
from perspectives_lib.studies.spectrum.ablations import HOOKS
from perspectives_lib.studies.spectrum.grid import SPECTRUM
from perspectives_lib.training import sweep
from perspectives_lib.training.device import available_devices
from perspectives_lib.training.sweep import missing_runs
from perspectives_lib.training.workers import keep_freed_memory

# Concreteness keeps the encoder of its recorded runs.
GERMAN = "FacebookAI/xlm-roberta-base"
RELEASED_SEP_HEADS = SPECTRUM["SepHeads"].changed(
    head_init=f"{HOOKS}:wide_heads", loss=f"{HOOKS}:item_mean"
)
# Without a precision, a run in either counts as done.
QUEUE = [
    Experiment(VALNOV, "Majority,ShareREC", profile="paper", seeds=10, precision="fp32"),
    Experiment(VALNOV, RELEASED_SEP_HEADS, profile="paper", seeds=3),
    Experiment(CONCRETENESS, "PerAnnotator,SepREC", profile="paper", seeds=3, encoder=GERMAN),
    Experiment(VALNOV, "SepREC", profile="paper", seeds=3),
    Experiment(CONCRETENESS, "Majority,ShareREC", profile="paper", seeds=10, encoder=GERMAN),
]


def fastest_precision() -> str:
    """bf16 on a CPU that has instructions for it. Elsewhere "auto" is the fastest already."""
    if available_devices() == ["cpu"] and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bf16"
    return "auto"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="worker processes; by default one a GPU, or one")
    parser.add_argument("--precision", help="auto, fp32 or bf16; by default the fastest")
    arguments, options = parser.parse_args(), Options()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("perspectives_lib").setLevel(logging.INFO)
    keep_freed_memory()
    missing = missing_runs((spec for one in QUEUE for spec in one.specs()), options.store)
    precision = arguments.precision or fastest_precision()
    specs = [replace(s, precision=precision) if s.precision == "auto" else s for s in missing]
    data = {corpus.name: corpus.data for corpus in PAPER_DATA}
    # Scoring dev after each epoch can take as long as the training, and no table reads it.
    outcome = sweep(specs, data, options.store, jobs=arguments.jobs, dev_curve=False)
    sys.exit(bool(outcome.failed))


if __name__ == "__main__":
    main()
