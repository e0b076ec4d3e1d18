"""A frozen top layer with a low-rank adapter (Hu et al. 2022) for each annotator."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from perspectives_lib.errors import InputError
from perspectives_lib.models.encoders.bert import first_token_layer, has_fast_path

# The matrices that meet the first token alone. Keys and values stay shared, and so stay folded.
ADAPTED = ("attention.self.query", "attention.output.dense", "intermediate.dense", "output.dense")
ALPHA = 16


def adapter_weights(config: Any, rank: int) -> int:
    """The size of one annotator's adapter."""
    return rank * (6 * config.hidden_size + 2 * getattr(config, "intermediate_size", 0))


class AdaptedLinear(nn.Module):
    """A frozen linear map plus, for each row, its `annotator`'s update. All start as the map."""

    annotator: Tensor

    def __init__(self, linear: Any, annotators: int, rank: int) -> None:
        super().__init__()
        self.linear, self.scale = linear, ALPHA / rank
        start = nn.Linear(linear.in_features, rank).weight.detach()
        self.down = nn.Parameter(start.T.repeat(annotators, 1, 1))
        self.up = nn.Parameter(torch.zeros(annotators, rank, linear.out_features))

    def forward(self, x: Tensor) -> Tensor:
        down, up = (weight.index_select(0, self.annotator) for weight in (self.down, self.up))
        return self.linear(x) + self.scale * (x[:, None] @ down @ up)[:, 0]


class AdaptedLayer(nn.Module):
    """From padded states, one row an item–annotator pair, to each first token's output."""

    def __init__(self, model: Any, frozen: int, annotators: int, rank: int) -> None:
        super().__init__()
        if not (has_fast_path(model) and 0 < frozen == model.config.num_hidden_layers - 1):
            raise InputError("Adapters need trainable_layers=1, and a BERT, RoBERTa or XLM-R.")
        self.layer = deepcopy(model.encoder.layer[frozen])
        self.adapters = [
            AdaptedLinear(self.layer.get_submodule(name), annotators, rank) for name in ADAPTED
        ]
        for name, adapter in zip(ADAPTED, self.adapters, strict=True):
            self.layer.set_submodule(name, adapter)

    def forward(self, states: Tensor, mask: Tensor, annotator: Tensor) -> Tensor:
        for adapter in self.adapters:
            adapter.annotator = annotator
        return first_token_layer(self.layer, states, mask)
