"""The architectures. `Architecture` describes one; `models.networks` builds it with torch."""

from perspectives_lib.models.architecture import ARCHITECTURES, Architecture
from perspectives_lib.models.baseline import predict_baseline

__all__ = ["ARCHITECTURES", "Architecture", "predict_baseline"]
