"""Departure 6, and the published Table 6 as a fingerprint. Both rescore recorded runs."""

from functools import cache

import numpy as np
import pandas as pd

from perspectives_lib.data.datasets import argument_quality
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.scores import macro_f1
from perspectives_lib.scoring import Runs
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum.ablations import ABLATED, BATCH_SIZES
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS
from perspectives_lib.studies.spectrum.grid import SPECTRUM

ASSUMED_BATCH = 8
DROPPED = -1
RECOMMENDERS = {name: SPECTRUM[name] for name in ("ShareREC", "SepREC")}
MAJORITIES = {
    "Majority, neither departure": SPECTRUM["Majority"],
    "Majority, departure 1": ABLATED["Majority, departure 1"],
    "Majority, departure 2": ABLATED["Majority, departure 2"],
    "Majority, both, batch 8": BATCH_SIZES["Majority, batch 8"],
    "Majority, both, batch 2": BATCH_SIZES["Majority, batch 2"],
}


@cache
def asked() -> pd.DataFrame:
    """Who was asked about each ValNov test item, abstainers included. Items are sorted as text."""
    file = argument_quality.VALNOV.fetch("ValNov_test_non-aggr_v2.csv")
    answers = pd.read_csv(file, index_col="ID", skipinitialspace=True).filter(like="validity_")
    return answers.notna().set_axis(ANNOTATORS, axis=1).sort_index()


def credited_to(was_asked: np.ndarray, batch: int) -> np.ndarray:
    """Departure 6: for each item and annotator, whose score that label enters, or `DROPPED`.

    Each batch has a list of those who were asked about any of its items. The code looks up an
    item's list as if batches held eight items, and matches the two lists by position.
    """
    starts = range(0, len(was_asked), batch)
    lists = [np.flatnonzero(was_asked[start : start + batch].any(axis=0)) for start in starts]
    credited = np.full(was_asked.shape, DROPPED)
    for item in range(len(was_asked)):
        matched = zip(lists[item // batch], lists[item // ASSUMED_BATCH], strict=False)
        for giver, receiver in matched:
            credited[item, giver] = receiver
    return credited


def rescored(runs: Runs, batch: int) -> pd.DataFrame:
    """As `Runs.f1`, had the released code scored these predictions in batches of that size."""
    test = runs.corpus.labels(runs.task)
    item, codes = asked().index.get_indexer(test.labels["item"]), test.codes()
    credited = credited_to(asked().to_numpy(), batch)[item, codes["annotator"]]
    kept = credited != DROPPED
    counts = np.zeros((len(runs.seeds), len(ANNOTATORS), 2, 2))
    for of_seed, predicted in zip(counts, runs.test_codes.values(), strict=True):
        np.add.at(of_seed, (credited[kept], codes["label"][kept], predicted[kept]), 1)
    return pd.DataFrame(100 * macro_f1(counts), list(runs.seeds), ANNOTATORS)


def departure_6(experiment: Experiment) -> pd.DataFrame:
    """Annotator-average F1 scored at batch 2, minus the right one."""
    return pd.DataFrame(
        runs.cell((rescored(runs, 2) - runs.f1()).mean(axis=1)) for runs in experiment.runs()
    )


def _distance(row: str, runs: Runs, f1: pd.DataFrame) -> dict[str, object]:
    """The root mean square distance between our five annotators' F1 and the published ones."""
    table6 = published("spectrum/table6").set_index(["row", "column"])["paper"].astype(float)
    model = row.partition(",")[0]
    theirs = np.array([table6[model, f"{runs.task} {who}"] for who in ANNOTATORS])
    distance = np.sqrt(np.mean((f1.mean().to_numpy() - theirs) ** 2))
    return {"row": row, "column": runs.task, "ours": distance} | runs.basis


def fingerprint(experiment: Experiment) -> pd.DataFrame:
    """How far each way of training and scoring lies from the published Table 6."""
    cells = [_distance(runs.name, runs, runs.f1()) for runs in experiment.runs(*MAJORITIES)]
    for runs in experiment.runs(*RECOMMENDERS):
        for batch in (8, 2):
            row = f"{runs.name}, scored at batch {batch}"
            cells.append(_distance(row, runs, rescored(runs, batch)))
    return pd.DataFrame(cells)
