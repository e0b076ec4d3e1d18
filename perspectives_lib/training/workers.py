"""Where runs happen: in this process, in local worker processes, or on a Dask cluster."""

import ctypes
import logging
import multiprocessing
import os
import platform
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from perspectives_lib.errors import InputError
from perspectives_lib.models import NetworkModel
from perspectives_lib.training.spec import RunSpec

log = logging.getLogger(__name__)

Call = Callable[[], Any]
LOOK_AGAIN_SECONDS = 1
BYTES_PER_WORKER = 4 * 10**9
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


class Workers:
    """Named workers, each of which does one call at a time. Here, the only one is this process."""

    def names(self) -> list[str]:
        """Those that are there now."""
        return ["this process"]

    def submit(self, name: str, call: Call) -> Future[Any]:
        """Start a call on a worker."""
        future: Future[Any] = Future()
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)
        return future

    def reset(self, name: str) -> None:
        """Make a worker fresh again after a failure, if it is ours."""


class Dispatcher:
    """Hands calls to workers, so that a bad worker costs itself and no call.

    A call that fails is tried on a second worker, and the first one waits for the result. If the
    call fails again, the fault is its own. If it succeeds, the first worker is `retired`.
    """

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

    def _retire(self, name: str, cause: BaseException) -> None:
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
        waiting = list(calls)
        running: dict[Future[Any], tuple[Any, str]] = {}
        # For each call that has failed once: where, and why.
        suspects: dict[Any, tuple[str, BaseException]] = {}
        while waiting or running:
            usable, busy = self._usable(), {name for _, name in running.values()}
            on_hold = {name for name, _ in suspects.values()}
            for name in sorted(set(usable) - busy, key=lambda name: (name in on_hold, name)):
                if name in on_hold and running:  # Unless all are, so that the sweep goes on.
                    break
                failed_here = [key for key, (worker, _) in suspects.items() if worker == name]
                if open_to_it := [k for k in waiting if k not in failed_here or len(usable) == 1]:
                    waiting.remove(key := open_to_it[0])
                    running[self.workers.submit(name, calls[key])] = key, name
            for future in wait(running, LOOK_AGAIN_SECONDS, FIRST_COMPLETED).done:
                key, name = running.pop(future)
                first_try, error = suspects.pop(key, None), future.exception()
                if error:
                    self.workers.reset(name)
                if error and not first_try and len(usable) > 1:
                    suspects[key] = name, error
                    waiting.insert(0, key)
                    continue
                if first_try and not error and len(self._usable()) > 1:
                    self._retire(*first_try)
                yield key, future


def keep_freed_memory() -> None:
    """Ask glibc to reuse freed blocks. By default each step's tensors fault their pages in anew.

    It cannot be undone, so only our own processes call it: the command line and the workers.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def _start_worker(threads: int, gpu: str | None) -> None:
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    import torch

    keep_freed_memory()
    torch.set_num_threads(threads)
    threading.Thread(target=_exit_with_driver, daemon=True).start()


def _exit_with_driver() -> None:
    driver = multiprocessing.parent_process()
    assert driver is not None
    driver.join()
    os._exit(1)


class LocalWorkers(Workers):
    """Worker processes, each with its share of the threads and, in turn, one of the `gpus`.

    Each worker is a pool of its own, so one that dies takes no other's run with it.
    """

    def __init__(self, jobs: int, *, threads: int, gpus: list[str]) -> None:
        self._setups: dict[str, Any] = {}
        for slot in range(jobs):
            gpu = gpus[slot % len(gpus)] if gpus else None
            name = f"worker {slot + 1}" + (f" (GPU {gpu})" if gpus else "")
            self._setups[name] = max(threads // jobs, 1), gpu
        self._pools: dict[str, ProcessPoolExecutor] = {}
        self._process_ids: dict[str, Future[int]] = {}
        self._latest: dict[str, Future[Any]] = {}

    def names(self) -> list[str]:
        return list(self._setups)

    def submit(self, name: str, call: Call) -> Future[Any]:
        if name not in self._pools:
            spawn = multiprocessing.get_context("spawn")
            self._pools[name] = ProcessPoolExecutor(1, spawn, _start_worker, self._setups[name])
            self._process_ids[name] = self._pools[name].submit(os.getpid)
        try:
            self._latest[name] = self._pools[name].submit(call)
        except BrokenProcessPool as error:  # It died while it was idle.
            self._latest[name] = Future()
            self._latest[name].set_exception(error)
        return self._latest[name]

    def reset(self, name: str) -> None:
        """End a worker's process. After a CUDA error, only a new one can use the GPU again."""
        if name not in self._pools:
            return
        if not self._latest[name].done():
            with suppress(psutil.NoSuchProcess, BrokenProcessPool):
                psutil.Process(self._process_ids[name].result()).kill()
        self._pools.pop(name).shutdown()


class DaskWorkers(Workers):
    """A cluster's workers as they come and go. Dask moves the run of one that dies."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def names(self) -> list[str]:
        return sorted(self._client.nthreads())

    def submit(self, name: str, call: Call) -> Future[Any]:
        place = {"workers": [name], "allow_other_workers": True}
        return self._client.get_executor(pure=False, **place).submit(call)


def _plan(specs: list[RunSpec], jobs: int | None, device: str) -> tuple[int, int, list[str]]:
    """How many local workers to start, the threads that they share, and the CUDA ids for them.

    Counting the GPUs claims no CUDA context.
    """
    import torch

    threads, named = torch.get_num_threads(), os.environ.get("CUDA_VISIBLE_DEVICES")
    count = torch.cuda.device_count() if device in ("auto", "cuda") else 0
    gpus = named.split(",")[:count] if named else [str(index) for index in range(count)]
    if jobs is None:
        jobs = len(gpus)
        on_cpu = device == "cpu" or (device == "auto" and not torch.backends.mps.is_available())
        if on_cpu and not gpus and all(spec.single_threaded for spec in specs):
            jobs = min(threads, psutil.virtual_memory().available // BYTES_PER_WORKER)
        # Other models share their features, and fit sooner than a worker starts.
        jobs = min(jobs, sum(isinstance(spec.architecture.model, NetworkModel) for spec in specs))
    return max(min(jobs, len(specs)), 1), threads, gpus


@contextmanager
def open_workers(
    specs: list[RunSpec], jobs: int | None, scheduler: str | None, device: str
) -> Iterator[Workers]:
    """The workers for a sweep."""
    if scheduler:
        with _connect(scheduler) as client:
            yield DaskWorkers(client)
        return
    jobs, threads, gpus = _plan(specs, jobs, device)
    if jobs == 1:
        yield Workers()
        return
    workers = LocalWorkers(jobs, threads=threads, gpus=gpus)
    try:
        yield workers
    finally:
        for name in workers.names():
            workers.reset(name)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In the clone, run: pip install ".[dask]"'
        ) from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
