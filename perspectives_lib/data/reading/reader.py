"""Read a user's annotations, or texts to predict for."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.levels import LEVELS, at_level
from perspectives_lib.data.reading import attributes as other_columns
from perspectives_lib.data.reading import labels
from perspectives_lib.data.reading.formats import Source, read_sheet, read_sheets
from perspectives_lib.data.reading.layout import Layout, usual_texts
from perspectives_lib.data.reading.names import listing, named_column, plain, usual_column
from perspectives_lib.data.reading.records import METADATA
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.data.reading.stacking import stack
from perspectives_lib.data.reading.values import unify, unify_ids
from perspectives_lib.errors import InputError, check_choice

log = logging.getLogger(__name__)

Name = str | None
Names = str | Sequence[str] | None


def as_names(names: Names) -> list[str]:
    """One name, several, or none, as a list of strings."""
    return [] if names is None else [as_text(name) for name in pd.Series(names, dtype=object)]


def read_annotations(
    source: Source | Sequence[Source],
    *,
    item: Annotated[Names, "The column with the item's id. Repeat it if the id has parts."] = None,
    annotator: Annotated[Name, "The column that says who gave the label."] = None,
    label: Annotated[Names, "The column with the label. Repeat it for several tasks."] = None,
    text: Annotated[Names, "The column with the text. Repeat it if a text has parts."] = None,
    task: Annotated[Name, "The column that names each row's task."] = None,
    split: Annotated[Name, "The column that says train, dev or test."] = None,
    wide: Annotated[Names, "If each annotator has a column: those, or their one title."] = None,
    group: Annotated[Names, "A column that groups annotators, such as age. Repeatable."] = None,
    condition: Annotated[Name, "A column for how they were asked, such as the guideline."] = None,
    attributes: Annotated[Source | None, "A table with a row of attributes an annotator."] = None,
    classes: Annotated[Names, "The labels, lowest first, with commas between."] = None,
    missing: Annotated[Names, "A value for no label or group, such as -99. Repeatable."] = None,
    on_conflict: Annotated[
        str, "If someone gives an item two different labels: error, first, last or drop."
    ] = "error",
    similar_ids: Annotated[
        str, "If two ids are as alike as Ann1 and ann1: error, merge or keep."
    ] = "error",
    encoding: Annotated[Name, "A text file's encoding, such as cp1250, if it is misread."] = None,
    sheet: Annotated[Name, "Which sheet of an Excel workbook to read."] = None,
    level: Annotated[
        Name, "nominal, ordinal, interval, ratio or set. By default the labels decide."
    ] = None,
    one_hot: Annotated[
        Names, "If each label has a column of 0 and 1: their prefix, or FIRST..LAST."
    ] = None,
    counts: Annotated[Names, "If each label has a column of votes: those, with commas."] = None,
    item_columns: Annotated[
        Names, "If each item has a column: those, FIRST..LAST, or their one title."
    ] = None,
    numbered: Annotated[Name, "What MTurk's numbered columns are: items or questions."] = None,
    no_header: Annotated[bool, "The first row is data. Columns are called 1, 2, 3."] = False,
    exact_labels: Annotated[bool, "Take labels as written, such as 1.10 or NA."] = False,
    file_is_annotator: Annotated[bool, "Each file is one person's, and named for them."] = False,
    anonymous: Annotated[bool, "It is unknown who gave each label."] = False,
) -> Annotations:
    """Read tables, JSON, annotation tools' exports, folders, zips or DataFrames, as one table.

    The commands take each argument as a flag, with the same help. In Python, several values are a
    list. Columns that are not named are found by their usual names. Whatever is skipped, merged or
    guessed is logged, and kept in the result's `notes`.

    >>> wide = pd.DataFrame({"item": [1, 2], "ann": ["yes", "no"], "bo": ["yes", None]})
    >>> read_annotations(wide, wide=["ann", "bo"])
    Annotations(3 labels, 2 items, 2 annotators, tasks: label)
    """
    check_choice("--on-conflict", on_conflict, labels.CONFLICT_POLICIES)
    check_choice("--similar-ids", similar_ids, ("error", "merge", "keep"))
    check_choice("--numbered", numbered or "items", ("items", "questions"))
    check_choice("--level", level or "nominal", LEVELS)
    named = (item, annotator, label, text, task, split, wide, group, condition)
    columns = map(as_names, (*named, one_hot, counts, item_columns))
    shape = {"numbered": numbered, "file_is_annotator": file_is_annotator, "anonymous": anonymous}
    given = Layout(*columns, **shape)  # type: ignore[arg-type]

    notes: list[str] = []
    sources = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    header, options = None if no_header else given.names(), {"encoding": encoding, "sheet": sheet}
    sheets = [table for one in sources for table in read_sheets(one, header, notes, **options)]
    people = [table for table in sheets if table.name.endswith(METADATA)]
    if attributes is not None:
        people = [read_sheet(attributes, given.names(), encoding=encoding)]
    long = stack([table for table in sheets if not table.name.endswith(METADATA)], given, notes)

    comma = all(table.decimal_comma for table in sheets)
    rules = labels.Rules(
        as_names(classes), as_names(missing), level, exact_labels, comma, bool(long.tool)
    )
    long.rows["task"] = unify(long.rows["task"], "the tasks", notes, decimal_comma=comma)
    rows, known, levels = labels.read_labels(long.rows, long.sets, rules, notes)
    ids_are_texts = rows["item"].iloc[0] == " | ".join(rows[long.text].iloc[0])
    for role in ("item", "annotator"):
        policy = "merge" if role == "item" and ids_are_texts else similar_ids
        rows[role] = unify_ids(rows[role], role, policy, sheets[0].name, notes)
    for table in people:
        rows = other_columns.join_attributes(rows, table, given.annotator, notes)
    rows, private = other_columns.clean_attributes(rows, long.text, given, rules, notes)
    if "split" in rows:
        rows = other_columns.with_usable_split(rows, bool(given.split), notes)
    items = other_columns.item_table(rows, long.text)
    rows = labels.once_each(rows, on_conflict, notes).drop(columns=items.columns.drop("item"))
    names = ["a DataFrame" if isinstance(one, pd.DataFrame) else Path(one).name for one in sources]
    data = Annotations(
        rows.where(rows != ""),
        items.merge(rows[["item"]].drop_duplicates()),
        text=long.text or ["text"],
        classes=known,
        levels=at_level(levels, known, level),
        private=private,
        notes=list(dict.fromkeys(notes)),
        origin=", ".join(names),
    )
    for note in data.notes:
        log.warning(note)
    who = f"{len(data.annotators):,} annotators ({long.roles['annotator']})"
    log.info(
        f"Read {len(data.items):,} items ({long.roles['item']}), "
        f"{'anonymous annotators' if data.anonymous else who} and "
        f"{len(data.labels):,} labels ({long.roles['label']})."
    )
    return data


def with_texts(given: Annotations | Source, **columns: Any) -> Annotations:
    """Annotations that a model can be trained on."""
    data = given if isinstance(given, Annotations) else read_annotations(given, **columns)
    if not set(data.text) <= set(data.items):
        have = listing(list(data.labels), None)
        raise InputError(f"Training needs the items' texts. Pass --text with one of {have}.")
    if data.anonymous:
        raise InputError("Training needs to know who gave each label, and these are anonymous.")
    return data


def read_texts(
    source: Source,
    parts: Sequence[str] = ("text",),
    *,
    text: Annotated[Names, "The column with the text. Repeat it if a text has parts."] = None,
    item: Annotated[Name, "The column with the item's id. By default, the line's number."] = None,
    annotator: Annotated[Name, "The column that says whose label to predict."] = None,
    encoding: Annotated[Name, "A text file's encoding, such as cp1250, if it is misread."] = None,
    sheet: Annotated[Name, "Which sheet of an Excel workbook to read."] = None,
) -> pd.DataFrame:
    """A table's rows as `item`, the text `parts` and, if it has that column, `annotator`."""
    text, ids = as_names(text), {"item": item, "annotator": annotator}
    named = [*parts, *text, *filter(None, ids.values())]
    table = read_sheet(source, named, encoding=encoding, sheet=sheet, are_texts=True)
    for note in table.notes:
        log.warning(note)
    has_parts = set(map(plain, parts)) <= set(map(plain, table.columns))
    text = text or (parts if has_parts else usual_texts(table.columns, table.name))
    if len(text) != len(parts):
        raise InputError(
            f"{table.name}: the model reads {listing(parts)}. Pass --text for each, from "
            f"{listing(table.columns, None)}."
        )
    rows = pd.DataFrame({"item": table.cells.index.astype(str)}, table.cells.index)
    for role, name in ids.items():
        for column in [name] if name else usual_column(role, table.columns, table.name):
            rows[role] = table.cells[named_column(column, table.columns, role, table.name)]
    for part, name in zip(parts, text, strict=True):
        rows[part] = table.cells[named_column(name, table.columns, "text", table.name)]
    if len(empty := rows.index[(rows[list(parts)] == "").all(axis=1)]):
        raise InputError(f"{table.name}, {table.unit} {empty[0]} has no text. Fill or delete it.")
    others = table.cells.drop(columns=[*rows, *text], errors="ignore")  # such as attributes
    return pd.concat([rows, others], axis=1).reset_index(drop=True)
