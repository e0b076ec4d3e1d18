"""Moved."""

from perspectives_lib.metrics.reliability import distance_at, squared  # noqa: F401
