"""Synthetic ratings from known scales. A text's score is plain from its words."""

import numpy as np
import pandas as pd

from perspectives_lib import Annotations
from perspectives_lib.data.levels import as_set

WORDS = ("awful", "poor", "plain", "good", "superb")
FILLERS = ("film", "book", "song", "meal", "game", "show", "play", "trip")


def texts_and_scores(items, rng):
    step = rng.integers(len(WORDS), size=items)
    fillers = rng.choice(FILLERS, (items, 3))
    texts = [" ".join([*[WORDS[at]] * 4, *rest]) for at, rest in zip(step, fillers, strict=True)]
    return texts, step - 2.0


def ratings(bias, slope=1.5, *, items=300, each=None, seed=0, **attributes):
    """Ratings from 1 to 5 by a cumulative logit. An item gets `each` labels, or everyone's."""
    rng, people = np.random.default_rng(seed), len(bias)
    texts, score = texts_and_scores(items, rng)
    who = np.concatenate([rng.permutation(people)[:each] for _ in range(items)])
    item = np.arange(items).repeat(each or people)
    position = np.broadcast_to(slope, people)[who] * score[item] + np.asarray(bias)[who]
    label = 1 + np.digitize(position + rng.logistic(size=len(who)), [-3, -1, 1, 3])
    labels = pd.DataFrame({"item": item, "annotator": [f"a{at:03}" for at in who], "label": label})
    labels = labels.assign(**{name: np.asarray(of)[who] for name, of in attributes.items()})
    split = np.array(["train"] * 4 + ["dev", "test"])[np.arange(items) % 6]
    return Annotations(labels, pd.DataFrame({"item": range(items), "text": texts, "split": split}))


def two_readings(*, apart=True, people=6, items=360, seed=0):
    """A text has a word of praise and one of size. If `apart`, every second person heeds size."""
    rng = np.random.default_rng(seed)
    praise, size = rng.integers(2, size=(2, items))
    words = zip(
        np.array(["awful", "superb"])[praise], np.array(["tiny", "huge"])[size], strict=True
    )
    texts = [f"{one} {one} {other} {other} {rng.choice(FILLERS)}" for one, other in words]
    split = np.array(["train"] * 4 + ["dev", "test"])[np.arange(items) % 6]
    rows = pd.DataFrame({"item": range(items), "text": texts, "split": split})
    parts = []
    for person in range(people):
        heeded = size if apart and person % 2 else praise
        says_yes = (heeded == 1) != (rng.random(items) < 0.1)
        parts.append(rows.assign(annotator=f"a{person}", label=np.where(says_yes, "yes", "no")))
    return Annotations(pd.concat(parts))


def label_sets(items=240):
    """Everyone says "dull" of a low text and "fine" of a high one, and one always adds "long"."""
    texts, score = texts_and_scores(items, np.random.default_rng(0))
    usual = np.where(score < 0, "dull", "fine")
    split = np.array(["train"] * 4 + ["dev", "test"])[np.arange(items) % 6]
    rows = pd.DataFrame({"item": range(items), "text": texts, "split": split})
    people = {"brief": usual, "terse": usual, "wordy": np.char.add(usual, ",long")}
    return Annotations(pd.concat(rows.assign(annotator=n, label=own) for n, own in people.items()))


def tagged(tags, items=240):
    """A text's two words are its tags, and one of the two annotators always adds the first tag."""
    names = np.array([f"t{number:02}" for number in range(tags)])
    words = np.random.default_rng(0).choice(names, (items, 2))
    split = np.array(["train"] * 4 + ["dev", "test"])[np.arange(items) % 6]
    rows = pd.DataFrame({"item": range(items), "text": map(" ".join, words), "split": split})
    people = {"plain": [], "eager": names[:1]}
    return Annotations(
        pd.concat(
            rows.assign(annotator=name, label=[as_set([*pair, *extra]) for pair in words])
            for name, extra in people.items()
        )
    )
