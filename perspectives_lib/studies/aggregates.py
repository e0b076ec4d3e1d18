"""Tables computed from the data where it is at hand, and else read from `results/aggregates/`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.files import atomic
from perspectives_lib.studies.options import RESULTS, Options

FORMAT = 1
Compute = Callable[[], pd.DataFrame]


def live_or_recorded(
    name: str, compute: Compute, options: Options, roots: Sequence[Path]
) -> pd.DataFrame:
    """Compute a table. Where its data are not at hand, read it, and note that in `options`."""
    if name in options.from_disk:
        return options.from_disk[name]
    try:
        return compute()
    except DataUnavailableError:
        for root in roots:
            if (table := read_aggregate(name, root)) is not None:
                options.from_disk[name] = table
                return table
        raise


@dataclass(frozen=True)
class Aggregate:
    """A table of the data alone. Calling it computes it, and `read` also works without the data."""

    name: str
    compute: Compute

    def __call__(self) -> pd.DataFrame:
        return self.compute()

    def read(self, options: Options) -> pd.DataFrame:
        """The table, computed or as recorded."""
        return live_or_recorded(self.name, self.compute, options, [RESULTS])


AGGREGATES: dict[str, Aggregate] = {}


def aggregate(name: str) -> Callable[[Compute], Aggregate]:
    """Mark a function of the data alone, to be recorded by `make aggregates`."""
    return lambda compute: AGGREGATES.setdefault(name, Aggregate(name, compute))


def of_runs(
    exhibit: str, compute: Callable[[Options], pd.DataFrame], options: Options
) -> pd.DataFrame:
    """An exhibit on one profile's runs, computed or as recorded. It is empty if neither can be."""
    name = f"{exhibit}-{options.profile}"
    try:
        table = live_or_recorded(name, lambda: compute(options), options, options.store.roots)
    except DataUnavailableError:
        return pd.DataFrame()
    if name in options.from_disk and not _is_as_asked(table, options):
        raise DataUnavailableError(
            f"{exhibit} needs the data to be computed for other seeds, encoders or precisions than "
            "it was recorded for. Leave those options out, or set PERSPECTIVES_DATA to the data."
        )
    return table


def _is_as_asked(table: pd.DataFrame, options: Options) -> bool:
    other_encoders = set(table["encoder"].dropna()) - {options.encoder} if options.encoder else ()
    return table["n"].max() <= options.seeds and not other_encoders and options.precision == "auto"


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
