"""Train the queued all-layer runs that are not yet recorded, the most telling first.

It can be stopped and started again: finished runs are kept, and long ones resume from checkpoints.
"""

import argparse
import logging
import sys
from dataclasses import replace

import torch

from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import ablations, datasets, grid, tables
from perspectives_lib.training import RunSpec, sweep
from perspectives_lib.training.device import available_devices
from perspectives_lib.training.sweep import missing_runs
from perspectives_lib.training.workers import keep_freed_memory

GERMAN = "FacebookAI/xlm-roberta-base"
VALNOV = {name: ablations.on_valnov(row) for name, row in grid.SPECTRUM.items()}
CONCRETENESS = tables.on_concreteness(grid.SPECTRUM)
# Each group of rows with its profile, seeds and precision, in the order of training.
# "auto" counts a run in either precision as done.
QUEUE = [
    ([VALNOV["Majority"], VALNOV["ShareREC"]], "paper", 10, "fp32"),
    ([ablations.SEP_HEADS_AS_RELEASED], "paper", 3, "auto"),
    ([CONCRETENESS["PerAnnotator"], CONCRETENESS["SepREC"]], "paper", 3, "auto"),
    ([VALNOV["SepREC"]], "paper", 3, "auto"),
    ([CONCRETENESS["Majority"], CONCRETENESS["ShareREC"]], "paper", 10, "auto"),
    ([ablations.LONGER_MAJORITY], "laptop", 10, "fp32"),
    ([ablations.SEP_REC_AS_RELEASED], "laptop", 3, "fp32"),
]


def queued(only: str | None) -> list[RunSpec]:
    """Every run of the queue, or of one profile. Concreteness keeps its recorded encoder."""
    specs = []
    for rows, profile, seeds, precision in QUEUE:
        encoder = GERMAN if rows[0].datasets == ("concreteness",) else None
        options = Options(profile=profile, seeds=seeds, encoder=encoder, precision=precision)
        if only in (None, profile):
            specs += grid.runs({row.architecture.name: row for row in rows}, options)
    return specs


def fastest_precision() -> str:
    """bf16 on a CPU that has instructions for it. Elsewhere "auto" is the fastest already."""
    if available_devices() == ["cpu"] and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bf16"
    return "auto"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="worker processes; by default one a GPU, or one")
    parser.add_argument("--precision", help="auto, fp32 or bf16; by default the fastest")
    parser.add_argument("--profile", choices=("paper", "laptop"), help="its runs alone")
    arguments, options = parser.parse_args(), Options()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("perspectives_lib").setLevel(logging.INFO)
    keep_freed_memory()
    missing = missing_runs(queued(arguments.profile), options.store)
    precision = arguments.precision or fastest_precision()
    specs = [replace(s, precision=precision) if s.precision == "auto" else s for s in missing]
    data = datasets.load_all(options)
    # Scoring dev after each epoch can take as long as the training, and no table reads it.
    outcome = sweep(specs, data, options.store, jobs=arguments.jobs, dev_curve=False)
    sys.exit(bool(outcome.failed))


if __name__ == "__main__":
    main()
