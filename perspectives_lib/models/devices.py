"""What keeps a GPU busy: copies that do not wait for it, and attention that does not recompile."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

WITHOUT_CUDNN = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def to_device(values: np.ndarray | Tensor, device: torch.device) -> Tensor:
    """Host values on a device. From pinned memory, the copy joins the GPU's queue and returns."""
    tensor = torch.as_tensor(values)
    if device.type == "mps":  # It has no pinned memory, so the source could be freed too soon.
        return tensor.to(device)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def any_shape_attention(x: Tensor) -> AbstractContextManager[object]:
    """Keep attention on `x`'s device away from cuDNN, which compiles anew for each padded shape."""
    return nullcontext() if x.is_cpu else sdpa_kernel(WITHOUT_CUDNN)
