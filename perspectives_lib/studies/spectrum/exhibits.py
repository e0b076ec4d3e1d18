"""The tables of Heinisch et al. 2023 that several pages read, and that need only its runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.spectrum import claims, grid
from perspectives_lib.studies.spectrum.datasets import CONCRETENESS, PAPER_DATA
from perspectives_lib.tables import Table

# Within so many points of F1, a score is marked as agreeing with the published one.
CLOSE = {"near": 3}


def _of_runs(
    name: str,
    title: str,
    table: Callable[[Experiment], Table],
    models: grid.Models = grid.SPECTRUM,
    data: Any = PAPER_DATA,
    **fields: Any,
) -> Exhibit:
    return Exhibit(
        f"spectrum/{name}",
        title,
        lambda options: table(options.experiment(data, models)),
        lambda options: [options.experiment(data, models)],
        **fields,
    )


# These are scored from the records' confusion counts, and so for any seeds without the data.
_scored = partial(_of_runs, looks=CLOSE, needs_labels=False)
_scores = partial(Experiment.scores, baseline=False)
_lead = partial(Experiment.table, cells=claims.lead)
_claims = partial(Experiment.table, cells=claims.claims)
EXHIBITS = [
    _scored("table3", "Table 3: annotator-average F1", Experiment.scores),
    _scored("table4", "Table 4: lowest and highest annotator F1", Experiment.extremes),
    _scored("table6", "Table 6: F1 for each annotator", Experiment.by_annotator),
    _scored("table7", "Table 7: ShareREC's user tower / combiner", _scores, grid.RECOMMENDERS),
    _scored("table8", "Table 8: between SepREC and ShareREC", _scores, grid.penalties()),
    _scored("concreteness", "Two models on Concreteness", _scores, grid.HEADLINE, CONCRETENESS),
    _of_runs("lead", "ShareREC's lead over Majority in F1", _lead, grid.HEADLINE),
    _of_runs("claims", "Verdicts on Heinisch et al. 2023", _claims, claims.MODELS),
]
