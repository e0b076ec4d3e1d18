"""Train on one Concreteness annotator and test on another, as the second paper does for groups."""

import pandas as pd

from perspectives_lib.metrics.scores import scores_from_counts
from perspectives_lib.models import Architecture
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.cells import read_cells
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS
from perspectives_lib.studies.spectrum.grid import Row

ROWS = {"PerAnnotator": Row(Architecture("PerAnnotator"), datasets=("concreteness",))}


def transfer(options: Options) -> pd.DataFrame:
    """Macro F1, with the annotator trained on in rows and the one tested on in columns."""
    (cell,) = read_cells(ROWS, options)
    results = []
    for index, trained in enumerate(ANNOTATORS):
        scores = [scores_from_counts(seed[index].confusion["test"]) for seed in cell.seeds.values()]
        for tested in ANNOTATORS:
            f1 = [score.by_annotator.at[tested, cell.task] for score in scores]
            results.append(cell.summary(f1, row=trained, column=tested))
    return pd.DataFrame(results)
