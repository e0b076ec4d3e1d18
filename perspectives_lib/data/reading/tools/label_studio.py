"""Label Studio's JSON, and its flat forms: JSON-MIN, CSV and TSV."""

import json
from collections.abc import Iterator
from typing import Any

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import listing, usual_column
from perspectives_lib.data.reading.records import Record
from perspectives_lib.data.reading.sheet import Sheet, as_text
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    from_records,
    has,
    leave_out,
    prefixed,
    usual_text,
    varying,
)
from perspectives_lib.errors import InputError

NAME = "Label Studio"
BOOKKEEPING = {
    "id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement",
    "was_cancelled",
}  # fmt: skip
# The kinds of answer that judge a whole item.
KINDS = ("choices", "rating", "number", "taxonomy", "selected")


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return _is_nested(sheet) or has(sheet, "id", "annotator", "annotation_id", "lead_time")


def _is_nested(sheet: Sheet) -> bool:
    first = next(iter(sheet.nested.values()), {})
    answers = first.get("annotations", first.get("completions"))
    return isinstance(first.get("data"), dict) and isinstance(answers, list)


def read(sheet: Sheet, asked: Asked) -> Long:
    others: set[str] = set()
    if _is_nested(sheet):
        sheet = from_records(sheet, _rows(sheet, others))
        uploaded, questions = prefixed(sheet, "data."), prefixed(sheet, "result.")
    else:
        sheet, uploaded, questions = _flat(sheet, others)
    sheet = leave_out(sheet, column(sheet, "was_cancelled") == "true", "cancelled annotations")
    if others and not (questions or asked.columns.label):
        raise InputError(f"{sheet.name} has only spans or free text, and no label of a whole item.")
    if others:
        sheet.notes.append(f"{sheet.name}: left out {listing(sorted(others))}, as spans or text.")
    known = Columns(["id"], ["annotator"], text=usual_text(sheet, uploaded))
    return answers_in(sheet, asked.columns, known, questions)


def _labels(value: Record) -> list[str] | None:
    """What an answer chooses, unless it marks a span or a region, or is a text."""
    kind = next((kind for kind in KINDS if kind in value), None)
    if kind is None or {"start", "x", "points"} & set(value):
        return None
    chosen = value[kind] if isinstance(value[kind], list) else [value[kind]]
    return [" > ".join(one) if isinstance(one, list) else as_text(one) for one in chosen]


def _rows(sheet: Sheet, others: set[str]) -> Iterator[tuple[int, Record]]:
    for number, task in sheet.nested.items():
        uploaded = {f"data.{name}": as_text(value) for name, value in task["data"].items()}
        for one in task["annotations" if "annotations" in task else "completions"]:
            who = one["completed_by"]
            who = who.get("email") or who["id"] if isinstance(who, dict) else who
            row = {"id": task["id"], "annotator": who, "was_cancelled": one.get("was_cancelled")}
            for result in one["result"]:
                if (labels := _labels(result.get("value", {}))) is None:
                    others.add(result.get("from_name", "relations"))
                else:
                    row[f"result.{result['from_name']}"] = labels
            yield number, row | uploaded


def _flat(sheet: Sheet, others: set[str]) -> tuple[Sheet, dict[str, str], dict[str, str]]:
    """Here answers stand among the uploaded columns. A single choice is bare, and the rest JSON."""
    records = {number: {} | row for number, row in sheet.cells.to_dict("index").items()}
    records |= sheet.nested
    rows = ((at, {k: _cell(k, v, others) for k, v in row.items()}) for at, row in records.items())
    sheet = from_records(sheet, rows)
    sheet = leave_out(sheet, sheet.cells["annotator"] == "", "tasks without an annotation")
    own = [name for name in sheet.columns if name not in BOOKKEEPING | others]
    own = [name for name in own if (sheet.cells[name] != "").any()]
    no_texts = [name for name in own if not usual_column("text", [name], sheet.name)]
    questions = varying(sheet, "id", own) or (no_texts if len(no_texts) == 1 else [])
    uploaded = {name: name for name in own if name not in questions}
    return sheet, uploaded, {name: name for name in questions}


def _cell(name: str, value: Any, others: set[str]) -> Any:
    if isinstance(value, str) and value.startswith(('{"', '[{"')):
        value = json.loads(value)
    parts = [value] if isinstance(value, dict) else value
    if not (isinstance(parts, list) and parts and isinstance(parts[0], dict)):
        return as_text(value)
    if name == "annotator":
        return parts[0].get("email") or parts[0]["id"]
    if (labels := _labels(parts[0])) is None:
        others.add(name)
    return labels or ""
