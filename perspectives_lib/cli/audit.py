"""`perspectives audit`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from perspectives_lib.cli.flags import Json
from perspectives_lib.cli.reader import Reader, with_reader
from perspectives_lib.files import writable_folder

log = logging.getLogger(__name__)


@with_reader
def audit(
    reader: Reader,
    level: Annotated[
        str | None,
        Option(help="The kind of scale: nominal (the default), ordinal, interval, ratio or set."),
    ] = None,
    out: Annotated[Path | None, Option(help="A folder for the HTML report and CSV files.")] = None,
    as_json: Json = False,
) -> None:
    """Measure agreement, find unreliable annotators and items' labels, and compare groups."""
    from perspectives_lib.methods.auditing import audit as auditing

    data = reader.read(level)
    out = out and writable_folder(out)
    report = auditing.audit(
        data, group=reader.group, condition=reader.condition, level=level, progress=True
    )
    print(report.to_json() if as_json else report)
    if out:
        log.info("Wrote %s.", report.write(out))
