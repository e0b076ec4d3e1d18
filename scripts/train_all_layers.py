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
# Each row with its number of seeds, in the order of training.
QUEUE = [
    (VALNOV["SepHeads"], 3),
    (ablations.ABLATIONS["SepHeads, departure 3"][0], 3),
    (ablations.PER_ANNOTATOR["PerAnnotator, departures 1 and 2"], 3),
    (ablations.BATCH_SIZES["Majority, batch 8"], 10),
    (ablations.BATCH_SIZES["Majority, batch 2"], 3),
    *((CONCRETENESS[name], 3) for name in ("Majority", "ShareREC", "SepHeads")),
    (VALNOV["PerAnnotator"], 3),
    (VALNOV["SepREC"], 1),
]


def queued() -> list[RunSpec]:
    """Every run of the queue. Concreteness keeps the encoder of its recorded runs."""
    specs = []
    for row, seeds in QUEUE:
        encoder = GERMAN if row.datasets == ("concreteness",) else None
        specs += grid.runs({"": row}, Options(profile="paper", seeds=seeds, encoder=encoder))
    return specs


def fastest_precision() -> str:
    """bf16 on a CPU that has instructions for it. Elsewhere "auto" is the fastest already."""
    if available_devices() == ["cpu"] and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bf16"
    return "auto"


def main() -> None:
    models = sorted({row.architecture.name for row, _ in QUEUE})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="worker processes; by default one a GPU, or one")
    parser.add_argument("--precision", help="auto, fp32 or bf16; by default the fastest")
    parser.add_argument("--model", choices=models, help="train this model's runs alone")
    arguments, options = parser.parse_args(), Options()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("perspectives_lib").setLevel(logging.INFO)
    keep_freed_memory()
    wanted = [spec for spec in queued() if arguments.model in (None, spec.architecture.name)]
    missing = missing_runs(wanted, options.store)  # A run in either precision counts.
    precision = arguments.precision or fastest_precision()
    specs = [replace(spec, precision=precision) for spec in missing]
    data = datasets.load_all(options)
    # Scoring dev after each epoch can take as long as the training, and no table reads it.
    outcome = sweep(specs, data, options.store, jobs=arguments.jobs, dev_curve=False)
    sys.exit(bool(outcome.failed))


if __name__ == "__main__":
    main()
