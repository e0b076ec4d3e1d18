"""Qualtrics' responses: a row for each respondent, under two further rows of header."""

import re
from dataclasses import replace

import pandas as pd

from perspectives_lib.data.reading.layout import Long
from perspectives_lib.data.reading.names import listing, named_columns
from perspectives_lib.data.reading.shapes import (
    are_items,
    from_item_columns,
)
from perspectives_lib.data.reading.sheet import Sheet
from perspectives_lib.data.reading.tools.export import Asked, column, has, leave_out
from perspectives_lib.errors import InputError

NAME = "Qualtrics"
# Previews, tests and spam, by name or by code.
NOT_RESPONSES = "preview|test|spam|^(?:1|2|8|9|12|17)$"
NOT_ANSWERS = r"_TEXT$|_DO(_|$)|_(First Click|Last Click|Page Submit|Click Count)$"
SEEN_AND_SKIPPED = "-99"


def recognises(sheet: Sheet, asked: Asked) -> bool:
    return has(sheet, "ResponseId", "StartDate", "Status")


def read(sheet: Sheet, asked: Asked) -> Long:
    cells, given = sheet.cells, asked.columns
    is_header = ~cells["ResponseId"].str.startswith("R_") & (pd.RangeIndex(len(cells)) < 2)
    headers = cells[is_header]
    sheet = replace(sheet, cells=cells[~is_header].replace(SEEN_AND_SKIPPED, ""))
    trial = column(sheet, "Status").str.contains(NOT_RESPONSES)
    trial |= column(sheet, "DistributionChannel").isin(["preview", "test"])
    sheet = leave_out(sheet, trial, "previews, tests and spam")

    if given.item_columns:
        items = named_columns(given.item_columns, sheet.columns, "item-columns", sheet.name)
    else:
        items = _questions(sheet, headers)
    texts = headers.iloc[0].str.split(" - ", n=1).str[-1] if len(headers) else None
    roles = replace(given, annotator=given.annotator or ["ResponseId"])
    return from_item_columns(sheet, roles, items, texts)


def _questions(sheet: Sheet, headers: pd.DataFrame) -> list[str]:
    """All the questions, if nothing suggests that some are about the respondent."""
    ids = headers.iloc[1] if len(headers) == 2 else pd.Series(sheet.columns, sheet.columns)
    asks = ids.str.contains(r"QID\d|^(?:\d+_)?Q\d")
    questions = [name for name in ids.index[asks] if not re.search(NOT_ANSWERS, name)]
    if not are_items(sheet, questions):
        raise InputError(
            f"{sheet.name}: some questions may be about the respondent. Say which are the items "
            f"with --item-columns FIRST..LAST, from {listing(questions or sheet.columns, None)}."
        )
    return questions
