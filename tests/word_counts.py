"""A model from outside the package that trains itself. The guide points to this file."""

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from perspectives_lib.models import ArrayModel

WORDS = HashingVectorizer(n_features=2**12)


class WordCounts(ArrayModel):
    """For one yes/no task: a logistic regression on words, for each annotator."""

    name = "WordCounts"

    def fit(self, data, context):
        words = WORDS.transform(" ".join(parts) for parts in data.texts)
        fits = [
            LogisticRegression(C=100).fit(words[own["item"]], own["label"])
            for _, own in data.codes().groupby("annotator")
        ]
        return {
            "weights": np.vstack([fit.coef_ for fit in fits]),
            "bias": np.hstack([fit.intercept_ for fit in fits]),
        }

    def logits(self, arrays, texts, annotators, context):
        words = WORDS.transform(" ".join(parts) for parts in texts).toarray()
        yes = (words * arrays["weights"][annotators]).sum(axis=1) + arrays["bias"][annotators]
        return np.column_stack([np.zeros(len(texts)), yes])
