"""Estimate how long all of Table 3 takes with all layers, from one epoch of every run.

    python benchmarks/table3_hours.py [--jobs 5] [--english ENCODER] [--german ENCODER]

Each worker gets one seed's share of a real sweep into a scratch folder. The time inside an epoch
is multiplied by the run's epochs. The rest, such as building the network and scoring the test
split, is counted once.
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

from perspectives_lib.experiment import SEEDS, Experiment
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.models.encoders import ENGLISH, MULTILINGUAL
from perspectives_lib.studies.spectrum import CONCRETENESS, PAPER_DATA, VALNOV
from perspectives_lib.training import Store, sweep
from perspectives_lib.training.workers import keep_freed_memory


def main(jobs: int = 1, english: str = ENGLISH, german: str = MULTILINGUAL) -> None:
    keep_freed_memory()  # as the command line and the workers do
    epochs = {
        replace(spec, epochs=1): spec.epochs
        for corpus, encoder in ((VALNOV, english), (CONCRETENESS, german))
        for name in ARCHITECTURES
        for spec in Experiment(corpus, name, profile="paper", seeds=jobs, encoder=encoder).specs()
    }
    data = {corpus.name: corpus.data for corpus in PAPER_DATA}
    with TemporaryDirectory() as folder:
        store, start = Store(Path(folder)), time.perf_counter()
        if failed := sweep(epochs, data, store, jobs=jobs).failed:
            raise SystemExit(f"{len(failed)} runs failed.")
        elapsed = time.perf_counter() - start
        records = {spec: record for spec in epochs if (record := store.get(spec))}

    runs = pd.DataFrame(
        {
            "data": spec.dataset,
            "model": spec.architecture.name,
            "epoch": record.seconds,
            "whole": record.seconds * epochs[spec],
        }
        for spec, record in records.items()
    )
    outside = elapsed - runs["epoch"].sum() / jobs
    hours = (runs["whole"].sum() / jobs + outside) * len(SEEDS) / jobs / 3600
    minutes = runs.pivot_table("whole", "model", "data", "sum") / jobs / 60
    first = next(iter(records.values()))
    print(first.hardware, first.spec.precision, f"{jobs} workers, {elapsed:.0f} s")
    print(f"Minutes of training for one seed:\n{minutes.round(1).to_markdown()}")
    print(f"A seed spends {outside / 60:.1f} more outside.")
    print(f"{len(SEEDS)} seeds take {hours:.1f} hours.")


if __name__ == "__main__":
    typer.run(main)
