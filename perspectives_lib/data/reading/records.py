"""JSON Lines, JSON lists of records, and JSON objects by item or by annotator."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from perspectives_lib.data.reading.delimited import decode, lines
from perspectives_lib.data.reading.names import ITEM, RATER, count_known, is_usual, listing
from perspectives_lib.data.reading.sheet import Record, Sheet, as_list, as_text
from perspectives_lib.errors import LIMITS, InputError, check_limit

Numbered = Iterable[tuple[int, Any]]
# LeWiDi's files on its annotators. Some are released with commas that JSON forbids.
METADATA = "annotators_meta.json"
_LEWIDI_KEY = re.compile("item|text|split|lang|other.info|.*annotat")
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')


def read_json(path: Path, named: Sequence[str], encoding: str | None) -> Sheet:
    """One row a record. Whether it is JSON Lines is told by its content, and not its suffix."""
    content, notes = decode(path, encoding)
    if path.name.endswith(METADATA):
        content = _TRAILING_COMMA.sub(r"\1", content)
    one_line = path.suffix.lower() != ".json" and re.fullmatch(r"\s*\{.*\s*", content)
    if one_line or not content.strip() or re.match(r"\s*\{.*\}\s*[\r\n]\s*\{", content):
        numbered = enumerate(map(str.strip, lines(content)), start=1)
        records = ((number, _loads(line, path, number)) for number, line in numbered if line)
        sheet = from_objects(path, records, "line")
    else:
        sheet = from_objects(path, _records(path, _loads(content, path), named), "record")
    sheet.notes += notes
    return sheet


def from_objects(path: Path, records: Numbered, unit: str) -> Sheet:
    """One row a record; or in LeWiDi's layout, one row for each annotator of a record."""

    def rows() -> Numbered:
        for number, record in records:
            place = f"{path}, {unit} {number}"
            if not isinstance(record, dict):
                raise InputError(f"{place} is not a JSON object. Write one object for each row.")
            _check_depth(record, place)
            yield from ((number, row) for row in _by_annotator(flattened(record), place))

    return Sheet(str(path), unit=unit).with_records(rows())


def _loads(content: str, path: Path, line: int = 1) -> Any:
    """Numbers stay as they are written."""

    def once_each(pairs: list[tuple[str, Any]]) -> Record:
        record: Record = {}
        for key, value in pairs:
            if record.setdefault(key.strip(), value) is not value:
                raise InputError(f"{path}: an object has the key {key!r} twice. Keep one.")
        return record

    numbers: Record = {"parse_int": str, "parse_float": str, "parse_constant": lambda _: None}
    try:
        return json.loads(content, object_pairs_hook=once_each, **numbers)
    except RecursionError:
        check_limit(path, "levels of nesting", LIMITS["levels of nesting"] + 1, "Flatten it.")
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None


def _records(path: Path, whole: Any, named: Sequence[str]) -> Numbered:
    """The records of a whole JSON document."""
    if isinstance(whole, list):
        return enumerate(whole, start=1)
    if isinstance(whole, dict) and "instance_id_to_label_to_value" in whole:
        return enumerate(_from_potato_state(path, whole), start=1)
    if not (isinstance(whole, dict) and all(isinstance(one, dict) for one in whole.values())):
        raise InputError(f"{path} must hold a list of objects, or an object of them by their ids.")
    inner = {key for record in whole.values() for key in record}
    has_columns = count_known(inner, named) or any(map(RATER.fullmatch, inner))
    if has_columns or path.name.endswith(METADATA) or not inner:
        return enumerate((_with_id(path, *pair) for pair in whole.items()), start=1)

    # In {A: {B: label}}, A is the annotator if named like one, or if a few hold many keys each.
    are_few = sum(map(len, whole.values())) >= 3 * len(whole) ** 2
    if "outer" in named or "inner" in named:
        keys = ["outer", "item"] if "outer" in named else ["item", "inner"]
    elif all(map(RATER.fullmatch, whole)) or (are_few and not all(map(ITEM.match, whole))):
        keys = ["annotator", "item"]
    else:
        raise InputError(
            f"{path}: if its outer keys, {listing(list(whole), 3)}, are the annotators, pass "
            "--annotator outer. If they are the items, pass --annotator inner."
        )
    return (
        (at, {keys[0]: outer, keys[1]: key} | (one if isinstance(one, dict) else {"label": one}))
        for at, (outer, record) in enumerate(whole.items(), start=1)
        for key, one in record.items()
    )


def _with_id(path: Path, key: str, record: Record) -> Record:
    """LeWiDi numbers each split's items from 1, so there the split is part of the id."""
    if {"split", "annotators", "annotations"} & set(record):
        key = f"{record.get('split', path.stem)}/{key}"
    return {"item": key} | record


def _from_potato_state(path: Path, state: Record) -> Iterator[Record]:
    """A user's state in Potato 2, as the records of its JSON Lines export."""
    try:
        for item, answers in state["instance_id_to_label_to_value"].items():
            labels = {f"labels.{one['schema']}.{one['name']}": value for one, value in answers}
            yield {"instance_id": item, "user_id": state["user_id"]} | labels
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path} is not a whole state of Potato ({error!r}).") from None


def _check_depth(value: Record | list[Any], place: str, depth: int = 1) -> None:
    check_limit(place, "levels of nesting", depth, "Flatten it.")
    for part in value.values() if isinstance(value, dict) else value:
        if isinstance(part, dict | list):
            _check_depth(part, place, depth + 1)


def flattened(record: Record, prefix: str = "") -> dict[str, str]:
    """A record's cells. Nested keys are joined with dots, and half an emoji becomes "?"."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        name = f"{prefix}{key}".encode(errors="replace").decode()
        if isinstance(value, dict):
            cells |= flattened(value, f"{name}.")
        else:
            cells[name] = as_text(value).encode(errors="replace").decode()
    return cells


def _parts(cell: str) -> list[str]:
    return as_list(cell) or [part.strip() for part in cell.split(",")]


def _by_annotator(record: dict[str, str], place: str) -> list[dict[str, str]]:
    """LeWiDi gives `annotations` by annotator, or beside `annotators`; in a test file, none."""
    keys = {key.partition(".")[2]: key for key in record if key.startswith("annotations.")}
    labels = record.get("annotations", "")
    if keys and not any(is_usual("label", name) for name in keys):
        columns = {"annotator": list(keys), "label": [record[key] for key in keys.values()]}
    elif "annotators" in record and labels and not labels.startswith("[{"):
        columns = {"annotator": _parts(record["annotators"]), "label": _parts(labels)}
    elif "annotators" in record and not labels and all(map(_LEWIDI_KEY.match, record)):
        columns = {"annotator": list(dict.fromkeys(_parts(record["annotators"])))}
    else:
        return [record]
    count = len(columns["annotator"])
    if "label" in columns and len(columns["label"]) != count:
        raise InputError(f"{place} has {count} annotators and {len(columns['label'])} annotations.")
    for key, value in record.items():
        if key.startswith("other_info.") and len(_parts(value)) == count:
            columns.setdefault(key.rpartition(".")[2], _parts(value))
    if "annotators group" in columns:
        columns["group"] = columns["annotators group"]
    common = {key: value for key, value in record.items() if "annotat" not in key}
    rows = zip(*columns.values(), strict=True)
    return [common | dict(zip(columns, row, strict=True)) for row in rows]
