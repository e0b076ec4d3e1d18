"""Pick the columns that a statistic needs, and split them by condition."""

from collections.abc import Iterator, Sequence

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import check_annotations
from perspectives_lib.errors import InputError, check_choice

Columns = str | Sequence[str] | None


def names(columns: Columns) -> list[str]:
    """One name, several, or none, as a list."""
    return [columns] if isinstance(columns, str) else list(columns or ())


def select(annotations: Annotations, *columns: Columns) -> pd.DataFrame:
    """The labels of a single task, with `item`, `label` and the named attributes."""
    check_annotations(annotations)
    tasks = annotations.labels["task"].unique()
    if len(tasks) > 1:
        raise InputError(f"Choose one of the tasks {', '.join(tasks)} with .where(task=...).")
    wanted = ["item", "label", *(name for some in columns for name in names(some))]
    frame = pd.DataFrame({name: annotations.column(name) for name in wanted})
    for name, empty in frame.isna().sum().items():
        if empty:
            raise InputError(
                f"{empty} labels have no {name}. Give them a value, or leave them out."
            )
    return frame


def classes(annotations: Annotations) -> tuple[str, ...]:
    """The classes of the single task."""
    return annotations.classes[annotations.labels["task"].iloc[0]]


def positive_class(annotations: Annotations, positive: str | None) -> str:
    """The label whose rate is wanted: by default the second of two classes."""
    known = classes(annotations)
    positive = known[1] if positive is None and len(known) == 2 else positive
    check_choice("positive", positive, known)
    return str(positive)


def split_by(frame: pd.DataFrame, by: Columns) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    """The rows for each combination of values that occurs, in sorted or categorical order."""
    if not names(by):
        yield {}, frame
        return
    for values, rows in frame.groupby(names(by), observed=True):
        yield dict(zip(names(by), values, strict=True)), rows
