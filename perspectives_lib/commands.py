"""The commands for a user's own annotations: audit, compare and predict."""

import inspect
import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perspectives_lib.data import Annotations, load_demo, read_annotations
from perspectives_lib.data.reading import read_texts
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import as_spreadsheet_text, atomic, writable_folder

if TYPE_CHECKING:
    from perspectives_lib.methods.report import Report

log = logging.getLogger(__name__)
app = typer.Typer()

option = typer.Option
Name = str | None
Names = list[str] | None
Files = Annotated[list[Path] | None, typer.Argument(help="Without any, a synthetic demo corpus.")]
Item = Annotated[Names, option(help="The item's column. Repeat it if the id has parts.")]
Annotator = Annotated[Name, option(help="The annotator's column.")]
Label = Annotated[Names, option(help="The label's column. Repeat it for several tasks.")]
Text = Annotated[Names, option(help="The text's column. Repeat it if the text has parts.")]
Task = Annotated[Name, option(help="The column that names each row's task.")]
Split = Annotated[Name, option(help="The column with train, dev and test.")]
Wide = Annotated[Names, option(help="An annotator's column in a wide table. Repeat it.")]
Group = Annotated[Names, option(help="A column that groups annotators. Repeat it for more.")]
Condition = Annotated[Name, option(help="A column such as the guideline.")]
Attributes = Annotated[Path | None, option(help="A table with one row an annotator.")]
Classes = Annotated[Name, option(help="The labels, lowest first, with commas between.")]
Missing = Annotated[Names, option(help="A label that means no label, such as NA. Repeatable.")]
OnConflict = Annotated[str, option(help="error, first, last or drop.")]
SimilarIds = Annotated[str, option(help="For ids such as Ann1 and ann1: error, merge or keep.")]
Encoding = Annotated[Name, option(help="If not Unicode or Windows-1252, such as cp1251.")]
Sheet = Annotated[Name, option(help="A workbook's sheet.")]
Json = Annotated[bool, option("--json", help="Print JSON.")]
Encoder = Annotated[Name, option(help="A Hugging Face name or folder.")]
Device = Annotated[str, option(help="auto, cpu, cuda or mps.")]
Jobs = Annotated[int | None, option(help="Worker processes. By default, as fit.")]
Scheduler = Annotated[Name, option(help="A Dask scheduler's address.")]


@app.command()
def audit(
    context: typer.Context,
    files: Files = None,
    item: Item = None,
    annotator: Annotator = None,
    label: Label = None,
    group: Group = None,
    condition: Condition = None,
    level: Annotated[str, option(help="Of α: nominal, ordinal or interval.")] = "nominal",
    out: Annotated[Path | None, option(help="A folder for the HTML report and CSV.")] = None,
    as_json: Json = False,
    text: Text = None,
    task: Task = None,
    split: Split = None,
    wide: Wide = None,
    attributes: Attributes = None,
    classes: Classes = None,
    missing: Missing = None,
    on_conflict: OnConflict = "error",
    similar_ids: SimilarIds = "error",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Measure agreement, test whether groups of annotators differ, and list contested items."""
    from perspectives_lib.methods import audit

    data = _read(files, context.params)
    out = out and writable_folder(out)
    _finish(audit(data, group=group, condition=condition, level=level, progress=True), as_json, out)


@app.command()
def compare(
    context: typer.Context,
    files: Files = None,
    item: Item = None,
    annotator: Annotator = None,
    label: Label = None,
    text: Text = None,
    models: Annotated[Name, option(help="Such as Majority,ShareREC. By default, as fit.")] = None,
    seeds: Annotated[int, option(help="How many seeds.")] = 1,
    out: Annotated[Path | None, option(help="A folder for the report and the model.")] = None,
    as_json: Json = False,
    profile: Annotated[Name, option(help="laptop (default), paper, or smoke (the demo's).")] = None,
    encoder: Encoder = None,
    epochs: Annotated[int | None, option(help="By default, the paper's.")] = None,
    learning_rate: Annotated[float | None, option(help="By default, the profile's.")] = None,
    batch_size: Annotated[int, option(help="Items a step.")] = 8,
    device: Device = "auto",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    task: Task = None,
    split: Split = None,
    wide: Wide = None,
    group: Group = None,
    condition: Condition = None,
    attributes: Attributes = None,
    classes: Classes = None,
    missing: Missing = None,
    on_conflict: OnConflict = "error",
    similar_ids: SimilarIds = "error",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Train the architectures on your annotations, and recommend one."""
    from perspectives_lib.methods import compare

    data = _read(files, context.params)
    if out := out and writable_folder(out):
        log.info("The report and the recommended model will be saved in %s.", out)
    else:
        log.info("Nothing will be saved. Pass --out DIR to keep the report and the model.")
    comparison = compare(
        data,
        models=_listed(models),
        seeds=seeds,
        jobs=jobs,
        scheduler=scheduler,
        profile=profile or ("laptop" if files or encoder else "smoke"),
        encoder=encoder,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        device=device,
    )
    _finish(comparison, as_json, out)
    if comparison.failed:
        raise typer.Exit(1)


@app.command()
def predict(
    model_dir: Annotated[Path, typer.Argument(help="The --out folder of compare.")],
    file: Annotated[Path | None, typer.Argument(help="Without it, synthetic demo texts.")] = None,
    annotators: Annotated[Name, option(help="The jury, with commas. By default, all.")] = None,
    out: Annotated[Path | None, option(help="A .csv, .tsv or .jsonl file.")] = None,
    unknown: Annotated[
        str, option(help="For a new annotator: population or error.")
    ] = "population",
    text: Text = None,
    item: Annotated[Name, option(help="The item's column.")] = None,
    annotator: Annotator = None,
    encoder: Encoder = None,
    device: Device = "auto",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Predict each annotator's label, a jury's distribution, and how contested each text is."""
    from perspectives_lib.methods import PerspectiveClassifier, predict

    model = PerspectiveClassifier.load(model_dir)
    model.set_params(unknown=unknown, encoder=encoder, device=device, progress=True)
    suffix = out.suffix.lower() if out else ".csv"
    check_choice("The suffix of --out", suffix, (".csv", ".tsv", ".jsonl"))
    if out and (out.is_dir() or (file and out.resolve() == file.resolve())):
        raise InputError(f"--out {out} is a folder, or the input itself. Name another file.")
    if out:
        writable_folder(out.parent)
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
    table = predict(model, texts, _listed(annotators)).round(6)
    if suffix == ".jsonl":
        content = table.to_json(orient="records", lines=True)
    else:
        separator = "\t" if suffix == ".tsv" else ","
        content = as_spreadsheet_text(table).to_csv(sep=separator, index=False, lineterminator="\n")
    if out is None:
        sys.stdout.write(content)
        return
    with atomic(out) as partial:
        partial.write_text(content, encoding="utf-8")
    log.info("Wrote %d predictions to %s.", len(table), out)


def _listed(names: str | None) -> list[str]:
    return [name.strip() for name in (names or "").split(",") if name.strip()]


def _read(files: list[Path] | None, flags: dict[str, Any]) -> Annotations:
    """Read with those flags that `read_annotations` has arguments for."""
    if not files:
        return load_demo()
    wanted = inspect.signature(read_annotations).parameters
    options = {name: value for name, value in flags.items() if name in wanted}
    options["classes"] = _listed(flags["classes"])
    return read_annotations(files, **options)


def _finish(report: "Report", as_json: bool, out: Path | None) -> None:
    print(json.dumps(report.to_dict(), indent=1) if as_json else report)
    if out:
        log.info("Wrote %s.", report.write(out))
