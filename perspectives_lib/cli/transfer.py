"""`perspectives transfer`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from perspectives_lib.cli import flags
from perspectives_lib.cli.reader import Reader, with_reader
from perspectives_lib.errors import InputError

Positive = Option(help="The label to score. By default the second of two, or else each in turn.")
Shared = Option("--shared", help="Train one encoder, with a head for each condition or group.")
Out = Option(help="A folder for the report and the runs. Pass the same folder again to resume.")


@with_reader
def transfer(
    reader: Reader,
    positive: Annotated[str | None, Positive] = None,
    shared: Annotated[bool, Shared] = False,
    seeds: flags.Repeats = 1,
    out: Annotated[Path | None, Out] = None,
    as_json: flags.Json = False,
    profile: flags.OwnProfile = None,
    encoder: flags.Encoder = None,
    epochs: flags.Epochs = None,
    learning_rate: flags.LearningRate = None,
    batch_size: flags.BatchSize = None,
    device: flags.Device = "auto",
    precision: flags.Precision = "auto",
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Train on each --condition's or --group's labels, and test on every other's."""
    from perspectives_lib.methods.transferring import transfer as transferring

    groups = reader.group or []
    if len(groups) > 1:
        raise InputError("transfer takes one --group. Run it once for each.")
    report = transferring.transfer(
        reader.read(),
        condition=reader.condition,
        group=groups[0] if groups else None,
        positive=positive,
        shared=shared,
        seeds=seeds,
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        device=device,
        profile=profile or ("laptop" if reader.files or encoder else "smoke"),
        encoder=encoder,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        precision=precision,
    )
    print(report.to_json() if as_json else report)
