"""Moved to `record`."""

from perspectives_lib.training.record import softmax

__all__ = ["softmax"]
