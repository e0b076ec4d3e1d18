"""Departure 6, and the published Table 6 as a fingerprint. Both rescore recorded runs."""

import numpy as np
import pandas as pd

from perspectives_lib.metrics.scores import macro_f1
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum.ablations import ABLATIONS, BATCH_SIZES, RELEASED, on_valnov
from perspectives_lib.studies.spectrum.cells import Cell, read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, labels_of
from perspectives_lib.studies.spectrum.grid import SPECTRUM

ASSUMED_BATCH = 8
RECOMMENDERS = {name: on_valnov(SPECTRUM[name]) for name in ("ShareREC", "SepREC")}
_MAJORITIES = {
    "neither departure": RELEASED["Majority"],
    "departure 1": RELEASED["Majority, departure 1"],
    "departure 2": ABLATIONS["Majority, departure 2"][0],
    "both, batch 8": BATCH_SIZES["Majority, batch 8"],
    "both, batch 2": BATCH_SIZES["Majority, batch 2"],
}
MAJORITIES = {f"Majority, {variant}": row for variant, row in _MAJORITIES.items()}
_SCORED_AT = {batch: f"scored at batch {batch}" for batch in (8, 2)}
# For each model, the variants whose rows the fingerprint has.
VARIANTS = {"Majority": list(_MAJORITIES)} | dict.fromkeys(RECOMMENDERS, list(_SCORED_AT.values()))


def credited_to(items: int, annotators: int, batch: int) -> np.ndarray:
    """Departure 6: for each item and annotator, whose score that label enters.

    Outputs are listed batch by batch, and within a batch annotator by annotator, with a slot for
    every pair. The list is then read back as if its batches held eight items.
    """
    item, annotator = np.indices((items, annotators)).reshape(2, -1)
    written = np.lexsort((item, annotator, item // batch))
    read = np.lexsort((item, annotator, item // ASSUMED_BATCH))
    credited = np.empty_like(annotator)
    credited[written] = annotator[read]
    return credited.reshape(items, annotators)


def rescored(cell: Cell, batch: int) -> pd.DataFrame:
    """As `Cell.f1`, had the released code scored these predictions in batches of that size."""
    test = labels_of(cell.task, "test")
    item, annotator, true = test.codes()[["item", "annotator", "label"]].to_numpy().T
    credited = credited_to(len(test.items), len(ANNOTATORS), batch)[item, annotator]
    counts = np.zeros((len(cell.seeds), len(ANNOTATORS), 2, 2))
    for own, seed in zip(counts, cell.seeds, strict=True):
        np.add.at(own, (credited, true, cell.codes(seed)[item, annotator]), 1)
    return pd.DataFrame(100 * macro_f1(counts), list(cell.seeds), ANNOTATORS)


def departure_6(options: Options) -> pd.DataFrame:
    """Annotator-average F1 scored at batch 2, minus the right one."""
    return pd.DataFrame(
        cell.summary((rescored(cell, 2) - cell.f1()).mean(axis=1))
        for cell in read_cells(RECOMMENDERS, options)
    )


def _distance(model: str, variant: str, cell: Cell, f1: pd.DataFrame) -> dict[str, object]:
    """The root mean square distance between our five annotators' F1 and the published ones."""
    table6 = published("spectrum/table6").set_index(["row", "column"])["paper"].astype(float)
    theirs = np.array([table6[model, f"{cell.task} {who}"] for who in ANNOTATORS])
    distance = np.sqrt(np.mean((f1.mean().to_numpy() - theirs) ** 2))
    place = {"row": f"{model}, {variant}", "column": cell.task}
    return place | {"ours": distance, "n": len(f1), "encoder": cell.encoder}


def fingerprint(options: Options) -> pd.DataFrame:
    """How far each way of training and scoring lies from the published Table 6."""
    results = [
        _distance("Majority", cell.row, cell, cell.f1())
        for cell in read_cells(_MAJORITIES, options)
    ]
    for cell in read_cells(RECOMMENDERS, options):
        for batch, variant in _SCORED_AT.items():
            results.append(_distance(cell.row, variant, cell, rescored(cell, batch)))
    return pd.DataFrame(results)
