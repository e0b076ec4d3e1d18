"""An encoder as two halves: frozen layers, which are computed once, and trained ones."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from perspectives_lib.models.encoders import bert, generic


@dataclass(frozen=True)
class Halves:
    """A pretrained `model` with its `frozen` bottom layers.

    `vocabulary` holds the token ids that occur in training, if they are known.
    """

    model: Any
    frozen: int = 0
    vocabulary: Tensor | None = None

    @property
    def width(self) -> int:
        """The size of a token's state."""
        return self.model.config.hidden_size

    @property
    def cached(self) -> bool:
        """Whether the upper half reads the lower one's states, and not token ids."""
        if not self.frozen:
            return False
        return bert.has_fast_path(self.model) or generic.splits_exactly(self.model, self.frozen)

    def lower(self) -> nn.Module:
        """From token ids to the states that are `cached`."""
        kind = bert.FastLower if bert.has_fast_path(self.model) else generic.GenericLower
        return kind(self.model, self.frozen)

    def upper(self) -> nn.Module:
        """A new, trainable encoder that gives the last state of each text's first token."""
        if bert.has_fast_path(self.model):
            return bert.FastEncoder(self.model, self.frozen, self.vocabulary)
        return generic.GenericEncoder(self.model, self.frozen, cached=self.cached)

    def trained_weights(self) -> int:
        """How many weights of one upper half train."""
        weights = sum(w.numel() for w in generic.trained_part(self.model, self.frozen).parameters())
        if bert.has_fast_path(self.model) and not self.frozen and self.vocabulary is not None:
            weights -= (self.model.config.vocab_size - len(self.vocabulary)) * self.width
        return weights

    def borrowed_weights(self) -> int:
        """The frozen weights that an upper half shares on a CPU. On a GPU each has its own copy."""
        if not bert.has_fast_path(self.model):
            return sum(w.numel() for w in self.model.parameters()) - self.trained_weights()
        return 0 if self.frozen else self.model.config.vocab_size * self.width
