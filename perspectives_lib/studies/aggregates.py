"""Tables computed from the data where it is at hand, and else read from `results/aggregates/`."""

import json
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.files import atomic
from perspectives_lib.studies.options import RESULTS

FORMAT = 1
Compute = Callable[[], pd.DataFrame]

# The live computation behind each aggregate.
AGGREGATES: dict[str, Compute] = {}
# The aggregates that the table in hand has had to read from disk.
READ_FROM_DISK: set[str] = set()


def _live_or_recorded(name: str, compute: Compute) -> pd.DataFrame:
    """Compute a table, or, where its data are not at hand, read the recorded one."""
    try:
        return compute()
    except DataUnavailableError:
        if (table := read_aggregate(name)) is None:
            raise
        READ_FROM_DISK.add(name)
        return table


def aggregate(name: str) -> Callable[[Compute], Compute]:
    """Mark a function of the data alone, to be recorded by `make aggregates`."""

    def decorate(compute: Compute) -> Compute:
        AGGREGATES[name] = compute
        return wraps(compute)(partial(_live_or_recorded, name, compute))

    return decorate


def _path(name: str, root: Path) -> Path:
    return root / "aggregates" / f"{name}.json"


def read_aggregate(name: str, root: Path = RESULTS) -> pd.DataFrame | None:
    """A recorded table, if there is one."""
    path = _path(name, root)
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Restore or delete it.") from None
    if content["format"] > FORMAT:
        raise InputError(f"{path} has format {content['format']}. Upgrade perspectives.")
    return pd.DataFrame(content["rows"], columns=content["columns"])


def write_aggregate(name: str, table: pd.DataFrame, root: Path = RESULTS) -> None:
    """Record a table, one row a line."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    lines = ",\n".join(json.dumps(row, ensure_ascii=False, default=np.generic.item) for row in rows)
    head = f'"format": {FORMAT}, "columns": {json.dumps(list(table.columns))}'
    with atomic(_path(name, root)) as file:
        file.write_text(f'{{{head}, "rows": [\n{lines}\n]}}\n', encoding="utf-8")


def remove_aggregate(name: str, root: Path = RESULTS) -> None:
    """Delete a recorded table, if there is one."""
    _path(name, root).unlink(missing_ok=True)
