"""A scikit-learn estimator of each annotator's label, with saving, loading and juries."""
