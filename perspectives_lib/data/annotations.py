"""The one data type: who gave which label to which item."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from perspectives_lib.data.levels import (
    LEVELS,
    MOST_WHOLE_SETS,
    are_ratings,
    at_level,
    level_note,
    membership,
    sorted_classes,
    tag_task,
    tags_of,
    usual_level,
)
from perspectives_lib.errors import InputError, check_choice

SPLITS = ("train", "dev", "test")
TIE_RULES = ("random", "lowest")
KEY = ["item", "annotator", "task"]
# Where one person counts as several annotators, this column says who they are.
PERSON = "annotator (person)"
# A label that nobody signed gets an annotator of its own, whose id starts so.
ANONYMOUS = "(anonymous) "
# A value of a private attribute could identify those who hold it, unless this many do.
FEWEST_SHARING = 5
_SETTINGS = ("text", "classes", "levels", "private", "notes", "origin")


class Annotations:
    """A validated long table of labels. A missing label is an absent row.

    Args:
        labels: Columns `item`, `annotator`, `label` and, for several tasks, `task`; all four
            are kept as strings. Other columns are attributes, such as a group or a condition.
        items: One row an item, with columns `item`, the texts and `split`. By default the
            texts and the split are taken from `labels`, where it has them.
        text: The columns of an item's text. Models join them with a separator token.
        classes: Each task's labels, lowest first. By default, those that occur, numbers by size.
        levels: Each task's kind of scale, one of `levels.LEVELS`. By default three or more given
            `classes` are ordinal, and so are numbers that behave as ratings. Labels such as "a,b"
            beside "a" are sets, and the rest is nominal. Every method reads a task at this level.
        private: Columns that the user did not name. `attributes` leaves out those of their values
            that fewer than five people share.
        notes: What a reader should know about how these labels were read or made.
        origin: The names of the files that they came from.
    """

    def __init__(
        self,
        labels: pd.DataFrame,
        items: pd.DataFrame | None = None,
        *,
        text: Sequence[str] = ("text",),
        classes: Mapping[str, Sequence[str]] | None = None,
        levels: Mapping[str, str | None] | None = None,
        private: Sequence[str] = (),
        notes: Sequence[str] = (),
        origin: str = "",
    ) -> None:
        self.private, self.notes, self.origin = tuple(private), list(notes), origin
        self.text = (text,) if isinstance(text, str) else tuple(text)
        labels = labels if "task" in labels else labels.assign(task="label")
        labels = _with_keys(labels, KEY, filled=["label"], table="labels")
        if items is None:
            of_item = [column for column in (*self.text, "split") if column in labels]
            items = labels[["item", *of_item]].drop_duplicates()
            labels = labels.drop(columns=of_item)
        self.labels = labels
        self.items = _with_keys(items, ["item"], table="items").set_index("item")
        by_task = labels.groupby("task")["label"]
        found = {str(task): sorted_classes(rows.unique()) for task, rows in by_task}
        self.classes = {task: tuple(map(str, names)) for task, names in (classes or found).items()}

        unknown = labels.loc[self.items.index.get_indexer(labels["item"]) < 0, "item"]
        if len(unknown):
            raise InputError(f"Item {unknown.iloc[0]!r} has a label but no row in the items.")
        for task, names in found.items():
            check_choice("A task", task, self.classes)
            for name in set(names).difference(self.classes[task]):
                check_choice(f"A label of task {task!r}", name, self.classes[task])
        for split in self.items["split"].unique() if "split" in self.items else ():
            check_choice("A split", split, SPLITS)

        # Where `levels` holds None, the classes' order says nothing, and the labels decide.
        levels = levels or {}
        self.levels = {
            task: levels.get(task) or self._usual_level(task, bool(classes) and task not in levels)
            for task in self.classes
        }
        for level in self.levels.values():
            check_choice("A level", level, LEVELS)

    def _usual_level(self, task: str, in_order: bool) -> str:
        if level := usual_level(self.classes[task], in_order=in_order):
            return level
        rows = self.labels[self.labels["task"] == task]
        return "ordinal" if are_ratings(rows) else "nominal"

    def __repr__(self) -> str:
        return (
            f"Annotations({len(self.labels)} labels, {len(self.items)} items, "
            f"{len(self.annotators)} annotators, tasks: {', '.join(self.classes)})"
        )

    @cached_property
    def annotators(self) -> list[str]:
        """The annotators' ids, sorted."""
        return sorted(self.labels["annotator"].unique())

    @property
    def anonymous(self) -> bool:
        """Whether it is unknown who gave the labels."""
        return bool(self.labels["annotator"].str.startswith(ANONYMOUS).all())

    @cached_property
    def texts(self) -> list[tuple[str, ...]]:
        """The parts of each item's text, in the order of `items`. Some, not all, may be empty."""
        _check_present(self.items, self.text, "items")
        parts = self.items[list(self.text)].astype(str).fillna("")
        if len(empty := parts.index[parts.sum(axis=1).str.strip() == ""]):
            raise InputError(
                f"Item {empty[0]!r} has no text ({len(empty)} such items). Fill it in, or leave "
                "the item out."
            )
        return list(parts.itertuples(index=False, name=None))

    @cached_property
    def checksum(self) -> str:
        """A hash of all that a model sees: classes, items, texts, splits and labels."""
        seen = [column for column in (*self.text, "split") if column in self.items]
        content = [
            list(self.classes.items()),
            self.items[seen].reset_index().astype(str).to_numpy().tolist(),
            sorted(self.labels[[*KEY, "label"]].to_numpy().tolist()),
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    def to_frame(self) -> pd.DataFrame:
        """One row a label, with its item's texts, split and attributes beside it.

        >>> rows = {"item": 1, "annotator": ["ann", "bo"], "label": ["no", "yes"], "text": "Hi"}
        >>> Annotations(pd.DataFrame(rows)).to_frame()
          item annotator label   task text
        0    1       ann    no  label   Hi
        1    1        bo   yes  label   Hi
        """
        of_item = self.items.columns.difference(self.labels.columns, sort=False)
        return self.labels.join(self.items[of_item], on="item")

    def column(self, name: str) -> pd.Series:
        """An attribute of the labels or of their items, with one value a label."""
        check_choice("A column", name, [*self.labels, *self.items])
        if name in self.labels:
            return self.labels[name]
        return self.labels["item"].map(self.items[name]).rename(name)

    def where(self, **values: object) -> Self:
        """The labels whose columns have the given values, as in `where(split="test")`."""
        keep = pd.Series(True, self.labels.index)
        for name, value in values.items():
            keep &= self.column(name) == value
        if not keep.any():
            raise InputError(f"No label has {values}.")
        return self.only(keep)

    def only(self, keep: pd.Series) -> Self:
        """The labels for which `keep` is true."""
        # A part of a valid table is valid, and checking it again would take most of the time.
        part = object.__new__(type(self))
        vars(part).update({name: getattr(self, name) for name in _SETTINGS}, notes=list(self.notes))
        part.labels = self.labels[keep].reset_index(drop=True)
        part.items = self._items_of(part.labels)
        return part

    def _items_of(self, labels: pd.DataFrame) -> pd.DataFrame:
        labelled = pd.Index(labels["item"].unique())  # `isin` loops in Python over Arrow strings.
        return self.items[labelled.get_indexer(self.items.index) >= 0]

    def with_labels(self, labels: pd.DataFrame) -> Self:
        """Other labels for these items and classes. Items left without a label are left out."""
        return self.replace(labels=labels, items=self._items_of(labels).reset_index())

    def replace(self, **changes: Any) -> Self:
        """These annotations, with some of the arguments that made them changed."""
        kept = {name: getattr(self, name) for name in ("labels", *_SETTINGS)}
        if "items" not in changes:
            kept["items"] = self.items.reset_index()
        return type(self)(**kept | changes)

    def at_level(self, level: str | None) -> Self:
        """These annotations, at the level that a user names."""
        if level is None:
            return self
        check_choice("--level", level, LEVELS)
        return self.replace(levels=at_level(self.levels, self.classes, level))

    def level_notes(self) -> list[str]:
        """For a report: how each task's labels are read, where they could be read otherwise."""
        notes = (level_note(task, self.classes[task], self.levels[task]) for task in self.classes)
        return [note for note in notes if note]

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """The tags of each task that has too many different sets for each to be a class."""
        return {
            task: tags_of(names)
            for task, names in self.classes.items()
            if self.levels[task] == "set" and len(names) > MOST_WHOLE_SETS
        }

    def by_tag(self, tags: Mapping[str, Sequence[str]] | None = None) -> Self:
        """Each task in `tags` as one task a tag, with "no" and "yes". Models learn from this."""
        tags = self.tags if tags is None else tags
        if not tags:
            return self
        parts, classes, levels = [], {}, {}
        for task, names in self.classes.items():
            rows = self.labels[self.labels["task"] == task]
            if task not in tags:
                parts.append(rows)
                classes[task], levels[task] = names, self.levels[task]
                continue
            for tag, chosen in membership(rows["label"], tags[task]).items():
                name = tag_task(task, str(tag))
                parts.append(rows.assign(task=name, label=np.where(chosen, "yes", "no")))
                classes[name], levels[name] = ("no", "yes"), "ordinal"
        return self.replace(labels=pd.concat(parts), classes=classes, levels=levels)

    def attributes(self) -> pd.DataFrame:
        """One row an annotator, with the columns in which nobody's value varies, such as a group.

        Where most people gave a single label, any column would pass, so only `group` can.
        """
        names = [name for name in self.labels if name not in (*KEY, "label", PERSON)]
        if len(self.labels) < 2 * len(self.annotators):
            names = [name for name in names if name == "group"]
        by_annotator = self.labels.groupby("annotator")[names]
        steady = [name for name, most in by_annotator.nunique().max().items() if most == 1]
        table = by_annotator.first()[steady]
        people = self.labels[PERSON if PERSON in self.labels else "annotator"]
        for name in set(steady).intersection(self.private):
            holders = people.groupby(self.labels[name]).nunique()
            table[name] = table[name].where(table[name].map(holders) >= FEWEST_SHARING)
            if table[name].isna().all():
                del table[name]
        return table

    def codes(self) -> pd.DataFrame:
        """The labels, with item, annotator, task and label as positions in their lists."""
        return self._codes.copy()

    @cached_property
    def _codes(self) -> pd.DataFrame:
        classes = pd.Series(
            {(t, name): i for t, names in self.classes.items() for i, name in enumerate(names)}
        )
        pairs = pd.MultiIndex.from_frame(self.labels[["task", "label"]])
        return pd.DataFrame(
            {
                "item": self.items.index.get_indexer(self.labels["item"]),
                "annotator": pd.Index(self.annotators).get_indexer(self.labels["annotator"]),
                "task": pd.Index(list(self.classes)).get_indexer(self.labels["task"]),
                "label": classes.reindex(pairs).to_numpy(),
            }
        )

    def lots(self) -> np.ndarray:
        """For each label, a number from 0 to 1 that only its item, annotator and task decide."""
        return pd.util.hash_pandas_object(self.labels[KEY], index=False).to_numpy() / 2**64

    def majority(self, ties: str = "random") -> Self:
        """Each item's most frequent label, by an annotator "majority".

        A tie goes to the label of one of its voters, drawn at "random" from the ids of item and
        annotator. So neither the labels' names nor the rows' order matter, and the draw is the same
        every time. With `ties="lowest"` it goes to the lowest class, as in Heinisch et al. 2023.
        """
        check_choice("ties", ties, TIE_RULES)
        votes = self.codes()
        votes["n"] = votes.groupby(["item", "task", "label"])["label"].transform("size")
        votes["draw"] = 0
        if ties == "random":
            votes["draw"] = self.lots()
        won = votes.sort_values(["n", "draw", "label"], ascending=[False, True, True])
        won = won.drop_duplicates(["item", "task"]).sort_values(["item", "task"])
        tasks = [list(self.classes)[code] for code in won["task"]]
        names = [self.classes[task][code] for task, code in zip(tasks, won["label"], strict=True)]
        labels = {"item": self.items.index[won["item"]], "task": tasks, "label": names}
        return self.replace(labels=pd.DataFrame(labels).assign(annotator="majority"), notes=())


def check_annotations(given: object) -> None:
    """Stop with the remedy where something else is passed for `Annotations`."""
    if not isinstance(given, Annotations):
        raise InputError(
            f"This needs Annotations, and got a {type(given).__name__}. "
            "Make them with read_annotations(...), which takes a file or a DataFrame."
        )


def _check_present(frame: pd.DataFrame, columns: Sequence[str], table: str) -> None:
    if lacking := [column for column in columns if column not in frame]:
        have = ", ".join(map(str, frame.columns))
        raise InputError(f"The {table} need a column {lacking[0]!r}; they have: {have}.")


def _with_keys(
    frame: pd.DataFrame, key: list[str], *, filled: Sequence[str] = (), table: str
) -> pd.DataFrame:
    """A copy in which the `key` and `filled` columns are strings, and `key` is unique."""
    if frame.empty:
        raise InputError(f"The {table} have no rows.")
    _check_present(frame, [*key, *filled], table)
    for column in (*key, *filled):
        empty = frame[column].isna() | (frame[column].astype(str).str.strip() == "")
        if empty.any():
            raise InputError(
                f"The {table} have no {column} in row {frame.index[empty][0]} "
                f"({empty.sum()} such rows). Fill it in, or leave the row out."
            )
    frame = frame.astype(dict.fromkeys([*key, *filled], str)).reset_index(drop=True)
    repeated = frame.loc[frame.duplicated(key), key]
    if len(repeated):
        which = ", ".join(f"{name} {value!r}" for name, value in repeated.iloc[0].items())
        raise InputError(f"The {table} have more than one row for {which}. Keep one.")
    return frame
