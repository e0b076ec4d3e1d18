"""Hugging Face encoders with their tokenizers, and random ones that need no download.

An encoder that would train and give nonsense is refused.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig, RobertaConfig
from transformers.utils import cached_file

from perspectives_lib.errors import InputError
from perspectives_lib.models.encoders import folder_digest
from perspectives_lib.models.encoders.packed import Tokens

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
REMEDY = "Pass --encoder with the Hugging Face name or the folder of an encoder such as BERT."


@dataclass(frozen=True)
class Pretrained:
    """A frozen model. Encoders copy the parts that they train, and share the rest.

    One from the hub has a `revision`, and one from a folder has the `digest` of its files.
    """

    name: str
    model: Any
    tokenizer: Any = None
    revision: str = "none"
    digest: str | None = None

    def sample(self) -> np.ndarray:
        """A few of each tensor's weights: a folder or a hub name may come to hold other ones."""
        return np.concatenate([weight.flatten()[:64] for weight in self.model.parameters()])

    @property
    def fingerprint(self) -> str:
        """A hash that tells whether an encoder's name still gives the same weights."""
        rounded = self.sample().round(4) + 0  # Adding zero turns -0.0 into 0.0.
        return hashlib.sha256(rounded.tobytes()).hexdigest()[:16]

    @property
    def separator(self) -> int:
        """The id of the token between two texts."""
        if self.tokenizer is None:
            return self._hashed([["</s>"]], 3).ids[0][1]
        return self.tokenizer.sep_token_id or self.tokenizer.eos_token_id

    def tokenize(
        self, texts: Sequence[Sequence[str]], max_length: int, *, pairs: bool = False
    ) -> Tokens:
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
        second_from = np.array([row.count(0) for row in types]) if any(map(any, types)) else None
        return Tokens(encoded["input_ids"], cut, second_from)

    def _hashed(self, texts: Sequence[Sequence[str]], max_length: int) -> Tokens:
        size, limit = self.model.config.vocab_size - 3, max_length - 2
        words = [" </s> ".join(parts).lower().split() for parts in texts]
        ids = [[0, *(3 + zlib.crc32(w.encode()) % size for w in row[:limit]), 2] for row in words]
        return Tokens(ids, cut=sum(len(row) > limit for row in words))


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


def sharing_copy(module: nn.Module, copied: Iterable[nn.Parameter] = ()) -> Any:
    """A copy that shares all weights but the `copied` ones. Moving it leaves `module` alone."""
    shared = set(module.parameters()) - set(copied)
    return deepcopy(module, {id(weight): nn.Parameter(weight.data, False) for weight in shared})


def load_pretrained(name: str) -> Pretrained:
    """Load an encoder by its Hugging Face name or folder, or by a name in `RANDOM_SHAPES`."""
    return _load(name, folder_digest(name))


@lru_cache(maxsize=1)
def _load(name: str, digest: str | None) -> Pretrained:
    if name in RANDOM_SHAPES:
        return Pretrained(name, freeze(random_model(name)))
    try:
        with _quietly(), torch.random.fork_rng(devices=[]):  # A missing pooler is drawn at random.
            config = _config(name)
            if getattr(config, "is_encoder_decoder", False):
                raise ValueError(f"It is an encoder-decoder ({config.model_type}).")
            model, found = AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True
            )
            tokenizer = AutoTokenizer.from_pretrained(name, config=config)
        _check_weights(found["missing_keys"])
        _check_tokenizer(tokenizer, config)
        _check_reads_ahead(model)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"The encoder {name!r} could not be loaded: {cause} {REMEDY}") from None
    return Pretrained(name, freeze(model), tokenizer, _revision(name), digest)


def _revision(name: str) -> str:
    """The hub's commit, which names the folder that a loaded encoder's files are cached in."""
    folder = Path(cached_file(name, "config.json", local_files_only=True) or "").parent
    return folder.name if folder.parent.name == "snapshots" else "none"


def _config(name: str) -> Any:
    """An older config, such as gbert's, names its model's class and not its type."""
    stated, _ = PreTrainedConfig.get_config_dict(name)
    classes = [getattr(transformers, one, None) for one in stated.get("architectures") or []]
    if "model_type" not in stated and classes and classes[0]:
        return classes[0].config_class.from_pretrained(name)
    return AutoConfig.from_pretrained(name)


def _check_weights(missing: list[str]) -> None:
    if lacking := sorted(key for key in missing if not key.startswith("pooler")):
        raise ValueError(
            f"Its file lacks {len(lacking)} of the model's tensors, such as {lacking[0]}, which "
            "would be left random."
        )


def _check_tokenizer(tokenizer: Any, config: Any) -> None:
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise ValueError("It has no tokenizer files. Save the tokenizer beside the model.")
    if tokenizer.vocab_size > getattr(config, "vocab_size", tokenizer.vocab_size):
        raise ValueError("Its tokenizer has more tokens than the model, so it is another model's.")


@torch.no_grad()
def _check_reads_ahead(model: Any) -> None:
    """A text is read at its first token, whose state must depend on the words after it."""
    ids = torch.tensor([[5, 6, 7, 8], [5, 9, 10, 11]])
    first, second = model(input_ids=ids).last_hidden_state[:, 0]
    if torch.allclose(first, second, rtol=1e-6, atol=1e-7):
        raise ValueError(
            f"It is a decoder ({model.config.model_type}), whose first token sees none of the text."
        )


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
