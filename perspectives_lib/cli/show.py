"""`perspectives show`."""

import sys
from typing import Annotated

import pandas as pd
from tabulate import tabulate
from typer import Option

from perspectives_lib.cli.flags import Exhibit, Flags, Runs, with_flags
from perspectives_lib.errors import check_choice
from perspectives_lib.studies import Study
from perspectives_lib.studies.study import all_exhibits, find_exhibits
from perspectives_lib.tables import FORMATS, to_csv


@with_flags(runs=Runs)
def show(
    runs: Flags,
    name: Annotated[str | None, Exhibit] = None,
    profile: Annotated[
        str | None, Option(help="paper (all layers), laptop (the top layer), smoke or all.")
    ] = None,
    form: Annotated[str, Option("--format", help=f"One of {', '.join(FORMATS)}.")] = "table",
    precision: Annotated[str, Option(help="Show only fp32 runs, or only bf16 runs.")] = "auto",
) -> None:
    """Print a table or figure's numbers, with the published values beside ours.

    Without NAME it lists them all. Without --profile it shows the runs of all layers and of the
    top layer. CSV then keeps to one line a cell: the top layer's, or for verdicts the stronger.
    """
    check_choice("--format", form, FORMATS)
    top_layer_only = profile is None and form == "csv" and not str(name).endswith("claims")
    profile = profile or ("laptop" if top_layer_only else "all")
    study = Study(profile=profile, precision=precision, **runs)
    if name is None:
        print(tabulate([(e.name, e.title) for e in all_exhibits().values()], tablefmt="plain"))
        return
    tables = [study.table(exhibit.name) for exhibit in find_exhibits(name)]
    if top_layer_only and any((table.frame["profile"] != "").any() for table in tables):
        note = "These are the top-layer runs. Pass --profile all to add any runs of all layers."
        print(note, file=sys.stderr)
    if form == "csv" and len(tables) > 1:
        print(to_csv(pd.concat(table.frame.assign(exhibit=table.name) for table in tables)))
    else:
        print("\n\n\n".join(table.render(form) for table in tables))
