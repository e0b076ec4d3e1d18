"""A fixed vector for each text, from a frozen encoder."""

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.models.devices import any_shape_attention
from perspectives_lib.models.encoders.packed import Packed, Tokens
from perspectives_lib.models.encoders.pretrained import Pretrained, sharing_copy
from perspectives_lib.progress import bar

DEPTHS = (0.5, 0.75, 1.0)
TOKENS_AT_ONCE = 1024


@torch.no_grad()
def text_features(
    pretrained: Pretrained, tokens: Tokens, pairs: bool, progress: bool
) -> np.ndarray:
    """From three depths: the first token's state, the mean state, and that of a second text."""
    model = sharing_copy(pretrained.model).to(tokens.device)
    width = model.config.hidden_size * len(DEPTHS) * (3 if pairs else 2)
    features = np.empty((len(tokens.ids), width), np.float32)
    for batch in bar(_batches(tokens.lengths), "encoding texts", progress):
        texts = tokens.read(batch)
        poolings = _poolings(texts, pretrained.separator if pairs else None)
        with any_shape_attention(texts.values):
            states = model(**texts.as_inputs(model.config), output_hidden_states=True).hidden_states
        pooled = [poolings @ states[round(depth * (len(states) - 1))] for depth in DEPTHS]
        features[batch] = torch.cat(pooled, dim=1).flatten(1).float().cpu().numpy()
    return features


def _batches(lengths: np.ndarray) -> list[np.ndarray]:
    """Texts of like length, so that little is padding."""
    order = lengths.argsort(kind="stable")
    number = lengths[order].cumsum() // TOKENS_AT_ONCE
    return np.split(order, np.flatnonzero(np.diff(number)) + 1)


def _poolings(texts: Packed, separator: int | None) -> Tensor:
    """`(texts, poolings, tokens)` weights. A second text is what follows the first separator."""
    masks = [texts.mask.cumsum(1) <= 1, texts.mask]
    if separator is not None:
        masks.append((texts.padded == separator).cumsum(1) > 0)
    weights = (torch.stack(masks, dim=1) & texts.mask[:, None]).float()
    return weights / weights.sum(-1, keepdim=True).clamp(min=1)
