"""Where the authors' released code departs from their paper, and what each departure does."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.experiment import SEEDS, Experiment
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.grid import CONTROLS, HOOKS, RECOMMENDERS, SPECTRUM

REPOSITORY = "https://github.com/phhei/RelatePerspectives-sweetspots"
COMMIT = "47ce77d81bf7eefef8b74a3992a4426e6ae5076a"
# Each departure by its number, and other places that the book cites: a file, and its lines.
PLACES: dict[int | str, tuple[str, int, int]] = {
    1: ("training/singletask.py", 35, 36),
    2: ("eval/metrics.py", 77, 77),
    3: ("models/multiannotator.py", 73, 73),
    4: ("models/RecommenderComponents.py", 205, 215),
    5: ("models/Recommender.py", 327, 333),
    6: ("eval/metrics.py", 129, 169),
    7: ("models/Recommender.py", 304, 319),
    "SepHeads' loss": ("models/multiannotator.py", 159, 182),
    "default batch": ("run.py", 181, 181),
    "shared batch": ("run.py", 291, 292),
}


def code_link(place: int | str) -> str:
    """A Markdown link to one of `PLACES` in the released code."""
    path, first, last = PLACES[place]
    lines, anchor = f"lines {first}–{last}", f"L{first}-L{last}"
    if first == last:
        lines, anchor = f"line {first}", f"L{first}"
    return f"[`{path}`, {lines}]({REPOSITORY}/blob/{COMMIT}/argperspectives/{path}#{anchor})"


def across_tasks(logits: list[np.ndarray]) -> list[np.ndarray]:
    """Departure 2: the argmax runs over tasks. Task i's label is the task with more of logit i."""
    return list(np.stack(logits).argmax(axis=0).T)


def as_released(model: Variant) -> Variant:
    """A model of one label an item, with departures 1 and 2."""
    return replace(model.changed(batching=f"{HOOKS}:first_example_only"), decoder=across_tasks)


_MAJORITY, _MEDIUM = SPECTRUM["Majority"], RECOMMENDERS["Complex/Medium"]
_BOTH = as_released(_MAJORITY)
_FIRST_ONLY = replace(_BOTH, decoder=None)
_WIDE_HEADS = SPECTRUM["SepHeads"].changed(head_init=f"{HOOKS}:wide_heads")
_DIVIDED = {"loss": f"{HOOKS}:divided_by_weights"}
RELEASED = {
    "Majority, departures 1 and 2": _BOTH,
    "Majority, departure 1": _FIRST_ONLY,
    "Majority": _MAJORITY,
    "ShareREC": SPECTRUM["ShareREC"],
}
BATCH_SIZES = {"Majority, batch 8": _BOTH, "Majority, batch 2": _BOTH.changed(batch_size=2)}
PER_ANNOTATOR = {
    "PerAnnotator, departures 1 and 2": as_released(SPECTRUM["PerAnnotator"]),
    "PerAnnotator": SPECTRUM["PerAnnotator"],
}
SEP_HEADS = {
    "SepHeads, departure 3 and the released loss": _WIDE_HEADS.changed(loss=f"{HOOKS}:item_mean"),
    "SepHeads, departure 3": _WIDE_HEADS,
    "SepHeads": SPECTRUM["SepHeads"],
}
SEP_REC = {
    "SepREC, departure 7 at batch 2": SPECTRUM["SepREC"].changed(batch_size=2, **_DIVIDED),
    "SepREC": SPECTRUM["SepREC"],
}
MEDIUM = {
    "Complex/Medium": _MEDIUM,
    "Complex/Medium, departure 4": _MEDIUM.changed(head_init=f"{HOOKS}:activated_logits"),
}
# Each of these changes one thing in the model that its name starts with.
CHANGED = {
    "Majority, departure 1": _FIRST_ONLY,
    "Majority, departure 1 at batch 2": _FIRST_ONLY.changed(batch_size=2),
    "Majority, departure 2": replace(_MAJORITY, decoder=across_tasks),
    "SepHeads, departure 3": _WIDE_HEADS,
    "Complex/Medium, departure 4": MEDIUM["Complex/Medium, departure 4"],
    "ShareREC, departure 7": SPECTRUM["ShareREC"].changed(**_DIVIDED),
}
ABLATIONS = {name: (name, name.partition(",")[0]) for name in CHANGED}
ABLATED = CHANGED | {plain: (SPECTRUM | MEDIUM)[plain] for _, plain in ABLATIONS.values()}
EXPLAINED = {
    "Majority, as described": _MAJORITY,
    "Majority, as released": _BOTH,
    "Majority, as released at batch 2": BATCH_SIZES["Majority, batch 2"],
    "PerAnnotator, as described": SPECTRUM["PerAnnotator"],
    "PerAnnotator, as released": PER_ANNOTATOR["PerAnnotator, departures 1 and 2"],
    "SepHeads, as described": SPECTRUM["SepHeads"],
    "SepHeads, departure 3 alone": _WIDE_HEADS,
    "SepHeads, as released": SEP_HEADS["SepHeads, departure 3 and the released loss"],
}
WALK = {
    "Majority as released": _BOTH,
    "argmax over classes": _FIRST_ONLY,
    "whole batches": _MAJORITY,
    "everyone's labels, ShareREC's head": CONTROLS["Annotator-blind"],
    "a bias per annotator": CONTROLS["Annotator bias only"],
    "the user tower: ShareREC": SPECTRUM["ShareREC"],
}
EQUATION_1 = {"λ=0.0": SPECTRUM["SepREC"]} | {
    f"{name} ({reduction})": Variant(replace(model.architecture, penalty_reduction=reduction))
    for reduction in ("mean", "sum")
    for name, model in grid.penalties().items()
    if model.architecture.penalty
}


def beside_architecture(exhibit: str, cells: pd.DataFrame, models: grid.Models) -> pd.DataFrame:
    """Cells of some models, each with what an exhibit publishes for its architecture."""
    cells = cells.assign(architecture=[models[name].architecture.name for name in cells["row"]])
    theirs = published(f"spectrum/{exhibit}").rename(columns={"row": "architecture"})
    return cells.merge(theirs, "left", on=["architecture", "column"]).drop(columns="architecture")


def beside_table3(experiment: Experiment) -> pd.DataFrame:
    """Annotator-average F1, with the published score of each model's architecture."""
    scores = experiment.scores(baseline=False).frame
    return beside_architecture("table3", scores, experiment.models)


def welch(first: Any, second: Any) -> dict[str, Any]:
    """The difference of two means with Welch's 95% interval. Each has `ours`, `sd` and `n`."""
    from scipy.special import stdtrit

    sides = (first, second)
    variances = [side["sd"] ** 2 / side["n"] for side in sides]
    by_freedom = [v**2 / (side["n"] - 1) for v, side in zip(variances, sides, strict=True)]
    margin = stdtrit(sum(variances) ** 2 / sum(by_freedom), 0.975) * np.sqrt(sum(variances))
    gap = first["ours"] - second["ours"]
    return {"ours": gap, "low": gap - margin, "high": gap + margin}


def _published_side(cells: pd.DataFrame) -> dict[str, Any]:
    return {"ours": cells["paper"].astype(float), "sd": cells["paper_sd"], "n": len(SEEDS)}


def minus_published(experiment: Experiment) -> pd.DataFrame:
    """Each model's mean minus the published one. Both have one test set, so only seeds vary."""
    cells = beside_table3(experiment).astype({"n": float})
    gaps = welch(cells, _published_side(cells))
    return cells[["row", "column", "n", "encoder", "precision"]].assign(**gaps)


def their_runs() -> pd.DataFrame:
    """F1 by seed of the authors' own code for Majority at batch 8, run outside this project."""
    return pd.read_csv(Path(__file__).with_name("their_code.csv"), index_col="seed")


def their_code(experiment: Experiment) -> pd.DataFrame:
    """The authors' code beside its published scores, and beside our copy of its departures."""
    copy = beside_table3(experiment).astype({"n": float}).set_index("column")
    paper, runs = _published_side(copy), their_runs()
    theirs = {"ours": runs.mean(), "sd": runs.std(), "n": len(runs)}
    basis = copy[["n", "encoder", "precision"]]
    rows = {
        "Published": pd.DataFrame(paper).drop(columns="n"),
        "Their code": pd.DataFrame(theirs).drop(columns="n"),
        "Our copy": basis.join(copy[["ours", "sd"]]),
        "Their code minus published": pd.DataFrame(welch(theirs, paper)),
        "Their code minus our copy": basis.assign(**welch(theirs, copy)),
    }
    return pd.concat(rows, names=["row", "column"]).reset_index()


def walk(experiment: Experiment) -> pd.DataFrame:
    """From Majority as released to ShareREC: the first F1, then each step's change and `level`.

    A level uses all seeds of its model, and a change all that its two models share. Where the
    controls have no runs, one step leads from Majority to ShareREC.
    """
    cells = []
    for task in experiment.corpora[0].tasks:
        steps = [runs for runs in experiment.runs() if runs.task == task]
        *majority, blind, biased, last = steps
        if last.seeds and not (blind.seeds and biased.seeds):
            steps = [*majority, replace(last, name="everyone's labels and ids: ShareREC")]
        changes = [steps[0].cell(steps[0].f1().mean(axis=1))]
        changes += [after.minus(before) for before, after in pairwise(steps)]
        for runs, change in zip(steps, changes, strict=True):
            cells.append(change | {"level": runs.f1().mean(axis=1).mean()})
    return pd.DataFrame(cells)


def equation_1(experiment: Experiment) -> pd.DataFrame:
    """F1 under both readings of Equation 1, and the Euclidean distance left between encoders."""
    distances = []
    for name in experiment.models:
        runs = next(experiment.runs(name))
        by_seed = [record.measures["encoder_distance"] for (record,) in runs.seeds.values()]
        distances.append(runs.cell(by_seed, column="Distance"))
    return pd.concat([experiment.scores(baseline=False).frame, pd.DataFrame(distances)])
