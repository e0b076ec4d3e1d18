"""The runs on the data of Kern et al., and the study's exhibits. One model learns both tasks."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.methods.transferring.maps import TransferMap, map_of, predictions_by_source
from perspectives_lib.methods.transferring.transfer import source_runs
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.sensitivity import labels
from perspectives_lib.studies.sensitivity.labels import TASKS, kern
from perspectives_lib.training import RunSpec, profiles

PROFILES = Path(__file__).with_name("profiles.toml")
MOST_SEEDS = 5
Maps = dict[str, TransferMap]


@cache
def by_condition() -> Annotations:
    """Each condition's most frequent labels. The recorded runs rest on this draw of the ties."""
    rows = kern().labels.assign(annotator=kern().column("condition").astype(str))
    votes = rows.groupby([*KEY, "label"]).size()
    votes = votes + np.random.default_rng(0).random(len(votes))
    chosen = votes.sort_values().reset_index(name="votes").drop_duplicates(KEY, keep="last")
    return kern().with_labels(chosen[[*KEY, "label"]].sort_values(KEY))


def runs_by_seed(options: Options, shared: bool) -> list[list[RunSpec]]:
    """A model for each condition; or, with one seed, one encoder with a head for each."""
    fields = profiles.settings(
        options.profile, "SepHeads" if shared else "PerAnnotator", study=PROFILES
    )
    fields |= {"dataset": "kern", "precision": options.precision}
    fields["encoder"] = options.encoder or fields["encoder"]
    seeds = SEEDS[: 1 if shared else min(options.seeds, MOST_SEEDS)]
    return [source_runs(by_condition(), options.profile, shared, seed=n, **fields) for n in seeds]


@cache
def _maps(seeds: tuple[tuple[RunSpec, ...], ...], options: Options) -> Maps:
    records = [list(filter(None, map(options.store.get, specs))) for specs in seeds]
    predicted = predictions_by_source(records, by_condition())
    return {task: map_of(predicted, kern(), "condition", task, "yes") for task in TASKS}


def _on_runs(title: str, compute: Callable[[Maps], pd.DataFrame], shared: bool = False) -> Exhibit:
    """An exhibit on the seeds that every condition has."""

    def runs(options: Options) -> list[RunSpec]:
        return sum(runs_by_seed(options, shared), [])

    def on_complete_seeds(options: Options) -> pd.DataFrame:
        seeds = [
            specs for specs in runs_by_seed(options, shared) if all(map(options.store.get, specs))
        ]
        if not seeds:
            return pd.DataFrame()
        table = compute(_maps(tuple(map(tuple, seeds)), options)).rename(
            columns={"estimate": "ours"}
        )
        return table.assign(n=len(seeds), encoder=seeds[0][0].encoder)

    return Exhibit(
        title, on_complete_seeds, 3, runs, lambda _: {"kern": by_condition()}, needs_labels=True
    )


def _map(task: str, measure: str, maps: Maps) -> pd.DataFrame:
    return maps[task].cells(measure).rename(columns={"trained": "row", "tested": "column"})


def _rates(maps: Maps) -> pd.DataFrame:
    parts = (found.rates().assign(task=task) for task, found in maps.items())
    table = pd.concat(parts, ignore_index=True).rename(columns={"source": "row"})
    return table.assign(column=table.pop("task") + ", " + table.pop("of"))


def _own_advantage(maps: Maps) -> pd.DataFrame:
    parts = (found.own_advantages().assign(row=task) for task, found in maps.items())
    table = pd.concat(parts, ignore_index=True)
    return table.assign(column=table.pop("measure").str.upper())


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
