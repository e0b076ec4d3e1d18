"""Moved to `training.run`."""

from perspectives_lib.training.run import cut_note

__all__ = ["cut_note"]
