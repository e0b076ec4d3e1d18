"""Tables 3 to 8, computed from run records."""

from dataclasses import replace

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import fleiss_kappa
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum import datasets, grid
from perspectives_lib.studies.spectrum.cells import gaps, read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, EXAMPLE, TASKS


def averages(rows: dict[str, grid.Row], options: Options) -> pd.DataFrame:
    """Annotator-average test F1: Tables 7 and 8, and the trained part of Table 3."""
    return pd.DataFrame(cell.summary(cell.f1().mean(axis=1)) for cell in read_cells(rows, options))


def beside_table3(rows: dict[str, grid.Row], options: Options) -> pd.DataFrame:
    """As `averages`, with the published score of each row's architecture."""
    ours = averages(rows, options)
    ours["architecture"] = [rows[name].architecture.name for name in ours["row"]]
    theirs = published("spectrum/table3").rename(columns={"row": "architecture"})
    return ours.merge(theirs, on=["architecture", "column"]).drop(columns="architecture")


def against(rows: dict[str, grid.Row], reference: str, options: Options) -> pd.DataFrame:
    """Each row's F1 minus that of the `reference` row, paired."""
    pairs = {name: (row, rows[reference]) for name, row in rows.items() if name != reference}
    return gaps(pairs, options)


def _under_baseline(baseline: pd.DataFrame, trained: pd.DataFrame) -> pd.DataFrame:
    baseline = baseline[["column", "ours"]].astype({"ours": float})
    baseline = baseline.assign(row="Baseline", seeds=[()] * len(baseline))
    return pd.concat([baseline, trained], ignore_index=True)


def table3(options: Options) -> pd.DataFrame:
    """Annotator-average F1 along the spectrum."""
    baseline = (
        datasets.baseline.read(options).groupby("column", sort=False)["ours"].mean().reset_index()
    )
    return _under_baseline(baseline, averages(grid.SPECTRUM, options))


def table4(options: Options) -> pd.DataFrame:
    """The annotators with the lowest and the highest F1, after averaging over seeds."""
    results = []
    for cell in read_cells(grid.SPECTRUM, options):
        f1 = cell.f1()
        for end, place in {"Min": 0, "Max": -1}.items():
            annotator = f1.mean().sort_values().index[place]
            summary = cell.summary(f1[annotator], column=f"{cell.task} {end}")
            results.append(summary | {"annotator": annotator if cell.seeds else None})
    return pd.DataFrame(results)


def table5(options: Options) -> pd.DataFrame:
    """The first seed's predictions for the paper's example."""
    results = []
    for cell in read_cells(example_rows(), replace(options, seeds=1)):
        for seed, records in cell.seeds.items():
            names = records[0].classes[cell.task]
            rows = cell.predictions(seed).set_index("item").loc[[EXAMPLE]]
            results += [
                {"row": cell.row, "column": who, "ours": names.index(label)}
                | {"n": 1, "encoder": cell.encoder}
                for who, label in zip(rows["annotator"], rows["label"], strict=True)
            ]
    return pd.DataFrame(datasets.example.read(options).to_dict("records") + results)


def example_rows() -> dict[str, grid.Row]:
    """The five architectures, on Concreteness alone."""
    return on_concreteness(grid.SPECTRUM)


def on_concreteness(rows: dict[str, grid.Row]) -> dict[str, grid.Row]:
    """Some rows, on Concreteness alone."""
    return {name: replace(row, datasets=("concreteness",)) for name, row in rows.items()}


def table6(options: Options) -> pd.DataFrame:
    """Each annotator's F1."""
    baseline = datasets.baseline.read(options).sort_values(["column", "row"])
    trained = [
        cell.summary(f1, column=f"{cell.task} {annotator}")
        for cell in read_cells(grid.SPECTRUM, options)
        for annotator, f1 in cell.f1().items()
    ]
    baseline["column"] += " " + baseline["row"]
    order = [f"{task} {annotator}" for task in TASKS for annotator in ANNOTATORS]
    return _under_baseline(
        baseline.set_index("column").loc[order].reset_index(), pd.DataFrame(trained)
    )


def predicted_kappa(options: Options) -> pd.DataFrame:
    """Fleiss' κ between the five predicted labels of each test item, under the humans' own."""
    humans = datasets.humans.read(options).query("row.str.startswith('Fleiss')")
    results = humans.assign(row="Humans", seeds=[()] * len(humans)).to_dict("records")
    for cell in read_cells(grid.SPECTRUM, options):
        kappas = [fleiss_kappa(Annotations(cell.predictions(seed))) for seed in cell.seeds]
        results.append(cell.summary([kappa for kappa in kappas if np.isfinite(kappa)]))
    return pd.DataFrame(results)


def tuning(rows: dict[str, grid.Row], options: Options) -> pd.DataFrame:
    """Dev F1 of the first seed, averaged over the three tasks, at each learning rate tried."""
    results = pd.DataFrame(
        cell.summary(cell.f1("dev").mean(axis=1), column=f"{rate:g}")
        for name, row in rows.items()
        for rate in grid.RATES_TRIED
        for cell in read_cells({name: grid.at_rate(row, rate)}, replace(options, seeds=1))
    )
    by_rate = results.groupby(["row", "column"], sort=False)
    encoders = " and ".join(results["encoder"].dropna().unique())
    summary = {"ours": by_rate["ours"].mean(skipna=False), "n": by_rate["n"].min()}
    return pd.DataFrame(summary).assign(encoder=encoders).reset_index()


def compute_used(options: Options) -> pd.DataFrame:
    """Runs and hours in the store, by encoder, layers trained, hardware and use of bf16."""
    runs = [
        {
            "row": f"{record.spec.encoder}, {record.spec.trainable_layers or 'all'} trained, "
            + "{name}, {threads} thread(s)".format(**record.hardware)
            + ", bf16" * (record.spec.precision == "bf16"),
            "hours": record.seconds / 3600,
        }
        for record in options.store
    ]
    hours = pd.DataFrame(runs, columns=["row", "hours"]).groupby("row")["hours"]
    return cells(pd.DataFrame({"Runs": hours.size(), "Hours": hours.sum()}))
