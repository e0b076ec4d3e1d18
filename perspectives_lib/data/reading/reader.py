"""Read a user's annotations."""

import logging
from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY, Annotations
from perspectives_lib.data.levels import LEVELS, ORDERED, at_level, usual_level
from perspectives_lib.data.reading import attributes as attribute_columns
from perspectives_lib.data.reading import items, labels
from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.layout import Columns
from perspectives_lib.data.reading.limits import LIMITS
from perspectives_lib.data.reading.names import plain
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.data.reading.stacking import Stack, stack
from perspectives_lib.data.reading.tools.export import Asked
from perspectives_lib.data.reading.values import unify, unify_ids
from perspectives_lib.errors import check_choice

log = logging.getLogger(__name__)

Names = str | Sequence[str] | None


def as_names(names: Names) -> list[str]:
    """One name, several, or none, as a list of strings."""
    return [] if names is None else [as_text(name) for name in pd.Series(names, dtype=object)]


def read_annotations(
    source: Source | Sequence[Source],
    *,
    item: Names = None,
    annotator: str | None = None,
    label: Names = None,
    text: Names = None,
    task: str | None = None,
    split: str | None = None,
    wide: Names = None,
    group: Names = None,
    condition: str | None = None,
    attributes: Source | None = None,
    classes: Names = None,
    missing: Names = None,
    on_conflict: str = "error",
    similar_ids: str = "error",
    encoding: str | None = None,
    sheet: str | None = None,
    level: str | None = None,
    one_hot: Names = None,
    counts: Names = None,
    item_columns: Names = None,
    numbered: str | None = None,
    no_header: bool = False,
    exact_labels: bool = False,
) -> Annotations:
    """Read tables, JSON, annotation tools' exports, folders, zips or DataFrames, as one table.

    Columns that are not named are found by their usual names. Whatever is skipped, merged or
    guessed is logged, and kept in the result's `notes`.

    >>> wide = pd.DataFrame({"item": [1, 2], "ann": ["yes", "no"], "bo": ["yes", None]})
    >>> read_annotations(wide, wide=["ann", "bo"])
    Annotations(3 labels, 2 items, 2 annotators, tasks: label)

    Args:
        item, text: One column or several.
        label: One column, or one for each task.
        task: The column that names each row's task.
        wide: The annotators' columns, in a table with one row an item.
        group, condition: Columns that must be kept as attributes, whatever their names.
        attributes: A table with one row an annotator.
        classes: The labels, lowest first. By default numbers go by size and words alphabetically.
        missing: Values that mean no label, or no group. Otherwise only an empty cell does.
        on_conflict: Where an annotator gives an item different labels: "error", keep the "first"
            or the "last", or "drop" them.
        similar_ids: Ids that differ only in case or a final ".0": "error", "merge" or "keep".
        sheet: The sheet of a workbook.
        level: The labels' kind of scale, such as "set" or "interval": see `Annotations`.
        one_hot: Columns of 0 and 1, one for each label; or the prefix that they share.
        counts: Columns that count each label's votes.
        item_columns: The items' columns, in a table with one row an annotator. As in the last
            two, "A..B" stands for the columns from A to B.
        numbered: Whether the numbered columns of an MTurk batch are "items" or "questions".
        no_header: The first row is data, and the columns are called 1, 2 and so on.
        exact_labels: Keep labels apart that differ only in spelling, such as 1.1 and 1.10.
    """
    check_choice("--on-conflict", on_conflict, labels.CONFLICT_POLICIES)
    check_choice("--similar-ids", similar_ids, ("error", "merge", "keep"))
    check_choice("--numbered", numbered or "items", ("items", "questions"))
    level = "set" if level == "masi" else level
    check_choice("--level", level or "nominal", LEVELS)
    named = (item, annotator, label, text, task, split, wide, group, condition)
    given = Columns(*map(as_names, (*named, one_hot, counts, item_columns)))
    sources = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    header = None if no_header else given.names()
    files = stack(sources, Asked(given, numbered), header, encoding=encoding, sheet=sheet)
    texts, notes = files.text, files.notes

    rows = labels.labelled(files.rows, as_names(missing), notes)
    for role in ("item", "annotator"):
        policy = "merge" if role == "item" and _ids_are_texts(rows, texts) else similar_ids
        rows[role] = unify_ids(rows[role], role, policy, files.first, notes)
    people = files.people
    if attributes is not None:
        people = [read_sheet(attributes, given.names(), encoding=encoding)]
    for table in people:
        notes += table.notes
        rows = attribute_columns.join_attributes(rows, table, given.annotator, notes)
    others = [name for name in rows if name not in (*KEY, "label", "split", *texts)]
    rows = _with_clean_attributes(rows, others, given, as_names(missing), files)

    spellings = {"decimal_comma": files.decimal_comma, "exact": exact_labels}
    order, measured = as_names(classes), level in ORDERED
    rows["label"], known = labels.unify_labels(
        rows, [] if level == "set" else order, notes, measured=measured, **spellings
    )
    levels = {
        task: "set" if task in files.sets else usual_level(names, in_order=bool(order))
        for task, names in known.items()
    }
    levels = at_level(levels, known, level)
    rows["label"], known = labels.unify_sets(rows, known, levels, notes)
    for name in given.condition or [name for name in others if plain(name) == "condition"][:1]:
        rows = attribute_columns.apart_by_condition(rows, name, notes)
    if "split" in rows:
        rows = items.with_usable_split(rows, bool(given.split), notes)
    of_items = items.item_table(rows, texts)
    rows = labels.once_each(rows, on_conflict, notes)
    rows = rows.drop(columns=of_items.columns.drop("item"))
    rows[others] = rows[others].where(rows[others] != "")
    for note in notes:
        log.warning(note)
    return Annotations(
        rows,
        of_items.merge(rows[["item"]].drop_duplicates()),
        text=texts or ["text"],
        classes=known,
        levels=levels,
        notes=notes,
        origin=files.origin,
    )


def _ids_are_texts(rows: pd.DataFrame, texts: list[str]) -> bool:
    first = rows.iloc[0]
    return first["item"] == " | ".join(first[texts])


def _with_clean_attributes(
    rows: pd.DataFrame, names: list[str], given: Columns, missing: list[str], files: Stack
) -> pd.DataFrame:
    """One spelling for each value. Notes are kept only on the columns that reports split by."""
    groups = {"group", *map(plain, given.group)}
    wanted = {"task", "condition", *groups, *map(plain, given.condition)}
    for name in ("task", *names):
        if rows[name].nunique() <= LIMITS["different labels"]:
            heard = files.notes if plain(name) in wanted else []
            what = f"the column {name!r}"
            rows[name] = unify(rows[name], what, heard, decimal_comma=files.decimal_comma)
            if name != "task" and plain(name) in wanted:
                rows[name] = attribute_columns.without_missing(rows[name], missing, heard)
            heard += attribute_columns.changing_groups(rows, name) if plain(name) in groups else []
    return rows
