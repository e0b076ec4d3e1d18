"""The exports of crowd platforms and surveys: MTurk, Figure Eight, Toloka and Qualtrics."""

import re
from dataclasses import replace

import pandas as pd

from perspectives_lib.data.reading.layout import Layout, Long, to_long
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.records import flattened
from perspectives_lib.data.reading.shapes import are_items, listed_labels
from perspectives_lib.data.reading.sheet import Sheet, as_text, parsed
from perspectives_lib.data.reading.tools.export import answers_in, leave_out, usual_text, varying
from perspectives_lib.errors import InputError

# The number in an MTurk column, as in Input.text_1 or Answer.1_tone.
_NUMBER = re.compile(r"(?<=\.)(\d+)[_.-]|[_-]?(\d+)")
PACKED = "Answer.taskAnswers"  # A crowd form may put all its answers there, as JSON.
# Qualtrics' previews, tests and spam, by name or by code; and its text boxes and timers.
NOT_RESPONSES = "preview|test|spam|^(?:1|2|8|9|12|17)$"
NOT_ANSWERS = r"_TEXT\b|_DO(_|$)|_(First Click|Last Click|Page Submit|Click Count)$"
SEEN_AND_SKIPPED = "-99"


def read_mturk(sheet: Sheet, given: Layout) -> Long:
    """Batch results. An empty text box is written as {}."""
    rejected = (sheet.lowered("AssignmentStatus") == "rejected") | (sheet.lowered("Reject") != "")
    sheet = leave_out(sheet, rejected, "rejected assignments")
    if sheet.has(PACKED):
        packed = ((at, parsed(row.pop(PACKED))[0], row) for at, row in sheet.records())
        sheet = sheet.with_records((at, row | flattened(one, "Answer.")) for at, one, row in packed)
    sheet = _with_boxes_joined(sheet.with_cells(sheet.cells.replace("{}", "")))
    inputs, answers = ({*map(_number, sheet.prefixed(p).values())} for p in ("Input.", "Answer."))
    numbers = sorted((inputs & answers) - {""}, key=int)
    if given.numbered == "items":
        sheet = _one_item_a_row(sheet, numbers)
    elif len(numbers) > 1 and not (given.numbered or given.label):
        raise InputError(
            f"{sheet.name} has numbered Input and Answer columns. If each number is an item of its "
            "own, pass --numbered items. If they are questions on one, pass --numbered questions."
        )
    known = Layout(["HITId"], ["WorkerId"], text=usual_text(sheet.prefixed("Input.")))
    return answers_in(sheet, given, known, sheet.prefixed("Answer."), ["WorkerId"])


def _number(name: str) -> str:
    found = name.startswith(("Input.", "Answer.")) and _NUMBER.search(name)
    return (found[1] or found[2]) if found else ""


def _one_item_a_row(sheet: Sheet, numbers: list[str]) -> Sheet:
    if not numbers:
        raise InputError(f"{sheet.name} has no numbered Input and Answer columns for --numbered.")
    parts = []
    for number in numbers:
        columns = [name for name in sheet.columns if _number(name) in ("", number)]
        names = {name: _NUMBER.sub("", name, count=1) for name in columns if _number(name)}
        cells = sheet.cells[columns].rename(columns=names)
        parts.append(cells.assign(HITId=cells["HITId"] + f"/{number}"))
    return sheet.with_cells(pd.concat(parts).fillna(""))


def _with_boxes_joined(sheet: Sheet) -> Sheet:
    """A crowd form writes `Answer.QUESTION.LABEL`, true or false, for each button and box."""
    boxes: dict[str, list[str]] = {}
    for key, name in sheet.prefixed("Answer.").items():
        if "." in key and sheet.lowered(name).isin(["true", "false", ""]).all():
            boxes.setdefault(name.rpartition(".")[0], []).append(name)
    cells = dict(sheet.cells.items())
    for question, names in boxes.items():
        if len(names) > 1:
            ticks = pd.concat([cells.pop(name).str.lower() == "true" for name in names], axis=1)
            cells[question] = listed_labels(ticks, [name.rpartition(".")[2] for name in names])
    return sheet.with_cells(pd.DataFrame(cells, dtype=object))


def read_figure_eight(sheet: Sheet, given: Layout) -> Long:
    """The full report of Figure Eight, also called CrowdFlower and Appen."""
    sheet = leave_out(sheet, sheet.lowered("_golden") == "true", "answers to test questions")
    sheet = leave_out(sheet, sheet.lowered("_tainted") == "true", "tainted answers")
    columns = [name for name in sheet.columns if not re.search("^_|^orig_|_gold(_reason)?$", name)]
    differing = varying(sheet, "_unit_id", columns)
    questions = {name: name for name in columns if sheet.has(f"{name}_gold") or name in differing}
    for name in questions:  # Ticked boxes stand one to a line.
        lists = sheet.cells[name].map(str.splitlines)
        most_recur = (lists.explode().value_counts() > 1).mean() > 0.5
        if lists.map(len).max() > 1 and most_recur:
            sheet.cells[name] = lists.map(as_text).replace("[]", "")
    text = usual_text({name: name for name in columns if name not in questions})
    known = Layout(["_unit_id"], ["_worker_id"], text=text)
    return answers_in(sheet, given, known, questions, ["_unit_id", "_worker_id"])


def read_toloka(sheet: Sheet, given: Layout) -> Long:
    """The table of assignments."""
    unusable = sheet.lowered("ASSIGNMENT:status").isin(["rejected", "skipped", "expired"])
    sheet = leave_out(sheet, unusable, "rejected, skipped or expired answers")
    golden = sheet.cells[list(sheet.prefixed("GOLDEN:").values())]
    sheet = leave_out(sheet, (golden != "").any(axis=1), "answers to control tasks")
    inputs = sheet.prefixed("INPUT:")
    item = ["ASSIGNMENT:task_id"] if sheet.has("ASSIGNMENT:task_id") else list(inputs.values())
    worker = next(filter(sheet.has, ("ASSIGNMENT:worker_id", "ASSIGNMENT:user_id")))
    known = Layout(item, [worker], text=usual_text(inputs))
    return answers_in(sheet, given, known, sheet.prefixed("OUTPUT:"), [worker])


def read_qualtrics(sheet: Sheet, given: Layout) -> Long:
    """A row for each respondent, under a row of the questions' wordings and one of their ids."""
    cells = sheet.cells
    is_header = ~cells["ResponseId"].str.startswith("R_") & (pd.RangeIndex(len(cells)) < 2)
    headers = cells[is_header]
    sheet = sheet.with_cells(cells[~is_header].replace(SEEN_AND_SKIPPED, ""))
    is_trial = sheet.lowered("Status").str.contains(NOT_RESPONSES)
    is_trial |= sheet.lowered("DistributionChannel").isin(["preview", "test"])
    sheet = leave_out(sheet, is_trial, "previews, tests and spam")

    items = given.item_columns or _survey_items(sheet, headers)
    layout = replace(given, annotator=given.annotator or ["ResponseId"], item_columns=items)
    long = to_long(sheet, layout)
    if len(headers):
        texts = headers.iloc[0].str.split(" - ", n=1).str[-1]
        long.rows["text"], long.text = long.rows["item"].map(texts), ["text"]
    return long


def _survey_items(sheet: Sheet, headers: pd.DataFrame) -> list[str]:
    """All the questions, if nothing suggests that some are about the respondent."""
    ids = headers.iloc[1] if len(headers) == 2 else pd.Series(sheet.columns, sheet.columns)
    asked = ids.index[ids.str.contains(r"QID\d|^(?:\d+_)?Q\d")]
    questions = [name for name in asked if not re.search(NOT_ANSWERS, f"{ids[name]} {name}")]
    wordings = {cell.partition(" - ")[0] for cell in headers[questions].head(1).to_numpy().flat}
    if 1 < len(wordings) < len(questions) or not are_items(sheet, questions):
        raise InputError(
            f"{sheet.name}: some questions may be about the respondent. Say which are the items "
            f"with --item-columns FIRST..LAST, from {listing(questions or sheet.columns, None)}."
        )
    return questions
