"""Text encoders: from a batch of texts to the last hidden state of each first token."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from perspectives_lib.errors import InputError, check_count
from perspectives_lib.models.layers import first_token_layer, full_layer
from perspectives_lib.models.packed import Packed


def has_fast_path(model: Any) -> bool:
    """Whether `FastEncoder` computes the same as this model's own forward pass."""
    config = model.config
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


def frozen_layers(model: Any, trainable_layers: int | None) -> int:
    """How many bottom layers stay frozen. With none, the embeddings train too."""
    if trainable_layers is None:
        return 0
    depth = model.config.num_hidden_layers
    check_count("trainable_layers", trainable_layers, least=0, most=depth)
    return depth - trainable_layers


def trained_part(model: Any, frozen: int) -> nn.Module:
    """The part of a model that trains above its `frozen` bottom layers."""
    if not frozen:
        return model
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return module[frozen:]
    raise InputError(
        f"A {model.config.model_type} encoder has no stack of separate layers to freeze. "
        "Train all its layers, or choose another encoder."
    )


def make_encoder(model: Any, frozen: int, vocabulary: Tensor | None = None) -> nn.Module:
    """A trainable copy of `model` above its frozen layers."""
    if has_fast_path(model):
        return FastEncoder(model, frozen, vocabulary)
    return StockEncoder(model, frozen)


def token_states(embeddings: Any, layers: Any, texts: Packed, *, padded: bool) -> Tensor:
    """Every token's state after `layers`. Without `embeddings`, `texts` holds states already."""
    x = texts.values
    if embeddings is not None:
        offset = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa counts from after its pad id
        x = embeddings(
            input_ids=x[None],
            position_ids=texts.positions[None] + offset,
            token_type_ids=torch.zeros_like(x)[None],
        )[0]
    for layer in layers:
        x = full_layer(layer, x, texts, padded=padded)
    return x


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
    `padded_attention` is None to choose by device.
    """

    def __init__(self, model: Any, frozen: int, vocabulary: Tensor | None = None) -> None:
        super().__init__()
        self.padded_attention: bool | None = None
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
        padded = not texts.values.is_cpu if self.padded_attention is None else self.padded_attention
        x = token_states(self.embeddings, lower, texts, padded=padded)
        return first_token_layer(
            last, texts.padded if x is texts.values else texts.pad(x), texts.mask
        )


class StockEncoder(nn.Module):
    """Any Hugging Face encoder, through its own forward pass. Frozen parts run without dropout."""

    def __init__(self, model: Any, frozen: int) -> None:
        super().__init__()
        self.frozen = frozen
        trained = set(trained_part(model, frozen).parameters())
        # New parameter objects on the same memory: moving them to a device leaves `model` alone.
        shared = {id(p): nn.Parameter(p.data, False) for p in set(model.parameters()) - trained}
        self.model = deepcopy(model, shared)
        trained_part(self.model, frozen).requires_grad_(True)

    def train(self, mode: bool = True) -> "StockEncoder":
        super().train(False)
        self.training = mode
        trained_part(self.model, self.frozen).train(mode)
        return self

    def forward(self, texts: Packed) -> Tensor:
        pad = getattr(self.model.config, "pad_token_id", None) or 0
        ids = texts.padded.masked_fill(~texts.mask, pad)
        return self.model(input_ids=ids, attention_mask=texts.mask.long()).last_hidden_state[:, 0]
