"""From a model's logits to probabilities and labels, and from those to tables of predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import EMPTY_SET, ORDERED, distances, tag_task
from perspectives_lib.training.evaluation import POPULATION, shuffled_ids
from perspectives_lib.training.record import Record, as_logits, by_task, softmax
from perspectives_lib.training.spec import RunSpec

ByTask = dict[str, np.ndarray]
# From a split, and its pairs of `item` and `annotator`, to each pair's labels and probabilities.
Predict = Callable[[str, pd.DataFrame], tuple[ByTask, ByTask]]


class Probabilities(NamedTuple):
    """A model's `raw` probabilities, and `true` ones, in which any class balancing is undone."""

    raw: np.ndarray
    true: np.ndarray


@dataclass
class Decoding:
    """What decides a fitted model's labels, besides its logits.

    Attributes:
        counts: Each annotator's training labels by class. The first `trained` were trained on.
        powers, alike: For each task, how to favour rare labels: see `ArrayModel.fit`.
    """

    spec: RunSpec
    classes: Mapping[str, Sequence[Any]]
    counts: np.ndarray
    trained: int
    powers: Sequence[float]
    alike: Sequence[bool]

    @cached_property
    def _log_counts(self) -> np.ndarray:
        """Smoothed by one label that is spread like everyone's. The last row is the population."""
        everyone = by_task(self.counts[: self.trained].sum(axis=0) + 1, self.classes)
        one_label = np.hstack([task / task.sum() for task in everyone])
        counts, model = self.counts, self.spec.architecture.model
        if model.blind and not model.alone:  # Everyone's labels are behind each prediction.
            counts = np.broadcast_to(counts.sum(axis=0), counts.shape)
        return np.log(np.vstack([counts + one_label, one_label]))

    def probabilities(self, logits: np.ndarray, who: np.ndarray) -> Probabilities:
        """Balancing is undone by multiplying by how often the annotator gives each label."""
        raw = softmax(logits, self.classes)
        if not (self.spec.architecture.model.balanced and self.spec.class_weights):
            return Probabilities(raw, raw)
        return Probabilities(raw, softmax(logits + self._log_counts[who], self.classes))

    def labels(
        self, found: Probabilities, who: np.ndarray, levels: Mapping[str, str]
    ) -> list[np.ndarray]:
        """Each task's class positions.

        At the nominal level this is the most probable class, with rare ones favoured. At others it
        is the class with the least expected distance, which on a scale is the median.
        """
        arrays = as_logits(found.raw), found.true, self._log_counts
        tasks = zip(self.classes, *(by_task(one, self.classes) for one in arrays), strict=True)
        chosen = []
        for position, (task, logits, true, log_counts) in enumerate(tasks):
            if levels[task] != "nominal":
                chosen.append((true @ distances(self.classes[task], levels[task])).argmin(axis=1))
            elif len(self.powers) and self.spec.class_weights:
                is_alike = len(self.alike) and self.alike[position]
                rarity = -log_counts[POPULATION if is_alike else who]
                chosen.append((logits + self.powers[position] * rarity).argmax(axis=1))
            else:
                chosen.append(logits.argmax(axis=1))
        return chosen


@dataclass
class Outputs:
    """From the `classes` that a model has learnt to the user's tasks: see `Annotations.by_tag`."""

    classes: Mapping[str, Sequence[Any]]
    tags: Mapping[str, Sequence[str]]

    def _grouped(self, learnt: Sequence[Any]) -> dict[str, list[Any]]:
        owners = {tag_task(task, tag): task for task, tags in self.tags.items() for tag in tags}
        groups: dict[str, list[Any]] = {}
        for name, part in zip(self.classes, learnt, strict=True):
            groups.setdefault(owners.get(name, name), []).append(part)
        return groups

    @property
    def names(self) -> dict[str, Sequence[Any]]:
        """What each task has a probability for: its classes, or its tags."""
        groups = self._grouped(list(self.classes.values()))
        return {task: self.tags.get(task, parts[0]) for task, parts in groups.items()}

    def probabilities(self, values: np.ndarray) -> ByTask:
        """Each task's columns, in the order of `names`."""
        return {
            task: np.column_stack([tag[:, 1] for tag in parts]) if task in self.tags else parts[0]
            for task, parts in self._grouped(by_task(values, self.classes)).items()
        }

    def labels(self, chosen: Sequence[np.ndarray]) -> ByTask:
        """Each task's labels, from the class positions in the learnt tasks."""
        labels = {}
        for task, parts in self._grouped(chosen).items():
            if task in self.tags:
                sets = (",".join(compress(self.tags[task], row)) for row in np.column_stack(parts))
                labels[task] = np.array([one or EMPTY_SET for one in sets])
            else:
                labels[task] = np.array(self.classes[task])[parts[0]]
        return labels


def class_counts(data: Annotations, weights: np.ndarray | int = 1) -> np.ndarray:
    """Each annotator's labels by class, the tasks side by side."""
    codes, starts = data.codes(), np.cumsum([0, *map(len, data.classes.values())])
    counts = np.zeros((len(data.annotators), starts[-1]), np.asarray(weights).dtype)
    np.add.at(counts, (codes["annotator"], starts[codes["task"]] + codes["label"]), weights)
    return counts


def named(kind: str, classes: Sequence[object], values: np.ndarray) -> pd.DataFrame:
    """One column a class, named as in "p(yes)"."""
    return pd.DataFrame(values, columns=[f"{kind}({name})" for name in classes])


def as_table(rows: pd.DataFrame, names: Sequence[str], label: Any, p: np.ndarray) -> pd.DataFrame:
    """One task's rows with `label`, `p(LABEL)`, and `share(LABEL)` among the item's annotators."""
    rows = rows.assign(label=label).reset_index(drop=True)
    shares = named("share", names, p).groupby(rows["item"]).transform("mean")
    return pd.concat([rows, named("p", names, p), shares], axis=1)


def held_back_pairs(data: Annotations) -> pd.DataFrame:
    """The `item`, `annotator`, `task` and `split` of each dev and test label."""
    pairs = data.labels[KEY].assign(split=data.column("split"))
    return pairs[pairs["split"] != "train"]


def held_back_predictions(data: Annotations, predict: Predict, *, shuffle: bool) -> pd.DataFrame:
    """A row of `as_table` for each dev and test label.

    With `shuffle`, the columns `shuffled N` hold the test labels given under someone else's id.
    """
    known, parts = pd.Index(data.where(split="train").annotators), []
    for split, rows in held_back_pairs(data).groupby("split"):
        pair = rows.groupby(["item", "annotator"], sort=False).ngroup()
        pairs = rows[["item", "annotator"]].drop_duplicates()
        labels, p = predict(str(split), pairs)
        who, shuffled = known.get_indexer(pairs["annotator"]), []
        for other in shuffled_ids(who, len(known)) if shuffle and split == "test" else []:
            ids = np.where(who == POPULATION, pairs["annotator"], known[other])
            shuffled.append(predict("test", pairs.assign(annotator=ids))[0])
        for task in labels:
            in_task = rows["task"] == task
            names, at = data.tags.get(task, data.classes[task]), pair[in_task].to_numpy()
            others = {f"shuffled {n}": one[task][at] for n, one in enumerate(shuffled, start=1)}
            parts.append(
                as_table(rows[in_task], names, labels[task][at], p[task][at]).assign(**others)
            )
    return pd.concat(parts, ignore_index=True)


def recorded_predictions(
    records: list[Record], data: Annotations, levels: Mapping[str, str]
) -> pd.DataFrame:
    """From the runs that make one model, with labels chosen for each task's level."""
    training, first = data.where(split="train").by_tag(), records[0]
    known, outputs = pd.Index(training.annotators), Outputs(training.classes, data.tags)
    powers = [first.measures.get(f"power {task}", 0) for task in training.classes]
    alike = [first.measures.get(f"alike {task}", False) for task in training.classes]
    counts = class_counts(training)
    decoding = Decoding(first.spec, training.classes, counts, len(known), powers, alike)

    def predict(split: str, pairs: pd.DataFrame) -> tuple[ByTask, ByTask]:
        who = known.get_indexer(pairs["annotator"])
        found = decoding.probabilities(_logits(records, split, pairs, who), who)
        chosen = decoding.labels(found, who, training.levels | dict(levels))
        return outputs.labels(chosen), outputs.probabilities(found.true)

    return held_back_predictions(data, predict, shuffle=True)


def _logits(records: list[Record], split: str, pairs: pd.DataFrame, who: np.ndarray) -> np.ndarray:
    """Each pair's logits. Where annotators have a run each, the population gets their mean."""
    first = records[0]
    rows = first.rows(split, pairs)
    by_run = np.array([record.logits[split]["values"] for record in records])
    if not first.spec.architecture.model.alone:
        return by_run[0, rows]
    population = as_logits(softmax(by_run, first.classes).mean(axis=0))
    return np.where(who[:, None] == POPULATION, population[rows], by_run[who, rows])


def baselines(
    data: Annotations, levels: Mapping[str, str], ties: str = "lowest"
) -> dict[str, pd.DataFrame]:
    """What can be had without reading a text. `ties` is as in `Annotations.majority`.

    "Baseline" gives each annotator their most frequent label, and for sets decides each label so.
    On a scale, their median is a stronger one. "One label for all" does not know who is labelling.
    """
    training = data.where(split="train").by_tag()
    outputs, levels = Outputs(training.classes, data.tags), training.levels | dict(levels)
    weights = 1 + 1e-6 * training.lots() if ties == "random" else 1
    by_annotator = by_task(class_counts(training, weights), training.classes)

    def predict(personal: bool, median: bool, split: str, pairs: pd.DataFrame) -> Any:
        who = pd.Index(training.annotators).get_indexer(pairs["annotator"])
        chosen, shares = [], []
        for (task, names), counts in zip(training.classes.items(), by_annotator, strict=True):
            has_labels = (who != POPULATION) & counts[who].any(axis=1)
            votes = np.where(personal & has_labels[:, None], counts[who], counts.sum(axis=0))
            level = levels[task] if median or levels[task] == "set" else "nominal"
            chosen.append((votes @ distances(names, level)).round(9).argmin(axis=1))
            shares.append(votes / votes.sum(axis=1, keepdims=True))
        return outputs.labels(chosen), outputs.probabilities(np.hstack(shares))

    def table(*, personal: bool, median: bool) -> pd.DataFrame:
        return held_back_predictions(data, partial(predict, personal, median), shuffle=False)

    found = {
        "Baseline": table(personal=True, median=False),
        "One label for all": table(personal=False, median=False),
    }
    if scales := [task for task in data.classes if levels[task] in ORDERED]:
        medians = table(personal=True, median=True)
        found["Baseline, median"] = medians[medians["task"].isin(scales)]
    return found
