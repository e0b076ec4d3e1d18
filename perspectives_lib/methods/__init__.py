"""Both papers' methods on anyone's annotations. Importing this does not import torch."""

from perspectives_lib.estimator.classifier import PerspectiveClassifier
from perspectives_lib.estimator.predicting import predict
from perspectives_lib.reports.auditing import Audit, audit
from perspectives_lib.reports.comparing import compare
from perspectives_lib.reports.comparison import Comparison
from perspectives_lib.reports.transferring import Transfer, transfer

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
