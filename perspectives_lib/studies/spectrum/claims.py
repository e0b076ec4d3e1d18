"""The main claims of Heinisch et al. 2023, each as a paired difference between two rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.metrics.intervals import seed_bootstrap
from perspectives_lib.metrics.scores import ratio
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import published
from perspectives_lib.studies.spectrum.cells import Cell, gaps, read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, CLUSTERS, TASKS, labels_of
from perspectives_lib.studies.spectrum.grid import PENALTIES, SPECTRUM
from perspectives_lib.studies.verdicts import verdict

ROWS = SPECTRUM | {name: PENALTIES[name] for name in ("λ=0.0", "λ=0.0 +shared", "λ=0.1")}
HEADLINE = {name: SPECTRUM[name] for name in ("ShareREC", "Majority")}
VALNOV = ("Validity", "Novelty")


@dataclass(frozen=True)
class Claim:
    """That row `higher` of an exhibit lies above row `lower`, on some tasks."""

    exhibit: str
    higher: str
    lower: str
    tasks: tuple[str, ...] = tuple(TASKS)


CLAIMS = {
    "ShareREC beats Majority": Claim("table3", "ShareREC", "Majority"),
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
        counts = cell.predictions(seed).value_counts(["item", "label"]).unstack(fill_value=0)
        counts = counts.reindex(test.items.index, columns=test.classes[cell.task], fill_value=0)
        agreeing = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))
        return np.column_stack([agreeing, counts / raters])

    def kappa(totals: np.ndarray) -> np.ndarray:
        means = totals / totals[..., 1:].sum(-1, keepdims=True)
        expected = (means[..., 1:] ** 2).sum(-1)
        return ratio(means[..., 0] - expected, 1 - expected).mean(-1)

    gap = seed_bootstrap(
        [np.hstack([sums(higher, seed), sums(lower, seed)]) for seed in seeds],
        lambda totals: np.subtract(*map(kappa, np.split(totals, 2, axis=-1))),
        test.items.reset_index()[CLUSTERS[TASKS[higher.task]]],
    )
    return {"ours": gap.pop("estimate"), **gap, "n": len(seeds), "encoder": higher.encoder}


def _published_gap(claim: Claim, task: str) -> float | None:
    if claim.exhibit == "kappa":  # The paper gives no κ for ShareREC.
        return None
    values = published(f"spectrum/{claim.exhibit}").set_index(["row", "column"])["paper"]
    column = f"{task} Min" if claim.exhibit == "table4" else task
    return round(values[claim.higher, column] - values[claim.lower, column], 2)


def lead(options: Options) -> pd.DataFrame:
    """The paper's headline, ShareREC's lead over Majority, on however many seeds there are."""
    ours = gaps({"ShareREC minus Majority": (SPECTRUM["ShareREC"], SPECTRUM["Majority"])}, options)
    sizes = [_published_gap(CLAIMS["ShareREC beats Majority"], task) for task in ours["column"]]
    return ours.assign(paper=sizes, paper_sd=np.nan, printed=[f"{size:.2f}" for size in sizes])


def claims(options: Options) -> pd.DataFrame:
    """Each claim on each of its tasks, with one profile's evidence."""
    cells = {(cell.row, cell.task): cell for cell in read_cells(ROWS, options)}
    results = []
    for text, claim in CLAIMS.items():
        for task in claim.tasks:
            higher, lower = cells[claim.higher, task], cells[claim.lower, task]
            if claim.exhibit == "kappa":
                evidence = _kappa_gap(higher, lower)
            else:
                evidence = higher.minus(lower, "worst" if claim.exhibit == "table4" else "overall")
            size = _published_gap(claim, task)
            results.append(
                {"row": text, "column": task, "paper": size, **evidence}
                | {"verdict": verdict(evidence, size, options.profile), "see": claim.exhibit}
            )
    return pd.DataFrame(results)
