"""`perspectives compare`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from perspectives_lib.cli.flags import Json, Training, listed, with_flags
from perspectives_lib.cli.reader import Reader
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
Level = Option(
    help="The labels' kind of scale, by default decided from them. nominal is judged by macro F1; "
    "ordinal, interval and ratio by absolute distance; and set by the error rate per tag."
)
Predictions = Option(
    help="A table of your own model's predictions, with item, annotator and label, to be scored "
    "beside the others. Repeatable."
)


@with_flags
def compare(
    reader: Reader,
    training: Training,
    models: Annotated[str | None, Models] = None,
    out: Annotated[Path | None, Out] = None,
    as_json: Json = False,
    level: Annotated[str | None, Level] = None,
    balance: Annotated[bool, Option(help="Favour each annotator's rare labels.")] = True,
    predictions: Annotated[list[Path] | None, Predictions] = None,
    refit: Annotated[
        bool, Option("--refit", help="Save the recommended model as trained on all labels.")
    ] = False,
) -> None:
    """Train models that predict each annotator's label, and recommend one."""
    from perspectives_lib.methods.comparing import compare as comparing

    data = reader.read(level)
    if out:
        log.info("The runs, the report and the model will be saved in %s.", writable_folder(out))
    else:
        log.info("Nothing will be saved. Pass --out DIR to keep the report and the model.")
    comparison = comparing.compare(
        data,
        models=listed(models) or (None if reader.files else "all"),
        out=out,
        group=reader.group,
        predictions=predictions,
        refit=refit,
        level=level,
        balance=balance,
        **training.arguments(is_demo=not reader.files),
    )
    print(comparison.to_json() if as_json else comparison)
    if comparison.failed:
        raise Exit(1)
