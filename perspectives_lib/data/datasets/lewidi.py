"""Moved to `outside`."""

from perspectives_lib.data.datasets.outside import HS_BREXIT, PARAPHRASE, VARIERR  # noqa: F401
