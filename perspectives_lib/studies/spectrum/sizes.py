"""How many weights the architectures have, on an encoder of roberta-base's shape."""

from functools import cache
from typing import Any

import pandas as pd

from perspectives_lib.models import Architecture
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.spectrum import grid

ANNOTATORS, OUTPUTS, BELOW_THE_TOP = 5, 4, 11


@cache
def _encoder() -> Any:
    """One that takes no memory."""
    import torch

    from perspectives_lib.models.encoders.pretrained import freeze, random_model

    with torch.device("meta"):
        return freeze(random_model("random:base"))


def trained_millions(architecture: Architecture, annotators: int, frozen: int) -> float:
    """The weights of one network that train above so many `frozen` layers."""
    import torch

    from perspectives_lib.models.encoders.halves import Halves

    halves = Halves(_encoder(), frozen)
    with torch.device("meta"):
        network = architecture.network.build(architecture, halves, annotators, OUTPUTS)
    return sum(weight.numel() for weight in network.parameters() if weight.requires_grad) / 1e6


def parameter_counts() -> pd.DataFrame:
    """Millions of weights for ValNov."""
    encoder, counts = _encoder().num_parameters() / 1e6, {}
    for row in (*grid.SPECTRUM.values(), grid.penalties()["λ=0.0 +shared"]):
        architecture = row.architecture
        networks = ANNOTATORS if architecture.model.alone else 1
        encoders = networks * architecture.network.encoders(architecture, ANNOTATORS)
        whole, top = (trained_millions(architecture, ANNOTATORS, at) for at in (0, BELOW_THE_TOP))
        counts[str(architecture)] = {
            "Encoders": encoders,
            "Encoder weights (M)": encoders * encoder,
            "Other weights (M)": networks * whole - encoders * encoder,
            "Trained in laptop (M)": networks * top,
        }
    return cells(pd.DataFrame(counts, dtype=object).T)
