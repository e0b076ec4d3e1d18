"""Scores, agreement, group tests and intervals, for any `Annotations`. None of it needs torch."""

from perspectives_lib.metrics.agreement import pairwise_agreement
from perspectives_lib.metrics.annotators import competence, variance_shares
from perspectives_lib.metrics.consensus import dawid_skene, mace
from perspectives_lib.metrics.group_tests import (
    adjust_p,
    chi_square,
    clustered_test,
    interaction_test,
)
from perspectives_lib.metrics.lewidi import error_rate, lewidi_interval, soft_label_distances
from perspectives_lib.metrics.rates import label_rates, mediation, rate_differences
from perspectives_lib.metrics.reliability import fleiss_kappa, krippendorff_alpha
from perspectives_lib.metrics.scores import Scores, f1_interval, score

__all__ = [
    "Scores",
    "adjust_p",
    "chi_square",
    "clustered_test",
    "competence",
    "dawid_skene",
    "error_rate",
    "f1_interval",
    "fleiss_kappa",
    "interaction_test",
    "krippendorff_alpha",
    "label_rates",
    "lewidi_interval",
    "mace",
    "mediation",
    "pairwise_agreement",
    "rate_differences",
    "score",
    "soft_label_distances",
    "variance_shares",
]
