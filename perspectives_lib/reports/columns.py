"""The columns that a report is asked to split by."""

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import named_column, plain


def attribute_columns(annotations: Annotations, names: list[str], role: str) -> list[str]:
    """The named columns, or else the one that is called as the `role` is."""
    have = [*annotations.labels, *annotations.items]
    names = names or [name for name in have if plain(name) == role][:1]
    # The reader renames a column whose name it needs itself.
    names = [f"{name} (column)" if f"{name} (column)" in have else name for name in names]
    return list(dict.fromkeys(named_column(name, have, role, "The table") for name in names))
