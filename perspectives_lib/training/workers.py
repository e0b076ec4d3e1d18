"""Where runs happen: in this process, in local worker processes, or on a Dask cluster."""

import ctypes
import multiprocessing
import os
import platform
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

import psutil

from perspectives_lib.errors import InputError
from perspectives_lib.training.spec import RunSpec

BYTES_PER_WORKER = 4 * 10**9
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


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


class LocalWorkers(Executor):
    """Worker processes, each with its share of the threads and, in turn, one of the `gpus`.

    Each worker is a pool of its own, so one that dies fails its run alone and is replaced.
    """

    def __init__(self, jobs: int, *, threads: int, gpus: list[str]) -> None:
        self._setups = [
            (max(threads // jobs, 1), gpus[slot % len(gpus)] if gpus else None)
            for slot in range(jobs)
        ]
        self._pools = [self._new_pool(slot) for slot in range(jobs)]
        self._waiters = ThreadPoolExecutor(jobs)
        self._idle: SimpleQueue[int] = SimpleQueue()
        for slot in range(jobs):
            self._idle.put(slot)

    def _new_pool(self, slot: int) -> ProcessPoolExecutor:
        spawn = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(1, spawn, _start_worker, self._setups[slot])

    def _call(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        slot = self._idle.get()
        try:
            return self._pools[slot].submit(fn, *args, **kwargs).result()
        except BrokenProcessPool:
            self._pools[slot] = self._new_pool(slot)
            raise RuntimeError("Its worker died, perhaps for lack of memory.") from None
        finally:
            self._idle.put(slot)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._waiters.submit(self._call, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._waiters.shutdown(wait, cancel_futures=cancel_futures)
        for pool in self._pools:
            pool.shutdown(wait)


def _visible_gpus(device: str) -> list[str]:
    """The CUDA ids that workers may be pinned to."""
    import torch

    if device not in ("auto", "cuda"):
        return []
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    count = torch.cuda.device_count()
    return named.split(",")[:count] if named else [str(index) for index in range(count)]


@contextmanager
def open_executor(
    specs: list[RunSpec], jobs: int | None, scheduler: str | None, device: str
) -> Iterator[Executor | None]:
    """The executor for a sweep, or None for this process."""
    if scheduler:
        with _connect(scheduler) as client:
            yield client.get_executor(pure=False)
        return
    import torch

    from perspectives_lib.training.device import choose_device

    on_cpu, gpus = choose_device(device).type == "cpu", _visible_gpus(device)
    if jobs is None and on_cpu and all(spec.single_threaded for spec in specs):
        jobs = min(torch.get_num_threads(), psutil.virtual_memory().available // BYTES_PER_WORKER)
    jobs = min(jobs or len(gpus) or 1, len(specs))
    if jobs == 1:
        yield None
        return
    workers = LocalWorkers(jobs, threads=torch.get_num_threads(), gpus=gpus)
    try:
        yield workers
    finally:
        workers.shutdown(cancel_futures=True)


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
