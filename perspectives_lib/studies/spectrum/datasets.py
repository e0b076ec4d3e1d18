"""The study's two data sets, and what follows from their labels alone."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations, load_concreteness, load_valnov
from perspectives_lib.data.annotations import SPLITS
from perspectives_lib.metrics import fleiss_kappa, pairwise_agreement, score
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.aggregates import Aggregate, aggregate
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec, Store, profiles

PROFILES = Path(__file__).with_name("profiles.toml")
ANNOTATORS = ["#1", "#2", "#3", "#4", "#5"]
EXAMPLE = "E1462_1"


class PaperCorpus(Corpus):
    """A data set with the paper's settings. Its runs can be found and scored without its files."""

    ties = "lowest"

    def __init__(
        self, title: str, load: Callable[[], Annotations], tasks: list[str], cluster: str
    ) -> None:
        self.title, self.name, self._load = title, title.lower(), load
        self.tasks, self.annotators, self.cluster = tasks, ANNOTATORS, cluster

    @cached_property
    def data(self) -> Annotations:  # type: ignore[override]
        """The annotations, which are downloaded on first use."""
        return self._load()

    @property
    def store(self) -> Store:
        return Options().store

    def _read(self, table: Aggregate) -> pd.DataFrame:
        options = Options()
        found = table.read(options)
        self.recorded = bool(options.from_disk)
        return found

    @cached_property
    def _checksum(self) -> str:
        return self._read(checksums).at[0, self.name]

    def specs(self, architecture: Architecture, profile: str, **settings: Any) -> list[RunSpec]:
        fields = profiles.settings(profile, self.name, architecture.model.name, study=PROFILES)
        fields |= {name: value for name, value in settings.items() if value is not None}
        return profiles.run_specs(
            architecture, self.annotators, dataset=self.name, checksum=self._checksum, **fields
        )

    def stand_ins(self, profile: str) -> list[dict[str, Any]]:
        """Where the paper's own encoder has no runs, those with the laptop profile's are read."""
        usual, stand_in = (
            profiles.settings(one, self.name, study=PROFILES)["encoder"]
            for one in (profile, "laptop")
        )
        return [{"encoder": stand_in}] if profile == "paper" and stand_in != usual else []

    def baseline(self) -> pd.DataFrame:
        scores = self._read(baseline).pivot(index="row", columns="column", values="ours")
        return scores[self.tasks].astype(float)


CONCRETENESS = PaperCorpus("Concreteness", load_concreteness, ["Concreteness"], "item")
# Its conclusions share premises, so those are what an interval resamples.
VALNOV = PaperCorpus("ValNov", load_valnov, ["Validity", "Novelty"], "premise")
PAPER_DATA = (CONCRETENESS, VALNOV)
TASKS = {task: corpus for corpus in PAPER_DATA for task in corpus.tasks}


@aggregate("spectrum/checksums")
def checksums() -> pd.DataFrame:
    """Each data set's checksum, which finds its runs in the store."""
    return pd.DataFrame([{corpus.name: corpus.data.checksum for corpus in PAPER_DATA}])


def load_all(options: Options) -> dict[str, Annotations]:
    """Both data sets, for training."""
    return {corpus.name: corpus.data for corpus in PAPER_DATA}


@aggregate("spectrum/table1")
def sizes() -> pd.DataFrame:
    """Table 1."""
    counts = {
        corpus.title: {"Classes": max(map(len, corpus.data.classes.values()))}
        | {split.title(): (corpus.data.items["split"] == split).sum() for split in SPLITS}
        for corpus in PAPER_DATA
    }
    return cells(pd.DataFrame(counts).T)


@aggregate("spectrum/table2")
def labels_per_annotator() -> pd.DataFrame:
    """Table 2."""
    counts = {
        f"{task} {split.title()}": VALNOV.labels(task, split).labels.groupby("annotator").size()
        for task in VALNOV.tasks
        for split in SPLITS
    }
    return cells(pd.DataFrame(counts).T)


@aggregate("spectrum/agreement")
def agreement() -> pd.DataFrame:
    """Cohen's κ between annotators, on all splits."""
    pairs = pd.concat(
        pairwise_agreement(corpus.data.where(task=task), level="nominal").assign(column=task)
        for task, corpus in TASKS.items()
    )
    pairs = pairs.assign(row=pairs["first"] + "-" + pairs["second"], ours=pairs["estimate"])
    return pairs[["row", "column", "ours", "low", "high", "items"]].reset_index(drop=True)


@aggregate("spectrum/baseline")
@cache
def baseline() -> pd.DataFrame:
    """The Baseline's test F1, annotators in rows and tasks in columns."""
    return cells(pd.concat(map(Corpus.baseline, PAPER_DATA), axis=1))


@aggregate("spectrum/humans")
def humans() -> pd.DataFrame:
    """On the test set: Fleiss' κ, and the F1 of a model that knew each item's majority label."""
    columns = {}
    for task, corpus in TASKS.items():
        test = corpus.labels(task)
        majority = test.majority("lowest").labels.drop(columns="annotator")
        oracle = test.labels.drop(columns="label").merge(majority, on=["item", "task"])
        columns[task] = {
            "Fleiss' κ, fully labelled items": fleiss_kappa(
                test, least=test.labels["item"].value_counts().max()
            ),
            "F1 of each item's majority label": score(test, oracle).overall[task],
        }
    return cells(pd.DataFrame(columns))


@aggregate("spectrum/human-kappa")
def human_kappa() -> pd.DataFrame:
    """The annotators' own Fleiss' κ on the test set, to set predictions against."""
    return humans().query("row.str.startswith('Fleiss')").assign(row="Humans")


@aggregate("spectrum/example")
def example() -> pd.DataFrame:
    """The human labels of Table 5's item."""
    codes = CONCRETENESS.data.where(item=EXAMPLE).codes().sort_values("annotator")
    return cells(pd.DataFrame([codes["label"].tolist()], ["Human Annotations"], ANNOTATORS))
