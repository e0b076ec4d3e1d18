"""The paper's configurations, as run specs."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, NAMES, checksums
from perspectives_lib.training import Record, RunSpec, profiles
from perspectives_lib.training.record import Decoder

PROFILES = Path(__file__).with_name("profiles.toml")
RATES_TRIED = (1e-4, 3e-4)


@dataclass(frozen=True)
class Row:
    """A table's row: an architecture, and any changes to its profile's settings.

    A `decoder` scores the same runs in another way, without training them again.
    """

    architecture: Architecture
    changes: dict[str, Any] = field(default_factory=dict)
    datasets: tuple[str, ...] = tuple(NAMES)
    decoder: Decoder | None = None


SPECTRUM = {name: Row(Architecture(name)) for name in ARCHITECTURES}
RECOMMENDERS = {
    f"{user}/{combiner}": Row(Architecture("ShareREC", user, combiner))
    for user, combiners in {
        "Simple": ("Simple", "Medium"),
        "Complex": ("Simple", "Medium", "Complex", "DeepCross"),
    }.items()
    for combiner in combiners
}
PENALTIES = {
    f"λ={penalty}" + " +shared" * shared: Row(
        Architecture("SepREC", penalty=penalty, shared=shared)
    )
    for penalty in (-0.5, 0.0, 0.1, 1.0, 2.0)
    for shared in ((False, True) if penalty == 0 else (False,))
}


def _settings(row: Row, dataset: str, profile: str) -> dict[str, Any]:
    return profiles.settings(profile, dataset, row.architecture.model.name, study=PROFILES)


def specs(row: Row, dataset: str, seed: int, options: Options) -> list[RunSpec]:
    """The runs behind one seed of one cell: five for PerAnnotator, and else one."""
    settings = _settings(row, dataset, options.profile) | row.changes
    settings["encoder"] = options.encoder or settings["encoder"]
    return profiles.run_specs(
        row.architecture,
        ANNOTATORS,
        dataset=dataset,
        checksum=checksums.read(options).at[0, dataset],
        precision=options.precision,
        seed=seed,
        **settings,
    )


def runs(rows: dict[str, Row], options: Options) -> list[RunSpec]:
    """All runs behind some rows, seed by seed, so that a stopped sweep leaves even tables."""
    return [
        spec
        for seed in SEEDS[: options.seeds]
        for row in rows.values()
        for dataset in row.datasets
        for spec in specs(row, dataset, seed, options)
    ]


def recorded(row: Row, dataset: str, options: Options) -> dict[int, list[Record]]:
    """The records of each complete seed.

    Where the paper's own encoder has none, those with the laptop profile's encoder are taken.
    """
    shown = [options.profile, "laptop"] if options.profile == "paper" else [options.profile]
    encoders = [options.encoder or _settings(row, dataset, one)["encoder"] for one in shown]
    for encoder in dict.fromkeys(encoders):
        complete = {}
        for seed in SEEDS[: options.seeds]:
            wanted = specs(row, dataset, seed, replace(options, encoder=encoder))
            found = list(filter(None, map(options.store.get, wanted)))
            if len(found) == len(wanted):
                complete[seed] = found
        if complete:
            return complete
    return {}


def at_rate(row: Row, rate: float) -> Row:
    """A row with another learning rate."""
    return replace(row, changes=row.changes | {"learning_rate": rate})


def at_rates_tried(rows: dict[str, Row]) -> dict[str, Row]:
    """Some rows at each rate that the laptop profile tried."""
    return {
        f"{name} {rate:g}": at_rate(row, rate) for name, row in rows.items() for rate in RATES_TRIED
    }
