"""The columns that a report needs: texts, and those that it is asked to split by."""

from typing import Any

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.names import listing, named_column, plain
from perspectives_lib.errors import InputError


def with_texts(given: Annotations | Source, **columns: Any) -> Annotations:
    """Annotations that a model can be trained on."""
    data = given if isinstance(given, Annotations) else read_annotations(given, **columns)
    if not set(data.text) <= set(data.items):
        have = listing(list(data.labels), None)
        raise InputError(f"Training needs the items' texts. Pass --text with one of {have}.")
    if data.anonymous:
        raise InputError("Training needs to know who gave each label, and these are anonymous.")
    return data


def attribute_columns(annotations: Annotations, names: list[str], role: str) -> list[str]:
    """The named columns, or else the one that is called as the `role` is."""
    have = [*annotations.labels, *annotations.items]
    names = names or [name for name in have if plain(name) == role][:1]
    # The reader renames a column whose name it needs itself.
    names = [f"{name} (column)" if f"{name} (column)" in have else name for name in names]
    return list(dict.fromkeys(named_column(name, have, role, "The table") for name in names))
