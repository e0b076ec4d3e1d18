"""SepScale beside the five architectures, on test."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.lewidi import lewidi_interval, official_measures
from perspectives_lib.studies.exhibit import Exhibit, add
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.works.grid import TASKS, Entries

Cells = Iterable[dict[str, Any]]
METHOD = (
    "The scales leave the encoder frozen, and need no seed. In the laptop profile, the "
    "networks train its top layer."
)


@lru_cache(maxsize=2)
def _tasks(options: Options, recorded: frozenset[Path]) -> list[Entries]:
    """Several tables read the same predictions, until further runs are `recorded`."""
    return [Entries(name, options) for name in TASKS]


def over_tasks(of_task: Callable[[Entries], Cells], options: Options) -> pd.DataFrame:
    """Each task's cells, with baselines first and the scales last. A chosen encoder is named."""
    recorded = frozenset(options.store.root.glob("runs/*/*"))
    table = pd.DataFrame(
        {"profile": profile, "column": task.name} | cell
        for profile in options.profiles
        for task in _tasks(replace(options, profile=profile), recorded)
        for cell in of_task(task)
    )
    if table.empty:
        return pd.DataFrame(columns=["profile"])
    rank = table["row"].str.contains("Scale").astype(int) + table["n"].notna()
    table = table.loc[rank.sort_values(kind="stable").index].reset_index(drop=True)
    note = table["encoder"].str.split("/").str[-1].where(table["row"].str.contains("chosen"))
    return table.assign(note=note).rename(columns={"estimate": "ours"})


def _f1(task: Entries) -> Cells:
    for row, entry in task.rows.items() if task.headline.measure == "f1" else ():
        yield {"row": row} | task.headline.interval(task.test, entry.seeds) | entry.basis


def _distances(task: Entries) -> Cells:
    for measure in official_measures(task.dataset.level) if task.headline.measure != "f1" else ():
        for row, entry in task.rows.items():
            found = lewidi_interval(task.test, entry.seeds, measure)
            column = f"{task.name}, {measure.replace('_', ' ')}"
            yield {"row": row, "column": column} | found | entry.basis


def _experiments(options: Options) -> list[Experiment]:
    return [one for dataset in TASKS.values() for one in dataset.experiments(options)]


for _name, _title, _cells, _decimals in (
    ("works/f1", "Annotator-average F1 on test", _f1, 1),
    ("works/distances", "LeWiDi's measures on test (lower is better)", _distances, 3),
):
    _looks = {"decimals": _decimals, "method": METHOD}
    add(Exhibit(_name, _title, partial(over_tasks, _cells), _experiments, _looks))
add(Exhibit("works/records", "The best published results", lambda _: pd.DataFrame()))
