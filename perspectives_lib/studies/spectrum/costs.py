"""What the architectures cost: their sizes, the time spent, and the runs that are missing."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.models import Architecture
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.datasets import PAPER_DATA
from perspectives_lib.studies.verdicts import LEAST_SEEDS
from perspectives_lib.training.cost import operations

ANNOTATORS, OUTPUTS, BELOW_THE_TOP = 5, 4, 11


def _encoder() -> Any:
    """One of roberta-base's shape that takes no memory."""
    import torch

    from perspectives_lib.models.encoders.pretrained import freeze, random_model

    with torch.device("meta"):
        return freeze(random_model("random:base"))


def _weights(architecture: Architecture, encoder: Any, annotators: int, frozen: int) -> list[Any]:
    import torch

    from perspectives_lib.models.encoders.halves import Halves

    halves = Halves(encoder, frozen)
    with torch.device("meta"):
        network = architecture.network.build(architecture, halves, annotators, OUTPUTS)
    return list(network.parameters())


def _millions(weights: Any) -> float:
    return sum(weight.numel() for weight in weights) / 1e6


def parameter_counts(options: Options) -> pd.DataFrame:
    """Millions of weights for ValNov."""
    encoder, counts = _encoder(), {}
    for row in (*grid.SPECTRUM.values(), grid.penalties()["λ=0.0 +shared"]):
        architecture = row.architecture
        networks = ANNOTATORS if architecture.model.alone else 1
        encoders = networks * architecture.encoders(ANNOTATORS)
        in_encoders = encoders * _millions(encoder.parameters())
        whole = networks * _millions(_weights(architecture, encoder, ANNOTATORS, 0))
        top = networks * _millions(_weights(architecture, encoder, ANNOTATORS, BELOW_THE_TOP))
        counts[str(architecture)] = {
            "Encoders": encoders,
            "Encoder weights (M)": in_encoders,
            "Other weights (M)": whole - in_encoders,
            "Trained in laptop (M)": top,
        }
    return cells(pd.DataFrame(counts, dtype=object).T)


def training_memory(options: Options) -> pd.DataFrame:
    """What the top layer's trained weights take, with their gradients and Adam's moments."""
    from perspectives_lib.training.memory import BYTES_PER_TRAINED_WEIGHT

    encoder = _encoder()
    sizes: dict[int, dict[str, float]] = {5: {}, 50: {}, 500: {}}
    for count, by_model in sizes.items():
        for name, row in grid.ADAPTERS.items():
            weights = _weights(row.architecture, encoder, count, BELOW_THE_TOP)
            trained = sum(weight.numel() for weight in weights if weight.requires_grad)
            by_model[name] = trained * BYTES_PER_TRAINED_WEIGHT / 1e9
    return cells(pd.DataFrame(sizes))


def compute_used(options: Options) -> pd.DataFrame:
    """The studies' runs and their hours, by encoder, layers trained, hardware and precision."""
    runs = [
        {
            "row": f"{record.spec.encoder}, {record.spec.trainable_layers or 'all'} trained, "
            + "{name}, {threads} thread(s), ".format(**record.hardware)
            + record.spec.precision,
            "hours": record.seconds / 3600,
        }
        for record in options.store
        if record.spec.dataset != "own"
    ]
    hours = pd.DataFrame(runs, columns=["row", "hours"]).groupby("row")["hours"]
    return cells(pd.DataFrame({"Runs": hours.size(), "Hours": hours.sum()}))


def _beyond_table3(models: grid.Models) -> grid.Models:
    return {name: one for name, one in models.items() if one not in grid.SPECTRUM.values()}


# Tables 4 to 6 read Table 3's runs.
GROUPS = {f"Table 3, {name}": {name: one} for name, one in grid.SPECTRUM.items()} | {
    "Table 7, other rows": _beyond_table3(grid.RECOMMENDERS),
    "Table 8, other rows": _beyond_table3(grid.penalties()),
}


@aggregate("spectrum/work")
def work() -> pd.DataFrame:
    """The estimated operations of one all-layer seed, for each row of a group and each data set."""
    results = []
    for group, models in GROUPS.items():
        for position, model in enumerate(models.values()):
            for corpus in PAPER_DATA:
                specs = corpus.specs(model.architecture, "paper", seed=0)
                total = sum(operations(spec, corpus.data) for spec in specs)
                results.append((group, position, corpus.name, total))
    return pd.DataFrame(results, columns=["group", "position", "dataset", "operations"])


def _with_runs(planned: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Add each line's `name`, recorded `seeds`, and median core-`hours` a seed on a CPU."""
    found = []
    for line in planned.itertuples():
        (corpus,) = (corpus for corpus in PAPER_DATA if corpus.name == line.dataset)
        models = GROUPS[line.group]
        runs = next(options.experiment(corpus, models).runs(list(models)[line.position]))
        spent = [
            sum(record.seconds * record.hardware["threads"] for record in records) / 3600
            for records in runs.seeds.values()
            if all(record.hardware["device"] == "cpu" for record in records)
        ]
        hours = np.median(spent) if spent else np.nan
        found.append((f"{line.group}, {corpus.title}", len(runs.seeds), hours))
    return planned.join(pd.DataFrame(found, columns=["name", "seeds", "hours"]))


def missing(options: Options) -> pd.DataFrame:
    """Seeds recorded, and the core-hours, rounded up, to a verdict and to the paper's ten seeds.

    A row that has runs costs what they took. The others are scaled from those by their operations.
    """
    everything = replace(options, profile="paper", seeds=len(SEEDS))
    lines = _with_runs(work.read(options), everything)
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
