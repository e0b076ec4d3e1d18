"""A batch of texts without padding."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from perspectives_lib.models.devices import to_device


@dataclass
class Packed:
    """Token ids `(tokens,)` or states `(tokens, width)` of several texts, end to end.

    The lengths stay on the host, so indexing never waits for the device. `second_from` is where
    each pair's second text begins, for encoders that tell the two apart by token type.
    `last_token` holds the vectors that `ending_in` was given for token ids.
    """

    values: Tensor
    lengths: np.ndarray
    second_from: np.ndarray | None = None
    last_token: Tensor | None = None

    def _on_device(self, array: np.ndarray) -> Tensor:
        return to_device(array, self.values.device)

    @cached_property
    def _real(self) -> np.ndarray:
        return np.arange(self.lengths.max()) < self.lengths[:, None]

    @cached_property
    def _slots(self) -> Tensor:
        return self._on_device(np.flatnonzero(self._real))

    @cached_property
    def mask(self) -> Tensor:
        """`(texts, longest)`: true where the padded layout holds a real token."""
        return self._on_device(self._real)

    @property
    def positions(self) -> Tensor:
        """Each token's position in its text."""
        return self._slots % self._real.shape[1]

    @property
    def types(self) -> Tensor:
        """Each token's type: 1 in a pair's second text, and else 0."""
        if self.second_from is None:
            return torch.zeros_like(self._slots)
        in_second = np.arange(self.lengths.max()) >= self.second_from[:, None]
        return self._on_device(in_second[self._real].astype(np.int64))

    @cached_property
    def padded(self) -> Tensor:
        """The values as `(texts, longest, ...)`, made once for all encoders that read them."""
        return self.pad(self.values)

    def pad(self, packed: Tensor) -> Tensor:
        """From `(tokens, ...)` to `(texts, longest, ...)`, filled with zeros."""
        blank = packed.new_zeros(self._real.size, *packed.shape[1:])
        return blank.index_copy_(0, self._slots, packed).unflatten(0, self._real.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """The inverse of `pad`."""
        return padded.flatten(0, 1).index_select(0, self._slots)

    def as_inputs(self, config: Any) -> dict[str, Tensor]:
        """Token ids as the padded arguments of a Hugging Face model with this `config`."""
        pad = getattr(config, "pad_token_id", None) or 0
        ids = self.padded.masked_fill(~self.mask, pad)
        types = {} if self.second_from is None else {"token_type_ids": self.pad(self.types)}
        return {"input_ids": ids, "attention_mask": self.mask.long()} | types

    def select(self, texts: np.ndarray) -> "Packed":
        """The texts at these positions. One may be taken several times."""
        if np.array_equal(texts, np.arange(len(self.lengths))):
            return self
        ends = self.lengths.cumsum()
        tokens = np.concatenate([np.arange(ends[at] - self.lengths[at], ends[at]) for at in texts])
        values = self.values.index_select(0, self._on_device(tokens))
        second_from = None if self.second_from is None else self.second_from[texts]
        return Packed(values, self.lengths[texts], second_from)

    def ending_in(self, vectors: Tensor) -> "Packed":
        """Each text with a token of the caller's own in place of its closing separator.

        The `(texts, width)` vectors enter above any cached layers, and else as embeddings.
        """
        if not self.values.is_floating_point():
            return replace(self, last_token=vectors)
        last = self._on_device(self.lengths.cumsum() - 1)
        return replace(self, values=self.values.index_copy(0, last, vectors.to(self.values.dtype)))


@dataclass
class Tokens:
    """Each text's token `ids`, how many texts were `cut`, and `Packed`'s `second_from`."""

    ids: list[list[int]]
    cut: int
    second_from: np.ndarray | None = None
    device: torch.device = torch.device("cpu")

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(text) for text in self.ids])

    def read(self, items: np.ndarray) -> Packed:
        """A batch of texts, on the device."""
        ids = to_device(np.concatenate([self.ids[item] for item in items]), self.device)
        second_from = None if self.second_from is None else self.second_from[items]
        return Packed(ids, self.lengths[items], second_from)
