"""Load a Hugging Face encoder, or refuse one that would train and give nonsense."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig
from transformers.utils import cached_file

from perspectives_lib.errors import InputError

REMEDY = "Pass --encoder with the Hugging Face name or the folder of an encoder such as BERT."


def load_checked(name: str) -> tuple[Any, Any]:
    """The model and its tokenizer."""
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
    return model, tokenizer


def revision_of(name: str) -> str:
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
