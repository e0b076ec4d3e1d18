"""A synthetic corpus with planted perspectives."""

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import Annotations

SUBJECTS = ("The cycle lane", "The night bus", "The new library", "The car-free zone", "The market")
ENDINGS = ("", " in the long run", " for this town", " from what I hear", " this year")
# What a text offers, and the groups that it convinces.
KINDS = {
    "figures": (("cut costs by a third, the survey shows", "doubled its numbers, data show"), "A"),
    "story": (("changed my grandmother's life", "helped my neighbour find friends"), "B"),
    "both": (("doubled its numbers and changed my grandmother's life",), "AB"),
    "neither": (("is just a thing, whatever", "exists, I suppose"), ""),
}
TURNS = ("figures", "story", "both", "figures", "neither", "figures", "story", "figures")


def load_demo(
    *, items: int = 240, annotators: int = 6, noise: float = 0.05, seed: int = 0
) -> Annotations:
    """Synthetic arguments, labelled by simulated annotators in two groups.

    Group A is convinced by figures and group B by stories, which are rarer. A label is flipped
    with probability `noise`. Of five items, three are for training, one dev and one test.

    >>> load_demo(items=10, annotators=2)
    Annotations(20 labels, 10 items, 2 annotators, tasks: convincing)
    """
    rng = np.random.default_rng(seed)
    rows = []
    for item in range(items):
        phrases, convinced = KINDS[TURNS[item % len(TURNS)]]
        text = f"{rng.choice(SUBJECTS)} {rng.choice(phrases)}{rng.choice(ENDINGS)} ."
        split = ("train", "train", "train", "dev", "test")[item % 5]
        for annotator in range(annotators):
            group = "AB"[annotator % 2]
            yes = (group in convinced) != (rng.random() < noise)
            name = f"synthetic-{group}{annotator // 2 + 1}"
            rows.append((f"item-{item}", name, "yes" if yes else "no", group, text, split))
    columns = ["item", "annotator", "label", "group", "text", "split"]
    note = "This is the synthetic demo corpus: its texts, annotators and labels are generated."
    return Annotations(
        pd.DataFrame(rows, columns=columns).assign(task="convincing"),
        origin="a synthetic demo",
        notes=[note],
    )
