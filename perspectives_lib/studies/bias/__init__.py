"""Thorn Jakobsen et al. 2022: annotator bias under four guidelines."""
