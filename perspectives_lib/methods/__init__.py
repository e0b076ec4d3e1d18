"""Both papers' methods on anyone's annotations. Importing this does not import torch."""

from perspectives_lib.methods.auditing import Audit, audit
from perspectives_lib.methods.comparing.compare import compare
from perspectives_lib.methods.comparing.comparison import Comparison
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.estimator.predicting import predict
from perspectives_lib.methods.transferring import Transfer, transfer

__all__ = [
    "Audit",
    "Comparison",
    "PerspectiveClassifier",
    "Transfer",
    "audit",
    "compare",
    "predict",
    "transfer",
]
