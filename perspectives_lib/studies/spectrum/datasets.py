"""The study's two data sets, and what follows from their labels alone."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations, load_concreteness, load_valnov
from perspectives_lib.data.annotations import SPLITS
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.corpus import StudyCorpus
from perspectives_lib.studies.exhibit import EXHIBITS, cells, of_labels
from perspectives_lib.studies.options import Options

ANNOTATORS = ["#1", "#2", "#3", "#4", "#5"]


class PaperCorpus(StudyCorpus):
    """A data set whose runs can be found and scored without its files."""

    def __init__(
        self, title: str, load: Callable[[], Annotations], tasks: list[str], cluster: str
    ) -> None:
        super().__init__("spectrum", title.lower(), load, cluster)
        self.title, self.tasks, self.annotators = title, tasks, ANNOTATORS

    def _read(self, name: str) -> pd.DataFrame:
        table = EXHIBITS[name].table(Options())
        self.recorded = table.recorded
        return table.matrix()

    @cached_property
    def checksum(self) -> str:
        return self._read("spectrum/checksums").at[self.name, "checksum"]

    def baseline(self) -> pd.DataFrame:
        return self._read("spectrum/baseline")[self.tasks]

    def stand_ins(self, profile: str) -> list[dict[str, Any]]:
        """Where the paper's own encoder has no runs, those with the laptop profile's are read."""
        usual, stand_in = (self.settings(one)["encoder"] for one in (profile, "laptop"))
        return [{"encoder": stand_in}] if profile == "paper" and stand_in != usual else []


CONCRETENESS = PaperCorpus("Concreteness", load_concreteness, ["Concreteness"], "item")
# Its conclusions share premises, so those are what an interval resamples.
VALNOV = PaperCorpus("ValNov", load_valnov, ["Validity", "Novelty"], "premise")
PAPER_DATA = (CONCRETENESS, VALNOV)
TASKS = {task: corpus for corpus in PAPER_DATA for task in corpus.tasks}


@of_labels("spectrum/checksums", "")
def checksums() -> pd.DataFrame:
    return cells(pd.DataFrame({"checksum": {one.name: one.data.checksum for one in PAPER_DATA}}))


@of_labels("spectrum/baseline", "")
def baseline() -> pd.DataFrame:
    return cells(pd.concat(map(Corpus.baseline, PAPER_DATA), axis=1))


@of_labels("spectrum/table1", "Table 1: the data sets", decimals=0)
def sizes() -> pd.DataFrame:
    counts = {
        corpus.title: {"Classes": max(map(len, corpus.data.classes.values()))}
        | {split.title(): (corpus.data.items["split"] == split).sum() for split in SPLITS}
        for corpus in PAPER_DATA
    }
    return cells(pd.DataFrame(counts).T)


@of_labels("spectrum/table2", "Table 2: labels by annotator in ValNov", decimals=0)
def labels_per_annotator() -> pd.DataFrame:
    counts = {
        f"{task} {split.title()}": VALNOV.labels(task, split).labels.groupby("annotator").size()
        for task in VALNOV.tasks
        for split in SPLITS
    }
    return cells(pd.DataFrame(counts).T)
