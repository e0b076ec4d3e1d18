"""One task's labels as the statistics take them: a few columns, or arrays of positions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import PERSON, check_annotations
from perspectives_lib.data.levels import ORDERED, membership, numbers
from perspectives_lib.errors import InputError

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


def level_of(annotations: Annotations) -> str:
    """The level of the single task."""
    return annotations.levels[annotations.labels["task"].iloc[0]]


def cluster_columns(annotations: Annotations, cluster: Columns) -> list[str]:
    """The columns to cluster by. Someone who is an annotator in each condition counts once."""
    check_annotations(annotations)
    person = PERSON if PERSON in annotations.labels else "annotator"
    return [person if name == "annotator" else name for name in names(cluster)]


def split_by(frame: pd.DataFrame, by: Columns) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    """The rows for each combination of values that occurs, in sorted or categorical order."""
    if not names(by):
        yield {}, frame
        return
    for values, rows in frame.groupby(names(by), observed=True):
        yield dict(zip(names(by), values, strict=True)), rows


@dataclass
class Coded:
    """For each label, the positions of its `item`, `annotator` and `label` in the three lists."""

    item: np.ndarray
    annotator: np.ndarray
    label: np.ndarray
    items: pd.Index
    annotators: pd.Index
    classes: tuple[str, ...]

    @classmethod
    def of(cls, annotations: "Annotations | Coded") -> "Coded":
        if isinstance(annotations, Coded):
            return annotations
        rows, known = select(annotations, "annotator"), classes(annotations)
        item, items = pd.factorize(rows["item"])
        annotator, annotators = pd.factorize(rows["annotator"], sort=True)
        label, used = pd.factorize(rows["label"])
        label = pd.Index(known).get_indexer(used)[label]
        return cls(item, annotator, label, items, annotators, known)

    @cached_property
    def votes(self) -> Any:
        """Sparse `(items, classes)` counts."""
        return self.counts(self.item, self.label, len(self.items))

    @cached_property
    def habits(self) -> Any:
        """Sparse `(annotators, classes)` counts."""
        return self.counts(self.annotator, self.label, len(self.annotators))

    def counts(self, row: np.ndarray, label: np.ndarray, rows: int) -> Any:
        """Sparse `(rows, classes)` counts of some labels."""
        return csr_array((np.ones(len(row)), (row, label)), (rows, len(self.classes)))

    def only(self, keep: np.ndarray) -> "Coded":
        """Some of the labels, with their items and annotators numbered anew."""
        item, items = pd.factorize(self.item[keep])
        annotator, people = pd.factorize(self.annotator[keep], sort=True)
        names = self.items[items], self.annotators[people], self.classes
        return Coded(item, annotator, self.label[keep], *names)

    def places(self) -> np.ndarray:
        """Each class on a scale: its own number, or else its rank from 1."""
        values = numbers(self.classes)
        return np.arange(1.0, len(self.classes) + 1) if values is None else values

    def vectors(self, level: str) -> Any:
        """A sparse row for each class: its place on a scale, or a 1 for each label that it is."""
        if level in ORDERED:
            return csr_array(self.places()[:, None])
        if level == "set":
            return csr_array(membership(self.classes).to_numpy(float))
        return eye_array(len(self.classes), format="csr")
