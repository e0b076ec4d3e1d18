"""The exports of Label Studio, Prodigy, Argilla, Potato, INCEpTION and doccano."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data.reading.layout import Layout, Long, to_long
from perspectives_lib.data.reading.names import is_usual, listing
from perspectives_lib.data.reading.shapes import listed_labels
from perspectives_lib.data.reading.sheet import Record, Sheet, as_list, as_objects, as_text, parsed
from perspectives_lib.data.reading.tools.export import answers_in, leave_out, usual_text, varying
from perspectives_lib.data.reading.values import NO_LABEL
from perspectives_lib.errors import InputError, NoLabelsError

# Label Studio's own columns, and the kinds of answer that judge a whole item.
BOOKKEEPING = ("id", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
KINDS = ("choices", "rating", "number", "taxonomy", "selected")
# Without a named session, Prodigy writes the time at which its server started.
UNNAMED_SESSION = r"|(.*-)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"
# Potato's inputs whose value is the label. For a choice, the value may be a keyboard shortcut.
TYPED = ("slider", "number", "text_box")
POTATO_IDS = ["instance_id", "user_id"]
NOT_ANNOTATORS = ("CURATION_USER", "Curator", "INITIAL_CAS")


def is_label_studio(sheet: Sheet) -> bool:
    has_answers = sheet.has("annotations") or sheet.has("completions")
    is_full = has_answers and sheet.has("id") and bool(sheet.prefixed("data."))
    has_annotator = sheet.has("annotator") or sheet.has("annotator.id")
    return is_full or (has_annotator and sheet.has("id", "annotation_id", "lead_time"))


def read_label_studio(sheet: Sheet, given: Layout) -> Long:
    """The full JSON, or a flat form: JSON-MIN, CSV or TSV."""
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


def read_prodigy(sheet: Sheet, given: Layout) -> Long:
    """`db-out` of choice and binary tasks. Without named sessions, a file is one person's."""
    has_choices = sheet.has("accept")
    marks_spans = sheet.lowered("_view_id").str.contains("manual|relations|text_input").any()
    if sheet.has("versions") or (marks_spans and not has_choices and not given.label):
        raise InputError(
            f"{sheet.name} holds spans, free text or reviews. Only Prodigy's choice and binary "
            "tasks have labels of whole items."
        )
    sheet = leave_out(sheet, sheet.lowered("answer") == "ignore", "ignored tasks")
    who = pd.Series(sheet.owner, sheet.cells.index, object)
    for name in filter(sheet.has, ("_session_id", "_annotator_id")):
        who = who.where(sheet.cells[name].str.fullmatch(UNNAMED_SESSION), sheet.cells[name])
    is_by_input = sheet.has("_input_hash") and (has_choices or not sheet.has("spans"))
    item = "_input_hash" if is_by_input else "_task_hash"
    known = Layout([item], ["session or file"])
    sheet.cells["session or file"] = who
    if has_choices:
        sheet = leave_out(sheet, sheet.lowered("answer") == "reject", "rejected tasks")
        long = answers_in(sheet, given, known, {"label": "accept"})
        takes_several = (sheet.lowered("config.choice_style") == "multiple").any()
        return replace(long, sets={"label"} if takes_several else set())
    if sheet.has("label") and varying(sheet, item, ["label"]):  # Each label is a question.
        known.task = ["label"]
        sheet.notes.append(f"The questions are {listing(sheet.cells['label'].unique().tolist())}.")
    return answers_in(sheet, given, known, {"answer": "answer"})


def is_argilla(sheet: Sheet) -> bool:
    firsts = (one for name in sheet.columns for one in as_objects(sheet.first_filled(name))[:1])
    is_from_hub = any({"user_id", "value", "status"} <= set(one) for one in firsts)
    is_nested = sheet.prefixed("fields.") and sheet.prefixed("responses")
    return bool(is_from_hub or is_nested or any(".responses.users" in n for n in sheet.columns))


def read_argilla(sheet: Sheet, given: Layout) -> Long:
    """Records of version 1 or 2: nested, flattened, or from the Hub. Suggestions are not read."""
    rows: dict[tuple[int, str, str], Record] = {}
    for number, record in sheet.records():
        about = {n: v for n, v in record.items() if not re.search("responses|suggestion", n)}
        about["id"] = record.get("id") or record.get("external_id") or f"{sheet.name}:{number}"
        for question, value, user, status in _argilla_responses(record):
            row = rows.setdefault((number, user, status), {"user_id": user, "status": status})
            row |= {name: cell for name, cell in about.items() if name not in row}
            row[f"responses.{question}"] = value
    sheet = sheet.with_records((number, row) for (number, _, _), row in rows.items())
    if not sheet.first_filled("status"):
        sheet.notes.append(
            "Argilla's nested export does not mark drafts, so any are counted. To leave them out, "
            "export with to_list(flatten=True) or to_datasets()."
        )
    unfinished = sheet.lowered("status").isin(["discarded", "draft"])
    sheet = leave_out(sheet, unfinished, "discarded and draft responses")
    known = Layout(["id"], ["user_id"], text=usual_text(sheet.prefixed("fields.")))
    return answers_in(sheet, given, known, sheet.prefixed("responses."))


def _argilla_responses(record: Record) -> Iterator[tuple[str, Any, str, Any]]:
    """Each response's question, value, user and status."""
    for name, cell in record.items():
        if name.endswith(".responses") and (users := as_list(record[f"{name}.users"])):
            statuses = as_list(record.get(f"{name}.status", "")) or [""] * len(users)
            for response in zip(parsed(cell), users, statuses, strict=True):
                yield name.removesuffix(".responses"), *response
        for one in as_objects(cell):
            answers = one.get("values") or {name.removeprefix("responses."): one}
            for question, answer in answers.items():
                if "user_id" in one and "value" in answer:
                    yield question, answer["value"], one["user_id"], one.get("status")


def _potato_schemas(sheet: Sheet) -> dict[str, dict[str, str]]:
    """Each question's columns, and the label that each stands for."""
    patterns = [r"(.+?):::(.+)", r"label_annotations\.(.+?)\.(.+)"]
    if sheet.has(*POTATO_IDS):
        others = sheet.cells.drop(columns=POTATO_IDS)
        patterns.append(r"labels\.(.+?)\.(.+)")
        # A table of 0 and 1 under such titles has no empty cells.
        has_gaps = (others == "").to_numpy().sum() >= others.size / 4
        if all("." in name and (has_gaps or name.endswith(TYPED)) for name in others):
            patterns.append(r"(.+?)\.(.+)")
    schemas: dict[str, dict[str, str]] = {}
    for name in sheet.columns:
        found = next(filter(None, (re.fullmatch(one, name) for one in patterns)), None)
        if found and not name.startswith("span_annotation"):
            schemas.setdefault(found[1], {})[name] = found[2].removeprefix("scale_")
    return schemas


def is_potato(sheet: Sheet) -> bool:
    is_plain = any(is_usual("label", name) or is_usual("text", name) for name in sheet.columns)
    its_names = r"annotations\.parquet|user_state\.json|annotated_instances\.\w+"
    has_ids = sheet.has(*POTATO_IDS) or sheet.has("id", "displayed_text")
    is_named = re.fullmatch(its_names, Path(sheet.name).name) and has_ids and not is_plain
    return bool(is_named or _potato_schemas(sheet))


def read_potato(sheet: Sheet, given: Layout) -> Long:
    """A column for each label, as `SCHEMA:::LABEL` or `SCHEMA.LABEL`; in Parquet, each schema."""
    item = "instance_id" if sheet.has("instance_id") else "id"
    screening = sheet.lowered(item).str.contains(r"_testing|^prestudy|\.html")
    sheet = leave_out(sheet, screening, "answers to test questions and survey pages")
    schemas, cells = _potato_schemas(sheet), dict(sheet.cells.items())
    for schema, labels in schemas.items():
        values = pd.DataFrame({label: cells.pop(name) for name, label in labels.items()})
        if typed := [label for label in values if label in TYPED]:
            cells[schema] = values[typed[0]]
        else:
            ticks = ~values.map(str.lower).isin(["", "false"])
            chosen = pd.Series(listed_labels(ticks, list(values)), values.index)
            cells[schema] = chosen.replace("[]", "")
    folder = Path(sheet.name).resolve().parent.name  # A file that names nobody is in a user's.
    sheet = replace(sheet, cells=pd.DataFrame(cells, dtype=object), owner=folder)
    known = Layout([item], text=list(filter(sheet.has, ["displayed_text"])))
    known.file_is_annotator = not any(is_usual("annotator", name) for name in sheet.columns)
    names = list(schemas) or [name for name in sheet.columns if name not in POTATO_IDS]
    if not (schemas or sheet.name.endswith(".parquet")):
        raise NoLabelsError(f"{sheet.name} holds no answers.")
    return answers_in(sheet, given, known, {name: name for name in names})


def read_inception(sheet: Sheet, given: Layout) -> Long:
    """The agreement table, with a column for each annotator after `Flags`."""
    sheet = leave_out(sheet, sheet.lowered("Flags").str.contains("stacked"), "stacked annotations")
    after = sheet.columns[sheet.columns.index("Flags") + 1 :]
    if others := [name for name in after if name in NOT_ANNOTATORS]:
        sheet.notes.append(f"{sheet.name}: left out {listing(others)}, which is no annotator.")
    people = [name for name in after if name not in others]
    used = [set(sheet.cells[name]) - NO_LABEL for name in people]
    shared = {label for one, other in combinations(used, 2) for label in one & other}
    if "Position" in people or not all(labels & shared for labels in used if labels):
        raise InputError(
            f"{sheet.name}: the annotators' columns must be those after 'Flags', and some of "
            f"{listing(people)} share no label with the rest. Delete those, or pass --wide."
        )
    cells = sheet.cells.drop(columns=others)
    cells["text"] = cells["Position"].str.extract(r"(?s)\[(.*)\]", expand=False).fillna("")
    item, task = given.item or ["Document", "Position"], given.task or ["Feature"]
    return to_long(sheet.with_cells(cells), replace(given, item=item, task=task, wide=people))


def is_doccano(sheet: Sheet) -> bool:
    """People call a column Comments too. doccano's is a list, or in a CSV of one row an item."""
    if not (sheet.has("id", "cats") or sheet.has("id", "label", "Comments")):
        return False
    names_people = any(is_usual("annotator", n) and n != "user" for n in sheet.columns)
    has_lists = sheet.lowered("Comments").str.startswith("[").all()
    return has_lists or (sheet.cells["id"].is_unique and not names_people)


def read_doccano(sheet: Sheet, given: Layout) -> Long:
    """A file for each member, who is named by the file alone. A CSV joins labels with #."""
    name = "cats" if sheet.has("cats") else "label"
    if sheet.owner == "all":
        raise InputError(f"{sheet.name} is of a project with shared labels: it names nobody.")
    sheet = sheet.with_cells(sheet.cells.drop(columns="Comments", errors="ignore"))
    lists = [c if c.startswith("[") else as_text(c.split("#")) for c in sheet.cells[name]]
    sheet.cells[name] = ["" if cell in ("[]", '[""]') else cell for cell in lists]
    known = Layout(["id"], text=list(filter(sheet.has, ["data"])), file_is_annotator=True)
    return answers_in(sheet, given, known, {"label": name})
