"""The `perspectives` command. Results go to stdout and progress to stderr; bad input exits 2."""

import io
import logging
import sys
from importlib import metadata
from typing import Annotated

import typer

from perspectives_lib.cli import audit, compare, notebooks, predict, reproduce, show, transfer
from perspectives_lib.errors import InputError
from perspectives_lib.training.workers import keep_freed_memory

app = typer.Typer(
    help="Reproduce two studies of annotator disagreement, and run their methods on your data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    show.show,
    reproduce.reproduce,
    notebooks.notebooks,
    audit.audit,
    compare.compare,
    predict.predict,
    transfer.transfer,
):
    app.command()(_command)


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


def main() -> None:
    """Run the command, and turn bad input into one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows could not take a κ.
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("perspectives_lib").setLevel(logging.INFO)
    keep_freed_memory()
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
