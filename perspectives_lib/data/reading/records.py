"""JSON Lines, JSON lists of records, and the JSON of the LeWiDi shared tasks."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data.reading.delimited import decode, lines
from perspectives_lib.data.reading.limits import LIMITS, check_limit
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.errors import InputError

Record = dict[str, Any]
# LeWiDi's files on its annotators. Some are released with commas that JSON forbids.
METADATA = "annotators_meta.json"
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')


def read_json(path: Path, encoding: str | None) -> Sheet:
    """One row a record; or, where a record holds `annotations`, one row for each of them."""
    content, notes = decode(path, encoding)
    by_line = path.suffix.lower() != ".json" and not content.lstrip().startswith("[")
    unit, rows, numbers = "line" if by_line else "record", [], []
    columns: set[str] = set()
    nested: dict[int, Record] = {}
    for number, record in _lines(path, content) if by_line else _document(path, content):
        place = f"{path}, {unit} {number}"
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object. Write one object for each row.")
        if any(isinstance(value, dict | list) for value in record.values()):
            nested[number] = record
        for row in _expand(dict(_flatten(record, place)), place):
            rows.append(row)
            numbers.append(number)
            columns.update(row)
        check_limit(path, "columns", len(columns))
        check_limit(path, "cells", len(rows) * len(columns))
    if not rows:
        raise InputError(f"{path} is empty.")
    cells = pd.DataFrame(rows, numbers, dtype=object).fillna("")
    return Sheet(str(path), cells, unit, False, notes, nested)


def _loads(content: str, path: Path, line: int = 1) -> Any:
    """Numbers stay as they are written."""

    def once_each(pairs: list[tuple[str, Any]]) -> Record:
        record: Record = {}
        for key, value in pairs:
            if record.setdefault(key.strip(), value) is not value:
                raise InputError(f"{path}: an object has the key {key!r} twice. Keep one.")
        return record

    numbers: dict[str, Any] = {"parse_int": str, "parse_float": str}
    try:
        return json.loads(
            content, object_pairs_hook=once_each, parse_constant=lambda _: None, **numbers
        )
    except RecursionError:
        check_limit(path, "levels of nesting", LIMITS["levels of nesting"] + 1, "Flatten it.")
    except json.JSONDecodeError as error:
        hint = " Name a file of JSON Lines .jsonl." if error.msg == "Extra data" else ""
        raise InputError(
            f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}).{hint}"
        ) from None


def _lines(path: Path, content: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines(content), start=1):
        if line.strip():
            yield number, _loads(line.rstrip(), path, number)


def _document(path: Path, content: str) -> Iterator[tuple[int, Any]]:
    is_metadata = path.name.endswith(METADATA)
    whole = _loads(_TRAILING_COMMA.sub(r"\1", content) if is_metadata else content, path)
    if isinstance(whole, dict) and all(isinstance(record, dict) for record in whole.values()):
        if is_metadata:
            return enumerate(({"annotator": key} | r for key, r in whole.items()), start=1)
        sizes = [len(record) for record in whole.values() if "text" not in record]
        if sizes and sum(sizes) >= 3 * len(whole) ** 2:
            return (
                (number, {"annotator": annotator, "item": item, "label": label})
                for number, (annotator, labels) in enumerate(whole.items(), start=1)
                for item, label in labels.items()
            )
        # LeWiDi numbers each split's items from 1.
        whole = [{"item": f"{r.get('split', path.stem)}/{key}"} | r for key, r in whole.items()]
    if not isinstance(whole, list):
        raise InputError(f"{path} must hold a list of objects, or an object of them by item id.")
    return enumerate(whole, start=1)


def _flatten(record: Record, place: str, depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Nested keys are joined with dots. A list stays a list of texts."""
    check_limit(place, "levels of nesting", depth, "Flatten it.")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((_text(f"{key}.{k}"), v) for k, v in _flatten(value, place, depth + 1))
        elif isinstance(value, list):
            inner = _flatten({str(at): part for at, part in enumerate(value)}, place, depth + 1)
            yield _text(key), [_text(part) for _, part in inner]
        else:
            yield _text(key), _text(value)


def _text(value: object) -> str:
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def _parts(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [part.strip() for part in value.split(",")]


def _expand(record: Record, place: str) -> Iterator[Record]:
    """LeWiDi gives `annotators` and `annotations` in parallel, or `annotations` by annotator."""
    by_name = [key for key in record if key.startswith("annotations.")]
    if by_name:
        own = {
            "annotator": [key.partition(".")[2] for key in by_name],
            "label": [_text(record.pop(key)) for key in by_name],
        }
    elif "annotators" in record and record.get("annotations"):
        own = {"annotator": _parts(record["annotators"]), "label": _parts(record["annotations"])}
    else:
        yield {key: _text(value) for key, value in record.items()}
        return
    count = len(own["annotator"])
    if len(own["label"]) != count:
        raise InputError(f"{place} has {count} annotators and {len(own['label'])} annotations.")
    for key, value in record.items():
        if key.startswith("other_info.") and len(_parts(value)) == count:
            own.setdefault(key.rpartition(".")[2], _parts(value))
    if "annotators group" in own:
        own["group"] = own["annotators group"]
    common = {key: _text(value) for key, value in record.items() if "annotat" not in key}
    for values in zip(*own.values(), strict=True):
        yield common | dict(zip(own, values, strict=True))
