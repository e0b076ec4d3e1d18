"""The bar for one part of a longer piece of work, such as an epoch."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

LOG_EVERY_SECONDS = 15


def bar(steps: Iterable[Any] | None, title: str, shown: bool, total: int | None = None) -> tqdm:
    """A log or a notebook keeps every redraw, so it gets few, and none for quick work."""
    pace: dict[str, Any] = {"delay": 2}
    if not sys.stderr.isatty():
        pace = {"delay": LOG_EVERY_SECONDS, "mininterval": LOG_EVERY_SECONDS, "position": 0}
    return tqdm(steps, title, total, leave=False, disable=not shown, **pace)
