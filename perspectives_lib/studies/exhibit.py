"""A table or figure of a paper, and the list of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec

# The first two reproduce a paper each, and have verdicts.
PAPERS = ("spectrum", "bias")
STUDIES = (*PAPERS, "works", "sensitivity")


@dataclass(frozen=True)
class Exhibit:
    """How to compute our side of an exhibit.

    Attributes:
        compute: Gives columns `row`, `column` and `ours`, and any others.
        runs: The runs that it is computed from, if any.
        data: Loads the annotations that those runs train on, by their `dataset` names.
        needs_labels: Whether it takes human labels besides the runs. It is then kept in the store
            as an aggregate too, for builds without the data.
        needs_ukp: Whether the runs need the user's copy of the UKP corpus.
        method: How its models are trained, where the profile's name does not say it for all.
        near: How far ours may lie from a published value and be marked as agreeing with it.
    """

    title: str
    compute: Callable[[Options], pd.DataFrame]
    decimals: int = 2
    runs: Callable[[Options], list[RunSpec]] | None = None
    data: Callable[[Options], Mapping[str, Annotations]] | None = None
    needs_labels: bool = False
    needs_ukp: bool = False
    method: str = ""
    near: float | None = None


def all_exhibits() -> dict[str, Exhibit]:
    """Every exhibit, under a name such as `spectrum/table3`, study by study."""
    exhibits = {}
    for study in STUDIES:
        for name, exhibit in import_module(f"{__package__}.{study}.exhibits").EXHIBITS.items():
            exhibits[name if "/" in name else f"{study}/{name}"] = exhibit
    return dict(sorted(exhibits.items(), key=lambda item: STUDIES.index(item[0].split("/")[0])))


def find_exhibits(name: str) -> dict[str, Exhibit]:
    """The named exhibit, or all those of the named study."""
    known = all_exhibits()
    check_choice("The name", name, [*STUDIES, *known])
    return {key: exhibit for key, exhibit in known.items() if name in (key, key.split("/")[0])}


def cells(wide: pd.DataFrame) -> pd.DataFrame:
    """A wide table as `row`, `column` and `ours`."""
    long = wide.astype(object).rename(index=str, columns=str).stack().dropna()
    return long.rename_axis(["row", "column"]).rename("ours").reset_index()
