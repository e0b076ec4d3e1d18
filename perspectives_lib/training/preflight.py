"""What a worker checks before its first run, so that no night is spent on a doomed sweep."""

from collections.abc import Iterable

from perspectives_lib.files import cache_folder


def check_worker(device: str, precisions: Iterable[str], encoders: Iterable[str]) -> str:
    """Try the device, the cache and each encoder, and say what will be used."""
    import torch

    from perspectives_lib.models.encoders.pretrained import load_pretrained
    from perspectives_lib.training.device import choose_device, choose_precision, describe_hardware

    chosen = choose_device(device)
    square = torch.ones(8, 8, device=chosen)
    (square @ square).sum().item()
    used = dict.fromkeys(choose_precision(precision, chosen) for precision in precisions)
    for name in ("states", "checkpoints"):
        cache_folder(name)
    parts = [f"{chosen.type} ({describe_hardware(chosen)['name']})", " and ".join(used)]
    for name in encoders:
        parts.append(f"{name} (revision {load_pretrained(name).identity['encoder_revision']})")
    return ", ".join(parts)
