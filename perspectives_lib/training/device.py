"""The device and precision of a run, and what its record says of the machine."""

import os
import platform
import re
import shutil
import subprocess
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
    """The named device. "auto" is the first GPU, or the CPU if the machine has none."""
    found = available_devices()
    if name != "cpu" and found == ["cpu"] and (cards := nvidia_cards()):
        raise _unusable(cards[0], "its driver is too old for this torch, or this is a CPU build")
    kinds = [device.partition(":")[0] for device in found]
    check_choice("On this machine, device", name, dict.fromkeys(["auto", "cpu", *kinds, *found]))
    device = torch.device(found[0] if name in ("auto", "cuda") else name)
    if device.type == "cuda":
        _check_supported(device)
    return device


def nvidia_cards() -> list[str]:
    """The GPUs that the driver lists, unless the user has hidden them. torch is not asked."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return []
    line = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    listed = subprocess.run(line, capture_output=True, text=True, check=False)
    return listed.stdout.strip().splitlines() if listed.returncode == 0 else []


def _check_supported(device: torch.device) -> None:
    """With a new driver an old card looks available, and fails at its first operation."""
    card = torch.cuda.get_device_properties(device)
    built_for = [
        int(found) for found in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))
    ]
    if built_for and 10 * card.major + card.minor < min(built_for):
        raise _unusable(card.name, f"this torch needs compute capability {min(built_for) / 10}")


def _unusable(card: str, cause: str) -> InputError:
    return InputError(
        f"torch {torch.__version__} cannot use the {card}: {cause}. For an older card or driver, "
        "install torch's CUDA 12.6 build, as the guide's page on GPUs shows. To train on the CPU "
        "instead, pass --device cpu."
    )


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
