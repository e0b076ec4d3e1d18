"""The runs on the data of Kern et al. One model learns both tasks."""

from functools import cache
from pathlib import Path

from perspectives_lib.data import Annotations, load_kern
from perspectives_lib.methods.transferring.sources import by_source, source_runs
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.training import RunSpec, profiles

PROFILES = Path(__file__).with_name("profiles.toml")
TASKS = ("offensive", "hate")
MOST_SEEDS = 5
kern = cache(load_kern)


@cache
def by_condition() -> Annotations:
    """What the models learn from."""
    return by_source(kern(), "condition")


def load_all(options: Options) -> dict[str, Annotations]:
    """The data set, for training."""
    return {"kern": by_condition()}


def runs(options: Options, *, shared: bool = False) -> list[RunSpec]:
    """Seed by seed, a model for each condition; or one encoder with a head for each."""
    model, data = "SepHeads" if shared else "PerAnnotator", by_condition()
    settings = profiles.settings(options.profile, model, study=PROFILES)
    settings["encoder"] = options.encoder or settings["encoder"]
    return source_runs(
        data,
        SEEDS[: min(options.seeds, MOST_SEEDS)],
        shared=shared,
        dataset="kern",
        precision=options.precision,
        **settings,
    )
