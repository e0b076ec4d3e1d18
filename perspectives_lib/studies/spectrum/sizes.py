"""The size of each architecture, counted on the models themselves."""

from typing import Any

import pandas as pd

from perspectives_lib.models import Architecture
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.extensions import ADAPTERS
from perspectives_lib.studies.spectrum.grid import PENALTIES, SPECTRUM

ANNOTATORS, OUTPUTS, BELOW_THE_TOP = 5, 4, 11


def _encoder() -> Any:
    """One of roberta-base's shape that takes no memory."""
    import torch

    from perspectives_lib.models.encoders.pretrained import freeze, random_model

    with torch.device("meta"):
        return freeze(random_model("random:base"))


def _weights(architecture: Architecture, encoder: Any, annotators: int, frozen: int) -> list[Any]:
    import torch

    from perspectives_lib.models.encoders.halves import Halves

    halves = Halves(encoder, frozen)
    with torch.device("meta"):
        network = architecture.network.build(architecture, halves, annotators, OUTPUTS)
    return list(network.parameters())


def _millions(weights: Any) -> float:
    return sum(weight.numel() for weight in weights) / 1e6


def parameter_counts(options: Options) -> pd.DataFrame:
    """Millions of weights for ValNov."""
    encoder, counts = _encoder(), {}
    for row in (*SPECTRUM.values(), PENALTIES["λ=0.0 +shared"]):
        architecture = row.architecture
        networks = ANNOTATORS if architecture.model.alone else 1
        encoders = networks * architecture.encoders(ANNOTATORS)
        in_encoders = encoders * _millions(encoder.parameters())
        whole = networks * _millions(_weights(architecture, encoder, ANNOTATORS, 0))
        top = networks * _millions(_weights(architecture, encoder, ANNOTATORS, BELOW_THE_TOP))
        counts[str(architecture)] = {
            "Encoders": encoders,
            "Encoder weights (M)": in_encoders,
            "Other weights (M)": whole - in_encoders,
            "Trained in laptop (M)": top,
        }
    return cells(pd.DataFrame(counts, dtype=object).T)


def training_memory(options: Options) -> pd.DataFrame:
    """What the top layer's trained weights take, with their gradients and Adam's moments."""
    from perspectives_lib.training.memory import BYTES_PER_TRAINED_WEIGHT

    encoder = _encoder()
    sizes: dict[int, dict[str, float]] = {5: {}, 50: {}, 500: {}}
    for count, by_model in sizes.items():
        for name, row in ADAPTERS.items():
            weights = _weights(row.architecture, encoder, count, BELOW_THE_TOP)
            trained = sum(weight.numel() for weight in weights if weight.requires_grad)
            by_model[name] = trained * BYTES_PER_TRAINED_WEIGHT / 1e9
    return cells(pd.DataFrame(sizes))
