"""A synthetic corpus in UKP's format, with synthetic labels that hold a planted group effect."""

import hashlib
from itertools import product

import numpy as np
import pandas as pd

from perspectives_lib import Annotations
from perspectives_lib.data.datasets.annotator_bias import CLASSES, GROUPS, GUIDELINES

# Everyone accepts the first kind and rejects the last. MC alone accepts the second.
KINDS = ("because studies prove harm", "people really feel strongly", "click here to subscribe")
TOPICS = ("cloning", "minimum wage", "school uniforms")


def write_corpus(folder):
    """Write the files, and return the labels of the re-annotated rows."""
    rng, items = np.random.default_rng(0), []
    for topic in TOPICS:
        lines = ["topic\tretrievedUrl\tarchivedUrl\tsentenceHash\tsentence\tannotation\tset"]
        for part, count in {"val": 20, "train": 130, "test": 5}.items():
            for row in range(count):
                kind = int(rng.integers(3))
                sentence = f'"Synthetic {rng.integers(5)} {KINDS[kind]}'
                label = "NoArgument" if kind else "Argument_for"
                md5 = hashlib.md5(sentence.encode()).hexdigest()
                lines.append("\t".join([topic, "-", "-", md5, sentence, label, part]))
                if topic in TOPICS[:2] and part != "test" and row % 2 == 0:
                    items.append((str(len(items)), topic, label, part, row, kind))
        (folder / f"{topic.replace(' ', '_')}.tsv").write_text("\n".join(lines) + "\n")
    items = pd.DataFrame(items, columns=["item", "topic", "original", "ukp_set", "ukp_row", "kind"])
    labels = pd.concat(
        items[["item"]].assign(
            annotator=f"{guideline}-{group}",
            task="argument",
            label=np.where(items["kind"] <= (group == "MC"), "positive", "negative"),
            guideline=guideline,
            group=group,
        )
        for guideline, group in product(GUIDELINES, GROUPS)
    )
    return Annotations(labels, items, classes=CLASSES)
