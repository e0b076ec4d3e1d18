"""What a model that trains itself is given besides the data: its tasks and a frozen encoder."""

import hashlib
import json
import logging
from dataclasses import dataclass

import numpy as np

from perspectives_lib.files import atomic, cache_folder
from perspectives_lib.models.model import Texts
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

FEATURES_FORMAT = 1


@dataclass
class Context:
    """With `keep`, features are cached on disk. `texts_cut` counts the texts that were too long."""

    spec: RunSpec
    classes: dict[str, tuple[str, ...]]
    levels: dict[str, str]
    device: str = "auto"
    progress: bool = False
    keep: bool = True
    texts_cut: int = 0

    def features(self, texts: Texts) -> np.ndarray:
        """A row for each text, from the spec's encoder: see `encoders.features`."""
        import torch

        from perspectives_lib.models.encoders.features import text_features
        from perspectives_lib.models.encoders.pretrained import load_pretrained
        from perspectives_lib.training.device import choose_device

        spec, pretrained = self.spec, load_pretrained(self.spec.encoder)
        tokenized = pretrained.tokenize(texts, spec.max_length, pairs=spec.text_pairs)
        self.texts_cut += tokenized.cut
        half = spec.precision == "bf16"
        key = json.dumps(
            [pretrained.digest or pretrained.fingerprint, half, spec.text_pairs, tokenized.ids]
        )
        name = f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.v{FEATURES_FORMAT}.npy"
        path = cache_folder("features") / name if self.keep else None
        if path and path.exists():
            try:
                return np.load(path)
            except (ValueError, EOFError) as error:
                log.warning("%s is damaged (%s). Computing it again.", path, error)

        device = choose_device(self.device)
        with torch.autocast(device.type, torch.bfloat16, half):
            features = text_features(pretrained, tokenized, spec.text_pairs, device, self.progress)
        if path:
            with atomic(path) as partial, partial.open("wb") as file:
                np.save(file, features)
        return features
