"""The models, one a file. Importing them does not import torch."""

from perspectives_lib.models.architecture import ARCHITECTURES, Architecture
from perspectives_lib.models.baseline import predict_baseline
from perspectives_lib.models.majority import Majority
from perspectives_lib.models.model import ArrayModel, NetworkModel
from perspectives_lib.models.per_annotator import PerAnnotator
from perspectives_lib.models.registry import MODELS, register
from perspectives_lib.models.sep_heads import SepHeads
from perspectives_lib.models.sep_lora import SepLoRA
from perspectives_lib.models.sep_rec import SepREC
from perspectives_lib.models.sep_scale import OneScale, SepScale
from perspectives_lib.models.share_rec import ShareREC

# From sharing least to sharing most, which is how `compare` breaks a tie.
for _model in (PerAnnotator, SepREC, SepLoRA, ShareREC, SepHeads, SepScale, OneScale, Majority):
    register(_model())

__all__ = [
    "ARCHITECTURES",
    "MODELS",
    "Architecture",
    "ArrayModel",
    "NetworkModel",
    "predict_baseline",
    "register",
]
