"""Spellings: which cells mean the same label, attribute or id."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from unicodedata import normalize

import pandas as pd

from perspectives_lib.data.reading.names import listing
from perspectives_lib.errors import InputError

# What INCEpTION, pandas, R and spreadsheets write for nothing. None of it is ever a label.
NO_LABEL = {"", "<no annotation>", "<no label>", "<not evaluated>", "nan", "<na>"}
NO_LABEL |= {"#n/a", "#null!", "#ref!", "#value!", "#div/0!"}
# What may stand for nothing, or be an answer.
NOT_AVAILABLE = {"na", "n/a", "null"}
LOOK_MISSING = {*NOT_AVAILABLE, "none", "-", "–", "—", "?", "."}
_NUMBER = re.compile(r"[+-]?(\d{1,20}\.?\d{0,20}|\.\d{1,20})([eE][+-]\d\d)?", re.ASCII)


def _folded(value: str) -> str:
    return " ".join(normalize("NFKC", value).replace("\u200b", "").casefold().split())


def number(value: str, decimal_comma: bool = False) -> str | None:
    """A number's shortest spelling, or None. "1,000" could be two numbers, so it is none."""
    value = _folded(value).replace("−", "-")
    if decimal_comma and not re.search(r",\d{3}$", value):
        value = value.replace(",", ".")
    return f"{Decimal(value).normalize() + 0:f}" if _NUMBER.fullmatch(value) else None


def spelling(value: str, decimal_comma: bool = False) -> str:
    """What is left of a label without case, spacing, a final stop and the form of a number."""
    return number(value, decimal_comma) or re.sub(r"(?<=[^\W\d])[.,;]$", "", _folded(value))


def id_spelling(value: str) -> str:
    """As `spelling`, except that leading zeros count: 007 is not 7."""
    folded = _folded(value)
    return re.sub(r"^(\d+)\.0+$", r"\1", folded) if "." in folded else folded


def is_r_missing(value: str, others: Iterable[str]) -> bool:
    """Whether a value is R's NA. Beside codes such as EU, it could be North America."""
    codes = [other for other in others if re.fullmatch("[A-Z]{2}", other)]
    return value == "NA" and codes == ["NA"]


def _variants(values: pd.Series, key: Callable[[str], str]) -> list[list[str]]:
    """The spellings of each value, the most frequent first, and then lower case first."""
    counts = values.value_counts(sort=False).to_dict()
    groups: dict[str, list[str]] = {}
    for value in sorted(counts, key=lambda one: (-counts[one], one.swapcase())):
        groups.setdefault(key(value), []).append(value)
    return list(groups.values())


def unify(
    values: pd.Series, what: str, notes: list[str], *, decimal_comma: bool, remedy: str = ""
) -> pd.Series:
    """Give each label or attribute value one spelling, and note those that were merged."""
    chosen: dict[str, str] = {}
    for variants in _variants(values, lambda value: spelling(value, decimal_comma)):
        name = number(variants[0], decimal_comma) or normalize("NFC", " ".join(variants[0].split()))
        chosen |= dict.fromkeys(variants, name)
        if len(variants) > 1:
            advice = remedy if number(name) else ""
            notes.append(f"In {what}, {listing(variants)} are all read as {name!r}.{advice}")
    return values.map(chosen)


def unify_ids(ids: pd.Series, role: str, policy: str, place: str, notes: list[str]) -> pd.Series:
    """Ids that differ only in case, spacing or a final ".0" may or may not be the same."""
    alike = [variants for variants in _variants(ids, id_spelling) if len(variants) > 1]
    if not alike or policy == "keep":
        return ids
    if policy == "error":
        raise InputError(
            f"{place}: the {role} ids {listing(alike[0])} differ only in case or spelling. "
            "Pass --similar-ids merge, or --similar-ids keep."
        )
    notes.append(f"Merged the spellings of {len(alike)} {role} ids, such as {listing(alike[0])}.")
    chosen = {variant: variants[0] for variants in alike for variant in variants}
    return ids.map(lambda name: chosen.get(name, name))
