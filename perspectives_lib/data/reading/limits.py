"""Moved to `errors`."""

from perspectives_lib.errors import check_limit  # noqa: F401
