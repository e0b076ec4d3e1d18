"""MT-DNN's way to batch."""

import numpy as np

from perspectives_lib.training.examples import Examples, shuffled


def one_topic_a_batch(examples: Examples, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Batches in random order, each from one topic. Topics take the place of annotators here."""
    batches = [
        batch
        for topic in np.unique(examples.annotator)
        for batch in shuffled(examples.of(examples.item[examples.annotator == topic]), size, rng)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]
