"""Pretrained text encoders. `halves` splits one into its frozen and its trained layers.

This file holds what is known of an encoder before it is loaded, and does not import torch.
"""

import hashlib
from collections import Counter
from functools import lru_cache
from pathlib import Path

from perspectives_lib.data import Annotations

ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
ENCODER_FILES = (".json", ".safetensors", ".bin", ".txt", ".model")
TEXTS_SAMPLED, CHARACTERS_READ = 200, 500
# In English corpora, about 1% of texts are taken for another language.
LEAST_FOREIGN = 0.05


@lru_cache(maxsize=4)
def foreign_language(data: Annotations) -> str | None:
    """The ISO 639 code of the commonest other language, if enough texts are not English."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = sorted(" ".join(parts)[:CHARACTERS_READ] for parts in data.texts)
    sample = texts[:: max(len(texts) // TEXTS_SAMPLED, 1)]
    likely = [code for code, chance in map(identifier.classify, sample) if chance > 0.5]
    foreign = Counter(code for code in likely if code not in ("en", "zxx"))  # zxx is no language.
    return foreign.most_common(1)[0][0] if foreign.total() > LEAST_FOREIGN * len(sample) else None


def folder_digest(encoder: str) -> str | None:
    """A hash of an encoder's weights, config and tokenizer, if it names a folder."""
    if not Path(encoder).is_dir():
        return None
    digest = hashlib.sha256()
    for path in sorted(Path(encoder).iterdir()):
        if path.suffix in ENCODER_FILES and path.is_file():
            status = path.stat()
            changed = max(status.st_mtime_ns, status.st_ctime_ns)
            digest.update(_file_digest(path.resolve(), status.st_size, changed))
    return digest.hexdigest()[:16]


@lru_cache(maxsize=64)
def _file_digest(path: Path, size: int, changed: int) -> bytes:
    """The size and the time of change only tell the cache when to read a file again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
