"""`perspectives audit`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from perspectives_lib.cli.flags import Files, Flags, Json, read, with_flags
from perspectives_lib.data import read_annotations

log = logging.getLogger(__name__)

# The reader's flags that also apply to the judges' file.
JUDGES_FLAGS = "item annotator label text task missing encoding on_conflict exact_labels"


@with_flags(reader=read_annotations)
def audit(
    reader: Flags,
    files: Annotated[list[Path] | None, Files] = None,
    judge: Annotated[
        Path | None, Option(help="A file of models' labels. Can they stand in for the people?")
    ] = None,
    epsilon: Annotated[
        float,
        Option(help="How far a judge may trail: 0.1 for crowd workers, 0.15 skilled, 0.2 experts."),
    ] = 0.1,
    out: Annotated[
        Path | None, Option(help="A folder for the HTML report, and CSV, LaTeX and PDF files.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure agreement, find unreliable annotators and items' labels, and compare groups."""
    from perspectives_lib.methods import auditing

    data = read(files, reader)
    flags = {name: reader[name] for name in JUDGES_FLAGS.split()}
    judges = auditing.read_judges(judge, **flags) if judge else None
    out = out and auditing.Audit.check_folder(out)
    report = auditing.audit(
        data,
        group=reader["group"],
        condition=reader["condition"],
        level=reader["level"],
        judge=judges,
        epsilon=epsilon,
        progress=True,
    )
    print(report.to_json() if as_json else report)
    if out:
        log.info("Wrote %s.", report.write(out))
