"""Released names. They are defined in `perspectives_lib.book.sentences`."""

from perspectives_lib.book.sentences import (
    Prose,
    clear_effects,
    diagonal,
    extremes,
    gap,
    matches,
    spread,
)

__all__ = ["Prose", "clear_effects", "diagonal", "extremes", "gap", "matches", "spread"]
