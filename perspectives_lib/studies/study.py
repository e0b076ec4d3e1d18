"""The one entry to the exhibits, for notebooks and the command line alike."""

import logging
from dataclasses import replace
from typing import Any, cast

from perspectives_lib.data import Annotations
from perspectives_lib.data.datasets.annotator_bias import REQUEST_URL
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.experiment import BOOK_PROFILES, SEEDS
from perspectives_lib.studies.aggregates import of_runs, remove_aggregate, write_aggregate
from perspectives_lib.studies.exhibit import PAPERS, Exhibit, all_exhibits, find_exhibits
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import beside_published
from perspectives_lib.studies.verdicts import Verdicts
from perspectives_lib.tables import Table
from perspectives_lib.training import Outcome, RunSpec, sweep
from perspectives_lib.training.sweep import missing_runs

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps")


class Study:
    """Exhibits for one choice of runs. It takes the arguments of `Options` too.

    >>> int(Study().table("spectrum/table1").ours("ValNov", "Classes"))
    2

    Args:
        train: Whether `table` first trains the runs that are missing.
        jobs, scheduler, device: Where to train: see `training.sweep`.
    """

    def __init__(
        self,
        *,
        train: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        device: str = "auto",
        **options: Any,
    ) -> None:
        self.options = Options(**options)
        check_choice("train", train, (True, False))
        check_choice("device", str(device).partition(":")[0], DEVICES)
        if jobs is not None:
            check_count("jobs", jobs)
        self.train, self.jobs, self.scheduler, self.device = train, jobs, scheduler, device
        # "all" is a way to read. What it trains is the laptop profile.
        profile = "laptop" if self.options.profile == "all" else self.options.profile
        self._training = replace(self.options, profile=profile)

    def table(self, name: str) -> Table:
        """An exhibit, with the published values beside ours."""
        check_choice("The exhibit", name, all_exhibits())
        if self.train and (failed := self.reproduce(name).failed):
            raise RuntimeError("Runs failed:" + "".join(f"\n{s}: {e}" for s, e in failed.items()))
        return self.read(name)

    def claims(self, study: str, about: str = "") -> Verdicts:
        """The verdicts on "spectrum" or "bias", or those `about` one exhibit. This never trains."""
        check_choice("The study", study, PAPERS)
        verdicts = cast(Verdicts, self.read(f"{study}/claims", about))
        return verdicts.about(about) if about else verdicts

    def read(self, name: str, about: str = "") -> Table:
        """As `table`, from the runs at hand."""
        exhibit, options = all_exhibits()[name], replace(self.options, about=about, from_disk={})
        looks: dict[str, Any] = {"decimals": exhibit.decimals, "method": exhibit.method}
        looks["near"] = exhibit.near
        if exhibit.runs is None:
            frame = beside_published(name, exhibit.compute(options)).assign(profile="")
            return Table(name, exhibit.title, frame, recorded=bool(options.from_disk), **looks)

        parts = {}
        for profile in BOOK_PROFILES if options.profile == "all" else (options.profile,):
            ours = of_runs(name, exhibit.compute, replace(options, profile=profile))
            parts[profile] = beside_published(name, ours)
        recorded = bool(options.from_disk)
        table = Table.of_profiles(name, exhibit.title, parts, recorded=recorded, **looks)
        return Verdicts.of(table) if "verdict" in table.frame else table

    def trainable(self, name: str) -> dict[str, Exhibit]:
        """The exhibits under a name whose runs can be trained with what the user has given."""
        found = {key: exhibit for key, exhibit in find_exhibits(name).items() if exhibit.runs}
        usable = {key: e for key, e in found.items() if self.options.ukp or not e.needs_ukp}
        if len(usable) < len(found):
            message = (
                f"{', '.join(key for key in found if key not in usable)} cannot be trained without "
                f"the UKP sentences. Request the corpus at {REQUEST_URL}, and pass --ukp DIR."
            )
            if not usable:
                raise InputError(message)
            log.warning(message)
        return usable

    def missing(self, exhibits: dict[str, Exhibit]) -> list[RunSpec]:
        """The runs that the store lacks for some `trainable` exhibits."""
        wanted = [spec for e in exhibits.values() if e.runs for spec in e.runs(self._training)]
        return missing_runs(wanted, self.options.store)

    def data(self, exhibits: dict[str, Exhibit]) -> dict[str, Annotations]:
        """The annotations that some `trainable` exhibits train on."""
        loaders = dict.fromkeys(exhibit.data for exhibit in exhibits.values())
        return {k: data for load in loaders if load for k, data in load(self._training).items()}

    def reproduce(self, name: str) -> Outcome:
        """Train what an exhibit, or a whole study, still lacks."""
        exhibits, options = self.trainable(name), self._training
        specs = self.missing(exhibits)
        outcome = sweep(
            specs,
            self.data(exhibits) if specs else {},
            options.store,
            jobs=self.jobs,
            scheduler=self.scheduler,
            device=self.device,
        )
        for key, exhibit in exhibits.items():
            if exhibit.needs_labels:
                record_exhibit(key, options)
        return outcome


def record_exhibit(name: str, options: Options) -> None:
    """Keep an exhibit that `needs_labels` in the store, over all the seeds that it has.

    Without runs it is removed, so that a build without the data shows no run that is gone.
    """
    table = all_exhibits()[name].compute(replace(options, seeds=len(SEEDS)))
    if "n" in table and table["n"].any():
        write_aggregate(f"{name}-{options.profile}", table, options.store.root)
    else:
        remove_aggregate(f"{name}-{options.profile}", options.store.root)
