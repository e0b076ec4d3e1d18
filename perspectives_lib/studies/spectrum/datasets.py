"""The study's two data sets."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations, load_concreteness, load_valnov
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.corpus import StudyCorpus
from perspectives_lib.studies.exhibit import Exhibit, cells
from perspectives_lib.studies.options import Options

ANNOTATORS = ["#1", "#2", "#3", "#4", "#5"]


class PaperCorpus(StudyCorpus):
    """A data set whose runs can be found and scored without its files."""

    def __init__(
        self, title: str, load: Callable[[], Annotations], tasks: list[str], cluster: str
    ) -> None:
        super().__init__("spectrum", title.lower(), load, cluster)
        self.title, self.tasks, self.annotators = title, tasks, ANNOTATORS

    def _read(self, exhibit: Exhibit) -> pd.DataFrame:
        table = exhibit.table(Options())
        self.recorded = table.recorded
        return table.matrix()

    @cached_property
    def checksum(self) -> str:
        return self._read(CHECKSUMS).at[self.name, "checksum"]

    def baseline(self) -> pd.DataFrame:
        return self._read(BASELINE)[self.tasks]

    def stand_ins(self, profile: str) -> list[dict[str, Any]]:
        """Where the paper's own encoder has no runs, those with the laptop profile's are read."""
        usual, stand_in = (self.settings(one)["encoder"] for one in (profile, "laptop"))
        return [{"encoder": stand_in}] if profile == "paper" and stand_in != usual else []


CONCRETENESS = PaperCorpus("Concreteness", load_concreteness, ["Concreteness"], "item")
# Its conclusions share premises, so those are what an interval resamples.
VALNOV = PaperCorpus("ValNov", load_valnov, ["Validity", "Novelty"], "premise")
PAPER_DATA = (CONCRETENESS, VALNOV)
TASKS = {task: corpus for corpus in PAPER_DATA for task in corpus.tasks}


def _checksums(_: Options) -> pd.DataFrame:
    return cells(pd.DataFrame({"checksum": {one.name: one.data.checksum for one in PAPER_DATA}}))


@cache
def _baseline(_: Options) -> pd.DataFrame:
    return cells(pd.concat(map(Corpus.baseline, PAPER_DATA), axis=1))


CHECKSUMS = Exhibit("spectrum/checksums", "", _checksums)
BASELINE = Exhibit("spectrum/baseline", "", _baseline)
