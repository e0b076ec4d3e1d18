"""The exports of tools that a team runs itself: Prodigy, Argilla, Potato, INCEpTION, doccano."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data.reading.layout import Layout, Long, to_long
from perspectives_lib.data.reading.names import is_usual, listing
from perspectives_lib.data.reading.shapes import listed_labels
from perspectives_lib.data.reading.sheet import Record, Sheet, as_list, as_objects, as_text, parsed
from perspectives_lib.data.reading.tools.export import answers_in, leave_out, usual_text, varying
from perspectives_lib.errors import InputError, NoLabelsError

# Without a named session, Prodigy writes the time at which its server started.
UNNAMED_SESSION = r"|(.*-)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"
# Potato's inputs whose value is the label. For a choice, the value may be a keyboard shortcut.
TYPED = ("slider", "number", "text_box")
POTATO_IDS = ["instance_id", "user_id"]
NOT_ANNOTATORS = ("CURATION_USER", "Curator", "INITIAL_CAS")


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
    if not people or "Position" in people:
        raise InputError(f"{sheet.name}: the annotators' columns must be those after 'Flags'.")
    sheet.notes.append(f"{sheet.name}: the annotators are {listing(people)}.")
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
