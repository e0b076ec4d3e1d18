"""The main claims of Heinisch et al. 2023, each as a paired difference between two rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import ratio
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum.cells import Cell, gaps, on_shared_seeds, read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, CLUSTERS, TASKS, labels_of
from perspectives_lib.studies.spectrum.grid import PENALTIES, SPECTRUM
from perspectives_lib.studies.verdicts import LEAST_SEEDS, verdict

ROWS = SPECTRUM | {name: PENALTIES[name] for name in ("λ=0.0", "λ=0.0 +shared", "λ=0.1")}
HEADLINE = {name: SPECTRUM[name] for name in ("ShareREC", "Majority")}
VALNOV = ("Validity", "Novelty")
POLES = ("PerAnnotator", "Majority")
BETWEEN = ("SepREC", "ShareREC", "SepHeads")


@dataclass(frozen=True)
class Claim:
    """That row `higher` of an exhibit lies above row `lower`, on some tasks.

    Several rows stand for the best of them. `relative` takes the difference in per cent.
    """

    exhibit: str
    higher: str | tuple[str, ...]
    lower: str | tuple[str, ...]
    tasks: tuple[str, ...] = tuple(TASKS)
    relative: bool = False


LEAD = "ShareREC beats Majority"
RATIO = "ShareREC beats Majority by up to 43% (in per cent)"
SWEET_SPOT = "There is a sweet spot: a model between the two poles beats both"
CLAIMS = {
    LEAD: Claim("table3", "ShareREC", "Majority"),
    RATIO: Claim("table3", "ShareREC", "Majority", ("Novelty",), relative=True),
    SWEET_SPOT: Claim("table3", BETWEEN, POLES),
    "ShareREC beats PerAnnotator": Claim("table3", "ShareREC", "PerAnnotator"),
    "ShareREC beats SepHeads": Claim("table3", "ShareREC", "SepHeads"),
    "ShareREC beats SepREC on sparse labels": Claim("table3", "ShareREC", "SepREC", VALNOV),
    "ShareREC beats Majority for the worst-served annotator": Claim(
        "table4", "ShareREC", "Majority"
    ),
    "ShareREC's predictions agree more than SepREC's (κ)": Claim("kappa", "ShareREC", "SepREC"),
    "A shared encoder helps SepREC": Claim("table8", "λ=0.0 +shared", "λ=0.0", VALNOV),
    "λ = 0.1 beats λ = 0": Claim("table8", "λ=0.1", "λ=0.0", ("Validity",)),
}


def _kappa_gap(higher: Cell, lower: Cell) -> dict[str, Any]:
    """The paired difference in Fleiss' κ of the predictions."""
    seeds = higher.seeds_shared_with(lower)
    if not seeds:
        return {"n": 0}
    test, raters = labels_of(higher.task, "test"), len(ANNOTATORS)

    def sums(cell: Cell, seed: int) -> np.ndarray:
        """For each item: the share of agreeing pairs, then each class's share."""
        counts = np.eye(len(test.classes[cell.task]))[cell.codes(seed)].sum(axis=1)
        agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
        return np.column_stack([agreeing, counts / raters])

    def kappa(totals: np.ndarray) -> np.ndarray:
        means = totals / totals[..., 1:].sum(-1, keepdims=True)
        expected = (means[..., 1:] ** 2).sum(-1)
        return ratio(means[..., 0] - expected, 1 - expected).mean(-1)

    def gap(totals: np.ndarray) -> np.ndarray:
        return np.subtract(*map(kappa, np.split(totals, 2, axis=-1)))

    paired = [np.hstack([sums(higher, seed), sums(lower, seed)]) for seed in seeds]
    cluster = test.items.reset_index()[CLUSTERS[TASKS[higher.task]]]
    by_seed = gap(np.sum(paired, axis=1, keepdims=True))
    return higher.difference(seed_bootstrap(paired, gap, cluster), by_seed)


def _published_gap(claim: Claim, task: str) -> float | None:
    if claim.exhibit == "kappa":  # The paper gives no κ for ShareREC.
        return None
    column = f"{task} Min" if claim.exhibit == "table4" else task
    cells = published(f"spectrum/{claim.exhibit}")
    values = cells[cells["column"] == column].set_index("row")["paper"]
    higher, lower = (values[np.atleast_1d(rows)].max() for rows in (claim.higher, claim.lower))
    return round(100 * (higher / lower - 1) if claim.relative else higher - lower, 2)


def _sweet_spot(cells: dict[str, Cell]) -> dict[str, Any]:
    """The smaller of the leads over the two poles, of the model between them that is best on dev.

    The model has to beat both, so each end of the interval is the lower of the two. A model with
    too few seeds for a verdict is left out of the choice, unless no other has more.
    """
    poles = [cells[name] for name in POLES]
    paired = {name: len(on_shared_seeds([cells[name], *poles])[0].seeds) for name in BETWEEN}
    enough = min(max(paired.values()), LEAST_SEEDS)
    rivals = [name for name in BETWEEN if paired[name] >= enough]
    shared = {cell.row: cell for cell in on_shared_seeds(poles + [cells[n] for n in rivals])}
    if not shared["Majority"].seeds:
        return {"n": 0}
    best = max(rivals, key=lambda name: shared[name].f1("dev").mean(axis=None))
    leads = {pole: shared[best].minus(shared[pole]) for pole in POLES}
    nearer = min(POLES, key=lambda pole: leads[pole]["ours"])
    ends = {end: min(lead[end] for lead in leads.values()) for end in ("low", "high")}
    notes = [f"{best} minus {nearer}"]
    notes += [f"{name} has too few seeds to compete" for name in BETWEEN if name not in rivals]
    return leads[nearer] | ends | {"note": "; ".join(notes)}


def _evidence(claim: Claim, cells: dict[str, Cell]) -> dict[str, Any]:
    """Our side of a claim, from one task's cells."""
    if isinstance(claim.higher, tuple) or isinstance(claim.lower, tuple):
        return _sweet_spot(cells)
    higher, lower = cells[claim.higher], cells[claim.lower]
    if claim.exhibit == "kappa":
        return _kappa_gap(higher, lower)
    over = "worst" if claim.exhibit == "table4" else "overall"
    return higher.minus(lower, over, relative=claim.relative)


def lead(options: Options) -> pd.DataFrame:
    """The paper's headline, ShareREC's lead over Majority, on however many seeds there are."""
    ours = gaps({"ShareREC minus Majority": (SPECTRUM["ShareREC"], SPECTRUM["Majority"])}, options)
    sizes = [_published_gap(CLAIMS[LEAD], task) for task in ours["column"]]
    return ours.assign(paper=sizes, paper_sd=np.nan, printed=[f"{size:.2f}" for size in sizes])


def claims(options: Options) -> pd.DataFrame:
    """Each claim on each of its tasks, with one profile's evidence."""
    cells = list(read_cells(ROWS, options))
    results = []
    for text, claim in CLAIMS.items():
        for task in claim.tasks:
            evidence = _evidence(claim, {cell.row: cell for cell in cells if cell.task == task})
            size = _published_gap(claim, task)
            results.append(
                {"row": text, "column": task, "paper": size, **evidence}
                | {"verdict": verdict(evidence, size, options.profile), "see": claim.exhibit}
            )
    return pd.DataFrame(results)
