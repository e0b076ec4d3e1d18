"""What encoders read: token ids, or the states that frozen layers give, cached on disk."""

import hashlib
import json
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from tqdm.auto import tqdm

from perspectives_lib.files import atomic, cache_folder
from perspectives_lib.models.devices import to_device
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.encoders.pretrained import Pretrained, Tokenized
from perspectives_lib.training.device import one_thread, usable_cores

log = logging.getLogger(__name__)

STATES_FORMAT = 1
TEXTS_PER_PASS = 8
MOST_PASSES_AT_ONCE = 8


class Tokens:
    """The token ids of all items."""

    def __init__(self, tokenized: Tokenized, device: torch.device) -> None:
        self.ids = [np.array(text, np.int64) for text in tokenized.ids]
        self.lengths = np.array([len(text) for text in self.ids])
        self.second_from, self.device = tokenized.second_from, device

    def read(self, items: np.ndarray) -> Packed:
        """A batch of items, on the device."""
        ids = to_device(np.concatenate([self.ids[item] for item in items]), self.device)
        second_from = None if self.second_from is None else self.second_from[items]
        return Packed(ids, self.lengths[items], second_from)

    def vocabulary(self, items: np.ndarray) -> torch.Tensor:
        """The ids that occur in some items."""
        return torch.as_tensor(np.unique(np.concatenate([self.ids[item] for item in items])))


class FrozenStates:
    """Each token's fp32 state above the frozen layers, computed once and without dropout.

    The file is named by a hash of the format, the encoder, the depth and the tokens. Batches are
    read from it one by one, so memory does not grow with the data.
    """

    def __init__(
        self,
        pretrained: Pretrained,
        halves: Halves,
        tokens: Tokens,
        progress: bool,
        folder: Path | None = None,
    ) -> None:
        self.tokens, self.width = tokens, halves.width
        self.offsets = np.r_[0, tokens.lengths.cumsum()] * self.width * 4
        folder = folder or cache_folder("states")
        self.path = folder / _file_name(pretrained, halves.frozen, tokens)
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
        workers = 1 if on_gpu else min(usable_cores(), MOST_PASSES_AT_ONCE)
        with one_thread(), ThreadPoolExecutor(workers, "", torch.set_num_threads, (1,)) as pool:
            results = pool.map(one_pass, passes)
            yield from tqdm(results, "frozen layers", len(passes), False, disable=not progress)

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


def encoder_inputs(
    pretrained: Pretrained,
    halves: Halves,
    tokens: Tokens,
    progress: bool,
    folder: Path | None = None,
) -> Tokens | FrozenStates:
    """What the upper half reads. States are kept in `folder`, by default in the cache."""
    return FrozenStates(pretrained, halves, tokens, progress, folder) if halves.cached else tokens


def _file_name(pretrained: Pretrained, frozen: int, tokens: Tokens) -> str:
    encoder = pretrained.digest or pretrained.name
    digest = hashlib.sha256(json.dumps([STATES_FORMAT, encoder, frozen]).encode())
    for part in (pretrained.sample(), tokens.lengths, *tokens.ids):
        digest.update(part.tobytes())
    if tokens.second_from is not None:
        digest.update(tokens.second_from.tobytes())
    return f"{digest.hexdigest()[:16]}.f32"
