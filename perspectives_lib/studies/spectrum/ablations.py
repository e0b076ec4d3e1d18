"""Where does the gain come from? The released code's departures, one at a time."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from perspectives_lib.models import Architecture
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.cells import gaps, on_shared_seeds, read_cells
from perspectives_lib.studies.spectrum.grid import PENALTIES, RECOMMENDERS, SPECTRUM, Row, recorded

HOOKS = f"{__package__}.hooks"


def across_tasks(logits: list[np.ndarray]) -> list[np.ndarray]:
    """Departure 2: the argmax runs over tasks. Task i's label is the task with more of logit i."""
    return list(np.stack(logits).argmax(axis=0).T)


def on_valnov(row: Row, **changes: object) -> Row:
    """A row on ValNov alone, with changed settings."""
    return replace(row, changes=row.changes | changes, datasets=("valnov",))


CONTROLS = {
    "Annotator-blind": Row(Architecture("ShareREC"), {"head_init": f"{HOOKS}:blind"}),
    "Annotator bias only": Row(Architecture("ShareREC"), {"head_init": f"{HOOKS}:bias_only"}),
}
_MAJORITY = on_valnov(SPECTRUM["Majority"])
_FIRST_ONLY = on_valnov(_MAJORITY, batching=f"{HOOKS}:first_example_only")
RELEASED = {
    "Majority, departures 1 and 2": replace(_FIRST_ONLY, decoder=across_tasks),
    "Majority, departure 1": _FIRST_ONLY,
    "Majority": _MAJORITY,
    "ShareREC": on_valnov(SPECTRUM["ShareREC"]),
}
_BOTH = RELEASED["Majority, departures 1 and 2"]
BATCH_SIZES = {
    "Majority, batch 8": _BOTH,
    "Majority, batch 2": on_valnov(_BOTH, batch_size=2),
}
PER_ANNOTATOR = {
    "PerAnnotator, departures 1 and 2": replace(_BOTH, architecture=Architecture("PerAnnotator")),
    "PerAnnotator": on_valnov(SPECTRUM["PerAnnotator"]),
}
_MEDIUM = on_valnov(RECOMMENDERS["Complex/Medium"])
_ACTIVATED = on_valnov(_MEDIUM, head_init=f"{HOOKS}:activated_logits")
MEDIUM = {"Complex/Medium": _MEDIUM, "Complex/Medium, departure 4": _ACTIVATED}
SEP_HEADS_AS_RELEASED = on_valnov(
    SPECTRUM["SepHeads"], head_init=f"{HOOKS}:wide_heads", loss=f"{HOOKS}:item_mean"
)
SEP_REC_AS_RELEASED = on_valnov(
    SPECTRUM["SepREC"], loss=f"{HOOKS}:divided_by_weights", batch_size=2
)
LONGER_MAJORITY = Row(Architecture("Majority"), {"epochs": 20}, datasets=("concreteness",))
# Each ablation, and the row that it changes in one way.
ABLATIONS = {
    "Majority, departure 1": (_FIRST_ONLY, _MAJORITY),
    "Majority, departure 1 at batch 2": (on_valnov(_FIRST_ONLY, batch_size=2), _MAJORITY),
    "Majority, departure 2": (replace(_MAJORITY, decoder=across_tasks), _MAJORITY),
    "SepHeads, departure 3": (
        on_valnov(SPECTRUM["SepHeads"], head_init=f"{HOOKS}:wide_heads"),
        on_valnov(SPECTRUM["SepHeads"]),
    ),
    "Complex/Medium, departure 4": (_ACTIVATED, _MEDIUM),
    "ShareREC, departure 7": (
        on_valnov(SPECTRUM["ShareREC"], loss=f"{HOOKS}:divided_by_weights"),
        on_valnov(SPECTRUM["ShareREC"]),
    ),
}
ABLATION_ROWS = {
    f"{name} {i}": row for name, pair in ABLATIONS.items() for i, row in enumerate(pair)
}
WALK = {
    "Majority as released": RELEASED["Majority, departures 1 and 2"],
    "argmax over classes": _FIRST_ONLY,
    "whole batches": _MAJORITY,
    "everyone's labels, ShareREC's head": on_valnov(CONTROLS["Annotator-blind"]),
    "a bias per annotator": on_valnov(CONTROLS["Annotator bias only"]),
    "the user tower: ShareREC": RELEASED["ShareREC"],
}
EQUATION_1 = {
    name + f" ({reduction})" * bool(row.architecture.penalty): on_valnov(
        Row(replace(row.architecture, penalty_reduction=reduction))
    )
    for reduction in ("mean", "sum")
    for name, row in PENALTIES.items()
    if not row.architecture.shared and (row.architecture.penalty or reduction == "mean")
}


def effects(options: Options) -> pd.DataFrame:
    """What each departure does to F1: with it, minus without."""
    return gaps(ABLATIONS, options)


def walk(options: Options) -> pd.DataFrame:
    """From Majority as released to ShareREC: the first F1, then each step's change.

    All steps use the seeds that every step has, so that they add up. Where the controls have no
    runs, one step leads from Majority to ShareREC.
    """
    results = []
    found = list(read_cells(WALK, options))
    for task in ("Validity", "Novelty"):
        steps = [cell for cell in found if cell.task == task]
        *majority, blind, biased, last = steps
        if last.seeds and not (blind.seeds and biased.seeds):
            steps = [*majority, replace(last, row="everyone's labels and ids: ShareREC")]
        steps = on_shared_seeds(steps)
        results.append(steps[0].summary(steps[0].f1().mean(axis=1)))
        results += [{"row": b.row, "column": task} | b.minus(a) for a, b in pairwise(steps)]
    return pd.DataFrame(results)


def equation_1(options: Options) -> pd.DataFrame:
    """F1 under both readings of Equation 1, and the Euclidean distance left between encoders."""
    results = []
    for name, row in EQUATION_1.items():
        cells = list(read_cells({name: row}, options))
        results += [cell.summary(cell.f1().mean(axis=1)) for cell in cells]
        runs = recorded(row, "valnov", options).values()
        distances = [record.measures["encoder_distance"] for (record,) in runs]
        results.append(cells[0].summary(distances, column="Distance"))
    return pd.DataFrame(results)
