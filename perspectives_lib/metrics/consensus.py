"""Each item's true class, on the assumption that it has one. Each pass is linear in the labels."""

from dataclasses import replace

import numpy as np
from pandas.util import hash_array
from scipy.sparse import csr_array
from scipy.special import digamma

from perspectives_lib.data import Annotations
from perspectives_lib.metrics.coded import Coded

EM_STEPS, MACE_STEPS = 100, 50
TOLERANCE = 1e-6
LEAST = 1e-10
# MACE's priors: on how often someone guesses, and on what they then say.
GUESSING_PRIOR, STRATEGY_PRIOR = 0.5, 10
# In `consensus`, each prior weighs as much as this many labels.
PRIOR_LABELS = 10
# People are told apart only if that makes the labels e to this power times as likely.
CLEARLY_LIKELIER = 5
# Another class replaces the majority only if it is more than this many times as probable.
ODDS_TO_OVERTURN = 2


def consensus(coded: Coded) -> tuple[np.ndarray, np.ndarray]:
    """Each item's recommended class, and the probability that it is the true one.

    This is Dawid and Skene's model, made to leave the majority only on good evidence. Confusion
    matrices are shrunk toward the annotator's accuracy, and that toward everyone's. An item is
    judged by what its annotators did on other items. People count alike unless they clearly
    differ. Where no item has two labels, nobody's accuracy is known and the probability is NaN.
    """
    overlaps = np.bincount(coded.item)[coded.item] > 1
    if not overlaps.any():
        return most_probable(coded, coded.votes.toarray()), np.full(len(coded.items), np.nan)
    as_one = replace(coded, annotator=np.zeros_like(coded.annotator))
    (alike, fit_alike), (apart, fit_apart) = _held_out(as_one, overlaps), _held_out(coded, overlaps)
    chances = apart if fit_apart > fit_alike + CLEARLY_LIKELIER else alike
    votes = coded.votes.toarray()
    is_majority = votes == votes.max(axis=1, keepdims=True)
    chosen = most_probable(coded, np.where(is_majority, ODDS_TO_OVERTURN * chances, chances))
    return chosen, chances[np.arange(len(chosen)), chosen]


def most_probable(coded: Coded, chances: np.ndarray) -> np.ndarray:
    """Each item's likeliest class. A tie goes to the label of one of its voters.

    The voter is drawn by the ids of item and annotator, so names and order of labels do not matter.
    """
    is_best = chances >= chances.max(axis=1, keepdims=True) * (1 - TOLERANCE)
    item, annotator = (hash_array(ids.to_numpy()) for ids in (coded.items, coded.annotators))
    draw = hash_array(hash_array(item)[coded.item] + annotator[coded.annotator])
    voters = np.flatnonzero(is_best[coded.item, coded.label])
    voters = voters[np.argsort(draw[voters])]
    items, first = np.unique(coded.item[voters], return_index=True)
    chosen = chances.argmax(axis=1)
    chosen[items] = coded.label[voters[first]]
    return chosen


def dawid_skene(annotations: Annotations | Coded) -> np.ndarray:
    """`(items, classes)` probabilities, by Dawid and Skene's EM. Items are in order of appearance.

    Each annotator has a confusion matrix. It starts from the shares of the votes.
    """
    return _fitted(Coded.of(annotations), LEAST)


def _fitted(coded: Coded, prior: float) -> np.ndarray:
    """Dawid and Skene's EM, with confusion matrices that are shrunk as if by `prior` labels."""
    size, classes = len(coded.label), len(coded.classes)
    # An answer is one annotator's use of one class, and so a column of their confusion matrix.
    answers, answer = np.unique(coded.annotator * classes + coded.label, return_inverse=True)
    giver, given = np.divmod(answers, classes)
    of_item = csr_array((np.ones(size), (coded.item, answer)))
    of_annotator = csr_array((np.ones(len(giver)), (giver, np.arange(len(giver)))))
    is_right, labels = given[:, None] == np.arange(classes), np.bincount(coded.annotator)

    truth, fit = (coded.votes / coded.votes.sum(axis=1)[:, None]).toarray(), -np.inf
    for _ in range(EM_STEPS):
        counts = of_item.T @ truth
        right = of_annotator @ counts[is_right]
        accuracy = (right + prior * (right.sum() + 1) / (size + 2)) / (labels + prior)
        expected = _one_coin(is_right, accuracy[giver, None], classes)
        confusion = (counts + prior * expected) / (of_annotator @ counts + prior)[giver]
        class_sizes = truth.sum(axis=0) + min(prior, 1)
        logits = of_item @ np.log(confusion.clip(min=LEAST))
        truth, likelihood = _normalised(logits + np.log(class_sizes / class_sizes.sum()))
        if abs(likelihood - fit) < TOLERANCE * size:
            break
        fit = likelihood
    return truth


def _held_out(coded: Coded, overlaps: np.ndarray) -> tuple[np.ndarray, float]:
    """Each item's probabilities by a fit to the other items, and the labels' log likelihood.

    Only labels that have `overlaps` with others are fitted. Confusion matrices alone take items
    that are merely hard for members of a rare class. So their probabilities are averaged with
    those of a vote in which each annotator is weighted by their balanced accuracy. Both take errors
    to be independent. As far as people err together, as a camp does, the squared votes count.
    """
    classes, person = len(coded.classes), coded.annotator
    answer, truth = person * classes + coded.label, np.zeros((len(coded.items), classes))
    fitted = coded.only(overlaps)
    truth[coded.items.get_indexer(fitted.items)] = _fitted(fitted, PRIOR_LABELS)
    right = truth[coded.item, coded.label]
    usual = PRIOR_LABELS * (right.sum() + 1) / (overlaps.sum() + 2)
    accuracy = (_of_others(person, right) + usual) / (_of_others(person, overlaps) + PRIOR_LABELS)

    by_confusion, balanced = np.empty_like(truth), np.zeros(len(right))
    together = separately = LEAST
    for k in range(classes):
        weight, is_right = truth[:, k][coded.item], coded.label == k
        seen = _of_others(person, weight) + PRIOR_LABELS
        expected = PRIOR_LABELS * _one_coin(is_right, accuracy, classes)
        chance = (_of_others(answer, weight) + expected) / seen
        by_confusion[:, k] = np.bincount(coded.item, np.log(chance))
        recall = (_of_others(person, weight * is_right) + PRIOR_LABELS * accuracy) / seen
        balanced += recall / classes
        residual = is_right - recall
        together += float(truth[:, k] @ np.bincount(coded.item, residual) ** 2)
        separately += float(weight @ residual**2)
    by_vote = np.zeros_like(truth)
    log_odds = np.log(balanced / _one_coin(False, balanced, classes))
    np.add.at(by_vote, (coded.item, coded.label), log_odds)

    class_sizes = truth.sum(axis=0) - truth + 1
    log_shares = np.log(class_sizes / class_sizes.sum(axis=1, keepdims=True))
    first, likelihood = _normalised(by_confusion + log_shares)
    second, _ = _normalised(by_vote + log_shares)
    independence = min(separately / together, 1)  # One over the design effect of the items.
    by_count, _ = _normalised(2 * np.log(coded.votes.toarray() + LEAST))
    return independence * (first + second) / 2 + (1 - independence) * by_count, likelihood


def _of_others(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each value, the sum of the other values in its group."""
    return np.bincount(group, values)[group] - values


def _one_coin(is_right: np.ndarray | bool, accuracy: np.ndarray, classes: int) -> np.ndarray:
    """The chance of an answer from someone whose errors fall evenly on the other classes."""
    return np.where(is_right, accuracy, (1 - accuracy) / max(classes - 1, 1))


def _normalised(logits: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row as probabilities, in place; and the sum of the rows' log totals."""
    top = logits.max(axis=1, keepdims=True)
    logits -= top
    np.maximum(logits, -50, out=logits)  # Smaller probabilities are slow to compute with.
    total = np.exp(logits, out=logits).sum(axis=1, keepdims=True)
    logits /= total
    return logits, float((top + np.log(total)).sum())


def mace(annotations: Annotations | Coded) -> np.ndarray:
    """As `dawid_skene`, by the MACE model of Hovy et al. 2013, fitted by variational Bayes.

    An annotator either knows the class, or guesses in a way of their own.
    """
    coded = Coded.of(annotations)
    people, classes = len(coded.annotators), len(coded.classes)
    answer, labels = coded.annotator * classes + coded.label, np.bincount(coded.annotator)
    # A candidate is a class that someone gave an item. Other classes have no evidence.
    candidates, candidate = np.unique(coded.item * classes + coded.label, return_inverse=True)
    item = candidates // classes
    _, first_of_item, voted = np.unique(item, return_index=True, return_counts=True)

    odds = np.full(people * classes, float(classes))  # Of knowing against guessing, if right.
    for _ in range(MACE_STEPS):
        evidence = np.bincount(candidate, np.log1p(odds)[answer])
        top = np.maximum.reduceat(evidence, first_of_item)
        weight = np.exp(evidence - top[item])
        total = np.bincount(item, weight) + (classes - voted) * np.exp(-top)
        knew = (weight / total[item])[candidate] * (odds / (1 + odds))[answer]

        guessed = np.bincount(answer, 1 - knew, people * classes).reshape(people, classes)
        guesses = guessed.sum(axis=1)
        knowing = digamma(labels - guesses + GUESSING_PRIOR) - digamma(guesses + GUESSING_PRIOR)
        strategy = digamma(guessed + STRATEGY_PRIOR)
        strategy -= digamma(guesses + classes * STRATEGY_PRIOR)[:, None]
        odds = np.exp(knowing[:, None] - strategy).ravel()
    truth = np.repeat(np.exp(-top) / total, classes)
    truth[candidates] = weight / total[item]
    return truth.reshape(-1, classes)
