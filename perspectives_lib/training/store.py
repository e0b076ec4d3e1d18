"""A folder of run records."""

import logging
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import safetensors.numpy

from perspectives_lib.errors import InputError
from perspectives_lib.files import atomic
from perspectives_lib.models.model import Arrays
from perspectives_lib.training.record import NewerFormatError, Record
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

WEIGHTS_FORMAT = 1
# Several tables read the same runs.
_parsed = lru_cache(maxsize=512)(Record.from_bytes)


class Store:
    """Records at `root/runs/DATASET/KEY.json.gz`. Several sweeps may write to one store.

    The records of a store `beneath` it are read too, where this one has none. A run's weights, if
    they are kept, lie apart under `root/weights`.
    """

    def __init__(self, root: Path | str, *, beneath: Path | None = None) -> None:
        self.root = Path(root)
        self.roots = [self.root, *filter(None, [beneath])]

    def __iter__(self) -> Iterator[Record]:
        found = (path for root in self.roots[::-1] for path in root.glob("runs/*/*.json.gz"))
        return filter(None, map(self._read, sorted({p.name: p for p in found}.values())))

    def path(self, spec: RunSpec, root: Path | None = None) -> Path:
        """Where the record of a spec belongs."""
        return (root or self.root) / "runs" / spec.dataset / f"{spec.key}.json.gz"

    def get(self, spec: RunSpec) -> Record | None:
        """The record, if there is a whole one. Precision "auto" takes fp32 before bf16."""
        precisions = ("fp32", "bf16") if spec.precision == "auto" else (spec.precision,)
        paths = (self.path(replace(spec, precision=p), r) for p in precisions for r in self.roots)
        return next(filter(None, map(self._read, paths)), None)

    def put(self, record: Record) -> None:
        """Write a record whole, or not at all."""
        with atomic(self.path(record.spec)) as partial:
            partial.write_bytes(record.to_bytes())

    def _weights_path(self, spec: RunSpec) -> Path:
        return self.root / "weights" / f"{spec.key}.v{WEIGHTS_FORMAT}.safetensors"

    def put_weights(self, spec: RunSpec, arrays: Arrays) -> None:
        """Keep what a run has learnt."""
        with atomic(self._weights_path(spec)) as partial:
            partial.write_bytes(safetensors.numpy.save(arrays))

    def weights(self, spec: RunSpec) -> Arrays | None:
        """What a recorded run has learnt, if that is kept and whole."""
        try:
            return safetensors.numpy.load(self._weights_path(spec).read_bytes())
        except (FileNotFoundError, safetensors.SafetensorError):
            return None

    @staticmethod
    def _read(path: Path) -> Record | None:
        try:
            record = _parsed(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except NewerFormatError as error:
            raise NewerFormatError(
                f"{path} cannot be read: {error}. Upgrade perspectives."
            ) from None
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
            log.warning("%s is damaged (%s). Its run counts as missing.", path, error)
            return None
        if path.name != f"{record.spec.key}.json.gz":
            raise InputError(
                f"{path} holds another run than its name says: {record.spec}, whose key is "
                f"{record.spec.key}. Rename it or delete it."
            )
        return record
