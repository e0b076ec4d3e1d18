"""Moved."""

from perspectives_lib.metrics.agreement import FEWEST_FOR_INTERVAL, kappas  # noqa: F401
