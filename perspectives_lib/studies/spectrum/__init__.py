"""Heinisch et al. 2023. `PAPER_DATA` is its two data sets, for an `Experiment`."""

from perspectives_lib.studies.spectrum.datasets import CONCRETENESS, PAPER_DATA, VALNOV

__all__ = ["CONCRETENESS", "PAPER_DATA", "VALNOV"]
