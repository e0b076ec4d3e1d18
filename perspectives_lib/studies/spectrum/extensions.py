"""Past the paper's limits: adapters for many annotators, and a newcomer from a few labels."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import f1_interval, score
from perspectives_lib.models import Architecture
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.cells import gaps, on_shared_seeds, read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, labels_of
from perspectives_lib.studies.spectrum.grid import SPECTRUM, Row

KS = (0, 5, 10, 25, 50)
ADAPTED = {"SepREC, adapters": Row(Architecture("SepREC", adapter_rank=4))}
ADAPTERS = {"SepREC": SPECTRUM["SepREC"], **ADAPTED, "ShareREC": SPECTRUM["ShareREC"]}
NEWCOMER_ROWS = {
    annotator: Row(
        Architecture("ShareREC"),
        {"held_out": annotator, "finish": f"{__package__}.hooks:adapt_to_held_out"},
        ("concreteness",),
    )
    for annotator in ANNOTATORS
} | {"trained": Row(Architecture("ShareREC"), datasets=("concreteness",))}


def adapter_gaps(options: Options) -> pd.DataFrame:
    """The adapters' F1 minus each other row's, paired."""
    own, others = ADAPTERS["SepREC, adapters"], ("SepREC", "ShareREC")
    return gaps({f"adapters minus {name}": (own, ADAPTERS[name]) for name in others}, options)


def _f1_by_seed(test: Annotations, predictions: list[pd.DataFrame]) -> np.ndarray:
    return np.array([score(test, table).overall.item() for table in predictions])


def newcomers(options: Options) -> pd.DataFrame:
    """On Concreteness: the mean F1 over the five left-out annotators, and its gain over k = 0."""
    *held_out, trained = on_shared_seeds(list(read_cells(NEWCOMER_ROWS, options)))
    seeds = list(trained.seeds)
    tables = {
        f"k={k}": [
            pd.concat(cell.seeds[seed][0].predictions(f"k={k}") for cell in held_out)
            for seed in seeds
        ]
        for k in KS
    } | {"trained with all their labels": [trained.predictions(seed) for seed in seeds]}
    results, test = [], labels_of(trained.task, "test")
    for row, predictions in tables.items():
        for column, minus in {"F1": None, "gain over k=0": tables["k=0"]}.items():
            if predictions is minus:
                continue
            cell = {"row": row, "column": column, "n": len(seeds), "encoder": trained.encoder}
            if seeds:
                cell |= f1_interval(test, predictions, minus=minus)
                by_seed = _f1_by_seed(test, predictions)
                cell["seeds"] = tuple(by_seed - _f1_by_seed(test, minus) if minus else by_seed)
            results.append(cell)
    return pd.DataFrame(results).rename(columns={"estimate": "ours"})
