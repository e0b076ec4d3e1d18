"""Both papers' methods on anyone's annotations. Importing this does not import torch."""

from perspectives_lib.methods.auditing import Audit, audit
from perspectives_lib.methods.classifier import PerspectiveClassifier
from perspectives_lib.methods.comparing import Comparison, compare
from perspectives_lib.methods.predicting import predict

__all__ = ["Audit", "Comparison", "PerspectiveClassifier", "audit", "compare", "predict"]
