"""The models that can be fitted by name, and their default settings."""

from dataclasses import replace
from typing import Any

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.training import RunSpec

MODELS = {name: Architecture(name) for name in ARCHITECTURES}
MODELS["SepLoRA"] = Architecture("SepREC", adapter_rank=4)
# The paper's epochs, and the rates that the study chose on dev for training the top layer.
EPOCHS = {"PerAnnotator": 10, "SepREC": 12, "ShareREC": 14, "SepHeads": 7, "Majority": 10}
RATES = {"PerAnnotator": 3e-4, "SepREC": 3e-4, "ShareREC": 1e-4, "SepHeads": 3e-4, "Majority": 1e-4}
ENCODER = "FacebookAI/roberta-base"
PROFILES: dict[str, dict[str, Any]] = {
    "laptop": {"encoder": ENCODER, "trainable_layers": 1},
    "paper": {"encoder": ENCODER, "trainable_layers": None, "learning_rate": 1e-5},
    "smoke": {"encoder": "random:tiny", "trainable_layers": 1, "learning_rate": 5e-3},
}


def architecture_of(model: str | Architecture) -> Architecture:
    """An architecture, or the one with a name in `MODELS`."""
    if isinstance(model, Architecture):
        return model
    check_choice("A model", model, MODELS)
    return MODELS[model]


def run_specs(
    data: Annotations, model: str | Architecture, profile: str, **chosen: Any
) -> list[RunSpec]:
    """The runs that make one model: one, or for PerAnnotator one an annotator."""
    check_choice("profile", profile, PROFILES)
    architecture = architecture_of(model)
    settings: dict[str, Any] = {
        "epochs": EPOCHS[architecture.name],
        "learning_rate": RATES[architecture.name],
    }
    settings |= PROFILES["laptop" if architecture.adapter_rank and profile == "paper" else profile]
    settings |= {name: value for name, value in chosen.items() if value is not None}
    alone = architecture.name == "PerAnnotator"
    spec = RunSpec(
        dataset="own",
        checksum=data.checksum,
        architecture=architecture,
        annotator=data.annotators[0] if alone else None,
        **settings,
    )
    return [replace(spec, annotator=name) for name in data.annotators] if alone else [spec]
