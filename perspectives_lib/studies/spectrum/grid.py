"""The paper's configurations, as run specs."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS, NAMES, checksums
from perspectives_lib.training import Record, RunSpec
from perspectives_lib.training.record import Decoder

PROFILES = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text(encoding="utf-8"))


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


def setting(profile: str, name: str, architecture: str, dataset: str) -> Any:
    """A profile's value for an architecture and data set. What it leaves out is the paper's."""
    values = PROFILES[profile].get(name, PROFILES["paper"][name])
    value = values.get(architecture, values.get("default"))
    return value[dataset] if isinstance(value, dict) else value


def specs(row: Row, dataset: str, seed: int, options: Options) -> list[RunSpec]:
    """The runs behind one seed of one cell: five for PerAnnotator, and else one."""
    profile, name = PROFILES[options.profile], row.architecture.name
    settings = {
        key: setting(options.profile, key, name, dataset)
        for key in ("epochs", "batch_size", "learning_rate")
    } | {"trainable_layers": profile.get("trainable_layers")}
    return [
        RunSpec(
            dataset=dataset,
            checksum=checksums().at[0, dataset],
            encoder=options.encoder or profile["encoders"][dataset][0],
            architecture=row.architecture,
            annotator=annotator,
            max_steps=profile.get("max_steps"),
            precision=options.precision,
            seed=seed,
            **settings | row.changes,
        )
        for annotator in (ANNOTATORS if name == "PerAnnotator" else (None,))
    ]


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
    """The records of each complete seed, with the first of the profile's encoders that has any."""
    encoders = (
        [options.encoder] if options.encoder else PROFILES[options.profile]["encoders"][dataset]
    )
    for encoder in encoders:
        complete = {}
        for seed in SEEDS[: options.seeds]:
            wanted = specs(row, dataset, seed, replace(options, encoder=encoder))
            found = list(filter(None, map(options.store.get, wanted)))
            if len(found) == len(wanted):
                complete[seed] = found
        if complete:
            return complete
    return {}


def tuning_rows() -> dict[str, Row]:
    """Every architecture at every rate that the laptop profile tried."""
    return {
        f"{name} {rate:g}": Row(row.architecture, {"learning_rate": rate})
        for name, row in SPECTRUM.items()
        for rate in PROFILES["laptop"]["rates_tried"]
    }
