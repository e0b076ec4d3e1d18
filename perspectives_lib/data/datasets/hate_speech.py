"""Moved to `outside`."""

from perspectives_lib.data.datasets.outside import KERN, ROETTGER  # noqa: F401
