"""Every table and figure of Heinisch et al. 2023, and ours beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import (
    ablations,
    annotator_use,
    claims,
    datasets,
    explanation,
    extensions,
    grid,
    missing,
    rescoring,
    sizes,
    tables,
    transfer,
)


def trained(
    title: str,
    rows: dict[str, grid.Row],
    compute: Callable[[Options], pd.DataFrame] | None = None,
    *,
    decimals: int = 2,
    most_seeds: int = 10,
    needs_labels: bool = False,
) -> Exhibit:
    """An exhibit on the runs of some rows: by default, their annotator-average F1."""
    return Exhibit(
        title,
        compute or partial(tables.averages, rows),
        decimals,
        runs=lambda options: grid.runs(
            rows, replace(options, seeds=min(options.seeds, most_seeds))
        ),
        data=datasets.load_all,
        needs_labels=needs_labels,
    )


EXHIBITS = {
    "fig1": Exhibit("Figure 1: the architectures' sizes on ValNov", sizes.parameter_counts),
    "table1": Exhibit("Table 1: the data sets", datasets.sizes.read, 0),
    "table2": Exhibit(
        "Table 2: labels by annotator in ValNov", datasets.labels_per_annotator.read, 0
    ),
    "agreement": Exhibit("Cohen's κ between annotators", datasets.agreement.read),
    "humans": Exhibit("The annotators on the test sets", datasets.humans.read),
    "table3": trained("Table 3: annotator-average F1", grid.SPECTRUM, tables.table3),
    "table4": trained("Table 4: lowest and highest annotator F1", grid.SPECTRUM, tables.table4),
    "table5": trained(
        "Table 5: labels for one contested item",
        tables.example_rows(),
        tables.table5,
        decimals=0,
        most_seeds=1,
    ),
    "table6": trained("Table 6: F1 for each annotator", grid.SPECTRUM, tables.table6),
    "table7": trained("Table 7: ShareREC's user tower / combiner", grid.RECOMMENDERS),
    "table8": trained("Table 8: between SepREC and ShareREC", grid.PENALTIES),
    "lead": trained(
        "ShareREC's lead over Majority in F1", claims.HEADLINE, claims.lead, needs_labels=True
    ),
    "concreteness": trained(
        "ShareREC and Majority on Concreteness", tables.on_concreteness(claims.HEADLINE)
    ),
    "table7-gaps": trained(
        "F1 minus that of Complex/DeepCross",
        grid.RECOMMENDERS,
        partial(tables.against, grid.RECOMMENDERS, "Complex/DeepCross"),
        needs_labels=True,
    ),
    "table8-gaps": trained(
        "F1 minus that of plain SepREC (λ=0.0)",
        grid.PENALTIES,
        partial(tables.against, grid.PENALTIES, "λ=0.0"),
        needs_labels=True,
    ),
    "kappa": trained("Fleiss' κ of the predictions", grid.SPECTRUM, tables.predicted_kappa),
    "tuning": replace(
        trained(
            "Dev F1 by learning rate, over the three tasks",
            {},
            partial(tables.tuning, grid.SPECTRUM),
        ),
        runs=lambda options: (
            grid.runs(grid.at_rates_tried(grid.SPECTRUM), replace(options, seeds=1))
            if options.profile == "laptop"
            else []
        ),
    ),
    "released": trained("Majority as released, on ValNov", ablations.RELEASED, needs_labels=True),
    "batch-size": trained(
        "Majority with departures 1 and 2, by batch size",
        ablations.BATCH_SIZES,
        partial(tables.beside_table3, ablations.BATCH_SIZES),
        needs_labels=True,
    ),
    "per-annotator": trained(
        "PerAnnotator as released, on ValNov",
        ablations.PER_ANNOTATOR,
        partial(tables.beside_table3, ablations.PER_ANNOTATOR),
        needs_labels=True,
    ),
    "sep-heads": trained(
        "SepHeads as released, on ValNov",
        explanation.SEP_HEADS,
        partial(tables.beside_table3, explanation.SEP_HEADS),
    ),
    "explanation": trained(
        "Our F1 minus the published F1", explanation.ROWS, explanation.gaps, needs_labels=True
    ),
    "departure6": trained(
        "What scoring at batch 2 does to F1 (departure 6)",
        rescoring.RECOMMENDERS,
        rescoring.departure_6,
        needs_labels=True,
    ),
    "fingerprint": trained(
        "Distance from the published Table 6, in points of F1",
        rescoring.MAJORITIES | rescoring.RECOMMENDERS,
        rescoring.fingerprint,
        decimals=1,
        needs_labels=True,
    ),
    "medium": trained("The Medium combiner as released, on ValNov", ablations.MEDIUM),
    "ablations": trained(
        "What each departure does to F1",
        ablations.ABLATION_ROWS,
        ablations.effects,
        needs_labels=True,
    ),
    "walk": trained(
        "From Majority as released to ShareREC", ablations.WALK, ablations.walk, needs_labels=True
    ),
    "equation1": trained(
        "Equation 1 as a mean and as a sum", ablations.EQUATION_1, ablations.equation_1
    ),
    "equation1-gaps": trained(
        "F1 under each reading of Equation 1, minus that at λ=0.0",
        ablations.EQUATION_1,
        partial(tables.against, ablations.EQUATION_1, "λ=0.0"),
        needs_labels=True,
    ),
    "permuted": trained(
        "F1 lost when annotator ids are permuted",
        grid.SPECTRUM,
        annotator_use.permuted,
        needs_labels=True,
    ),
    "contested": trained(
        "F1 on unanimous and on contested items",
        grid.SPECTRUM,
        annotator_use.contested,
        needs_labels=True,
    ),
    "controls": trained(
        "ShareREC and its controls", annotator_use.CONTROL_ROWS, annotator_use.controls
    ),
    "adapters": trained("SepREC with low-rank adapters", extensions.ADAPTERS),
    "adapter-gaps": trained(
        "What adapters do to F1", extensions.ADAPTERS, extensions.adapter_gaps, needs_labels=True
    ),
    "adapter-tuning": trained(
        "Dev F1 of SepREC with adapters, by learning rate",
        grid.at_rates_tried(extensions.ADAPTED),
        partial(tables.tuning, extensions.ADAPTED),
        most_seeds=1,
    ),
    "adapter-memory": Exhibit("GB of training state, by annotators", sizes.training_memory),
    "newcomers": trained(
        "F1 for a left-out annotator, after k of their labels",
        extensions.NEWCOMER_ROWS,
        extensions.newcomers,
        needs_labels=True,
    ),
    "claims": trained(
        "Verdicts on Heinisch et al. 2023", claims.ROWS, claims.claims, needs_labels=True
    ),
    "compute": Exhibit("The training time behind the recorded runs", tables.compute_used),
    "missing": Exhibit("The all-layer runs that are missing, and their cost", missing.missing, 0),
    # It needs this study's data and runs, and is shown with the second paper, whose method it is.
    "bias/transfer": trained(
        "Concreteness: macro F1 trained on one annotator (rows), tested on another",
        transfer.ROWS,
        transfer.transfer,
    ),
}
