"""The usual names of columns."""

import re
from collections.abc import Iterable, Sequence

from perspectives_lib.errors import InputError

# Each role's names, best first. The names within one string are equally good.
_TIERS = {
    "item": (
        "item itemid",
        "instance instanceid example exampleid unit unitid textid sentenceid docid documentid "
        "tweetid commentid postid sampleid hitid questionid messageid reviewid taskid",
        "id",
        "task",  # crowd-kit's
    ),
    "annotator": (
        "annotator annotatorid annotatorname",
        "worker workerid rater raterid coder coderid labeler labeller labelerid labellerid judge "
        "judgeid performer participant participantid",
        "userid user",
    ),
    "label": (
        "label labels",
        "annotation rating judgment judgement answer response vote",
        "class category score value code",
    ),
    "text": ("text", "sentence tweet comment post content utterance document message review body"),
    "split": ("split", "set partition subset"),
    "task": ("task taskname",),
}
_USUAL = {name for tiers in _TIERS.values() for tier in tiers for name in tier.split()}
HEADER_WITHIN = 30  # rows
# What tells apart the columns that share a title.
TWIN = re.compile(r" \(column \d+\)$")
# Titles and keys that name one annotator, or that suggest one item.
RATER = re.compile(r"(annotator|ann|rater|coder|worker|judge|label+er)(\d+|[ _.-]+\w+)", re.I)
ITEM = re.compile(r"(q|v|x|var|item|question|sentence|text|stimulus|trial)[ _.-]?\d|.*\?", re.I)


def plain(name: str) -> str:
    """A column name without case, spaces or punctuation. Twins have the same plain name."""
    return re.sub(r"[\W_]", "", TWIN.sub("", name).casefold())


def count_known(cells: Iterable[str], named: Iterable[str]) -> int:
    """How many different usual or `named` column names a row holds."""
    return len(set(map(plain, cells)) & (_USUAL | set(map(plain, named))) - {""})


def listing(names: Sequence[object], most: int | None = 12) -> str:
    """Some names, for a message. Columns to choose from are listed whole, with `most` None."""
    longest = None if most is None else 40
    shown = [repr(str(name)[:longest]) for name in list(names)[:most]]
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return ", ".join(shown) + more


def named_column(name: str, columns: Sequence[str], flag: str, place: object) -> str:
    """The column that the user means, whatever its case and spacing."""
    found = [name] if name in columns else [c for c in columns if plain(c) == plain(name)]
    if len(found) != 1:
        raise InputError(
            f"{place} has no column {name!r}. Pass --{flag} with one of {listing(columns, None)}."
        )
    return found[0]


def named_columns(
    names: Sequence[str], columns: Sequence[str], flag: str, place: object
) -> list[str]:
    """As `named_column`, where a name may also be a shared title, a list or a span of columns.

    >>> named_columns(["b..d,f"], list("abcdef"), "counts", "The table")
    ['b', 'c', 'd', 'f']
    """
    found: list[str] = []
    for name in names:
        titled = [column for column in columns if plain(column) == plain(name)]
        if name in columns:
            found.append(name)
        elif titled and not re.search(r"\.\.|^\d+,", name):
            found += titled
        elif "," in name:
            found += named_columns(name.split(","), columns, flag, place)
        else:
            ends = [named_column(end, columns, flag, place) for end in name.split("..", 1)]
            positions = [list(columns).index(end) for end in ends]
            found += columns[min(positions) : max(positions) + 1]
    return list(dict.fromkeys(found))


def usual_column(role: str, columns: Sequence[str], place: object) -> list[str]:
    """The one column with a usual name for a role, or none. Two as likely are an error."""
    for tier in _TIERS[role]:
        found = [column for column in columns if plain(column) in tier.split()]
        if len(found) > 1:
            raise InputError(f"{place}: {listing(found)} could each be the {role}. Pass --{role}.")
        if found:
            return found
    return []


def is_usual(role: str, name: str) -> bool:
    """Whether a name is one that a column in this role usually has."""
    return bool(usual_column(role, [name], ""))
