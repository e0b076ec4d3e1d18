"""Run specs, their records, the store, and sweeps. torch is imported only once a run starts."""

from perspectives_lib.training.record import Record
from perspectives_lib.training.run import train
from perspectives_lib.training.spec import RunSpec
from perspectives_lib.training.store import Store
from perspectives_lib.training.sweep import Outcome, sweep

__all__ = ["Outcome", "Record", "RunSpec", "Store", "sweep", "train"]
