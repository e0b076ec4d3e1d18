"""Several files as one long table, and who gave the labels where no column says so."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from perspectives_lib.data.annotations import ANONYMOUS
from perspectives_lib.data.reading.attributes import SPLIT_NAMES
from perspectives_lib.data.reading.layout import Layout, Long, not_found
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools import long_rows
from perspectives_lib.errors import InputError, NoLabelsError

# Parts of a column's name that may mean the annotator, and of a file's name that means nobody.
_PERSON = re.compile("annotator|rater|worker|turker|coder|judge|user|subj|partic|respondent|who")
_NOBODY = re.compile("gold|truth|merged|consensus|adjudicat|majority")


def stack(sheets: list[Sheet], given: Layout, notes: list[str]) -> Long:
    """All the sheets' long rows, indexed by file and place."""
    for sheet, owner in zip(sheets, _owners([Path(sheet.name) for sheet in sheets]), strict=True):
        sheet.owner = owner
    read = _read_each(sheets, given, notes)
    if len(read) > 1 and _is_a_file_a_person(read, given):
        return stack(sheets, replace(given, file_is_annotator=True), notes)
    first_sheet, first = read[0]
    if first.tool:
        notes.append(f"{first_sheet.name} is read as an export of {first.tool}.")
    if given.file_is_annotator:
        notes.append(f"Each file is an annotator: {listing([sheet.owner for sheet, _ in read])}.")
    for sheet, long in read:
        notes += sheet.notes
        if len(long.text) != len(first.text) or long.text[1:] != first.text[1:]:
            raise InputError(f"{first_sheet.name} and {sheet.name} have different text columns.")
        long.rows = long.rows.rename(columns=dict(zip(long.text, first.text, strict=True)))
        if "annotator" not in long.rows:
            is_named = given.item and given.label and not _may_name_people(long)
            are_votes = is_named and long.rows.duplicated(["item", "task"]).any()
            if not (given.anonymous or long.anonymous or are_votes):
                raise not_found(sheet, "annotator")
            notes.append(f"{sheet.name} is read as votes by unknown annotators.")
            voters = [f"{ANONYMOUS}{sheet.owner} {at}" for at in range(len(long.rows))]
            long.rows = long.rows.assign(annotator=voters)

    frames = [long.rows for _, long in read]
    splits = _splits_in_names([sheet.name for sheet, _ in read])
    if splits and not any("split" in frame for frame in frames):
        notes.append("The split is taken from the files' names.")
        frames = [frame.assign(split=name) for frame, name in zip(frames, splits, strict=True)]
    rows = pd.concat(frames, keys=[f"{sheet.name}, {sheet.unit}" for sheet, _ in read])
    sets = {task for _, long in read for task in long.sets}
    return replace(first, rows=rows.fillna(""), sets=sets)


def _read_each(sheets: list[Sheet], given: Layout, notes: list[str]) -> list[tuple[Sheet, Long]]:
    """Each sheet with its long rows. Someone who labelled nothing does not stop the rest."""
    read = []
    for sheet in sheets:
        try:
            read.append((sheet, long_rows(sheet, given)))
        except NoLabelsError as error:
            if len(sheets) == 1:
                raise
            notes.append(f"{error} It is skipped.")
    if not read:
        raise InputError("Give at least one file of labels.")
    return read


def _owners(paths: list[Path]) -> list[str]:
    """Whom each file would be named for: its own name, or its folder's where names repeat."""
    for names in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem} {number}" for number, path in enumerate(paths, start=1)]


def _is_a_file_a_person(read: list[tuple[Sheet, Long]], given: Layout) -> bool:
    """Whether files that name nobody, or all the same user, label the same items once each."""
    if given.file_is_annotator or given.anonymous or given.annotator:
        return False
    first = read[0][1]
    frames = [long.rows[long.rows["label"] != ""] for _, long in read]
    if first.tool == "Label Studio" and all(f["annotator"].nunique() <= 1 for f in frames):
        key = [*(first.text or ["item"]), "annotator", "task"]  # On one's own server, all are 1.
        by_file = pd.concat(frame.drop_duplicates(key) for frame in frames)
        return bool(by_file.drop_duplicates([*key, "label"]).duplicated(key).any())
    names = [sheet.owner.lower() for sheet, _ in read]
    are_nameless = not any(_may_name_people(long) or long.anonymous for _, long in read)
    if not are_nameless or _splits_in_names(names) or any(map(_NOBODY.search, names)):
        return False
    once_each = all(frame.duplicated(["item", "task"]).sum() <= len(frame) / 4 for frame in frames)
    shared = (pd.concat(f[role].drop_duplicates() for f in frames) for role in ("item", "label"))
    return once_each and not any(values.is_unique for values in shared)


def _may_name_people(long: Long) -> bool:
    return any(_PERSON.search(name.lower()) for name in long.rows if name not in long.text)


def _splits_in_names(files: Sequence[str]) -> list[str]:
    """The split of each of several files, if each one's name gives one and they differ."""
    names = (re.findall("[a-z]+", Path(file).stem.lower()) for file in files)
    found = [{SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES} for words in names]
    is_clear = all(len(splits) == 1 for splits in found) and len(set().union(*found)) > 1
    return [splits.pop() for splits in found] if is_clear else []
