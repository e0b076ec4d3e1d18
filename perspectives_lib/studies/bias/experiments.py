"""The model exhibits, computed from run records: each model is a majority vote over its seeds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd

from perspectives_lib import metrics
from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import GROUPS, GUIDELINES
from perspectives_lib.metrics.agreement import Agreement, positive_f1
from perspectives_lib.studies.bias import grid, labels
from perspectives_lib.studies.bias.grid import LABEL_SETS, TOPICS
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec


class NotRunError(Exception):
    """A model that an exhibit needs has no recorded seed."""


@dataclass
class Votes:
    """Reads majority votes from the store, and notes how many seeds they rest on."""

    options: Options
    seeds: list[int] = field(default_factory=list)
    encoder: str = ""

    def of(self, specs: list[RunSpec]) -> pd.Series:
        """For each test item, whether most seeds say "positive". A tie is negative."""
        records = list(filter(None, map(self.options.store.get, specs)))
        if not records:
            raise NotRunError
        self.seeds.append(len(records))
        self.encoder = records[0].spec.encoder
        rows = pd.concat(record.predictions() for record in records)
        if not records[0].spec.architecture.blind:  # Each sentence is read by its topic's head.
            rows = rows[rows["annotator"] == rows["item"].map(labels.load().items["topic"])]
        return (rows["label"] == "positive").groupby(rows["item"]).mean() > 0.5

    def cross_topic(self, study: str, topic: str, label_set: str) -> pd.Series:
        """The votes on the other topic."""
        return self.of(grid.cross_topic(study, topic, label_set, self.options))

    def whole_corpus(self, model: str) -> pd.Series:
        """The votes on the re-annotated sentences."""
        return self.of(grid.whole_corpus(model, self.options))


def from_votes(compute: Callable[[Votes], pd.DataFrame]) -> Callable[[Options], pd.DataFrame]:
    """Make an exhibit that is empty until all its models are run. `n` is their fewest seeds."""

    @wraps(compute)
    def exhibit(options: Options) -> pd.DataFrame:
        grid.corpus(options)
        votes = Votes(options)
        try:
            return compute(votes).assign(n=min(votes.seeds), encoder=votes.encoder)
        except NotRunError:
            return pd.DataFrame()

    return exhibit


def _agreement(human: pd.Series, voted: pd.Series) -> Agreement:
    """The positive class's F1 on the sentences that were voted on, and 0 if nobody says it."""
    given = (human[voted.index] == "positive").to_numpy(float)
    found = positive_f1(given, voted.to_numpy(float), voted.index)
    return found or Agreement(0.0, pd.Series(0.0, voted.index))


def _f1(human: pd.Series, voted: pd.Series) -> float:
    return _agreement(human, voted).estimate


def _maps(votes: Votes) -> dict[str, dict[tuple[str, str], float]]:
    """Figure 6's eight maps of (trained on, tested on). Both topics' votes make one F1."""
    human, maps = labels.label_sets(), {}
    voted = {
        name: pd.concat(votes.cross_topic("prolific", topic, name) for topic in TOPICS)
        for name in LABEL_SETS
    }
    for fixed in (*GROUPS, *GUIDELINES):
        if fixed in GROUPS:
            sets = {guideline: f"{guideline}-{fixed}" for guideline in GUIDELINES}
        else:
            sets = {group: f"{fixed}-{group}" for group in GROUPS}
        maps[fixed] = {(a, b): _f1(human[sets[b]], voted[sets[a]]) for a, b in product(sets, sets)}
    return maps


def _off_diagonal(scores: dict[tuple[str, str], float]) -> list[float]:
    return [scores[pair] for pair in permutations(dict.fromkeys(a for a, _ in scores), 2)]


@from_votes
def figure6(votes: Votes) -> pd.DataFrame:
    """Cross-guideline and cross-group F1. `mean` leaves out a map's diagonal."""
    maps = {
        fixed: {
            "mean": np.mean(_off_diagonal(scores)),
            "mean with diagonal": np.mean([*scores.values()]),
        }
        | {f"{a}→{b}": f1 for (a, b), f1 in scores.items()}
        for fixed, scores in _maps(votes).items()
    }
    return cells(pd.DataFrame.from_dict(maps, orient="index"))


@from_votes
def table4(votes: Votes) -> pd.DataFrame:
    """Tukey's tests between the maps, on their twelve off-diagonal scores. Second minus first."""
    from scipy.stats import tukey_hsd

    maps, rows = _maps(votes), []
    for names in (GROUPS, GUIDELINES):
        with np.errstate(divide="ignore", invalid="ignore"):
            test = tukey_hsd(*(_off_diagonal(maps[name]) for name in names))
        ends = test.confidence_interval()
        for i, j in combinations(range(len(names)), 2):
            pair = f"{names[i]}-{names[j]}"
            rows.append((pair, "Mean diff.", test.statistic[j, i], ends.low[j, i], ends.high[j, i]))
            p = np.nan_to_num(test.pvalue[i, j], nan=1.0)  # equal scores throughout give 0 / 0
            rows.append((pair, "p", p, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["row", "column", "ours", "low", "high"])


def _by_cell(values: dict[str, float]) -> pd.DataFrame:
    """Guidelines in rows and groups in columns."""
    return pd.DataFrame(
        [[values[f"{g}-{p}"] for p in GROUPS] for g in GUIDELINES], GUIDELINES, GROUPS
    )


def _whole_corpus_f1(voted: pd.Series) -> pd.DataFrame:
    return _by_cell({name: _f1(human, voted) for name, human in labels.label_sets().items()})


@from_votes
def figure7(votes: Votes) -> pd.DataFrame:
    """BERT on each set of labels, the spread between groups, and BERT on the corpus's labels."""
    voted = votes.whole_corpus("BERT")
    f1 = _whole_corpus_f1(voted)
    f1["max-min"] = f1.max(axis=1) - f1.min(axis=1)
    original = labels.original()[voted.index]
    on_corpus = {"F1": _f1(original, voted), "Accuracy": ((original == "positive") == voted).mean()}
    return labels.stack(
        cells(f1), cells(pd.DataFrame(on_corpus, ["Original labels"])), _mc_gap(voted)
    )


def _mc_gap(voted: pd.Series) -> pd.DataFrame:
    """The mean F1 on the other groups' labels minus that on MC's, paired by sentence."""
    f1 = {name: _agreement(human, voted) for name, human in labels.label_sets().items()}
    others = Agreement.mean([f1[name] for name in f1 if not name.endswith("MC")])
    gap = others - Agreement.mean([f1[name] for name in f1 if name.endswith("MC")])
    return labels.estimates(
        pd.DataFrame([gap.interval()]).assign(a="Others minus MC", b="F1"), "a", "b"
    )


@from_votes
def table5(votes: Votes) -> pd.DataFrame:
    """Both whole-corpus models on each set of labels."""
    parts = (
        _whole_corpus_f1(votes.whole_corpus(model)).add_prefix(f"{model} ", axis=0)
        for model in grid.WHOLE_CORPUS
    )
    return cells(pd.concat(parts))


@from_votes
def errors(votes: Votes) -> pd.DataFrame:
    """χ² on MT-DNN's right and wrong predictions: between groups, and across guidelines."""
    rows = labels.load().labels
    right = (rows["label"] == "positive") == rows["item"].map(votes.whole_corpus("MT-DNN"))
    rows = rows.assign(label=right)
    p = {}
    for pair in combinations(GROUPS, 2):
        test = metrics.chi_square(
            Annotations(rows[rows["group"].isin(pair)]), "group", condition="guideline"
        )
        p["-".join(pair)] = test.set_index("guideline")["p"]
    across = metrics.chi_square(Annotations(rows), "guideline", condition="group")
    across_cells = cells(across.set_index("group")["p"].to_frame("G1–G4").T)
    return labels.stack(cells(pd.DataFrame(p)), across_cells)


def _pilot(votes: Votes, measure: Callable[[pd.Series, pd.Series], float]) -> pd.DataFrame:
    human, parts = labels.label_sets("mturk"), []
    for topic, other in permutations(TOPICS):
        table = _by_cell(
            {s: measure(human[s], votes.cross_topic("mturk", topic, s)) for s in LABEL_SETS}
        )
        table = pd.concat([table.assign(mean=table.mean(axis=1)), table.mean().to_frame("mean").T])
        parts.append(cells(table.add_prefix(f"{topic}→{other} ", axis=0)))
    return labels.stack(*parts)


@from_votes
def table13(votes: Votes) -> pd.DataFrame:
    """The positive rate of models trained on the pilot's labels."""
    return _pilot(votes, lambda _, voted: voted.mean())


@from_votes
def table15(votes: Votes) -> pd.DataFrame:
    """Their F1 on the same set of labels, in the other topic."""
    return _pilot(votes, _f1)
