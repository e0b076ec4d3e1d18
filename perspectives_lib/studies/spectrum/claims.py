"""The main claims of Heinisch et al. 2023, each as a difference that should lie above zero."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.experiment import Cells, Experiment
from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import ratio
from perspectives_lib.scoring import RESAMPLES, Runs
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.datasets import TASKS, VALNOV
from perspectives_lib.studies.verdicts import LEAST_SEEDS, verdict

MODELS = grid.SPECTRUM | grid.penalties([0, 0.1])
POLES = ("PerAnnotator", "Majority")
BETWEEN = ("SepREC", "ShareREC", "SepHeads")
ENGLISH = tuple(VALNOV.tasks)


@dataclass(frozen=True)
class Claim:
    """That a row of an exhibit lies above another, or without `lower` above zero, on some tasks.

    Several rows stand for the best of them. `relative` takes the difference in per cent.
    """

    exhibit: str
    higher: tuple[str, ...]
    lower: tuple[str, ...] = ()
    tasks: tuple[str, ...] = tuple(TASKS)
    relative: bool = False


_SHARED, _SEPARATE, _MAJORITY = ("ShareREC",), ("SepREC",), ("Majority",)
LEAD = "ShareREC beats Majority"
SWEET_SPOT = "There is a sweet spot: a model between the two poles beats both"
CLAIMS = {
    LEAD: Claim("table3", _SHARED, _MAJORITY),
    f"{LEAD} by up to 43% (in per cent)": Claim(
        "table3", _SHARED, _MAJORITY, ("Novelty",), relative=True
    ),
    SWEET_SPOT: Claim("table3", BETWEEN, POLES),
    "ShareREC beats PerAnnotator": Claim("table3", _SHARED, ("PerAnnotator",)),
    "ShareREC beats SepHeads": Claim("table3", _SHARED, ("SepHeads",)),
    "ShareREC beats SepREC on sparse labels": Claim("table3", _SHARED, _SEPARATE, ENGLISH),
    f"{LEAD} for the worst-served annotator": Claim("table4", _SHARED, _MAJORITY),
    "ShareREC's predictions agree more than SepREC's (κ)": Claim("kappa", _SHARED, _SEPARATE),
    "SepREC's predictions agree at κ = 0.73 to 0.79": Claim(
        "kappa", _SEPARATE, tasks=("Concreteness", "Novelty")
    ),
    "A shared encoder helps SepREC": Claim("table8", ("λ=0.0 +shared",), ("λ=0.0",), ENGLISH),
    "λ = 0.1 beats λ = 0": Claim("table8", ("λ=0.1",), ("λ=0.0",), ("Validity",)),
}


def agreement_by_item(runs: Runs, seed: int) -> pd.DataFrame:
    """For each test item's five predictions: the share of agreeing pairs, then each class's."""
    predicted, raters = runs.for_everyone(seed), len(runs.corpus.annotators)
    classes = len(runs.seeds[seed][0].classes[runs.task])
    counts = np.eye(classes)[predicted.to_numpy()].sum(axis=1)
    agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
    return pd.DataFrame(np.column_stack([agreeing, counts / raters]), predicted.index)


def kappa_of_sums(totals: np.ndarray) -> np.ndarray:
    """Fleiss' κ from `agreement_by_item`, summed over items, along the last axis."""
    means = totals / totals[..., 1:].sum(-1, keepdims=True)
    expected = (means[..., 1:] ** 2).sum(-1)
    return ratio(means[..., 0] - expected, 1 - expected)


def _kappa(first: Runs, *minus: Runs) -> dict[str, Any]:
    """Fleiss' κ of a model's predictions, or its paired difference from another's."""
    seeds = first.paired_seeds(*minus)
    if not seeds:
        return {"n": 0}
    models = [runs.on(seeds) for runs in (first, *minus)]
    items = first.corpus.labels(first.task).items

    def statistic(totals: np.ndarray) -> np.ndarray:
        parts = np.split(totals, len(models), axis=-1)
        of_first, *of_others = (kappa_of_sums(part).mean(-1) for part in parts)
        return of_first - sum(of_others)

    values = [
        np.hstack([agreement_by_item(runs, seed).loc[items.index] for runs in models])
        for seed in seeds
    ]
    cluster = items.reset_index()[first.corpus.cluster]
    interval = seed_bootstrap(values, statistic, cluster, resamples=RESAMPLES)
    by_seed = statistic(np.sum(values, axis=1, keepdims=True))
    return models[0].estimate(interval, by_seed, *models[1:])


def published_size(claim: Claim, task: str) -> float | None:
    """The claim's difference in the paper's own numbers, if it gives them."""
    column = f"{task} Min" if claim.exhibit == "table4" else task
    cells = published(f"spectrum/{claim.exhibit}")
    values = cells[cells["column"] == column].set_index("row")["paper"]
    if not {*claim.higher, *claim.lower} <= set(values.index):
        return None
    higher, lower = (max(values[list(rows)], default=0) for rows in (claim.higher, claim.lower))
    return round(100 * (higher / lower - 1) if claim.relative else higher - lower, 2)


def _sweet_spot(models: dict[str, Runs]) -> dict[str, Any]:
    """The smaller of the leads over the two poles, of the model between them that is best on dev.

    The model has to beat both, so each end of the interval is the lower of the two. A model with
    too few seeds for a verdict is left out of the choice, unless no other has more.
    """
    poles = [models[name] for name in POLES]
    paired = {name: len(models[name].paired_seeds(*poles)) for name in BETWEEN}
    enough = min(max(paired.values()), LEAST_SEEDS)
    rivals = [models[name] for name in BETWEEN if paired[name] >= enough]
    seeds = poles[0].paired_seeds(*poles, *rivals)
    if not seeds:
        return {"n": 0}
    best = max(rivals, key=lambda runs: runs.on(seeds).f1("dev").mean(axis=None))
    leads = {pole.name: best.minus(pole) for pole in poles}
    nearer = min(POLES, key=lambda pole: leads[pole]["ours"])
    ends = {end: min(lead[end] for lead in leads.values()) for end in ("low", "high")}
    notes = [f"{best.name} minus {nearer}"]
    notes += [f"{name} has too few seeds to compete" for name in BETWEEN if paired[name] < enough]
    return leads[nearer] | ends | {"note": "; ".join(notes)}


def _evidence(claim: Claim, models: dict[str, Runs]) -> dict[str, Any]:
    """Our side of a claim, from the runs on one task."""
    if claim.lower == POLES:
        return _sweet_spot(models)
    higher, *lower = (models[name] for name in claim.higher + claim.lower)
    if claim.exhibit == "kappa":
        return _kappa(higher, *lower)
    over = "worst" if claim.exhibit == "table4" else "overall"
    return higher.minus(lower[0], over, claim.relative)


def lead(experiment: Experiment) -> pd.DataFrame:
    """The paper's headline, ShareREC's lead over Majority, on however many seeds there are."""
    ours = experiment.differences({"ShareREC minus Majority": ("ShareREC", "Majority")}).frame
    sizes = [published_size(CLAIMS[LEAD], task) for task in ours["column"]]
    return ours.assign(paper=sizes, paper_sd=np.nan, printed=[f"{size:.2f}" for size in sizes])


def claims(experiment: Experiment) -> Cells:
    """Each claim on each of its tasks, with one profile's evidence."""
    for text, claim in CLAIMS.items():
        for task in claim.tasks:
            rivals = experiment.runs(*claim.higher, *claim.lower)
            models = {runs.name: runs for runs in rivals if runs.task == task}
            evidence, size = _evidence(claim, models), published_size(claim, task)
            judged = {"verdict": verdict(evidence, size, experiment.profile), "see": claim.exhibit}
            yield evidence | {"row": text, "column": task, "paper": size} | judged
