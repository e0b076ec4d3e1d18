"""Tables in `results/aggregates/`, which stand in for data that are not at hand."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.studies.options import RESULTS

FORMAT = 1


def aggregate_path(name: str, root: Path) -> Path:
    """Where a table is recorded."""
    return root / "aggregates" / f"{name}.json"


def read_aggregate(name: str, root: Path = RESULTS) -> pd.DataFrame | None:
    """A recorded table, if there is one."""
    path = aggregate_path(name, root)
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Restore or delete it.") from None
    if content["format"] > FORMAT:
        raise InputError(f"{path} has format {content['format']}. Upgrade perspectives.")
    table = pd.DataFrame(content["rows"], columns=content["columns"]).fillna(np.nan)
    if "ours" in table:  # A count beside a fraction stays a whole number.
        values = [row[content["columns"].index("ours")] for row in content["rows"]]
        if {int, float} <= set(map(type, values)):
            table["ours"] = pd.Series(values, dtype=object)
    return table


def write_aggregate(name: str, table: pd.DataFrame, root: Path = RESULTS) -> None:
    """Record a table, one row a line."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    lines = ",\n".join(json.dumps(row, ensure_ascii=False, default=np.generic.item) for row in rows)
    head = f'"format": {FORMAT}, "columns": {json.dumps(list(table.columns))}'
    with atomic(aggregate_path(name, root)) as file:
        file.write_text(f'{{{head}, "rows": [\n{lines}\n]}}\n', encoding="utf-8")
