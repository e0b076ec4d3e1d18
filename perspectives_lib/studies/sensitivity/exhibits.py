"""Models of each condition of Kern et al., tested on every other. One model learns both tasks."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations, load_kern
from perspectives_lib.data.annotations import KEY
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.transfer_maps import TransferMap, map_of
from perspectives_lib.scoring import Runs, predictions_by_source
from perspectives_lib.studies.corpus import StudyCorpus
from perspectives_lib.studies.exhibit import of_runs, stack
from perspectives_lib.studies.options import Options

TASKS = ("offensive", "hate")
Maps = dict[str, TransferMap]
kern = cache(load_kern)


def _by_condition() -> Annotations:
    """Each condition's most frequent labels. The recorded runs rest on this draw of the ties."""
    rows = kern().labels.assign(annotator=kern().column("condition").astype(str))
    votes = rows.groupby([*KEY, "label"]).size()
    votes = votes + np.random.default_rng(0).random(len(votes))
    chosen = votes.sort_values().reset_index(name="votes").drop_duplicates(KEY, keep="last")
    return kern().with_labels(chosen[[*KEY, "label"]].sort_values(KEY))


BY_CONDITION = StudyCorpus("sensitivity", "kern", _by_condition)
APART = partial(Options.experiment, data=BY_CONDITION, models="PerAnnotator", most_seeds=5)
SHARED = partial(Options.experiment, data=BY_CONDITION, models="SepHeads", most_seeds=1)


@cache
def _maps(runs: Runs) -> Maps:
    predicted = predictions_by_source(runs)
    return {task: map_of(predicted, kern(), "condition", task, "yes") for task in TASKS}


def _add(
    name: str,
    title: str,
    cells: Callable[[Maps], pd.DataFrame],
    experiment: Callable[[Options], Experiment] = APART,
) -> None:
    @of_runs(f"sensitivity/{name}", title, experiment, looks={"decimals": 3})
    def from_maps(one: Experiment) -> pd.DataFrame:
        runs = next(one.runs())
        if not runs.seeds:
            return pd.DataFrame()
        table = cells(_maps(runs))
        return table.rename(columns={"estimate": "ours"}).assign(**runs.basis)


def _map(task: str, measure: str, maps: Maps) -> pd.DataFrame:
    return maps[task].cells(measure).rename(columns={"trained": "row", "tested": "column"})


def _rates(maps: Maps) -> pd.DataFrame:
    table = stack(*(found.rates().assign(task=task) for task, found in maps.items()))
    return table.assign(row=table.pop("source"), column=table.pop("task") + ", " + table.pop("of"))


def _own_advantage(maps: Maps) -> pd.DataFrame:
    table = stack(*(found.own_advantages().assign(row=task) for task, found in maps.items()))
    return table.assign(column=table.pop("measure").str.upper())


def _own_heads(maps: Maps) -> pd.DataFrame:
    parts = []
    for task in maps:
        f1 = _map(task, "f1", maps).iloc[:, :5]
        is_head = f1["row"].isin(f1["column"])
        f1 = f1[(f1["row"] == f1["column"]) | ~is_head]
        parts.append(f1.assign(row=f"{task}, " + f1["row"].mask(is_head, "own head")))
    return stack(*parts)


for _name, _measure in {"transfer": "f1", "auc": "auc"}.items():
    _about = f"{_measure.upper()} trained on one condition (rows), tested on another"
    _add(_name, f"Offensive language: {_about}", partial(_map, "offensive", _measure))
    _add(f"{_name}-hate", f"Hate speech: {_about}", partial(_map, "hate", _measure))
_add("inherited", "Positive rates on test: each condition's, and its model's", _rates)
_add("own", "A map's diagonal less its other cells", _own_advantage)
_add("shared", "F1 of one encoder with a head for each condition", _own_heads, SHARED)
