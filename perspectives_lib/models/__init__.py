"""The models. Importing them does not import torch."""

from perspectives_lib.models.architectures import (
    ARCHITECTURES,
    Majority,
    PerAnnotator,
    SepHeads,
    SepLoRA,
    SepREC,
    SepToken,
    ShareREC,
)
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
_AWARE = (PerAnnotator, SepREC, SepLoRA, ShareREC, SepHeads, SepToken, SepScale)
for _model in (*_AWARE, OneScale, Majority):
    register(_model())

__all__ = [
    "ARCHITECTURES",
    "MODELS",
    "Architecture",
    "ArrayModel",
    "NetworkModel",
    "find",
    "register",
]
