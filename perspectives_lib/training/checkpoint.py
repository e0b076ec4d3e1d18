"""The state of an unfinished run after its last whole epoch."""

import json
import logging
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from perspectives_lib.files import atomic, cache_folder
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

FORMAT = 1
MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Checkpoint:
    """Trained weights and Adam's state. Each epoch is seeded anew, so no random state is kept."""

    def __init__(self, spec: RunSpec, optimizer: torch.optim.Optimizer) -> None:
        self.path = cache_folder("checkpoints") / f"{spec.key}.v{FORMAT}.safetensors"
        self.optimizer = optimizer
        self.weights = optimizer.param_groups[0]["params"]

    def save(self, curve: list[dict[str, Any]], seconds: float) -> None:
        """Keep the state. If the disk refuses it, warn: the run itself can still finish."""
        tensors = {}
        for index, weight in enumerate(self.weights):
            tensors[f"{index}.weight"] = weight.detach()
            tensors |= {f"{index}.{name}": self.optimizer.state[weight][name] for name in MOMENTS}
        try:
            with atomic(self.path) as partial:
                save_file(tensors, partial, {"progress": json.dumps([curve, seconds])})
        except (OSError, SafetensorError) as error:
            log.warning("%s was not written (%s). Training goes on without it.", self.path, error)

    def restore(self) -> tuple[list[dict[str, Any]], float]:
        """Load the state, if there is one, and return the curve and the seconds spent so far."""
        try:
            opened = safe_open(self.path, "pt")
        except FileNotFoundError:
            return [], 0.0
        except SafetensorError as error:
            log.warning("%s is damaged (%s). The run starts again.", self.path, error)
            return [], 0.0
        with opened as file:
            for index, weight in enumerate(self.weights):
                weight.data.copy_(file.get_tensor(f"{index}.weight"))
                self.optimizer.state[weight] = {
                    name: file.get_tensor(f"{index}.{name}").to(weight.device, copy=True)
                    for name in MOMENTS
                }
            curve, seconds = json.loads(file.metadata()["progress"])
        log.info("Resuming after epoch %d from %s.", len(curve), self.path)
        return curve, seconds

    def remove(self) -> None:
        """Delete the checkpoint, and any half-written one that a killed process left."""
        for path in self.path.parent.glob(f"{self.path.name}*"):
            path.unlink(missing_ok=True)
