"""The label findings, and the transfer maps from recorded runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from perspectives_lib.methods.transferring.maps import TransferMap
from perspectives_lib.methods.transferring.sources import map_of
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.sensitivity import grid, labels
from perspectives_lib.training import RunSpec

Maps = dict[str, TransferMap]


@cache
def _maps(specs: tuple[RunSpec, ...], options: Options) -> Maps:
    records = list(filter(None, map(options.store.get, specs)))
    return {task: map_of(records, grid.kern(), "condition", task, "yes") for task in grid.TASKS}


def _on_runs(title: str, compute: Callable[[Maps], pd.DataFrame], shared: bool = False) -> Exhibit:
    """An exhibit on the seeds that every condition has. The shared model has one seed."""

    def runs(options: Options) -> list[RunSpec]:
        return grid.runs(replace(options, seeds=1) if shared else options, shared=shared)

    def on_complete_seeds(options: Options) -> pd.DataFrame:
        lacking = {spec.seed for spec in runs(options) if not options.store.get(spec)}
        specs = tuple(spec for spec in runs(options) if spec.seed not in lacking)
        if not specs:
            return pd.DataFrame()
        table = compute(_maps(specs, options)).rename(columns={"estimate": "ours"})
        return table.assign(n=len({spec.seed for spec in specs}), encoder=specs[0].encoder)

    return Exhibit(title, on_complete_seeds, 3, runs, grid.load_all, needs_labels=True)


def _map(task: str, measure: str, maps: Maps) -> pd.DataFrame:
    return maps[task].cells(measure).rename(columns={"trained": "row", "tested": "column"})


def _rates(maps: Maps) -> pd.DataFrame:
    parts = (own.rates().assign(task=task) for task, own in maps.items())
    table = pd.concat(parts, ignore_index=True).rename(columns={"source": "row"})
    return table.assign(column=table.pop("task") + ", " + table.pop("of"))


def _own_advantage(maps: Maps) -> pd.DataFrame:
    return pd.DataFrame(
        {"row": task, "column": measure.upper()} | own.own_advantage(measure)
        for task, own in maps.items()
        for measure in ("f1", "auc")
    )


def _own_heads(maps: Maps) -> pd.DataFrame:
    parts = []
    for task in maps:
        f1 = _map(task, "f1", maps).iloc[:, :5]
        is_head = f1["row"].isin(f1["column"])
        f1 = f1[(f1["row"] == f1["column"]) | ~is_head]
        parts.append(f1.assign(row=f"{task}, " + f1["row"].mask(is_head, "own head")))
    return pd.concat(parts, ignore_index=True)


def _of_map(title: str, task: str, measure: str) -> Exhibit:
    title = f"{title}: {measure.upper()} trained on one condition (rows), tested on another"
    return _on_runs(title, partial(_map, task, measure))


EXHIBITS = {
    "rates": Exhibit("Kern et al.: positive rates by condition", labels.rates.read, 3),
    "kappa": Exhibit("Kern et al.: Cohen's κ between conditions", labels.kappa.read, 3),
    "guidelines": Exhibit(
        "Röttger et al.: agreement, and the rate of hateful", labels.guidelines.read, 3
    ),
    "tests": Exhibit("p-values of differences in rate", labels.tests.read, 4),
    "transfer": _of_map("Offensive language", "offensive", "f1"),
    "transfer-hate": _of_map("Hate speech", "hate", "f1"),
    "auc": _of_map("Offensive language", "offensive", "auc"),
    "auc-hate": _of_map("Hate speech", "hate", "auc"),
    "inherited": _on_runs("Positive rates on test: each condition's, and its model's", _rates),
    "own": _on_runs("A map's diagonal less its other cells", _own_advantage),
    "shared": _on_runs("F1 of one encoder with a head for each condition", _own_heads, shared=True),
}
