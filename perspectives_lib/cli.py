"""The `perspectives` command. Results go to stdout and progress to stderr; bad input exits 2."""

import io
import logging
import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from tabulate import tabulate

from perspectives_lib import commands
from perspectives_lib.commands import Device, Encoder, Jobs, Scheduler
from perspectives_lib.errors import DataUnavailableError, InputError, check_choice
from perspectives_lib.studies import Study
from perspectives_lib.studies.exhibit import all_exhibits, find_exhibits
from perspectives_lib.studies.table import FORMATS, to_csv
from perspectives_lib.training.cost import cpu_seconds, operations

app = typer.Typer(
    help="Reproduce two studies of annotator disagreement, and run their methods on your data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(commands.app)

Name = typer.Argument(help="An exhibit such as spectrum/table3, or a study: spectrum or bias.")
Profile = Annotated[str, typer.Option(help="paper, laptop or smoke.")]
Seeds = Annotated[int, typer.Option(help="How many of the ten seeds, in order.")]
Results = Annotated[Path | None, typer.Option(help="The run store. By default, results/.")]
Precision = Annotated[str, typer.Option(help="auto, fp32 or bf16.")]
Ukp = Annotated[Path | None, typer.Option(help="A folder with your copy of the UKP corpus.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"perspectives {metadata.version('perspectives')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Holds the flags that come before a command."""


@app.command()
def show(
    name: Annotated[str | None, Name] = None,
    profile: Annotated[str | None, typer.Option(help="paper, laptop, smoke or all.")] = None,
    form: Annotated[str, typer.Option("--format", help=", ".join(FORMATS))] = "table",
    seeds: Seeds = 10,
    results: Results = None,
    encoder: Encoder = None,
    precision: Precision = "auto",
    ukp: Ukp = None,
) -> None:
    """Print an exhibit, with the published values beside ours. Without NAME, list them.

    Without --profile it shows the runs of all layers and of the top layer. CSV then keeps to one
    line a cell: the top layer's, or for verdicts the stronger evidence.
    """
    check_choice("--format", form, FORMATS)
    top_layer_only = profile is None and form == "csv" and not str(name).endswith("claims")
    study = Study(
        profile=profile or ("laptop" if top_layer_only else "all"),
        seeds=seeds,
        results_dir=results,
        encoder=encoder,
        precision=precision,
        ukp=ukp,
    )
    if name is None:
        print(tabulate([(key, e.title) for key, e in all_exhibits().items()], tablefmt="plain"))
        return
    tables = [study.table(key) for key in find_exhibits(name)]
    if top_layer_only and any(table.exhibit.runs for table in tables):
        note = "These are the top-layer runs. Pass --profile all to add any runs of all layers."
        print(note, file=sys.stderr)
    if form == "csv" and len(tables) > 1:
        print(to_csv(pd.concat(table.frame.assign(exhibit=table.name) for table in tables)))
    else:
        print("\n\n\n".join(table.render(form) for table in tables))


@app.command()
def reproduce(
    name: Annotated[str, Name],
    profile: Profile = "laptop",
    seeds: Seeds = 10,
    results: Results = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the missing runs.")] = False,
    ukp: Ukp = None,
    encoder: Encoder = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Train the runs that NAME still lacks, and print it. A stopped sweep resumes."""
    study = Study(
        profile=profile,
        seeds=seeds,
        results_dir=results,
        encoder=encoder,
        precision=precision,
        ukp=ukp,
        jobs=jobs,
        scheduler=scheduler,
        device=device,
    )
    if dry_run:
        _list_missing(study, name)
        return
    outcome = study.reproduce(name)
    exhibits = find_exhibits(name)
    shown = [key for key, exhibit in exhibits.items() if exhibit.runs] or list(exhibits)
    print("\n\n\n".join(study.table(key).render() for key in shown))
    print(f"{len(outcome.trained)} runs trained, {len(outcome.failed)} failed.", file=sys.stderr)
    if outcome.failed:
        raise typer.Exit(1)


def _list_missing(study: Study, name: str) -> None:
    exhibits = study.trainable(name)
    specs = study.missing(exhibits)
    for spec in specs:
        print(spec)
    print(f"{len(specs)} runs missing.")
    if not specs:
        return
    try:
        data = study.data(exhibits)
    except DataUnavailableError as error:
        print(f"The cost is unknown without the data. {error}", file=sys.stderr)
        return
    minutes = cpu_seconds(sum(operations(spec, data[spec.dataset]) for spec in specs)) / 60
    cost = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(minutes, 1):.0f} min"
    print(f"Estimated cost: about {cost} on all of this machine's CPU cores.")


def main() -> None:
    """Run the command, and turn bad input into one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows could not take a κ.
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("perspectives_lib").setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
