"""Moved to `annotator_bias`."""

from perspectives_lib.data.datasets.annotator_bias import REQUEST_URL  # noqa: F401
