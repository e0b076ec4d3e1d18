"""The first paper's all-layer runs that are missing, and what they would cost."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.experiment import SEEDS
from perspectives_lib.studies.exhibit import Exhibit, cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import PAPER_DATA, grid
from perspectives_lib.studies.verdicts import LEAST_SEEDS
from perspectives_lib.training.cost import operations


def _beyond_table3(models: grid.Models) -> grid.Models:
    return {name: one for name, one in models.items() if one not in grid.SPECTRUM.values()}


# Tables 4 to 6 read Table 3's runs.
GROUPS = {f"Table 3, {name}": {name: one} for name, one in grid.SPECTRUM.items()} | {
    "Table 7, other rows": _beyond_table3(grid.RECOMMENDERS),
    "Table 8, other rows": _beyond_table3(grid.penalties()),
}


def _lines(options: Options) -> pd.DataFrame:
    """For each model and data set: its `seeds`, and a seed's `operations` and core-`hours`."""
    lines = []
    for group, models in GROUPS.items():
        for name, corpus in product(models, PAPER_DATA):
            runs = next(options.experiment(corpus, models).runs(name))
            specs = corpus.specs(models[name].architecture, "paper", seed=0)
            work = sum(operations(spec, corpus.data) for spec in specs)
            spent = [
                sum(record.seconds * record.hardware["threads"] for record in records) / 3600
                for records in runs.seeds.values()
                if all(record.hardware["device"] == "cpu" for record in records)
            ]
            hours = np.median(spent) if spent else np.nan
            lines.append((f"{group}, {corpus.title}", len(runs.seeds), work, hours))
    return pd.DataFrame(lines, columns=["name", "seeds", "operations", "hours"])


def missing(results_dir: Path | None = None) -> pd.DataFrame:
    """Seeds recorded, and the core-hours, rounded up, to a verdict and to the paper's ten seeds.

    A row that has runs costs what they took. The others are scaled from those by their operations.
    """
    lines = _lines(Options(profile="paper", results_dir=results_dir))
    hours_per_operation = (lines["hours"] / lines["operations"]).median()
    per_seed = lines["hours"].fillna(lines["operations"] * hours_per_operation)

    columns = {"Seeds recorded": lines.groupby("name", sort=False)["seeds"].min()}
    for wanted in (LEAST_SEEDS, len(SEEDS)):
        left = (wanted - lines["seeds"]).clip(lower=0) * per_seed
        by_name = left.groupby(lines["name"], sort=False).sum(min_count=1)
        columns[f"Core-hours to {wanted} seeds"] = np.ceil(by_name)
    table = pd.DataFrame(columns)
    table.loc["In all"] = table.drop(columns="Seeds recorded").sum(min_count=1)
    return cells(table)


TITLE = "The all-layer runs that are missing, and their cost"
MISSING = Exhibit("spectrum/missing", TITLE, lambda _: missing(), looks={"decimals": 0})
