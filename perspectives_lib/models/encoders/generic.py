"""The generic path: any Hugging Face encoder, through its own forward pass.

To cache frozen states, the pass is stopped after the last frozen layer. To train on them, the
frozen layers compute nothing and answer with those states.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from perspectives_lib.errors import InputError
from perspectives_lib.models.devices import any_shape_attention
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.encoders.pretrained import sharing_copy


def layers_of(model: Any) -> nn.ModuleList:
    """A model's stack of layers."""
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return module
    raise InputError(
        f"A {model.config.model_type} encoder has no stack of separate layers to freeze. "
        "Train all its layers, or choose another encoder."
    )


def trained_part(model: Any, frozen: int) -> nn.Module:
    """The part of a model that trains above its `frozen` bottom layers."""
    return layers_of(model)[frozen:] if frozen else model


def _last_states(model: Any, texts: Packed) -> Tensor:
    inputs = texts.as_inputs(model.config)
    if texts.last_token is not None:
        words = texts.unpad(model.get_input_embeddings()(inputs.pop("input_ids")))
        # Some encoders' embeddings have another width than their layers. Padding can also crop.
        last = nn.functional.pad(texts.last_token, (0, words.shape[1] - texts.last_token.shape[1]))
        inputs["inputs_embeds"] = Packed(words, texts.lengths).ending_in(last).padded
    with any_shape_attention(texts.values):
        return model(**inputs).last_hidden_state


def _some_ids(lengths: np.ndarray, device: torch.device) -> Packed:
    """Texts of these lengths, where the words do not matter."""
    return Packed(torch.arange(lengths.sum(), device=device) % 10 + 5, lengths)


class _Reached(Exception):
    """Carries a layer's output out of the forward pass."""


def _stop(layer: nn.Module, inputs: Any, output: Any) -> None:
    raise _Reached(output)


class GenericLower(nn.Module):
    """From token ids to every token's state above the `frozen` layers."""

    def __init__(self, model: Any, frozen: int) -> None:
        super().__init__()
        self.model = sharing_copy(model)
        layers_of(self.model)[frozen - 1].register_forward_hook(_stop)

    def output(self, texts: Packed) -> Any:
        """What the last frozen layer returns: padded states, alone or first in a tuple."""
        try:
            return _last_states(self.model, texts)
        except _Reached as reached:
            return reached.args[0]

    def forward(self, texts: Packed) -> Tensor:
        output = self.output(texts)
        return texts.unpad(output if isinstance(output, Tensor) else output[0])


class GenericEncoder(nn.Module):
    """It reads the states of `GenericLower` if `cached`, and else token ids.

    Frozen parts run without dropout.
    """

    def __init__(self, model: Any, frozen: int, *, cached: bool) -> None:
        super().__init__()
        self.frozen, self.cached = frozen, cached
        self.model = sharing_copy(model, copied=trained_part(model, frozen).parameters())
        trained_part(self.model, frozen).requires_grad_(True)
        if cached:
            example = GenericLower(model, frozen).output(_some_ids(np.array([3]), model.device))
            self._others = None if isinstance(example, Tensor) else [None] * len(example[1:])
            for layer in layers_of(self.model)[:frozen]:
                layer.forward = self._answer

    def _answer(self, *inputs: Any, **options: Any) -> Any:
        return self._states if self._others is None else (self._states, *self._others)

    def train(self, mode: bool = True) -> "GenericEncoder":
        super().train(False)
        self.training = mode
        trained_part(self.model, self.frozen).train(mode)
        return self

    def forward(self, texts: Packed) -> Tensor:
        if self.cached:
            self._states = texts.padded
            texts = _some_ids(texts.lengths, texts.values.device)
        return _last_states(self.model, texts)[:, 0]


@lru_cache(maxsize=1)
@torch.no_grad()
def splits_exactly(model: Any, frozen: int) -> bool:
    """Whether the two halves give what the whole does. A few encoders pass more between layers."""
    lengths = np.array([9, 4])
    texts = Packed(torch.arange(lengths.sum()) + 20, lengths)
    upper = GenericEncoder(model, frozen, cached=True).eval()
    try:
        in_halves = upper(Packed(GenericLower(model, frozen)(texts), lengths))
    except (RuntimeError, IndexError, TypeError):  # Its layers take states of another shape.
        return False
    return torch.allclose(in_halves, _last_states(model, texts)[:, 0], rtol=1e-4, atol=1e-4)
