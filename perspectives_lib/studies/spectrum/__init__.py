"""Heinisch et al. 2023: five architectures for predicting each annotator."""
