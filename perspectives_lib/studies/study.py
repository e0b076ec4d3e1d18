"""The one entry to the exhibits, for notebooks and the command line alike."""

import json
import logging
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from perspectives_lib.data.datasets.annotator_bias import REQUEST_URL
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.bias import claims as bias
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.notebook import of_notebook
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.studies.spectrum import exhibits as spectrum
from perspectives_lib.studies.verdicts import Verdicts
from perspectives_lib.tables import Table
from perspectives_lib.training import Outcome, RunSpec, sweep
from perspectives_lib.training.sweep import missing_runs

log = logging.getLogger(__name__)

# The first two reproduce a paper each, and have verdicts.
PAPERS = ("spectrum", "bias")
STUDIES = (*PAPERS, "works", "sensitivity")
# The notebook, title and looks of each table that a notebook computes. `make aggregates` writes it.
IN_NOTEBOOKS = RESULTS / "aggregates/notebooks.json"
DEVICES = ("auto", "cpu", "cuda", "mps")


@cache
def all_exhibits() -> dict[str, Exhibit]:
    """Every exhibit, study by study."""
    exhibits = {exhibit.name: exhibit for exhibit in spectrum.EXHIBITS}
    for fields in json.loads(IN_NOTEBOOKS.read_bytes()):
        exhibits[fields["name"]] = of_notebook(**fields)
    exhibits["bias/claims"] = bias.verdicts(exhibits)
    return {name: exhibits[name] for name in sorted(exhibits, key=_place)}


def _place(name: str) -> tuple[int, bool, str, int]:
    """A paper's own figures and tables come first, by number."""
    study, exhibit = name.split("/")
    numbered = re.fullmatch(r"(fig|table)(\d+)", exhibit)
    kind, number = numbered.groups() if numbered else ("", "0")
    return STUDIES.index(study), not numbered, kind, int(number)


def find_exhibits(name: str) -> list[Exhibit]:
    """The named exhibit, or all those of the named study."""
    check_choice("The name", name, [*STUDIES, *all_exhibits()])
    return [one for key, one in all_exhibits().items() if name in (key, key.split("/")[0])]


def _narrowed(specs: list[RunSpec], only: tuple[str, ...]) -> list[RunSpec]:
    """The runs on the named data sets, if any are named, and likewise of the named models."""
    datasets, models = {spec.dataset for spec in specs}, {spec.architecture.name for spec in specs}
    for name in only:
        check_choice("The data set or model", name, [*sorted(datasets), *sorted(models)])
    datasets, models = datasets.intersection(only) or datasets, models.intersection(only) or models
    return [spec for spec in specs if spec.dataset in datasets and spec.architecture.name in models]


@dataclass(frozen=True, kw_only=True)
class Study(Options):
    """Exhibits for one choice of runs.

    >>> int(Study().table("spectrum/table1").ours("ValNov", "Classes"))
    2

    Attributes:
        train: Whether `table` first trains the runs that are missing.
        jobs, scheduler, device: Where to train: see `training.sweep`.
    """

    train: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("train", self.train, (True, False))
        check_choice("device", str(self.device).partition(":")[0], DEVICES)
        if self.jobs is not None:
            check_count("jobs", self.jobs)

    def table(self, name: str) -> Table:
        """An exhibit, with the published values beside ours."""
        check_choice("The exhibit", name, all_exhibits())
        if self.train and (failed := self.reproduce(name).failed):
            raise RuntimeError("Runs failed:" + "".join(f"\n{s}: {e}" for s, e in failed.items()))
        table = all_exhibits()[name].table(self)
        return Verdicts.of(table) if "verdict" in table.frame else table

    def claims(self, study: str, about: str = "") -> Verdicts:
        """The verdicts on "spectrum" or "bias", or those `about` one exhibit. This never trains."""
        check_choice("The study", study, PAPERS)
        verdicts = cast(Verdicts, replace(self, train=False).table(f"{study}/claims"))
        shown = verdicts.frame[verdicts.frame["see"] == about] if about else verdicts.frame
        return replace(verdicts, frame=shown)

    def trainable(self, name: str) -> list[Exhibit]:
        """The exhibits under a name whose runs can be trained with what the user has given."""
        found = [exhibit for exhibit in find_exhibits(name) if exhibit.experiments]
        lacking = [exhibit.name for exhibit in found if exhibit.needs_ukp and not self.ukp]
        if lacking:
            message = (
                f"{', '.join(lacking)} cannot be trained without the UKP sentences. Request the "
                f"corpus at {REQUEST_URL}, and pass --ukp DIR."
            )
            if len(lacking) == len(found):
                raise InputError(message)
            log.warning(message)
        return [exhibit for exhibit in found if exhibit.name not in lacking]

    def missing(self, wanted: list[Exhibit], *only: str) -> tuple[list[RunSpec], dict[str, Corpus]]:
        """The runs that the store lacks for some `trainable` exhibits, and their corpora."""
        experiments = [one for e in wanted if e.experiments for one in e.experiments(self)]
        specs = _narrowed([spec for one in experiments for spec in one.specs()], only)
        corpora = {corpus.name: corpus for one in experiments for corpus in one.corpora}
        return missing_runs(specs, self.store), corpora

    def reproduce(self, name: str, *only: str) -> Outcome:
        """Train what an exhibit or a study still lacks, or `only` some data sets and models."""
        exhibits = self.trainable(name)
        specs, corpora = self.missing(exhibits, *only)
        data = {spec.dataset: corpora[spec.dataset].data for spec in specs}
        outcome = sweep(
            specs, data, self.store, jobs=self.jobs, scheduler=self.scheduler, device=self.device
        )
        for exhibit in exhibits:
            if exhibit.needs_labels:
                exhibit.record(replace(self, profile=self.profiles[0]))
        return outcome
