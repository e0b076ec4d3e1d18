from perspectives_lib.metrics.annotators import variance_shares

__all__ = ["variance_shares"]
