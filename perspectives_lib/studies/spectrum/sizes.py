"""The size of each architecture, counted on the models themselves."""

from itertools import product

import pandas as pd

from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum.extensions import ADAPTERS
from perspectives_lib.studies.spectrum.grid import PENALTIES, SPECTRUM


def parameter_counts(options: Options) -> pd.DataFrame:
    """Millions of weights for ValNov, with encoders of roberta-base's shape that take no memory."""
    import torch

    from perspectives_lib.models.networks import build_network
    from perspectives_lib.models.pretrained import freeze, random_model

    def millions(module: torch.nn.Module) -> float:
        return sum(weight.numel() for weight in module.parameters()) / 1e6

    counts = {}
    with torch.device("meta"):
        model = freeze(random_model("random:base"))
        for row in (*SPECTRUM.values(), PENALTIES["λ=0.0 +shared"]):
            architecture = row.architecture
            models = 5 if architecture.name == "PerAnnotator" else 1
            whole, top = (
                models
                * millions(build_network(architecture, model, annotators=5, outputs=4, frozen=n))
                for n in (0, 11)
            )
            encoders = models * architecture.encoders(5)
            counts[str(architecture)] = {
                "Encoders": encoders,
                "Encoder weights (M)": encoders * millions(model),
                "Other weights (M)": whole - encoders * millions(model),
                "Trained in laptop (M)": top,
            }
    return cells(pd.DataFrame(counts, dtype=object).T)


def training_memory(options: Options) -> pd.DataFrame:
    """What the top layer's trained weights take, with their gradients and Adam's moments."""
    import torch

    from perspectives_lib.models.networks import build_network
    from perspectives_lib.models.pretrained import freeze, random_model
    from perspectives_lib.training.memory import BYTES_PER_TRAINED_WEIGHT

    sizes: dict[int, dict[str, float]] = {5: {}, 50: {}, 500: {}}
    with torch.device("meta"):
        model = freeze(random_model("random:base"))
        for count, (name, row) in product(sizes, ADAPTERS.items()):
            network = build_network(row.architecture, model, annotators=count, outputs=4, frozen=11)
            trained = sum(w.numel() for w in network.parameters() if w.requires_grad)
            sizes[count][name] = trained * BYTES_PER_TRAINED_WEIGHT / 1e9
    return cells(pd.DataFrame(sizes))
