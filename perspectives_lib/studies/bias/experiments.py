"""The model exhibits, computed from run records: each model is a majority vote over its seeds."""

from collections.abc import Callable
from functools import partial
from itertools import combinations, permutations, product
from statistics import fmean

import numpy as np
import pandas as pd
import scipy

from perspectives_lib import metrics
from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.agreement import Agreement, positive_f1
from perspectives_lib.studies.bias import grid, labels
from perspectives_lib.studies.exhibit import cells, of_runs, stack
from perspectives_lib.studies.options import Options

FromVotes = Callable[[pd.DataFrame], pd.DataFrame]
MAIN, PILOT = (partial(grid.cross_topic, study) for study in ("prolific", "mturk"))


def votes_of(experiment: Experiment) -> pd.DataFrame:
    """For each test item and each set of labels or model: do most seeds say "positive"?"""
    parts = []
    for runs in experiment.runs():
        for record in runs.records():
            rows = record.predictions()
            if not record.spec.architecture.model.blind:  # A sentence is read by its topic's head.
                rows = rows[rows["annotator"] == rows["item"].map(labels.load().items["topic"])]
            parts.append(rows.assign(model=record.spec.annotator or runs.name))
    rows = pd.concat(parts, ignore_index=True)
    shares = (rows["label"] == "positive").groupby([rows["item"], rows["model"]]).mean()
    return shares.unstack() > 0.5


def from_votes(
    name: str, title: str, experiment: Callable[[Options], Experiment], decimals: int = 3
) -> Callable[[FromVotes], FromVotes]:
    """Add an exhibit that is empty until all its models are run. `n` is their fewest seeds."""

    def register(compute: FromVotes) -> FromVotes:
        @of_runs(f"bias/{name}", title, experiment, looks={"decimals": decimals}, needs_ukp=True)
        def exhibit(one: Experiment) -> pd.DataFrame:
            fewest = min((runs.basis for runs in one.runs()), key=lambda basis: basis["n"])
            return compute(votes_of(one)).assign(**fewest) if fewest["n"] else pd.DataFrame()

        return compute

    return register


def _agreement(human: pd.Series, voted: pd.Series) -> Agreement:
    """The positive class's F1 on the sentences that were voted on, and 0 if nobody says it."""
    given = (human[voted.index] == "positive").to_numpy(float)
    found = positive_f1(given, voted.to_numpy(float), voted.index)
    return found or Agreement(0.0, pd.Series(0.0, voted.index))


def _f1(human: pd.Series, voted: pd.Series) -> float:
    return _agreement(human, voted).estimate


def _maps(votes: pd.DataFrame) -> dict[str, dict[tuple[str, str], float]]:
    """Figure 6's eight maps of (trained on, tested on). Both topics' votes make one F1."""
    human, maps = labels.label_sets(), {}
    for fixed in (*GROUPS, *GUIDELINES):
        if fixed in GROUPS:
            sets = {guideline: f"{guideline}-{fixed}" for guideline in GUIDELINES}
        else:
            sets = {group: f"{fixed}-{group}" for group in GROUPS}
        maps[fixed] = {(a, b): _f1(human[sets[b]], votes[sets[a]]) for a, b in product(sets, sets)}
    return maps


def _off_diagonal(scores: dict[tuple[str, str], float]) -> list[float]:
    return [f1 for (trained, tested), f1 in scores.items() if trained != tested]


@from_votes("fig6", "Figure 6: cross-topic F1", MAIN)
def figure6(votes: pd.DataFrame) -> pd.DataFrame:
    """Cross-guideline and cross-group F1. `mean` leaves out a map's diagonal."""
    rows = {}
    for fixed, scores in _maps(votes).items():
        rows[fixed] = {"mean": fmean(_off_diagonal(scores))}
        rows[fixed]["mean with diagonal"] = fmean(scores.values())
        rows[fixed] |= {f"{a}→{b}": f1 for (a, b), f1 in scores.items()}
    return cells(pd.DataFrame.from_dict(rows, orient="index"))


@from_votes("table4", "Table 4: Tukey's tests on Figure 6", MAIN, decimals=4)
def table4(votes: pd.DataFrame) -> pd.DataFrame:
    """Between the maps, on their twelve off-diagonal scores. Second minus first."""
    maps, rows = _maps(votes), []
    for names in (GROUPS, GUIDELINES):
        with np.errstate(divide="ignore", invalid="ignore"):
            test = scipy.stats.tukey_hsd(*(_off_diagonal(maps[name]) for name in names))
        ends = test.confidence_interval()
        for i, j in combinations(range(len(names)), 2):
            pair = f"{names[i]}-{names[j]}"
            rows.append((pair, "Mean diff.", test.statistic[j, i], ends.low[j, i], ends.high[j, i]))
            p = np.nan_to_num(test.pvalue[i, j], nan=1.0)  # equal scores throughout give 0 / 0
            rows.append((pair, "p", p, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["row", "column", "ours", "low", "high"])


def _by_cell(values: dict[str, float]) -> pd.DataFrame:
    """A value for each set of labels, with guidelines in rows and groups in columns."""
    rows = [[values[f"{guideline}-{group}"] for group in GROUPS] for guideline in GUIDELINES]
    return pd.DataFrame(rows, GUIDELINES, GROUPS)


def _whole_corpus_f1(voted: pd.Series) -> pd.DataFrame:
    return _by_cell({name: _f1(human, voted) for name, human in labels.label_sets().items()})


@from_votes("fig7", "Figure 7: BERT on the whole corpus", partial(grid.whole_corpus, ["BERT"]))
def figure7(votes: pd.DataFrame) -> pd.DataFrame:
    """Each set of labels, the spread between groups, the corpus's labels, and MC's paired gap."""
    voted, original = votes["BERT"], labels.original()[votes.index]
    f1 = _whole_corpus_f1(voted)
    f1["max-min"] = f1.max(axis=1) - f1.min(axis=1)
    on_corpus = {"F1": _f1(original, voted), "Accuracy": ((original == "positive") == voted).mean()}

    each = {name: _agreement(human, voted) for name, human in labels.label_sets().items()}
    others = Agreement.mean([each[name] for name in each if not name.endswith("MC")])
    gap = others - Agreement.mean([each[name] for name in each if name.endswith("MC")])
    cell = pd.DataFrame([{"row": "Others minus MC", "column": "F1"} | gap.interval()])
    on_sets = cells(pd.concat([f1, pd.DataFrame(on_corpus, ["Original labels"])]))
    return stack(on_sets, cell.rename(columns={"estimate": "ours"}))


BOTH_MODELS = partial(grid.whole_corpus, list(grid.WHOLE_CORPUS))


@from_votes("table5", "Table 5: F1 of the whole-corpus models", BOTH_MODELS)
def table5(votes: pd.DataFrame) -> pd.DataFrame:
    parts = (_whole_corpus_f1(votes[model]).add_prefix(f"{model} ", axis=0) for model in votes)
    return cells(pd.concat(parts))


@from_votes("errors", "p-values of χ² tests on MT-DNN's errors", BOTH_MODELS, decimals=4)
def errors(votes: pd.DataFrame) -> pd.DataFrame:
    """On its right and wrong predictions: between groups, and across guidelines."""
    rows = labels.load().labels
    rows = rows.assign(label=(rows["label"] == "positive") == rows["item"].map(votes["MT-DNN"]))
    p = {}
    for pair in combinations(GROUPS, 2):
        of_pair = Annotations(rows[rows["group"].isin(pair)])
        test = metrics.chi_square(of_pair, "group", condition="guideline")
        p["-".join(pair)] = test.set_index("guideline")["p"]
    across = metrics.chi_square(Annotations(rows), "guideline", condition="group")
    return stack(cells(pd.DataFrame(p)), cells(across.set_index("group")["p"].to_frame("G1–G4").T))


def _pilot(votes: pd.DataFrame, measure: Callable[[pd.Series, pd.Series], float]) -> pd.DataFrame:
    human, topics, parts = labels.label_sets("mturk"), labels.load("mturk").items["topic"], []
    for topic, other in permutations(grid.TOPICS):
        tested = votes[topics[votes.index] == other]
        table = _by_cell({name: measure(human[name], tested[name]) for name in votes})
        table = pd.concat([table.assign(mean=table.mean(axis=1)), table.mean().to_frame("mean").T])
        parts.append(cells(table.add_prefix(f"{topic}→{other} ", axis=0)))
    return stack(*parts)


@from_votes("table13", "Table 13: positive rate of the pilot's models", PILOT)
def table13(votes: pd.DataFrame) -> pd.DataFrame:
    return _pilot(votes, lambda _, voted: voted.mean())


@from_votes("table15", "Table 15: F1 of the pilot's models", PILOT)
def table15(votes: pd.DataFrame) -> pd.DataFrame:
    return _pilot(votes, _f1)
