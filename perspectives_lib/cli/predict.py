"""`perspectives predict`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Argument, Option

from perspectives_lib.cli.flags import Device, listed
from perspectives_lib.cli.reader import Annotator, Encoding, Sheet, Text
from perspectives_lib.data import load_demo
from perspectives_lib.data.reading import read_texts
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import as_spreadsheet_text, atomic, writable_folder

log = logging.getLogger(__name__)

File = Argument(help="A table of texts. Without it, synthetic demo texts are used.")
Out = Option(help="A .csv, .tsv or .jsonl file to write; or a .zip, for a LeWiDi submission.")
Jury = Option(help="Whose labels to predict, with commas between. By default, everyone's.")
Unknown = Option(
    help="For an annotator whom the model does not know: population gives everyone's mean "
    "prediction, and error stops."
)


def predict(
    model_dir: Annotated[Path, Argument(help="The --out folder of compare.")],
    file: Annotated[Path | None, File] = None,
    annotators: Annotated[str | None, Jury] = None,
    out: Annotated[Path | None, Out] = None,
    unknown: Annotated[str, Unknown] = "population",
    text: Text = None,
    item: Annotated[str | None, Option(help="The column with the item's id.")] = None,
    annotator: Annotator = None,
    encoder: Annotated[str | None, Option(help="Where the model's encoder is, if moved.")] = None,
    device: Device = "auto",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Predict each annotator's label, a jury's distribution, and how contested each text is."""
    from perspectives_lib import methods
    from perspectives_lib.methods.estimator.submission import write_submission

    model = methods.PerspectiveClassifier.load(model_dir)
    model.set_params(unknown=unknown, encoder=encoder, device=device, progress=True)
    if out:
        _check_out(out, file)
    if file is None:
        log.warning("No file is given, so these are synthetic demo texts.")
    texts = read_texts(
        file or load_demo().where(split="test").items.reset_index(),
        model.fitted_.text,
        text=text or (),
        item=item,
        annotator=annotator,
        encoding=encoding,
        sheet=sheet,
    )
    if out and out.suffix.lower() == ".zip":
        write_submission(model, texts, file.stem if file else "demo_test", out)
        log.info("Wrote a LeWiDi submission to %s.", out)
        return
    table = methods.predict(model, texts, listed(annotators)).round(6)
    if out is None:
        sys.stdout.write(_as_text(table, ".csv"))
        return
    with atomic(out) as partial:
        partial.write_text(_as_text(table, out.suffix.lower()), encoding="utf-8")
    log.info("Wrote %d predictions to %s.", len(table), out)


def _check_out(out: Path, file: Path | None) -> None:
    check_choice("The suffix of --out", out.suffix.lower(), (".csv", ".tsv", ".jsonl", ".zip"))
    if out.is_dir() or (file and out.resolve() == file.resolve()):
        raise InputError(f"--out {out} is a folder, or the input itself. Name another file.")
    writable_folder(out.parent)


def _as_text(table: pd.DataFrame, suffix: str) -> str:
    if suffix == ".jsonl":
        return table.to_json(orient="records", lines=True)
    separator = "\t" if suffix == ".tsv" else ","
    return as_spreadsheet_text(table).to_csv(sep=separator, index=False, lineterminator="\n")
