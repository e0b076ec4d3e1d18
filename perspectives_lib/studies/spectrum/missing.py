"""The all-layer runs that Tables 3 to 8 still lack, and what they would cost."""

from dataclasses import replace

import numpy as np
import pandas as pd

from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.spectrum import datasets, grid
from perspectives_lib.studies.verdicts import LEAST_SEEDS
from perspectives_lib.training.cost import operations


def _beyond_table3(rows: dict[str, grid.Row]) -> list[grid.Row]:
    return [row for row in rows.values() if row not in grid.SPECTRUM.values()]


# Tables 4 to 6 read Table 3's runs.
GROUPS = {f"Table 3, {name}": [row] for name, row in grid.SPECTRUM.items()} | {
    "Table 7, other rows": _beyond_table3(grid.RECOMMENDERS),
    "Table 8, other rows": _beyond_table3(grid.PENALTIES),
}


@aggregate("spectrum/work")
def work() -> pd.DataFrame:
    """The estimated operations of one all-layer seed, for each row of a group and each data set."""
    results = []
    for group, rows in GROUPS.items():
        for position, row in enumerate(rows):
            for dataset in row.datasets:
                specs = grid.specs(row, dataset, SEEDS[0], Options(profile="paper"))
                total = sum(operations(spec, datasets.load(dataset)) for spec in specs)
                results.append((group, position, dataset, total))
    return pd.DataFrame(results, columns=["group", "position", "dataset", "operations"])


def _with_runs(planned: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Add each line's recorded `seeds`, and the median core-`hours` of those that ran on a CPU."""
    seeds, hours = [], []
    for line in planned.itertuples():
        recorded = grid.recorded(GROUPS[line.group][line.position], line.dataset, options)
        spent = [
            sum(run.seconds * run.hardware["threads"] for run in runs) / 3600
            for runs in recorded.values()
            if all(run.hardware["device"] == "cpu" for run in runs)
        ]
        seeds.append(len(recorded))
        hours.append(np.median(spent) if spent else np.nan)
    return planned.assign(seeds=seeds, hours=hours)


def missing(options: Options) -> pd.DataFrame:
    """Seeds recorded, and the core-hours, rounded up, to a verdict and to the paper's ten seeds.

    A row that has runs costs what they took. The others are scaled from those by their operations.
    """
    everything = replace(options, profile="paper", seeds=len(SEEDS))
    lines = _with_runs(work.read(options), everything)
    hours_per_operation = (lines["hours"] / lines["operations"]).median()
    per_seed = lines["hours"].fillna(lines["operations"] * hours_per_operation)

    names = lines["group"] + ", " + lines["dataset"].map(datasets.NAMES)
    columns = {"Seeds recorded": lines["seeds"].groupby(names, sort=False).min()}
    for wanted in (LEAST_SEEDS, len(SEEDS)):
        left = (wanted - lines["seeds"]).clip(lower=0) * per_seed
        by_name = left.groupby(names, sort=False).sum(min_count=1)
        columns[f"Core-hours to {wanted} seeds"] = np.ceil(by_name)
    table = pd.DataFrame(columns)
    table.loc["In all"] = table.drop(columns="Seeds recorded").sum(min_count=1)
    return cells(table)
