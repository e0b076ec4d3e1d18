"""What models read: token ids, the states of frozen layers, or a frozen encoder's features.

States and features are cached on disk.
"""

import hashlib
import json
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import joblib
import numpy as np
import torch
from filelock import FileLock

from perspectives_lib.errors import check_count
from perspectives_lib.files import atomic, cache_folder
from perspectives_lib.models.devices import to_device
from perspectives_lib.models.encoders.features import text_features
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed, Tokens
from perspectives_lib.models.encoders.pretrained import Pretrained, load_pretrained
from perspectives_lib.models.model import Texts
from perspectives_lib.progress import bar
from perspectives_lib.training import device as devices
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

STATES_FORMAT = 1
TEXTS_PER_PASS = 8
MOST_PASSES_AT_ONCE = 8

FEATURES_FORMAT = 1


class FrozenStates:
    """Each token's fp32 state above the frozen layers, computed once and without dropout.

    Batches are read from the file one by one, so memory does not grow with the data.
    """

    def __init__(self, path: Path, halves: Halves, tokens: Tokens, progress: bool) -> None:
        self.path, self.tokens, self.width = path, tokens, halves.width
        self.offsets = np.r_[0, tokens.lengths.cumsum()] * self.width * 4
        with FileLock(self.path.with_suffix(".lock")):  # One worker computes; the others wait.
            if self.path.exists() and self.path.stat().st_size != self.offsets[-1]:
                log.warning("%s is damaged (wrong size). Computing it again.", self.path)
                self.path.unlink()
            if not self.path.exists():
                with atomic(self.path) as partial, partial.open("wb") as file:
                    for states in self._compute(halves, progress):
                        file.write(states.tobytes())

    def _compute(self, halves: Halves, progress: bool) -> Iterator[np.ndarray]:
        lower = halves.lower().to(self.tokens.device)
        on_gpu = self.tokens.device.type != "cpu"

        def one_pass(items: np.ndarray) -> np.ndarray:
            return lower(self.tokens.read(items)).cpu().numpy()

        count = len(self.tokens.ids)
        passes = np.split(np.arange(count), range(TEXTS_PER_PASS, count, TEXTS_PER_PASS))
        # Passes run side by side on one thread each, so the states do not depend on the cores.
        workers = 1 if on_gpu else min(joblib.cpu_count(), MOST_PASSES_AT_ONCE)
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
        with devices.one_thread(), pool:
            results = pool.map(one_pass, passes)
            yield from bar(results, "frozen layers", progress, len(passes))

    def read(self, items: np.ndarray) -> Packed:
        """A batch of items, on the device."""
        lengths = self.tokens.lengths[items]
        states = torch.empty(int(lengths.sum()), self.width)
        with self.path.open("rb") as file:
            for item, text in zip(items, states.split(lengths.tolist()), strict=True):
                file.seek(self.offsets[item])
                if file.readinto(text.numpy().data) != text.nbytes:
                    raise OSError(f"{self.path} was cut short during the run.")
        return Packed(to_device(states, self.tokens.device), lengths)


@dataclass
class RunContext:
    """How a spec's model reads texts. It is also the `Context` of a model that trains itself.

    With `keep`, features are cached on disk. `texts_cut` counts the texts that were too long.
    """

    spec: RunSpec
    classes: dict[str, tuple[str, ...]]
    levels: dict[str, str]
    device: torch.device
    progress: bool = False
    keep: bool = True
    texts_cut: int = 0

    def __post_init__(self) -> None:
        precision = devices.choose_precision(self.spec.precision, self.device)
        self.spec = replace(self.spec, precision=precision)

    @cached_property
    def pretrained(self) -> Pretrained:
        return load_pretrained(self.spec.encoder)

    def tokens(self, texts: Texts) -> Tokens:
        """Some texts, as the spec's encoder reads them."""
        tokens = self.pretrained.tokenize(texts, self.spec.max_length, pairs=self.spec.text_pairs)
        self.texts_cut += tokens.cut
        return replace(tokens, device=self.device)

    def halves(self, vocabulary: torch.Tensor | None = None) -> Halves:
        """The encoder, split below the layers that train. With all, the embeddings train too."""
        depth, trained = self.pretrained.model.config.num_hidden_layers, self.spec.trainable_layers
        check_count("trainable_layers", trained or 0, least=0, most=depth)
        return Halves(self.pretrained.model, 0 if trained is None else depth - trained, vocabulary)

    def inputs(self, tokens: Tokens, folder: str = "") -> Tokens | FrozenStates:
        """What the upper half reads. States are kept in `folder`, by default in the cache."""
        halves, encoder = self.halves(), self.pretrained.digest or self.pretrained.name
        if not halves.cached:
            return tokens
        digest = hashlib.sha256(json.dumps([STATES_FORMAT, encoder, halves.frozen]).encode())
        for part in (self.pretrained.sample(), tokens.lengths, *map(np.array, tokens.ids)):
            digest.update(part.tobytes())
        if tokens.second_from is not None:
            digest.update(tokens.second_from.tobytes())
        path = Path(folder or cache_folder("states"), f"{digest.hexdigest()[:16]}.f32")
        return FrozenStates(path, halves, tokens, self.progress)

    def describe(self, record: Record) -> None:
        """Add to a run's record where it ran, and with which encoder."""
        record.hardware = devices.describe_hardware(self.device)
        record.packages = devices.package_versions()
        if self.spec.architecture.model.uses_encoder:
            record.packages["encoder_revision"] = self.pretrained.revision
            record.packages["encoder_fingerprint"] = self.pretrained.fingerprint
        if self.texts_cut:
            record.measures["texts_cut"] = self.texts_cut

    def features(self, texts: Texts) -> np.ndarray:
        """A row for each text, from the spec's encoder: see `encoders.features`."""
        spec, pretrained = self.spec, self.pretrained
        tokens, in_bf16 = self.tokens(texts), spec.precision == "bf16"

        def compute() -> np.ndarray:
            with torch.autocast(tokens.device.type, torch.bfloat16, in_bf16):
                return text_features(pretrained, tokens, spec.text_pairs, self.progress)

        if not self.keep:
            return compute()
        encoder = pretrained.digest or pretrained.fingerprint
        key = json.dumps([encoder, in_bf16, spec.text_pairs, tokens.ids])
        name = f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.v{FEATURES_FORMAT}.npy"
        path = cache_folder("features") / name
        with FileLock(path.with_suffix(".lock")):  # One worker computes; the others wait.
            if path.exists():
                try:
                    return np.load(path)
                except (ValueError, EOFError) as error:
                    log.warning("%s is damaged (%s). Computing it again.", path, error)
            features = compute()
            with atomic(path) as partial, partial.open("wb") as file:
                np.save(file, features)
        return features
