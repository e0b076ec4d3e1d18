"""The one way in which a network predicts: while it trains, and once it is loaded again."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.models.networks.heads import Pairs

TEXTS_AT_ONCE, PAIRS_AT_ONCE = 32, 512


@torch.no_grad()
def predict_pairs(
    forward: Callable[[np.ndarray, Pairs], Tensor], item: np.ndarray, annotator: np.ndarray
) -> np.ndarray:
    """The logits of pairs that are sorted by item. `forward` takes items, and pairs within them."""
    starts = item.searchsorted(np.unique(item)[::TEXTS_AT_ONCE])
    parts = []
    for start, end in zip(starts, [*starts[1:], len(item)], strict=True):
        for first in range(start, end, PAIRS_AT_ONCE):
            rows = slice(first, min(first + PAIRS_AT_ONCE, end))
            items, text = np.unique(item[rows], return_inverse=True)
            parts.append(forward(items, Pairs(text, annotator[rows])))
    return torch.cat(parts).cpu().double().numpy()
