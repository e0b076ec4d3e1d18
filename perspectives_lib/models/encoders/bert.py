"""The fast path: BERT, RoBERTa and XLM-R on unpadded texts, with the weights of `transformers`."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from perspectives_lib.models.devices import any_shape_attention
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.encoders.pretrained import sharing_copy


def has_fast_path(model: Any) -> bool:
    """Whether `FastEncoder` computes the same as this model's own forward pass."""
    config = model.config
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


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
    with any_shape_attention(query):
        context = functional.scaled_dot_product_attention(
            query, key, value, attn_mask=texts.mask[:, None, None], dropout_p=rate
        )
    return texts.unpad(context.transpose(1, 2))


def full_layer(layer: Any, x: Tensor, texts: Packed) -> Tensor:
    """A layer's output for every token. A CPU attends text by text, and a GPU to all at once."""
    attention = layer.attention.self
    q, k, v = (
        linear(x).unflatten(1, (attention.num_attention_heads, -1))
        for linear in (attention.query, attention.key, attention.value)
    )
    attend = _attend_by_text if x.is_cpu else _attend_padded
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


def token_states(embeddings: Any, layers: Any, texts: Packed) -> Tensor:
    """Every token's state after `layers`. Without `embeddings`, `texts` holds states already."""
    x = texts.values
    if embeddings is not None:
        offset = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa counts from after its pad id
        x = embeddings(
            input_ids=x[None],
            position_ids=texts.positions[None] + offset,
            token_type_ids=texts.types[None],
        )[0]
        if texts.last_token is not None:
            x = Packed(x, texts.lengths).ending_in(texts.last_token).values
    for layer in layers:
        x = full_layer(layer, x, texts)
    return x


class FastLower(nn.Module):
    """From token ids to every token's state above the `frozen` layers."""

    def __init__(self, model: Any, frozen: int) -> None:
        super().__init__()
        self.embeddings = sharing_copy(model.embeddings)
        self.layers = sharing_copy(model.encoder.layer[:frozen])

    def forward(self, texts: Packed) -> Tensor:
        return token_states(self.embeddings, self.layers, texts)


class SeenRows(nn.Module):
    """Word embeddings that train only the rows in `vocabulary`.

    Without weight decay, a row that never occurs in training never moves, so it needs neither
    a gradient nor optimizer state. Such rows are read from the shared pretrained table.
    """

    table: Tensor
    slot: Tensor

    def __init__(self, table: Tensor, vocabulary: Tensor) -> None:
        super().__init__()
        slot = torch.full((len(table),), -1)
        slot[vocabulary] = torch.arange(len(vocabulary))
        self.register_buffer("table", table.detach(), persistent=False)
        self.register_buffer("slot", slot, persistent=False)
        self.weight = nn.Parameter(self.table[vocabulary])

    def forward(self, ids: Tensor) -> Tensor:
        slot = self.slot[ids]
        trained = functional.embedding(slot.clamp(min=0), self.weight)
        return torch.where(slot[..., None] >= 0, trained, self.table[ids])


class FastEncoder(nn.Module):
    """BERT, RoBERTa or XLM-R without padding, its last layer folded.

    It reads token ids if no layer is frozen, and else the states that the frozen layers give.
    """

    def __init__(self, model: Any, frozen: int, vocabulary: Tensor | None = None) -> None:
        super().__init__()
        self.embeddings = None
        if not frozen:
            words = model.embeddings.word_embeddings
            swap = {} if vocabulary is None else {id(words): SeenRows(words.weight, vocabulary)}
            self.embeddings = deepcopy(model.embeddings, swap)
        self.layers = deepcopy(model.encoder.layer[frozen:])
        self.requires_grad_(True)

    def forward(self, texts: Packed) -> Tensor:
        if not len(self.layers):
            return texts.padded[:, 0]
        *lower, last = self.layers
        x = token_states(self.embeddings, lower, texts)
        return first_token_layer(
            last, texts.padded if x is texts.values else texts.pad(x), texts.mask
        )
