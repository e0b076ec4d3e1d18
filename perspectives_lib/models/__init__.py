"""The models. Importing them does not import torch."""

from perspectives_lib.models.architectures import (
    ARCHITECTURES,
    Majority,
    PerAnnotator,
    SepHeads,
    SepLoRA,
    SepREC,
    ShareREC,
)
from perspectives_lib.models.baseline import predict_baseline
from perspectives_lib.models.model import (
    MODELS,
    Architecture,
    ArrayModel,
    NetworkModel,
    find,
    register,
)
from perspectives_lib.models.sep_scale import OneScale, SepScale

# From sharing least to sharing most, which is how `compare` breaks a tie.
for _model in (PerAnnotator, SepREC, SepLoRA, ShareREC, SepHeads, SepScale, OneScale, Majority):
    register(_model())

__all__ = [
    "ARCHITECTURES",
    "MODELS",
    "Architecture",
    "ArrayModel",
    "NetworkModel",
    "find",
    "predict_baseline",
    "register",
]
