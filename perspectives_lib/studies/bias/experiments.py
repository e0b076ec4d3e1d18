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
from perspectives_lib.methods.transferring.maps import TransferMap
from perspectives_lib.methods.transferring.sources import probabilities
from perspectives_lib.metrics.agreement import of_confusions
from perspectives_lib.metrics.intervals import bootstrap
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
        rows = probabilities(records, "argument", "positive")
        if not records[0].spec.architecture.blind:  # Each sentence is read by its topic's head.
            rows = rows[rows["source"] == rows["item"].map(labels.load().items["topic"])]
        return rows.groupby("item")["said"].mean() > 0.5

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


def truth(study: str) -> pd.DataFrame:
    """Whether each label is positive: items in rows, and sets of labels in columns."""
    rows = grid.by_label_set(study).labels
    return rows.pivot(index="item", columns="annotator", values="label") == "positive"


def original() -> pd.Series:
    """Whether the corpus's own label of each item is positive."""
    return labels.load().items["original"] != "NoArgument"


def _f1_map(human: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """Each column of votes (rows) against each column of labels, which have the same names."""
    said, given = (
        table.rename_axis(index="item", columns="source").stack().reset_index(name=name)
        for name, table in {"said": votes, "positive": human.loc[votes.index]}.items()
    )
    found = TransferMap(said.assign(seed=0, p=said["said"]), given, resamples=0)
    return pd.DataFrame(found.scores("f1")[0, 0], found.sources, found.sources)


def _f1(human: pd.Series, votes: pd.Series) -> float:
    return _f1_map(human.to_frame("one"), votes.to_frame("one")).at["one", "one"]


def _maps(votes: Votes) -> dict[str, dict[tuple[str, str], float]]:
    """Figure 6's eight maps of (trained on, tested on). Both topics' votes make one F1."""
    voted = {
        name: pd.concat(votes.cross_topic("prolific", topic, name) for topic in TOPICS)
        for name in LABEL_SETS
    }
    f1, maps = _f1_map(truth("prolific"), pd.DataFrame(voted)), {}
    for fixed in (*GROUPS, *GUIDELINES):
        if fixed in GROUPS:
            sets = {guideline: f"{guideline}-{fixed}" for guideline in GUIDELINES}
        else:
            sets = {group: f"{fixed}-{group}" for group in GROUPS}
        maps[fixed] = {(a, b): f1.at[sets[a], sets[b]] for a, b in product(sets, repeat=2)}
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
    return _by_cell({name: _f1(human, voted) for name, human in truth("prolific").items()})


@from_votes
def figure7(votes: Votes) -> pd.DataFrame:
    """BERT on each set of labels, the spread between groups, and BERT on the corpus's labels."""
    voted = votes.whole_corpus("BERT")
    f1 = _whole_corpus_f1(voted)
    f1["max-min"] = f1.max(axis=1) - f1.min(axis=1)
    own = {"F1": _f1(original(), voted), "Accuracy": (original()[voted.index] == voted).mean()}
    return labels.stack(cells(f1), cells(pd.DataFrame(own, ["Original labels"])), _mc_gap(voted))


def _mc_gap(voted: pd.Series) -> pd.DataFrame:
    """The mean F1 on the other groups' labels minus that on MC's, resampling sentences."""
    human = truth("prolific").loc[voted.index].astype(int)
    others_first = sorted(LABEL_SETS, key=lambda name: name.endswith("MC"))
    counts = np.hstack([np.eye(4)[2 * human[name] + voted] for name in others_first])
    f1, cut = of_confusions("f1", 2), -4 * len(GUIDELINES)
    gap = bootstrap(counts, lambda sums: f1(sums[..., :cut]) - f1(sums[..., cut:]), [voted.index])
    return labels.estimates(pd.DataFrame([gap]).assign(a="Others minus MC", b="F1"), "a", "b")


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
    human, parts = truth("mturk"), []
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
