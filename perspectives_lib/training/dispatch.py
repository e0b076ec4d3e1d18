"""Hand calls to workers, so that a bad worker costs itself and no call.

A call that fails is tried on a second worker, and the first one waits for the result. If the call
fails again, the fault is its own. If it succeeds, the first worker is retired.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

log = logging.getLogger(__name__)

Call = Callable[[], Any]
LOOK_AGAIN_SECONDS = 1


class Workers(Protocol):
    """Named workers, each of which does one call at a time."""

    def names(self) -> list[str]:
        """Those that are there now."""

    def submit(self, name: str, call: Call) -> Future[Any]:
        """Start a call on a worker."""

    def reset(self, name: str) -> None:
        """Make a worker fresh again after a failure."""


class Dispatcher:
    """`retired` names the workers that get no more calls."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.retired: set[str] = set()

    def _usable(self) -> list[str]:
        """At least one worker. A cluster's may still be waiting in its queue."""
        names, waited = self.workers.names(), False
        while not (usable := [name for name in names if name not in self.retired]):
            if not waited:
                log.warning("Waiting for a worker.")
            time.sleep(LOOK_AGAIN_SECONDS)
            names, waited = self.workers.names(), True
        return usable

    def _retire(self, name: str, cause: BaseException | None) -> None:
        self.retired.add(name)
        log.warning("Retired %s, which failed where another worker did not: %s", name, cause)

    def on_each(self, call: Call) -> dict[str, Any]:
        """Each worker's result. Those that fail are retired; if all do, the cause is raised."""
        futures = {name: self.workers.submit(name, call) for name in self._usable()}
        failed = {name: error for name, one in futures.items() if (error := one.exception())}
        if len(failed) == len(futures):
            raise next(iter(failed.values()))
        for name, error in failed.items():
            self.workers.reset(name)
            self._retire(name, error)
        return {name: one.result() for name, one in futures.items() if name not in failed}

    def results(self, calls: Mapping[Any, Call]) -> Iterator[tuple[Any, Future[Any]]]:
        """Each call's key and its finished future, once it has succeeded or finally failed."""
        fresh = list(calls)
        running: dict[Future[Any], tuple[Any, str]] = {}
        # For each call that has failed once: where, and its future.
        suspects: dict[Any, tuple[str, Future[Any]]] = {}
        while fresh or running or suspects:
            in_doubt = {name for name, _ in suspects.values()}
            for name in sorted(self._usable(), key=in_doubt.__contains__):
                if (key := _next_call(name, fresh, running, suspects)) is not None:
                    running[self.workers.submit(name, calls[key])] = key, name
            for future in wait(running, LOOK_AGAIN_SECONDS, FIRST_COMPLETED).done:
                key, name = running.pop(future)
                first_try = suspects.pop(key, None)
                if future.exception():
                    self.workers.reset(name)
                    if not first_try:
                        suspects[key] = name, future
                        continue
                elif first_try and len(self._usable()) > 1:
                    self._retire(first_try[0], first_try[1].exception())
                yield key, future
            trying = {key for key, _ in running.values()}
            for key, (name, future) in list(suspects.items()):
                if key not in trying and self._usable() == [name]:  # No one can try it again.
                    del suspects[key]
                    yield key, future


def _next_call(
    name: str,
    fresh: list[Any],
    running: Mapping[Future[Any], tuple[Any, str]],
    suspects: Mapping[Any, tuple[str, Future[Any]]],
) -> Any:
    """For an idle worker: another's failed call, or else a fresh one if it is not in doubt."""
    if any(name == worker for _, worker in running.values()):
        return None
    trying = {key for key, _ in running.values()}
    in_doubt = {worker for worker, _ in suspects.values()}
    others = [key for key, (worker, _) in suspects.items() if worker != name and key not in trying]
    if name in in_doubt:  # Only when all are, so that the sweep goes on.
        return others[0] if others and not running else None
    if others:
        return others[0]
    return fresh.pop(0) if fresh else None
