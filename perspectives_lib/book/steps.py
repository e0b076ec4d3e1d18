"""For the cells in which a notebook shows the library calls behind its exhibit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from perspectives_lib.errors import DataUnavailableError
from perspectives_lib.models import Architecture
from perspectives_lib.studies import Study
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.spectrum import datasets, grid
from perspectives_lib.training import Record, sweep


@contextmanager
def at_hand() -> Iterator[None]:
    """Run a block if its data and runs are at hand, and else say why it is skipped."""
    try:
        yield
    except DataUnavailableError as error:
        print(f"Skipped. {error}")


def runs_of(
    study: Study,
    architecture: Architecture,
    dataset: str,
    annotator: str | None = None,
    **changes: Any,
) -> list[Record]:
    """One record a seed, of a model on "valnov" or "concreteness". It prints what they are.

    They are the top layer's, unless the study names another profile. If the study trains, missing
    ones are trained first. `changes` are fields of `RunSpec`, and PerAnnotator needs `annotator`.
    """
    options, row = study.by_profile()[0], grid.Row(architecture, changes, (dataset,))
    if study.train:
        where: dict[str, Any] = {"jobs": study.jobs, "scheduler": study.scheduler}
        specs, data = grid.runs({"": row}, options), datasets.load_all(options)
        sweep(specs, data, options.store, device=study.device, **where)
    seeds = grid.recorded(row, dataset, options).values()
    records = [record for seed in seeds for record in seed if record.spec.annotator == annotator]
    if not records:
        raise DataUnavailableError(
            f"This {architecture} has no runs. To train it, set train = True."
        )
    count = f"{len(records)} seed" + "s" * (len(records) > 1)
    print(f"{architecture}: {PROFILE_NAMES[options.profile]}, {records[0].spec.encoder}, {count}")
    return records
