"""Moved to `model`."""

from perspectives_lib.models.model import find

__all__ = ["find"]
