"""The studies. `Study` computes their exhibits and trains what they need."""

from perspectives_lib.studies.study import Study
from perspectives_lib.tables import Table

__all__ = ["Study", "Table"]
