"""Moved to `outside`."""

from perspectives_lib.data.datasets.outside import POPQUORN  # noqa: F401
