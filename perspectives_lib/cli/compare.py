"""`perspectives compare`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from perspectives_lib.cli import flags
from perspectives_lib.data import read_annotations
from perspectives_lib.files import writable_folder

log = logging.getLogger(__name__)

Models = Option(
    help="The models to train, such as Majority,ShareREC; or all, for all that suit your number "
    "of annotators. By default the quick SepScale and OneScale, and for the demo all."
)
Out = Option(
    help="A folder for the report, every model's predictions and the recommended model. Pass the "
    "same folder again to resume."
)
Predictions = Option(
    help="A table of your own model's predictions, with item, annotator and label, to be scored "
    "beside the others. Repeatable."
)


@flags.with_flags(training=flags.Training, reader=read_annotations)
def compare(
    reader: flags.Flags,
    training: flags.Flags,
    files: Annotated[list[Path] | None, flags.Files] = None,
    models: Annotated[str | None, Models] = None,
    out: Annotated[Path | None, Out] = None,
    as_json: flags.Json = False,
    balance: Annotated[bool, Option(help="Favour each annotator's rare labels.")] = True,
    predictions: Annotated[list[Path] | None, Predictions] = None,
    refit: Annotated[
        bool, Option("--refit", help="Save the recommended model as trained on all labels.")
    ] = False,
) -> None:
    """Train models that predict each annotator's label, and recommend one."""
    from perspectives_lib.methods.comparing import compare as comparing

    data = flags.read(files, reader)
    if out:
        log.info("The runs, the report and the model will be saved in %s.", writable_folder(out))
    else:
        log.info("Nothing will be saved. Pass --out DIR to keep the report and the model.")
    comparison = comparing.compare(
        data,
        models=flags.listed(models) or (None if files else "all"),
        out=out,
        group=reader["group"],
        predictions=predictions,
        refit=refit,
        level=reader["level"],
        balance=balance,
        **flags.with_profile(training, files),
    )
    print(comparison.to_json() if as_json else comparison)
    if comparison.failed:
        raise Exit(1)
