"""`perspectives notebooks`."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic, writable_folder
from perspectives_lib.studies.options import NOTEBOOKS

Parameters = Option("-p", metavar="NAME=VALUE", help="For each notebook that takes it. Repeat it.")


def notebooks(
    out: Annotated[Path, Argument(help="The folder for the notebooks that have run.")],
    parameters: Annotated[list[str] | None, Parameters] = None,
    only: Annotated[str, Option(help="A pattern for their names, such as 'spectrum_*'.")] = "*",
) -> None:
    """Run every notebook under papermill. Run it again to go on after a stop or a failure.

    With -p data=FILE, the notebooks that do not take data are left out.
    """
    plans, folder = _plans(only, parameters or []), writable_folder(out)
    if folder.resolve() == NOTEBOOKS:
        raise InputError(f"{out} holds the notebooks themselves. Choose another folder.")
    outcomes = {source.stem: _run(source, folder, values) for source, values in plans.items()}
    for outcome in ("ran", "were done already", "failed"):
        names = [name for name, found in outcomes.items() if found == outcome]
        print(f"{len(names)} {outcome}: {', '.join(names)}".removesuffix(": "))
    if "failed" in outcomes.values():
        raise Exit(1)


def _plans(pattern: str, parameters: list[str]) -> dict[Path, dict[str, str]]:
    """Each notebook to run, with the values that it takes."""
    try:
        from papermill import inspect_notebook
    except ImportError:
        raise InputError('This needs papermill. In the clone, run: pip install ".[book]"') from None
    for parameter in parameters:
        if "=" not in parameter:
            raise InputError(f"Write -p NAME=VALUE; got {parameter!r}.")
    values = dict(parameter.split("=", 1) for parameter in parameters)
    taken = {path: inspect_notebook(path) for path in sorted(NOTEBOOKS.glob(f"{pattern}.ipynb"))}
    if not taken:
        raise InputError(f"No notebook's name matches {pattern!r}.")
    known = {name for names in taken.values() for name in names}
    for name in values.keys() - known:
        raise InputError(f"No notebook takes {name!r}. They take: {', '.join(sorted(known))}.")
    return {
        path: {name: value for name, value in values.items() if name in names}
        for path, names in taken.items()
        if "data" in names or "data" not in values
    }


def _run(source: Path, folder: Path, values: dict[str, str]) -> str:
    """Run a notebook, unless it has finished with the same source, values and input files."""
    target, stamp = folder / source.name, folder / f".{source.stem}.done"
    inputs = [source, *filter(Path.is_file, map(Path, values.values()))]
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in inputs]
    wanted = json.dumps([values, hashes], sort_keys=True)
    if target.exists() and stamp.exists() and stamp.read_text("utf-8") == wanted:
        return "were done already"
    stamp.unlink(missing_ok=True)
    print(f"Running {source.name}.", file=sys.stderr)
    line = [sys.executable, "-m", "papermill", str(source), str(target), "--log-output"]
    line += [part for name, value in values.items() for part in ("-p", name, value)]
    if subprocess.run(line, stdout=sys.stderr.fileno(), check=False).returncode:
        return "failed"
    with atomic(stamp) as partial:
        partial.write_text(wanted, "utf-8")
    return "ran"
