"""The tables of Heinisch et al. 2023 that rest on trained models, and those of our main finding."""

from collections.abc import Callable
from functools import partial
from typing import Any

from perspectives_lib.experiment import Cells, Experiment
from perspectives_lib.metrics import fleiss_kappa
from perspectives_lib.studies.exhibit import of_labels, of_runs
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import ablations, annotator_use, claims, grid, sizes
from perspectives_lib.studies.spectrum.datasets import CONCRETENESS, PAPER_DATA, TASKS, VALNOV

# Within so many points of F1, a score is marked as agreeing with the published one.
CLOSE = {"near": 3}
EXAMPLE = "E1462_1"


def _add(
    name: str,
    title: str,
    cells: Callable[[Experiment], Cells],
    models: grid.Models = grid.SPECTRUM,
    data: Any = PAPER_DATA,
    **fields: Any,
) -> None:
    experiment = partial(Options.experiment, data=data, models=models)
    of_runs(f"spectrum/{name}", title, experiment, **fields)(cells)


def _scores(experiment: Experiment) -> Cells:
    return experiment.scores(baseline=False).frame


def _kappa(experiment: Experiment) -> Cells:
    for task, corpus in TASKS.items():
        test = corpus.labels(task)
        kappa = fleiss_kappa(test, least=test.labels["item"].value_counts().max())
        yield {"row": "Humans", "column": task, "ours": kappa}
    yield from annotator_use.predicted_kappa(experiment)


of_labels("spectrum/fig1", "Figure 1: the architectures' sizes on ValNov")(sizes.parameter_counts)
# These are scored from the records' confusion counts, and so for any seeds without the data.
_table = partial(_add, looks=CLOSE, needs_labels=False)
_table("table3", "Table 3: annotator-average F1", lambda one: one.scores().frame)
_table("table4", "Table 4: lowest and highest annotator F1", lambda one: one.extremes().frame)


@of_runs(
    "spectrum/table5",
    "Table 5: labels for one contested item",
    lambda options: options.experiment(CONCRETENESS, most_seeds=1),
    looks={"decimals": 0, "near": 0},
)
def _example(experiment: Experiment) -> Cells:
    given = CONCRETENESS.data.where(item=EXAMPLE).codes().sort_values("annotator")
    for annotator, code in zip(CONCRETENESS.annotators, given["label"], strict=True):
        yield {"row": "Human Annotations", "column": annotator, "ours": code}
    for runs in experiment.runs():
        for seed in runs.seeds:
            for annotator, code in runs.for_everyone(seed).loc[EXAMPLE].items():
                yield {"row": runs.name, "column": annotator, "ours": code} | runs.basis


_table("table6", "Table 6: F1 for each annotator", lambda one: one.by_annotator().frame)
_table("table7", "Table 7: ShareREC's user tower / combiner", _scores, grid.RECOMMENDERS)
_table("table8", "Table 8: between SepREC and ShareREC", _scores, grid.penalties())
_table("concreteness", "Two models on Concreteness", _scores, grid.HEADLINE, CONCRETENESS)
_add("lead", "ShareREC's lead over Majority in F1", claims.lead, grid.HEADLINE)
_add("kappa", "Fleiss' κ of the predictions", _kappa)
_add("permuted", "F1 lost when annotator ids are permuted", annotator_use.permuted)

_released = partial(_add, cells=ablations.beside_table3, data=VALNOV, looks=CLOSE)
_released("batch-size", "Majority as released, by batch size", models=ablations.BATCH_SIZES)
_released("per-annotator", "PerAnnotator as released, on ValNov", models=ablations.PER_ANNOTATOR)
_released("sep-heads", "SepHeads as released, on ValNov", models=ablations.SEP_HEADS)
_add(
    "their-code",
    "Majority's F1 by the authors' code at batch 8, run outside this project on ten seeds",
    ablations.their_code,
    {"Our copy": ablations.MAJORITY},
    VALNOV,
)
