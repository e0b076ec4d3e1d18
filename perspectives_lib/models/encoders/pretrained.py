"""Hugging Face encoders with their tokenizers, and random ones that need no download."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import AutoModel, RobertaConfig

from perspectives_lib.models.encoders.loading import load_checked, revision_of

# "random:base" has the shape of roberta-base. Both read words hashed into their vocabulary.
RANDOM_SHAPES: dict[str, dict[str, Any]] = {
    "random:base": {"vocab_size": 50265},
    "random:tiny": {
        "vocab_size": 2048,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "initializer_range": 0.15,
    },
}


class Tokenized(NamedTuple):
    """Each text's token `ids`, how many texts were `cut`, and `Packed`'s `second_from`."""

    ids: list[list[int]]
    cut: int
    second_from: np.ndarray | None = None


@dataclass(frozen=True)
class Pretrained:
    """A frozen model. Encoders copy the parts that they train, and share the rest."""

    name: str
    model: Any
    tokenizer: Any = None
    revision: str = "none"

    def sample(self) -> np.ndarray:
        """A few of each tensor's weights: a folder or a hub name may come to hold other ones."""
        return np.concatenate([weight.flatten()[:64] for weight in self.model.parameters()])

    @property
    def fingerprint(self) -> str:
        """A hash that tells whether an encoder's name still gives the same weights."""
        rounded = self.sample().round(4) + 0  # Adding zero turns -0.0 into 0.0.
        return hashlib.sha256(rounded.tobytes()).hexdigest()[:16]

    @property
    def identity(self) -> dict[str, str]:
        """What a record says of the weights behind the name. A folder has no hub revision."""
        return {"encoder_revision": self.revision, "encoder_fingerprint": self.fingerprint}

    @property
    def separator(self) -> int:
        """The id of the token between two texts."""
        if self.tokenizer is None:
            return self._hashed([["</s>"]], 3).ids[0][1]
        return self.tokenizer.sep_token_id or self.tokenizer.eos_token_id

    def tokenize(
        self, texts: Sequence[Sequence[str]], max_length: int, *, pairs: bool = False
    ) -> Tokenized:
        """A text's parts are joined by a separator token between spaces, and cut at the end.

        With `pairs`, its first part and its rest are the tokenizer's own kind of pair, and the
        longer of the two is cut first.
        """
        if self.tokenizer is None:
            return self._hashed(texts, max_length)
        separator = f" {self.tokenizer.sep_token or self.tokenizer.eos_token} "
        positions = getattr(self.model.config, "max_position_embeddings", max_length)
        limit = min(max_length, self.tokenizer.model_max_length, positions)
        sides = [[separator.join(parts) for parts in texts]]
        if pairs:
            sides = [[parts[0] for parts in texts], [separator.join(parts[1:]) for parts in texts]]

        encoded = self.tokenizer(*sides, truncation=True, max_length=limit)
        one_longer = self.tokenizer(*sides, truncation=True, max_length=limit + 1)["input_ids"]
        cut = sum(len(ids) > limit for ids in one_longer)
        types = encoded.get("token_type_ids", [])
        second_from = np.array([own.count(0) for own in types]) if any(map(any, types)) else None
        return Tokenized(encoded["input_ids"], cut, second_from)

    def _hashed(self, texts: Sequence[Sequence[str]], max_length: int) -> Tokenized:
        size, limit = self.model.config.vocab_size - 3, max_length - 2
        words = [" </s> ".join(parts).lower().split() for parts in texts]
        ids = [[0, *(3 + zlib.crc32(w.encode()) % size for w in own[:limit]), 2] for own in words]
        return Tokenized(ids, cut=sum(len(own) > limit for own in words))


def random_model(name: str) -> Any:
    """A randomly initialised RoBERTa with one of the `RANDOM_SHAPES`."""
    config = RobertaConfig(max_position_embeddings=514, type_vocab_size=1, **RANDOM_SHAPES[name])
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        return AutoModel.from_config(config)


def freeze(model: Any) -> Any:
    """Make a model a source of weights. Its pooler goes: we read the first token's state."""
    if hasattr(model, "pooler_activation"):  # ALBERT keeps its pooler in two attributes
        model.pooler_activation = None
    if hasattr(model, "pooler"):
        model.pooler = None
    return model.eval().requires_grad_(False)


def sharing_copy(module: nn.Module, own: Iterable[nn.Parameter] = ()) -> Any:
    """A copy that shares the memory of all weights but `own`. Moving it leaves `module` alone."""
    shared = set(module.parameters()) - set(own)
    return deepcopy(module, {id(weight): nn.Parameter(weight.data, False) for weight in shared})


@lru_cache(maxsize=1)
def load_pretrained(name: str) -> Pretrained:
    """Load an encoder by its Hugging Face name or folder, or by a name in `RANDOM_SHAPES`."""
    if name in RANDOM_SHAPES:
        return Pretrained(name, freeze(random_model(name)))
    model, tokenizer = load_checked(name)
    return Pretrained(name, freeze(model), tokenizer, revision_of(name))
