"""Hugging Face encoders with their tokenizers, and random ones that need no download."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from torch import nn
from transformers import AutoModel, AutoTokenizer, RobertaConfig

from perspectives_lib.errors import InputError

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


@dataclass(frozen=True)
class Pretrained:
    """A frozen model. Encoders copy the parts that they train, and share the rest."""

    name: str
    model: Any
    tokenizer: Any = None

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
        """What a record says of the weights behind the name."""
        return {"encoder_fingerprint": self.fingerprint}

    def tokenize(self, texts: Sequence[Sequence[str]], max_length: int) -> list[list[int]]:
        """Token ids of each text, its parts joined by one separator token between spaces."""
        if self.tokenizer is None:
            size = self.model.config.vocab_size - 3
            words = (" </s> ".join(parts).lower().split()[: max_length - 2] for parts in texts)
            return [[0, *(3 + zlib.crc32(w.encode()) % size for w in text), 2] for text in words]
        separator = f" {self.tokenizer.sep_token or self.tokenizer.eos_token} "
        positions = getattr(self.model.config, "max_position_embeddings", max_length)
        limit = min(max_length, self.tokenizer.model_max_length, positions)
        joined = [separator.join(parts) for parts in texts]
        return self.tokenizer(joined, truncation=True, max_length=limit)["input_ids"]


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


@contextmanager
def _quietly() -> Iterator[None]:
    """Without this, `transformers` draws a bar and lists the unused pretraining head."""
    logging = transformers.logging
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()


@lru_cache(maxsize=1)
def load_pretrained(name: str) -> Pretrained:
    """Load an encoder by its Hugging Face name or folder, or by a name in `RANDOM_SHAPES`."""
    if name in RANDOM_SHAPES:
        return Pretrained(name, freeze(random_model(name)))
    try:
        with _quietly(), torch.random.fork_rng(devices=[]):  # A missing pooler is drawn at random.
            model = AutoModel.from_pretrained(name, dtype=torch.float32)
            return Pretrained(name, freeze(model), AutoTokenizer.from_pretrained(name))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name!r} could not be loaded: {str(error).splitlines()[0]} "
            "Pass --encoder with another Hugging Face name, or a folder that holds a model."
        ) from None
