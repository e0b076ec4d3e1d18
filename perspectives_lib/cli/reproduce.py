"""`perspectives reproduce`."""

import sys
from typing import Annotated

from typer import Exit, Option

from perspectives_lib.cli import flags
from perspectives_lib.errors import DataUnavailableError
from perspectives_lib.studies import Study
from perspectives_lib.studies.study import find_exhibits
from perspectives_lib.training.cost import cpu_seconds, operations

Profile = Option(
    help="paper trains all of the encoder's layers, and laptop the top layer. smoke takes a few "
    "steps with a tiny random encoder, to try the pipeline."
)
Only = Option(help="Train only these data sets and models, such as concreteness,SepREC.")


@flags.with_flags(runs=flags.Runs, machine=flags.Machine)
def reproduce(
    runs: flags.Flags,
    machine: flags.Flags,
    name: Annotated[str, flags.Exhibit],
    profile: Annotated[str, Profile] = "laptop",
    only: Annotated[str | None, Only] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the missing runs and their cost.")
    ] = False,
) -> None:
    """Train the runs that NAME still lacks, and print it. A stopped sweep resumes."""
    study = Study(profile=profile, **runs, **machine)
    if dry_run:
        _list_missing(study, name, flags.listed(only))
        return
    outcome = study.reproduce(name, *flags.listed(only))
    exhibits = find_exhibits(name)
    shown = [exhibit for exhibit in exhibits if exhibit.experiments] or exhibits
    print("\n\n\n".join(study.table(exhibit.name).render() for exhibit in shown))
    print(f"{len(outcome.trained)} runs trained, {len(outcome.failed)} failed.", file=sys.stderr)
    if outcome.failed:
        raise Exit(1)


def _list_missing(study: Study, name: str, only: list[str]) -> None:
    specs, corpora = study.missing(study.trainable(name), *only)
    for spec in specs:
        print(spec)
    print(f"{len(specs)} runs missing.")
    if not specs:
        return
    try:
        work = sum(operations(spec, corpora[spec.dataset].data) for spec in specs)
    except DataUnavailableError as error:
        print(f"The cost is unknown without the data. {error}", file=sys.stderr)
        return
    minutes = cpu_seconds(work) / 60
    cost = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(minutes, 1):.0f} min"
    print(f"Estimated cost: about {cost} on all of this machine's CPU cores.")
