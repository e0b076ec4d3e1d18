"""Label Studio's JSON, and its flat forms: JSON-MIN, CSV and TSV."""

from collections.abc import Iterator

from perspectives_lib.data.reading.layout import Layout, Long
from perspectives_lib.data.reading.names import is_usual
from perspectives_lib.data.reading.sheet import Record, Sheet, as_objects, as_text, parsed
from perspectives_lib.data.reading.tools.export import answers_in, leave_out, usual_text, varying
from perspectives_lib.errors import InputError

NAME = "Label Studio"
BOOKKEEPING = ("id", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
# The kinds of answer that judge a whole item.
KINDS = ("choices", "rating", "number", "taxonomy", "selected")


def is_export(sheet: Sheet) -> bool:
    has_answers = sheet.has("annotations") or sheet.has("completions")
    is_full = has_answers and sheet.has("id") and bool(sheet.prefixed("data."))
    has_annotator = sheet.has("annotator") or sheet.has("annotator.id")
    return is_full or (has_annotator and sheet.has("id", "annotation_id", "lead_time"))


def read(sheet: Sheet, given: Layout) -> Long:
    if sheet.has("annotation_id"):
        _check_one_item_a_task(sheet, given)
        sheet = sheet.with_records(_flat_rows(sheet))
        sheet = leave_out(sheet, sheet.cells["annotator"] == "", "tasks without an annotation")
        uploaded, questions = _flat_columns(sheet, given)
    else:
        sheet = sheet.with_records(_full_rows(sheet, given))
        uploaded, questions = sheet.prefixed("data."), sheet.prefixed("result.")
    sheet = leave_out(sheet, sheet.lowered("was_cancelled") == "true", "cancelled annotations")
    text = given.text or usual_text(uploaded)
    # Each person's own server numbers the tasks in its own way.
    item = text if given.file_is_annotator and text else ["id"]
    return answers_in(sheet, given, Layout(item, ["annotator"], text=text), questions)


def _answer(value: Record) -> Record | list[str]:
    """The labels that an answer chooses. One that marks a span or is a text stays as it is."""
    kind = next((kind for kind in KINDS if kind in value), None)
    if kind is None or {"start", "x", "points"} & set(value):
        return value
    chosen = value[kind] if isinstance(value[kind], list) else [value[kind]]
    return [" > ".join(one) if isinstance(one, list) else as_text(one) for one in chosen]


def _full_rows(sheet: Sheet, given: Layout) -> Iterator[tuple[int, Record]]:
    """A row for each annotation; or where a task has several items, for each `item_index`."""
    for number, task in sheet.records():
        for one in as_objects(task.get("annotations") or task.get("completions", "")):
            who = one["completed_by"]
            who = who if isinstance(who, dict) else {"id": who}
            about = {"annotator": who["id"] if "id" in who else who["email"]}
            about["was_cancelled"] = one.get("was_cancelled")
            about |= {key: who[key] for key in given.annotator if key in who}  # Such as "email".
            by_index: dict[str | None, Record] = {}
            for result in one["result"] or [{}]:
                answers = by_index.setdefault(result.get("item_index"), {})
                if "from_name" in result:
                    answers[f"result.{result['from_name']}"] = _answer(result["value"])
            for index, answers in by_index.items():
                yield number, about | _item(task, index) | answers


def _item(task: Record, index: str | None) -> Record:
    """A task's id and uploaded columns, or those of one of its items."""
    uploaded = {name: cell for name, cell in task.items() if name.startswith("data.")}
    if index is None:
        return uploaded | {"id": task["id"]}
    lists = {name: parsed(cell) for name, cell in uploaded.items() if cell.startswith("[")}
    parts = {name: one[int(index)] for name, one in lists.items() if len(one) > int(index)}
    return uploaded | parts | {"id": f"{task['id']}/{index}"}


def _flat_rows(sheet: Sheet) -> Iterator[tuple[int, Record]]:
    """A single choice is bare, and any other answer is JSON."""
    for number, cells in sheet.records():
        row: Record = {}
        for name, cell in cells.items():
            value = parsed(cell)
            parts = [value] if isinstance(value, dict) else as_objects(cell)
            if name == "annotator" and parts:
                cell = parts[0]["id"]
            elif len(parts) == 1:
                cell = _answer(parts[0])
            question = "annotator" if name == "annotator.id" else name.removesuffix(".choices")
            row[question] = row.get(question) or cell
        yield number, row


def _flat_columns(sheet: Sheet, given: Layout) -> tuple[dict[str, str], dict[str, str]]:
    """The uploaded columns, and the questions, which are those that vary within some task.

    In one person's file nothing can, so there a question is the only column beside the text.
    """
    columns = [name for name in sheet.columns if name not in (*BOOKKEEPING, "was_cancelled")]
    columns = [name for name in columns if name.partition(".")[0] != "annotator"]
    columns = [name for name in columns if sheet.first_filled(name)]
    questions = varying(sheet, "id", columns)
    no_texts = [name for name in columns if not is_usual("text", name)]
    if sheet.cells["id"].is_unique and len(no_texts) == 1:
        questions = no_texts
    uploaded = [name for name in columns if name not in (*questions, *given.label)]
    return {name: name for name in uploaded}, {name: name for name in questions}


def _check_one_item_a_task(sheet: Sheet, given: Layout) -> None:
    """Stop at a list of labels or ratings. Several choices for one item would be an object."""
    for name in given.label or varying(sheet, "id", sheet.columns):
        lists = [one for one in map(parsed, sheet.cells.get(name, ())) if isinstance(one, list)]
        parts = [part for one in lists if len(one) > 1 for part in one]
        are_ratings = any(isinstance(p, dict) and isinstance(_answer(p), list) for p in parts)
        words = [part for part in parts if isinstance(part, str)]
        if (are_ratings or len(set(words)) < len(words) / 2) and not name.endswith(".choices"):
            raise InputError(
                f"{sheet.name}: {name!r} has an answer for each of a task's items, and a flat "
                "export does not say which is which. Export the project as the full JSON."
            )
