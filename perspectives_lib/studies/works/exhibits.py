"""SepScale beside the five architectures, and where its gains come from."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.metrics import lewidi_interval, variance_shares
from perspectives_lib.metrics.lewidi import official_measures
from perspectives_lib.studies.aggregates import aggregate
from perspectives_lib.studies.exhibit import Exhibit, cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.works import grid
from perspectives_lib.studies.works.grid import CHOSEN, Entries

Cells = Iterator[dict[str, Any]]
ANNOTATOR_GAIN = "the annotator: SepScale over OneScale"
METHOD = (
    "The scales leave the encoder frozen, and need no seed. In the laptop profile, the five "
    "architectures train its top layer."
)
GAINS = {
    ANNOTATOR_GAIN: ("SepScale", "OneScale"),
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
    for row in ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "SepScale"):
        if entry := task.rows.get(row):
            lost = task.headline.lost_when_shuffled(task.test, entry.seeds)
            yield {"row": row, "estimate": lost * _in_points(task)} | entry.basis


def _encoders(task: Entries) -> Cells:
    for value, entries in task.on_dev:
        basis = entries["SepScale"].basis
        yield {"row": basis["encoder"], "estimate": value * _in_points(task)} | basis


def _arranged(table: pd.DataFrame) -> pd.DataFrame:
    """Baselines first and the scales last. A chosen encoder is named in its cell."""
    rank = table["row"].str.contains("Scale").astype(int) + table["n"].notna()
    table = table.loc[rank.sort_values(kind="stable").index].reset_index(drop=True)
    note = table["encoder"].str.split("/").str[-1].where(table["row"].str.contains("chosen"))
    return table.assign(note=note).rename(columns={"estimate": "ours"})


@lru_cache(maxsize=2)
def _tasks(options: Options, recorded: frozenset[Path]) -> list[Entries]:
    """Five exhibits read the same predictions, until further runs are `recorded`."""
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
}
