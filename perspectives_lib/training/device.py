"""The device and precision of a run, and what its record says of the machine."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from typing import Any

import torch

from perspectives_lib.errors import InputError, check_choice


def available_devices() -> list[str]:
    """Every GPU, or else the CPU."""
    if torch.cuda.is_available():
        return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return ["mps"] if torch.backends.mps.is_available() else ["cpu"]


def choose_device(name: str = "auto") -> torch.device:
    """The named device. "auto" is the first GPU, or else the CPU."""
    found = available_devices()
    kinds = [device.partition(":")[0] for device in found]
    check_choice("On this machine, device", name, dict.fromkeys(["auto", "cpu", *kinds, *found]))
    return torch.device(found[0] if name in ("auto", "cuda") else name)


@contextmanager
def borrowed(device: torch.device) -> Iterator[None]:
    """Use a device and the random generators, and leave them as the caller had them."""
    current = torch.cuda.device(device) if device.type == "cuda" else nullcontext()
    gpus = [] if device.type == "cpu" else [device]
    with current, torch.random.fork_rng(gpus, device_type=device.type):
        yield


def seed_torch(seed: int, device: torch.device) -> None:
    """Seed the CPU's generator and the device's. `torch.manual_seed` would seed every GPU's."""
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.get_device_module(device).manual_seed(seed)


def choose_precision(precision: str, device: torch.device) -> str:
    """Resolve "auto": bf16 on a GPU that has it, and else fp32."""
    has_bf16 = True
    if device.type == "cuda":
        has_bf16 = torch.cuda.get_device_properties(device).major >= 8
    elif device.type == "mps":
        has_bf16 = torch.backends.mps.is_macos_or_newer(14, 0)
    if precision == "auto":
        return "bf16" if has_bf16 and device.type != "cpu" else "fp32"
    if precision == "bf16" and not has_bf16:
        raise InputError(f"{device} does not support bf16. Pass --precision fp32.")
    return precision


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_thread() -> Iterator[None]:
    """Compute on one CPU thread. The thread count changes the order in which sums are rounded."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def describe_hardware(device: torch.device) -> dict[str, Any]:
    """The kind of machine. It holds no host name or path."""
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else platform.machine()
    if device.type == "cpu":
        name += f" {torch.backends.cpu.get_cpu_capability()}"
    return {"device": device.type, "name": name, "threads": torch.get_num_threads()}


def package_versions() -> dict[str, str]:
    """The versions that bear on a result."""
    names = ("perspectives", "torch", "transformers", "numpy")
    return {"python": platform.python_version()} | {name: version(name) for name in names}
