"""Moved."""

from perspectives_lib.metrics.coded import split_by  # noqa: F401
