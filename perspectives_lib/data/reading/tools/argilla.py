"""Argilla's records: nested or flattened in version 2, or version 1's feedback records."""

import re
from collections.abc import Iterator
from typing import Any

from perspectives_lib.data.reading.layout import Columns, Long
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.records import Record
from perspectives_lib.data.reading.shapes import as_list
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import (
    Asked,
    answers_in,
    column,
    from_records,
    leave_out,
    prefixed,
    usual_text,
)

NAME = "Argilla"


def recognises(sheet: Sheet, asked: Asked) -> bool:
    first = next(iter(sheet.nested.values()), {})
    return {"fields", "responses"} <= set(first) or bool(_flattened(sheet))


def _flattened(sheet: Sheet) -> list[str]:
    suffix = ".responses.users"
    return [name.removesuffix(suffix) for name in sheet.columns if name.endswith(suffix)]


def read(sheet: Sheet, asked: Asked) -> Long:
    others: set[str] = set()
    sheet = from_records(sheet, _rows(sheet, others))
    unfinished = column(sheet, "status").isin(["discarded", "draft"])
    sheet = leave_out(sheet, unfinished, "discarded and draft responses")
    if others:
        sheet.notes.append(f"{sheet.name}: left out {listing(sorted(others))}, as spans or ranks.")
    known = Columns(["id"], ["user_id"], text=usual_text(sheet, prefixed(sheet, "fields.")))
    return answers_in(sheet, asked.columns, known, prefixed(sheet, "responses."))


def _rows(sheet: Sheet, others: set[str]) -> Iterator[tuple[int, Record]]:
    """A row for each record and user. A model's suggestions are never read."""
    flattened = _flattened(sheet)
    for number, flat in sheet.cells.to_dict("index").items():
        record = sheet.nested.get(number) or {n: as_list(v) or v for n, v in flat.items()}
        about = {n: v for n, v in flat.items() if not re.search("responses|suggestion|^status", n)}
        about["id"] = flat.get("id") or flat.get("external_id") or f"{sheet.name}:{number}"
        by_user: dict[str, Record] = {}
        for question, value, user, status in _responses(record, flattened):
            row = by_user.setdefault(user, about | {"user_id": user, "status": status})
            if isinstance(value, list) and any(isinstance(one, dict) for one in value):
                others.add(question)
            else:
                row[f"responses.{question}"] = value
        yield from ((number, row) for row in by_user.values())


def _responses(record: Record, flattened: list[str]) -> Iterator[tuple[str, Any, str, Any]]:
    """Each one's question, value, user and status."""
    for question in flattened:
        values, users, statuses = (
            record.get(f"{question}.responses{part}") or [] for part in ("", ".users", ".status")
        )
        for at, user in enumerate(users):
            yield question, values[at], user, statuses[at] if statuses else ""
    responses = record.get("responses") or {}
    if isinstance(responses, dict):
        for question, own in responses.items():
            yield from ((question, r["value"], r["user_id"], r.get("status")) for r in own)
    else:
        for one in responses:
            for question, answer in (one["values"] or {}).items():
                yield question, answer["value"], one["user_id"], one.get("status")
