"""A named table: computed where the data are at hand, and else read as it was recorded."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from perspectives_lib.errors import DataUnavailableError
from perspectives_lib.experiment import SEEDS, Experiment
from perspectives_lib.studies.aggregates import aggregate_path, read_aggregate, write_aggregate
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.published import beside_published
from perspectives_lib.tables import Table

# A table's cells for each profile. Those that need no training stand under "".
Parts = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Exhibit:
    """How to compute our side of a table or figure.

    Attributes:
        compute: Gives `row`, `column`, `ours` and, for trained models, `profile`.
        experiments: Those that it is computed from.
        looks: Fields of its `Table`, such as `decimals` and `near`.
        needs_labels: Whether it takes more than runs. It is then recorded as an aggregate.
        needs_ukp: Whether its runs need the user's copy of the UKP corpus.
    """

    name: str
    title: str
    compute: Callable[[Options], pd.DataFrame | Table]
    experiments: Callable[[Options], list[Experiment]] | None = None
    looks: dict[str, Any] = field(default_factory=dict)
    needs_labels: bool = True
    needs_ukp: bool = False

    def table(self, options: Options) -> Table:
        """Ours, beside any published values."""
        try:
            parts, recorded = self._computed(options)
        except DataUnavailableError:
            parts = self._recorded(options)
            recorded = any(map(len, parts.values()))
        parts = {profile: beside_published(self.name, cells) for profile, cells in parts.items()}
        looks: dict[str, Any] = self.looks | {"recorded": recorded}
        if "" in parts:
            return Table(self.name, self.title, parts[""].assign(profile=""), **looks)
        return Table.of_profiles(self.name, self.title, parts, **looks)

    def record(self, options: Options) -> None:
        """Keep it in the store, over all seeds. A profile whose runs are gone is removed."""
        parts, _ = self._computed(replace(options, seeds=len(SEEDS)))
        for profile, cells in parts.items():
            name = f"{self.name}-{profile}" if profile else self.name
            if "ours" in cells and cells["ours"].notna().any():
                write_aggregate(name, cells, options.store.root)
            else:
                aggregate_path(name, options.store.root).unlink(missing_ok=True)

    def _computed(self, options: Options) -> tuple[Parts, bool]:
        """The cells, and whether any rest on aggregates."""
        cells, recorded = self.compute(options), False
        if isinstance(cells, Table):
            cells, recorded = cells.frame, cells.recorded
        if "profile" not in cells:
            return {"": cells}, recorded
        parts = {name: cells[cells["profile"] == name] for name in options.profiles}
        return {name: part.drop(columns="profile") for name, part in parts.items()}, recorded

    def _recorded(self, options: Options) -> Parts:
        if (untrained := read_aggregate(self.name)) is not None:
            return {"": untrained}
        parts = dict.fromkeys(options.profiles, pd.DataFrame())
        for profile in parts:
            for root in reversed(options.store.roots):
                if (cells := read_aggregate(f"{self.name}-{profile}", root)) is not None:
                    parts[profile] = cells
        if not all(_is_as_asked(cells, options) for cells in parts.values() if len(cells)):
            raise DataUnavailableError(
                f"{self.name} was recorded for other seeds, encoders or precisions. Leave those "
                "options out, or compute it anew with the data in PERSPECTIVES_DATA."
            )
        return parts


def _is_as_asked(cells: pd.DataFrame, options: Options) -> bool:
    trained = cells[cells["n"] > 0]
    if trained.empty:
        return True
    has_encoder = not options.encoder or set(trained["encoder"]) == {options.encoder}
    return trained["n"].max() <= options.seeds and has_encoder and options.precision == "auto"


def cells(wide: pd.DataFrame) -> pd.DataFrame:
    """A wide table as `row`, `column` and `ours`."""
    long = wide.astype(object).rename(index=str, columns=str).stack().dropna()
    return long.rename_axis(["row", "column"]).rename("ours").reset_index()


def estimates(results: pd.DataFrame, row: str, column: str) -> pd.DataFrame:
    """A metric's results as cells. The name "pair" stands for `first` and `second` together."""
    if "pair" in (row, column):
        pairs = results["first"].astype(str) + "-" + results["second"].astype(str)
        results = results.assign(pair=pairs.replace("all-all", "mean"))
    place = {"row": results[row].astype(str), "column": results[column].astype(str)}
    values = {"ours": results["estimate"], "low": results["low"], "high": results["high"]}
    return pd.DataFrame(place | values).reset_index(drop=True)


def stack(*parts: pd.DataFrame) -> pd.DataFrame:
    """Several blocks of cells as one table."""
    return pd.concat(parts, ignore_index=True)
