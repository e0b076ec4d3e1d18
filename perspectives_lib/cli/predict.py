"""`perspectives predict`."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TextIO

import pandas as pd
from typer import Argument, Option

from perspectives_lib.cli.flags import Flags, listed, with_flags
from perspectives_lib.data import load_demo
from perspectives_lib.data.reading import read_texts
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import as_spreadsheet_text, atomic, check_not_input, writable_folder

log = logging.getLogger(__name__)

File = Argument(help="A table of texts. Without it, synthetic demo texts are used.")
Out = Option(help="A .csv, .tsv or .jsonl file to write; or a .zip, for a LeWiDi submission.")
Jury = Option(help="Whose labels to predict, with commas between. By default, everyone's.")
Unknown = Option(
    help="For an annotator whom the model does not know: population gives everyone's mean "
    "prediction, and error stops."
)


@with_flags(reader=read_texts)
def predict(
    reader: Flags,
    model_dir: Annotated[Path, Argument(help="The --out folder of compare.")],
    file: Annotated[Path | None, File] = None,
    annotators: Annotated[str | None, Jury] = None,
    out: Annotated[Path | None, Out] = None,
    unknown: Annotated[str, Unknown] = "population",
    encoder: Annotated[str | None, Option(help="Where the model's encoder is, if moved.")] = None,
    device: Annotated[str, Option(help="cpu, cuda or mps; by default a GPU, if any.")] = "auto",
) -> None:
    """Predict each annotator's label, a jury's distribution, and how contested each text is."""
    from perspectives_lib.methods import PerspectiveClassifier
    from perspectives_lib.methods.estimator.predicting import predict_in_parts, write_submission

    model = PerspectiveClassifier.load(model_dir)
    model.set_params(unknown=unknown, encoder=encoder, device=device, progress=True)
    if file is None:
        log.warning("No file is given, so these are synthetic demo texts.")
    source = file or load_demo().where(split="test").items.reset_index()
    texts = read_texts(source, model.fitted_.text, **reader)
    if out:
        _check_out(out)
    if out and out.suffix.lower() == ".zip":
        write_submission(model, texts, file.stem if file else "demo_test", out)
        log.info("Wrote a LeWiDi submission to %s.", out)
        return
    parts = predict_in_parts(model, texts, listed(annotators))
    if out is None:
        _write(parts, sys.stdout, ".csv")
        return
    with atomic(out) as partial, partial.open("w", encoding="utf-8") as opened:
        count = _write(parts, opened, out.suffix.lower())
    log.info("Wrote %d predictions to %s.", count, out)


def _check_out(out: Path) -> None:
    check_choice("The suffix of --out", out.suffix.lower(), (".csv", ".tsv", ".jsonl", ".zip"))
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file.")
    check_not_input(out)
    writable_folder(out.parent)


def _write(parts: Iterable[pd.DataFrame], file: TextIO, suffix: str) -> int:
    """Write each part as it comes, and count the rows."""
    count, separator = 0, "\t" if suffix == ".tsv" else ","
    for part in parts:
        if suffix == ".jsonl":
            part.round(6).to_json(file, orient="records", lines=True)
        else:
            table = as_spreadsheet_text(part.round(6))
            table.to_csv(file, sep=separator, header=not count, index=False, lineterminator="\n")
        count += len(part)
    return count
