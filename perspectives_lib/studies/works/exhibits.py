"""SepScale beside the five architectures, and where its gains come from."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.metrics import lewidi_interval, variance_shares
from perspectives_lib.metrics.lewidi import official_measures
from perspectives_lib.models.scales.dial import DIALS
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import Exhibit, cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.works import grid
from perspectives_lib.studies.works.grid import CHOSEN, ONE_READING, Entries

Cells = Iterator[dict[str, Any]]
ANNOTATOR_GAIN = "the annotator: SepScale over OneScale"
DIAL_GAIN = "the dial: SepScale over dial=0"
METHOD = (
    "The scales leave the encoder frozen, and need no seed. In the laptop profile, the "
    "networks train its top layer."
)
GAINS = {
    ANNOTATOR_GAIN: ("SepScale", "OneScale"),
    "the annotator, at dial=0": (ONE_READING, "OneScale"),
    DIAL_GAIN: ("SepScale", ONE_READING),
    "the annotator, on SepScale's chosen encoder": (
        CHOSEN.format("SepScale"),
        CHOSEN.format("OneScale"),
    ),
    "the encoder: OneScale, chosen over default": (CHOSEN.format("OneScale"), "OneScale"),
    "SepScale over ShareREC": ("SepScale", "ShareREC"),
    "SepScale over Baseline": ("SepScale", "Baseline"),
}


def _f1(task: Entries) -> Cells:
    if task.headline.measure == "f1":
        for row, entry in task.rows.items():
            found = task.headline.interval(task.test, entry.seeds)
            yield {"row": row} | found | entry.basis


def _distances(task: Entries) -> Cells:
    for measure in official_measures(task.dataset.level) if task.headline.measure != "f1" else ():
        for row, entry in task.rows.items():
            found = lewidi_interval(task.test, entry.seeds, measure)
            column = f"{task.name}, {measure.replace('_', ' ')}"
            yield {"row": row, "column": column} | found | entry.basis


def _in_points(task: Entries) -> int:
    return 1 if task.headline.measure == "f1" else 100


def _gains(task: Entries) -> Cells:
    for row, names in GAINS.items():
        if set(names) <= set(task.rows):
            first, second = (task.rows[name] for name in names)
            lead = task.headline.lead(task.test, first.seeds, second.seeds)
            points = {key: value * _in_points(task) for key, value in lead.items()}
            yield {"row": row} | points | first.basis


def _shuffled(task: Entries) -> Cells:
    for row in ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "SepToken", "SepScale"):
        if entry := task.rows.get(row):
            lost = task.headline.lost_when_shuffled(task.test, entry.seeds)
            yield {"row": row, "estimate": lost * _in_points(task)} | entry.basis


def _encoders(task: Entries) -> Cells:
    for value, entries in task.on_dev:
        basis = entries["SepScale"].basis
        yield {"row": basis["encoder"], "estimate": value * _in_points(task)} | basis


def _curves(task: Entries) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """For each question: a cell's place and basis, and `dial.curve` in points of R²."""
    for found in task.dials:
        column = ", ".join(filter(None, [task.name, found["label"]]))
        cell = {"column": column} | {name: found[name] for name in ("n", "encoder", "precision")}
        yield (
            cell | {"chosen": found["dial"], "kept": found["kept"]},
            100 * np.array(found["curve"]),
        )


def _around(estimate: float, margin: float) -> dict[str, float]:
    return {"estimate": estimate, "low": estimate - margin, "high": estimate + margin}


def _dial(task: Entries) -> Cells:
    for cell, curve in _curves(task):
        for setting, (r2, margin, _) in zip(DIALS, curve, strict=True):
            yield cell | {"row": f"{setting:g}", "r2": r2} | _around(r2 - curve[0, 0], margin)


def _peaks(task: Entries) -> Cells:
    for cell, curve in _curves(task):
        peak = curve[:, 0].argmax()
        r2, from_shared, from_own = curve[peak]
        rows = {
            "R² at 0": {"estimate": curve[0, 0]},
            "peak at": {"estimate": DIALS[peak]},
            "peak minus 0": _around(r2 - curve[0, 0], from_shared),
            "peak minus 1": _around(r2 - curve[-1, 0], from_own),
            "dial chosen": {"estimate": cell.pop("chosen")},
            "scales kept": {"estimate": cell.pop("kept")},
        }
        yield from (
            cell | {"row": cell["column"], "column": name} | one for name, one in rows.items()
        )


def _arranged(table: pd.DataFrame) -> pd.DataFrame:
    """Baselines first and the scales last. A chosen encoder is named in its cell."""
    rank = table["row"].str.contains("Scale").astype(int) + table["n"].notna()
    table = table.loc[rank.sort_values(kind="stable").index].reset_index(drop=True)
    note = table["encoder"].str.split("/").str[-1].where(table["row"].str.contains("chosen"))
    return table.assign(note=note).rename(columns={"estimate": "ours"})


@lru_cache(maxsize=2)
def _tasks(options: Options, recorded: frozenset[Path]) -> list[Entries]:
    """Several exhibits read the same predictions, until further runs are `recorded`."""
    return [Entries(name, options) for name in grid.TASKS]


def _over_tasks(title: str, of_task: Callable[[Entries], Cells], decimals: int = 1) -> Exhibit:
    def compute(options: Options) -> pd.DataFrame:
        tasks = _tasks(options, frozenset(options.store.root.glob("runs/*/*")))
        table = pd.DataFrame({"column": task.name} | one for task in tasks for one in of_task(task))
        return _arranged(table) if len(table) else table

    return Exhibit(
        title, compute, decimals, grid.runs, grid.load_all, needs_labels=True, method=METHOD
    )


@aggregate("works/variance")
def variance() -> pd.DataFrame:
    """Each task's variance by its source, in per cent, over all splits."""
    shares = {}
    for name, dataset in grid.TASKS.items():
        labels = dataset.data.where(task=name) if name in dataset.tasks else dataset.data
        shares[name] = 100 * variance_shares(
            labels, level="set" if dataset.level == "set" else "ordinal"
        )
    return cells(pd.DataFrame(shares))


EXHIBITS = {
    "f1": _over_tasks("Annotator-average F1 on test", _f1),
    "distances": _over_tasks("LeWiDi's measures on test (lower is better)", _distances, 3),
    "records": Exhibit("The best published results", lambda _: pd.DataFrame()),
    "encoders": _over_tasks("SepScale on dev: F1, or a distance times 100", _encoders),
    "gains": _over_tasks("Paired gains on test: F1, or a distance times 100", _gains),
    "shuffled": _over_tasks("Lost with shuffled ids: F1, or a distance times 100", _shuffled),
    "variance": Exhibit("Where the labels' variance comes from, in per cent", variance.read, 0),
    "dial": _over_tasks("Cross-validated R² at each setting of the dial, minus that at 0", _dial),
    "peaks": _over_tasks("Where the dial's curve peaks, in points of R²", _peaks, 2),
}
