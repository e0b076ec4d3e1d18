"""Measure and model disagreement between the people who label text."""

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.errors import DataUnavailableError, InputError

__all__ = ["Annotations", "DataUnavailableError", "InputError"]
