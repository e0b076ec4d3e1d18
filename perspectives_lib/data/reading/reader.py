"""Read a user's annotations."""

import logging
from collections.abc import Sequence

import pandas as pd

from perspectives_lib.data.annotations import KEY, Annotations
from perspectives_lib.data.levels import usual_level
from perspectives_lib.data.reading import attributes as attribute_columns
from perspectives_lib.data.reading import items, labels
from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.layout import Columns, to_long
from perspectives_lib.data.reading.limits import LIMITS
from perspectives_lib.data.reading.names import plain
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.values import unify, unify_ids
from perspectives_lib.errors import InputError, check_choice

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
) -> Annotations:
    """Read CSV, TSV, xlsx, Parquet, JSON Lines or LeWiDi JSON files, or DataFrames, as one table.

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
        missing: Labels that mean no label. Otherwise only an empty cell does.
        on_conflict: Where an annotator gives an item different labels: "error", keep the "first"
            or the "last", or "drop" them.
        similar_ids: Ids that differ only in case or a final ".0": "error", "merge" or "keep".
        sheet: The sheet of a workbook.
    """
    check_choice("--on-conflict", on_conflict, labels.CONFLICT_POLICIES)
    check_choice("--similar-ids", similar_ids, ("error", "merge", "keep"))
    named = (item, annotator, label, text, task, split, wide, group, condition)
    given = Columns(*map(as_names, named))
    sources = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    sheets = [read_sheet(s, given.names(), encoding=encoding, sheet=sheet) for s in sources]
    rows, texts, notes = _stack(sheets, given)
    commas = all(one.decimal_comma for one in sheets)

    rows = labels.labelled(rows, as_names(missing), notes)
    for role in ("item", "annotator"):
        policy = "merge" if role == "item" and _ids_are_texts(rows, texts) else similar_ids
        rows[role] = unify_ids(rows[role], role, policy, sheets[0].name, notes)
    if attributes is not None:
        people = read_sheet(attributes, given.names(), encoding=encoding)
        notes += people.notes
        rows = attribute_columns.join_attributes(rows, people, given.annotator, notes)
    others = [name for name in rows if name not in (*KEY, "label", "split", *texts)]
    wanted = {"task", "group", "condition", *map(plain, [*given.group, *given.condition])}
    for name in ("task", *others):
        if rows[name].nunique() <= LIMITS["different labels"]:
            heard = notes if plain(name) in wanted else []
            rows[name] = unify(rows[name], f"the column {name!r}", heard, decimal_comma=commas)
    rows["label"], known = labels.unify_labels(rows, as_names(classes), notes, decimal_comma=commas)
    levels = {
        task: usual_level(names, in_order=bool(as_names(classes))) for task, names in known.items()
    }
    rows["label"], known = labels.unify_sets(rows, known, levels, notes)
    for name in given.condition or [name for name in others if plain(name) == "condition"][:1]:
        rows = attribute_columns.apart_by_condition(rows, name, notes)
    if "split" in rows:
        rows = items.with_usable_split(rows, bool(given.split), notes)
    table = items.item_table(rows, texts)
    rows = labels.once_each(rows, on_conflict, notes)
    rows = rows.drop(columns=table.columns.drop("item"))
    rows[others] = rows[others].where(rows[others] != "")
    for note in notes:
        log.warning(note)
    table = table.merge(rows[["item"]].drop_duplicates())
    return Annotations(
        rows, table, text=texts or ["text"], classes=known, levels=levels, notes=notes
    )


def _ids_are_texts(rows: pd.DataFrame, texts: list[str]) -> bool:
    first = rows.iloc[0]
    return first["item"] == " | ".join(first[texts])


def _stack(sheets: list[Sheet], given: Columns) -> tuple[pd.DataFrame, list[str], list[str]]:
    """All sheets' long rows, indexed by their place; the text columns; and the notes so far."""
    if not sheets:
        raise InputError("Give at least one file.")
    longs = [to_long(sheet, given) for sheet in sheets]
    notes = [note for sheet in sheets for note in sheet.notes]
    for sheet, long in zip(sheets, longs, strict=True):
        if long.text != longs[0].text:
            raise InputError(f"{sheets[0].name} and {sheet.name} have different text columns.")
    frames = [long.rows for long in longs]
    splits = items.splits_in_names([sheet.name for sheet in sheets])
    if splits and not any("split" in frame for frame in frames):
        notes.append("The split is taken from the files' names.")
        frames = [frame.assign(split=name) for frame, name in zip(frames, splits, strict=True)]
    rows = pd.concat(frames, keys=[f"{sheet.name}, {sheet.unit}" for sheet in sheets])
    return rows.fillna(""), longs[0].text, notes
