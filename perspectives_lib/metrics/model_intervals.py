"""Moved."""

from perspectives_lib.metrics.scores import OVER_ANNOTATORS, coded_f1_interval  # noqa: F401
