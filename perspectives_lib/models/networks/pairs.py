"""Item–annotator pairs within a batch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.models.devices import to_device


class Pairs(NamedTuple):
    """Which annotator's label is wanted for which text of the batch, sorted by text."""

    text: np.ndarray
    annotator: np.ndarray


def take(x: Tensor, rows: np.ndarray) -> Tensor:
    """Some rows of `x`."""
    return x.index_select(0, to_device(rows, x.device))


def by_annotator(pairs: Pairs, compute: Callable[[int, np.ndarray], Tensor]) -> Tensor:
    """Call `compute(annotator, their texts)` for each one present, and restore the pairs' order."""
    parts = [compute(a, pairs.text[pairs.annotator == a]) for a in np.unique(pairs.annotator)]
    return take(torch.cat(parts), pairs.annotator.argsort(kind="stable").argsort())
