from perspectives_lib.metrics.annotators import competence

__all__ = ["competence"]
