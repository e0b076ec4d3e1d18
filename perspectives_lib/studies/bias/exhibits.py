"""Every table and figure of Thorn Jakobsen et al. 2022, and ours beside them."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from perspectives_lib.studies.bias import claims, experiments, grid, labels
from perspectives_lib.studies.exhibit import Exhibit, cells
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec

# Appendix A (Table 6, Figures 8 and 9) and Section 2.2, in our words.
GUIDELINES = pd.DataFrame(
    {
        "G1": (
            "Morante et al. 2020",
            "voices an opinion, whichever side it takes",
            "CLAIM, NO CLAIM",
        ),
        "G2": (
            "Levy et al. 2018",
            "could be said as it stands to argue for or against the topic",
            "Accept / Pro, Accept / Con, Reject",
        ),
        "G3": (
            "Stab et al. 2018",
            "gives a reason or evidence for one side, and leaves no doubt which",
            "Supporting argument, Opposing argument, Non-argument",
        ),
        "G4": (
            "Shnarch et al. 2018",
            "takes a clear side, stands on its own, and offers evidence that could persuade",
            "Accept, Reject",
        ),
    },
    ["Source", "A sentence counts if it", "Labels"],
).T


def _with_sentences(table: pd.DataFrame, items: pd.Series, options: Options) -> pd.DataFrame:
    if not options.ukp:
        return table
    sentences = grid.corpus(options).dropna(subset="item").set_index("item")["sentence"]
    return table.assign(sentence=items.map(sentences))


def _easy(options: Options) -> pd.DataFrame:
    table = labels.easy_examples.read(options)
    items = {f"sentence {item}": item for item in labels.EASY_SENTENCES}
    return _with_sentences(table, table["row"].map(items), options)


def _hard(item: str, options: Options) -> pd.DataFrame:
    table = labels.hard_examples.read(options).query("item == @item")
    return _with_sentences(table, table["item"], options)


def _on_ukp(
    title: str,
    compute: Callable[[Options], pd.DataFrame],
    runs: Callable[[Options], list[RunSpec]],
    decimals: int = 3,
) -> Exhibit:
    return Exhibit(title, compute, decimals, runs, grid.load_all, needs_labels=True, needs_ukp=True)


_MAIN, _PILOT = (partial(grid.cross_topic_runs, study) for study in ("prolific", "mturk"))
_WHOLE = grid.whole_corpus_runs

EXHIBITS = {
    "fig1": Exhibit("Figure 1: sentences labelled in each cell", labels.design.read, 0),
    "table1": Exhibit("Table 1: agreement under each guideline", labels.guidelines, 3),
    "guidelines": Exhibit("Table 6, Figures 8 and 9: the guidelines", lambda _: cells(GUIDELINES)),
    "table2": Exhibit("Table 2: annotators (ours are estimates)", labels.annotators.read, 1),
    "fig2": Exhibit("Figure 2: positive rates", labels.rates.read, 3),
    "fig3": Exhibit("Figure 3: absolute differences in positive rate", labels.rate_gaps.read, 3),
    "table3": Exhibit("Table 3: p-values of χ² tests", claims.chi_squares.read, 4),
    "mediation": Exhibit("Age as a mediator of MC's positive rate", claims.mediation.read, 3),
    "fig4": Exhibit("Figure 4: Cohen's κ between groups", labels.agreement.read, 3),
    "fig5": Exhibit(
        "Figure 5: Cohen's κ with the original corpus", labels.agreement_with_corpus.read, 3
    ),
    "kappa": Exhibit("The κ values in the prose", labels.kappas_in_prose.read, 3),
    "table7": Exhibit("Table 7: sentences that all agree on", _easy),
    **{
        name: Exhibit(f"Table {name[5:]}: the labels of sentence {item}", partial(_hard, item))
        for name, item in labels.HARD_SENTENCES.items()
    },
    "fig10": Exhibit(
        "Figure 10: the pilot's annotators, at least", labels.pilot_annotators.read, 0
    ),
    "table12": Exhibit("Table 12: the pilot's positive rates", labels.pilot_rates.read, 3),
    "table14": Exhibit("Table 14: F1 between the pilot's groups", labels.pilot_agreement.read, 3),
    "clustered": Exhibit("Table 3 with clustered errors: p-values", claims.clustered.read, 4),
    "clustered-binary": Exhibit(
        "Table 3 with clustered errors, on binary labels: p-values",
        claims.clustered_binary.read,
        4,
    ),
    "ladder": Exhibit("Significant cells of Table 3, of twelve", claims.ladder.read, 0),
    "interaction": Exhibit("Does the bias depend on the guideline?", claims.interactions.read, 4),
    "mc": Exhibit("Male conservatives' positive rate", claims.male_conservatives.read, 3),
    "reference": Exhibit("F1 to read Figure 6 against", labels.reference_f1.read, 3),
    "fig6": _on_ukp("Figure 6: cross-topic F1", experiments.figure6, _MAIN),
    "table4": _on_ukp("Table 4: Tukey's tests on Figure 6", experiments.table4, _MAIN, 4),
    "fig7": _on_ukp("Figure 7: BERT trained on the whole corpus", experiments.figure7, _WHOLE),
    "table5": _on_ukp("Table 5: F1 of the whole-corpus models", experiments.table5, _WHOLE),
    "errors": _on_ukp("p-values of χ² tests on MT-DNN's errors", experiments.errors, _WHOLE, 4),
    "table13": _on_ukp(
        "Table 13: positive rate of the pilot's models", experiments.table13, _PILOT
    ),
    "table15": _on_ukp("Table 15: F1 of the pilot's models", experiments.table15, _PILOT),
    "claims": Exhibit("Verdicts on Thorn Jakobsen et al. 2022", claims.claims, 3, lambda _: []),
}
