"""`perspectives transfer`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from perspectives_lib.cli import flags
from perspectives_lib.data import read_annotations
from perspectives_lib.errors import InputError

Positive = Option(help="The label to score. By default the second of two, or else each in turn.")
Shared = Option("--shared", help="Train one encoder, with a head for each condition or group.")
Out = Option(help="A folder for the report and the runs. Pass the same folder again to resume.")


@flags.with_flags(training=flags.Training, reader=read_annotations)
def transfer(
    reader: flags.Flags,
    training: flags.Flags,
    files: Annotated[list[Path] | None, flags.Files] = None,
    positive: Annotated[str | None, Positive] = None,
    shared: Annotated[bool, Shared] = False,
    out: Annotated[Path | None, Out] = None,
    as_json: flags.Json = False,
) -> None:
    """Train on each --condition's or --group's labels, and test on every other's."""
    from perspectives_lib import methods

    groups = reader["group"] or []
    if len(groups) > 1:
        raise InputError("transfer takes one --group. Run it once for each.")
    report = methods.transfer(
        flags.read(files, reader),
        condition=reader["condition"],
        group=groups[0] if groups else None,
        positive=positive,
        shared=shared,
        out=out,
        **flags.with_profile(training, files),
    )
    print(report.to_json() if as_json else report)
