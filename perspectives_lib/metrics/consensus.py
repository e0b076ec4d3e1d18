"""Each item's true class, on the assumption that it has one. Each pass is linear in the labels."""

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.coded import Coded

DAWID_SKENE_STEPS, MACE_STEPS = 100, 50
TOLERANCE = 1e-5
LEAST = 1e-10
# MACE's priors: on how often someone guesses, and on what they then say.
GUESSING_PRIOR, STRATEGY_PRIOR = 0.5, 10


def _normalised(logits: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row as probabilities, in place; and the sum of the rows' log totals."""
    top = logits.max(axis=1, keepdims=True)
    logits -= top
    np.maximum(logits, -50, out=logits)  # Smaller probabilities are slow to compute with.
    total = np.exp(logits, out=logits).sum(axis=1, keepdims=True)
    logits /= total
    return logits, float((top + np.log(total)).sum(dtype=float))


def dawid_skene(annotations: Annotations | Coded) -> np.ndarray:
    """`(items, classes)` probabilities, by Dawid and Skene's EM. Items are in order of appearance.

    Each annotator has a confusion matrix. It starts from the shares of the votes.
    """
    from scipy.sparse import csr_array

    coded = Coded.of(annotations)
    size, classes = len(coded.label), len(coded.classes)
    answers, answer = np.unique(coded.annotator * classes + coded.label, return_inverse=True)
    owner = answers // classes
    gave = csr_array((np.ones(size, np.float32), (coded.item, answer)))
    owns = csr_array((np.ones(len(owner), np.float32), (owner, np.arange(len(owner)))))

    truth = (coded.votes / coded.votes.sum(axis=1)[:, None]).astype(np.float32).toarray()
    fit = -np.inf
    for _ in range(DAWID_SKENE_STEPS):
        confusion = (gave.T @ truth).clip(min=LEAST)
        confusion /= (owns @ confusion)[owner]
        logits = gave @ np.log(confusion)
        logits += np.log(truth.mean(axis=0, dtype=float).clip(min=LEAST))
        truth, likelihood = _normalised(logits)
        if likelihood - fit < TOLERANCE * size:
            break
        fit = likelihood
    return truth


def mace(annotations: Annotations | Coded) -> np.ndarray:
    """As `dawid_skene`, by the MACE model of Hovy et al. 2013, fitted by variational Bayes.

    An annotator either knows the class, or guesses in a way of their own.
    """
    from scipy.special import digamma

    coded = Coded.of(annotations)
    people, classes = len(coded.annotators), len(coded.classes)
    answer = coded.annotator * classes + coded.label
    votes, vote = np.unique(coded.item * classes + coded.label, return_inverse=True)
    item, labels = votes // classes, np.bincount(coded.annotator)
    starts, unvoted = np.flatnonzero(np.diff(item, prepend=-1)), classes - np.bincount(item)

    odds = np.full(people * classes, float(classes))  # Of knowing against guessing, if right.
    for _ in range(MACE_STEPS):
        evidence = np.bincount(vote, np.log1p(odds)[answer])
        top = np.maximum.reduceat(evidence, starts)
        weight = np.exp(evidence - top[item])
        total = np.bincount(item, weight) + unvoted * np.exp(-top)
        knew = (weight / total[item])[vote] * (odds / (1 + odds))[answer]

        guessed = np.bincount(answer, 1 - knew, people * classes).reshape(people, classes)
        guesses = guessed.sum(axis=1)
        knowing = digamma(labels - guesses + GUESSING_PRIOR) - digamma(guesses + GUESSING_PRIOR)
        strategy = digamma(guessed + STRATEGY_PRIOR)
        strategy -= digamma(guesses + classes * STRATEGY_PRIOR)[:, None]
        odds = np.exp(knowing[:, None] - strategy).ravel()
    truth = np.repeat(np.exp(-top) / total, classes)
    truth[votes] = weight / total[item]
    return truth.reshape(-1, classes)
