"""Every table and figure of Heinisch et al. 2023, and ours beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from perspectives_lib.experiment import SEEDS, Experiment
from perspectives_lib.studies.aggregates import Aggregate
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import (
    ablations,
    annotator_use,
    claims,
    costs,
    datasets,
    grid,
    rescoring,
)
from perspectives_lib.studies.spectrum.ablations import beside_architecture, beside_table3
from perspectives_lib.studies.spectrum.datasets import CONCRETENESS, PAPER_DATA, VALNOV
from perspectives_lib.tables import Table

# Within this many points of F1, a score is marked as agreeing with the published one.
NEAR = 3


def _scores(experiment: Experiment) -> Table:
    return experiment.scores(baseline=False)


def trained(
    title: str,
    models: grid.Models,
    table: Callable[[Experiment], Any] = _scores,
    *,
    data: Any = PAPER_DATA,
    above: Aggregate | None = None,
    most_seeds: int = len(SEEDS),
    **fields: Any,
) -> Exhibit:
    """An exhibit that is a `table` of an experiment, under any untrained rows `above` it."""

    def experiment(options: Options) -> Experiment:
        return replace(options, seeds=min(options.seeds, most_seeds)).experiment(data, models)

    def compute(options: Options) -> pd.DataFrame:
        datasets.checksums.read(options)  # This notes in `options` whether the data are at hand.
        found = table(experiment(options))
        cells = found.frame if isinstance(found, Table) else found
        cells = cells.drop(columns="profile", errors="ignore")
        return pd.concat([above.read(options), cells], ignore_index=True) if above else cells

    def runs(options: Options) -> Any:
        return experiment(options).specs()

    return Exhibit(title, compute, runs=runs, data=datasets.load_all, **fields)


# For tables that take the human labels as well as the runs.
with_labels = partial(trained, needs_labels=True)


def _minus(other: Any) -> Callable[[Experiment], Table]:
    return partial(Experiment.differences, minus=other)


def _tuning(experiment: Experiment) -> pd.DataFrame:
    """Dev F1, averaged over the three tasks, with the learning rates in columns."""
    by_model = experiment.scores(split="dev").frame.groupby("row", sort=False)
    cells = pd.DataFrame({"ours": by_model["ours"].mean(skipna=False), "n": by_model["n"].min()})
    cells["encoder"] = by_model["encoder"].agg(lambda names: " and ".join(names.dropna().unique()))
    place = cells.index.str.rsplit(" ", n=1, expand=True)
    return cells.set_axis(place).rename_axis(["row", "column"]).reset_index()


def _tuned(title: str, models: grid.Models) -> Exhibit:
    """Only the laptop profile has rates to choose among."""
    exhibit = trained(title, grid.at_rates_tried(models), _tuning, most_seeds=1)
    runs: Any = exhibit.runs
    return replace(
        exhibit, runs=lambda options: runs(options) if options.profile == "laptop" else []
    )


def _kappa_beside_published(experiment: Experiment) -> pd.DataFrame:
    kappas = annotator_use.predicted_kappa(experiment)
    return beside_architecture("kappa", kappas, experiment.models)


EXHIBITS = {
    "fig1": Exhibit("Figure 1: the architectures' sizes on ValNov", costs.parameter_counts),
    "table1": Exhibit("Table 1: the data sets", datasets.sizes.read, 0),
    "table2": Exhibit(
        "Table 2: labels by annotator in ValNov", datasets.labels_per_annotator.read, 0
    ),
    "agreement": Exhibit("Cohen's κ between annotators", datasets.agreement.read),
    "humans": Exhibit("The annotators on the test sets", datasets.humans.read),
    "table3": trained("Table 3: annotator-average F1", grid.SPECTRUM, Experiment.scores, near=NEAR),
    "table4": trained(
        "Table 4: lowest and highest annotator F1", grid.SPECTRUM, Experiment.extremes, near=NEAR
    ),
    "table5": trained(
        "Table 5: labels for one contested item",
        grid.SPECTRUM,
        annotator_use.example,
        data=CONCRETENESS,
        above=datasets.example,
        most_seeds=1,
        decimals=0,
        near=0,
    ),
    "table6": trained(
        "Table 6: F1 for each annotator", grid.SPECTRUM, Experiment.by_annotator, near=NEAR
    ),
    "table7": trained("Table 7: ShareREC's user tower / combiner", grid.RECOMMENDERS, near=NEAR),
    "table8": trained("Table 8: between SepREC and ShareREC", grid.penalties(), near=NEAR),
    "dev": trained(
        "Annotator-average F1 on dev", grid.HEADLINE, partial(Experiment.scores, split="dev")
    ),
    "lead": with_labels("ShareREC's lead over Majority in F1", grid.HEADLINE, claims.lead),
    "concreteness": trained(
        "ShareREC and Majority on Concreteness", grid.HEADLINE, data=CONCRETENESS
    ),
    "longer": with_labels(
        "F1 on Concreteness minus that of Majority at its 10 epochs",
        grid.LONGER,
        _minus("Majority"),
        data=CONCRETENESS,
    ),
    "table7-gaps": with_labels(
        "F1 minus that of Complex/DeepCross", grid.RECOMMENDERS, _minus("Complex/DeepCross")
    ),
    "table8-gaps": with_labels(
        "F1 minus that of plain SepREC (λ=0.0)", grid.penalties(), _minus("λ=0.0")
    ),
    "kappa": trained(
        "Fleiss' κ of the predictions",
        grid.SPECTRUM,
        annotator_use.predicted_kappa,
        above=datasets.human_kappa,
    ),
    "kappa-departure7": trained(
        "Fleiss' κ of SepREC's predictions", ablations.SEP_REC, _kappa_beside_published, data=VALNOV
    ),
    "tuning": _tuned("Dev F1 by learning rate, over the three tasks", grid.SPECTRUM),
    "released": with_labels("Majority as released, on ValNov", ablations.RELEASED, data=VALNOV),
    "their-code": with_labels(
        "Majority's F1 by the authors' code at batch 8, run outside this project on ten seeds",
        {"Our copy": ablations.BATCH_SIZES["Majority, batch 8"]},
        ablations.their_code,
        data=VALNOV,
    ),
    "batch-size": with_labels(
        "Majority with departures 1 and 2, by batch size",
        ablations.BATCH_SIZES,
        beside_table3,
        data=VALNOV,
        near=NEAR,
    ),
    "per-annotator": with_labels(
        "PerAnnotator as released, on ValNov",
        ablations.PER_ANNOTATOR,
        beside_table3,
        data=VALNOV,
        near=NEAR,
    ),
    "sep-heads": trained(
        "SepHeads as released, on ValNov",
        ablations.SEP_HEADS,
        beside_table3,
        data=VALNOV,
        near=NEAR,
    ),
    "explanation": with_labels(
        "Our F1 minus the published F1", ablations.EXPLAINED, ablations.minus_published, data=VALNOV
    ),
    "departure6": with_labels(
        "What scoring at batch 2 does to F1 (departure 6)",
        rescoring.RECOMMENDERS,
        rescoring.departure_6,
        data=VALNOV,
    ),
    "fingerprint": with_labels(
        "Distance from the published Table 6, in points of F1",
        rescoring.MAJORITIES | rescoring.RECOMMENDERS,
        rescoring.fingerprint,
        data=VALNOV,
    ),
    "medium": trained("The Medium combiner as released, on ValNov", ablations.MEDIUM, data=VALNOV),
    "ablations": with_labels(
        "What each departure does to F1",
        ablations.ABLATED,
        _minus(ablations.ABLATIONS),
        data=VALNOV,
    ),
    "walk": with_labels(
        "From Majority as released to ShareREC", ablations.WALK, ablations.walk, data=VALNOV
    ),
    "equation1": trained(
        "Equation 1 as a mean and as a sum", ablations.EQUATION_1, ablations.equation_1, data=VALNOV
    ),
    "equation1-gaps": with_labels(
        "F1 under each reading of Equation 1, minus that at λ=0.0",
        ablations.EQUATION_1,
        _minus("λ=0.0"),
        data=VALNOV,
    ),
    "permuted": with_labels(
        "F1 lost when annotator ids are permuted", grid.SPECTRUM, annotator_use.permuted
    ),
    "contested": with_labels(
        "F1 on unanimous and on contested items", grid.SPECTRUM, annotator_use.contested
    ),
    "controls": trained(
        "ShareREC and its controls", grid.CONTROLS, above=annotator_use.length_alone
    ),
    "adapters": trained("SepREC with low-rank adapters", grid.ADAPTERS),
    "adapter-gaps": with_labels(
        "What adapters do to F1",
        grid.ADAPTERS,
        _minus(
            {f"adapters minus {name}": (*grid.ADAPTED, name) for name in ("SepREC", "ShareREC")}
        ),
    ),
    "adapter-tuning": _tuned("Dev F1 of SepREC with adapters, by learning rate", grid.ADAPTED),
    "adapter-memory": Exhibit("GB of training state, by annotators", costs.training_memory),
    "newcomers": with_labels(
        "F1 for a left-out annotator, after k of their labels",
        grid.NEWCOMERS,
        annotator_use.newcomers,
        data=CONCRETENESS,
    ),
    "claims": replace(
        with_labels("Verdicts on Heinisch et al. 2023", claims.MODELS), compute=claims.claims
    ),
    "compute": Exhibit("The training time behind the recorded runs", costs.compute_used),
    "missing": Exhibit("The all-layer runs that are missing, and their cost", costs.missing, 0),
    # It needs this study's data and runs, and is shown with the second paper, whose method it is.
    "bias/transfer": trained(
        "Concreteness: macro F1 trained on one annotator (rows), tested on another",
        {"PerAnnotator": grid.SPECTRUM["PerAnnotator"]},
        annotator_use.transfer,
        data=CONCRETENESS,
    ),
}
