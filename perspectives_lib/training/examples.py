"""Annotations as the arrays that the loop trains on."""

from dataclasses import dataclass

import numpy as np

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.models.networks.heads import Pairs
from perspectives_lib.training.spec import RunSpec


@dataclass(frozen=True)
class Examples:
    """Labelled item–annotator pairs, sorted by item.

    Attributes:
        item: Positions in the annotations' `items`.
        annotator: Positions among the annotators that the model tells apart.
        label: `(pairs, tasks)` class positions, -1 where a task has no label.
        weight: `(pairs, tasks)` class weights, 0 where a task has no label.
    """

    item: np.ndarray
    annotator: np.ndarray
    label: np.ndarray
    weight: np.ndarray

    def of(self, items: np.ndarray) -> "Examples":
        """The examples of some items."""
        items = np.sort(items)
        spans = map(
            np.arange, self.item.searchsorted(items), self.item.searchsorted(items, "right")
        )
        rows = np.concatenate(list(spans))
        return Examples(self.item[rows], self.annotator[rows], self.label[rows], self.weight[rows])

    def batch(self) -> tuple[np.ndarray, Pairs]:
        """The items to read, and the pairs within them."""
        items, text = np.unique(self.item, return_inverse=True)
        return items, Pairs(text, self.annotator)


def targets(spec: RunSpec, data: Annotations) -> Annotations:
    """The labels that a spec's model learns from."""
    return data.majority(spec.ties) if spec.architecture.model.learns_majority else data


def training_examples(spec: RunSpec, annotations: Annotations) -> Examples:
    """What the spec's architecture learns from: majority labels, one annotator's, or everyone's."""
    source = targets(spec, annotations)
    codes = source.codes()
    codes = codes[(source.column("split") == "train").to_numpy()]
    if spec.annotator is not None:
        check_choice("annotator", spec.annotator, annotations.annotators)
        codes = codes[codes["annotator"] == annotations.annotators.index(spec.annotator)]
        codes = codes.assign(annotator=0)
    if spec.held_out is not None:
        check_choice("held_out", spec.held_out, annotations.annotators)
        codes = codes[codes["annotator"] != annotations.annotators.index(spec.held_out)]
    if codes.empty:
        raise InputError(f"The train split has no labels by {spec.annotator or 'anyone'}.")

    cell = codes.groupby(["annotator", "task"])["label"]
    same = codes.groupby(["annotator", "task", "label"])["label"].transform("size")
    balanced = cell.transform("size") / (cell.transform("nunique") * same)
    pairs, row = np.unique(codes[["item", "annotator"]].to_numpy(), axis=0, return_inverse=True)
    label = np.full((len(pairs), len(annotations.classes)), -1)
    weight = np.zeros(label.shape, np.float32)
    label[row, codes["task"]] = codes["label"]
    weight[row, codes["task"]] = balanced if spec.class_weights else 1
    return Examples(pairs[:, 0].copy(), pairs[:, 1].copy(), label, weight)


def shuffled(examples: Examples, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One epoch's batches of items. An item brings all its labels."""
    items = rng.permutation(np.unique(examples.item))
    return np.split(items, range(size, len(items), size))


def one_annotator_a_batch(
    examples: Examples, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Batches in random order, each of one annotator's items. It is for items with one label."""
    batches = [
        batch
        for who in np.unique(examples.annotator)
        for batch in shuffled(examples.of(examples.item[examples.annotator == who]), size, rng)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]
