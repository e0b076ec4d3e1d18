"""BERT-family layers on unpadded texts. The weights are those of a `transformers` layer."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from perspectives_lib.models.packed import Packed


def dropout(x: Tensor, module: nn.Dropout) -> Tensor:
    """Apply `module`. On a CPU, cut four 16-bit draws from each random word: five times faster."""
    if not (x.is_cpu and module.training and 0 < module.p < 1):
        return module(x)
    dropped = round(module.p * 2**16)
    words = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.int16)[: x.numel()].view(x.shape)
    # Clamping whole numbers gives the 0/1 mask with vectorised kernels; comparing does not.
    keep = draws.float().add_(2**15 + 1 - dropped).clamp_(0, 1)
    return x * keep.mul_(2**16 / (2**16 - dropped)).to(x.dtype)


def _after_attention(layer: Any, context: Tensor, x: Tensor) -> Tensor:
    first, second = layer.attention.output, layer.output
    x = first.LayerNorm(dropout(first.dense(context), first.dropout) + x)
    return second.LayerNorm(dropout(second.dense(layer.intermediate(x)), second.dropout) + x)


def _attend_by_text(attention: Any, q: Tensor, k: Tensor, v: Tensor, texts: Packed) -> Tensor:
    contexts = []
    split = (x.split(texts.lengths.tolist()) for x in (q * q.shape[-1] ** -0.5, k, v))
    for query, key, value in zip(*split, strict=True):
        weights = torch.bmm(query.transpose(0, 1), key.permute(1, 2, 0)).softmax(-1)
        context = torch.bmm(dropout(weights, attention.dropout), value.transpose(0, 1))
        contexts.append(context.transpose(0, 1))
    return torch.cat(contexts)


def _attend_padded(attention: Any, q: Tensor, k: Tensor, v: Tensor, texts: Packed) -> Tensor:
    query, key, value = (texts.pad(x).transpose(1, 2) for x in (q, k, v))
    rate = attention.dropout.p if attention.training else 0.0
    context = functional.scaled_dot_product_attention(
        query, key, value, attn_mask=texts.mask[:, None, None], dropout_p=rate
    )
    return texts.unpad(context.transpose(1, 2))


def full_layer(layer: Any, x: Tensor, texts: Packed, *, padded: bool) -> Tensor:
    """A layer's output for every token. Attention runs text by text, or `padded` in one call."""
    attention = layer.attention.self
    q, k, v = (
        linear(x).unflatten(1, (attention.num_attention_heads, -1))
        for linear in (attention.query, attention.key, attention.value)
    )
    attend = _attend_padded if padded else _attend_by_text
    return _after_attention(layer, attend(attention, q, k, v, texts).flatten(1), x)


def first_token_layer(layer: Any, x: Tensor, mask: Tensor) -> Tensor:
    """A layer's output for each text's first token, from padded states `x`.

    With one query a text, the key matrix folds into the query and the value matrix applies
    after pooling, so no weight matrix meets every token. The key bias shifts all of a head's
    scores alike, and drops out of the softmax.
    """
    attention = layer.attention.self
    heads = (attention.num_attention_heads, -1)
    first = x[:, 0]
    query = attention.query(first).unflatten(1, heads).transpose(0, 1)
    folded = torch.bmm(query * query.shape[-1] ** -0.5, attention.key.weight.unflatten(0, heads))
    scores = torch.bmm(folded.transpose(0, 1), x.mT).masked_fill(~mask[:, None], -torch.inf)
    weights = dropout(scores.softmax(-1), attention.dropout)
    pooled = torch.bmm(weights, x).permute(1, 2, 0)
    context = torch.bmm(attention.value.weight.unflatten(0, heads), pooled).permute(2, 0, 1)
    # After dropout the weights no longer sum to one.
    context = context + weights.sum(-1, keepdim=True) * attention.value.bias.unflatten(0, heads)
    return _after_attention(layer, context.flatten(1), first)
