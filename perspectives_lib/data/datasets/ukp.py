"""A user's copy of the UKP Sentential Argument Mining Corpus (Stab et al. 2018)."""

import hashlib
from pathlib import Path

import pandas as pd

from perspectives_lib.errors import InputError

REQUEST_URL = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2345"
COLUMNS = ["topic", "sentenceHash", "sentence", "annotation", "set"]
ALLOWED = {
    "annotation": ("NoArgument", "Argument_for", "Argument_against"),
    "set": ("train", "val", "test"),
}


def load_ukp(folder: Path | str, items: pd.DataFrame) -> pd.DataFrame:
    """Read the corpus, and mark the re-annotated `items` in a column `item`.

    The join is by position within a topic and set, and copies in circulation differ. So every
    sentence is checked against its hash, and every joined row against its original label. A copy
    that fails is refused with all its causes.
    """
    paths = sorted(Path(folder).expanduser().glob("[!.]*.[tT][sS][vV]"))
    if not paths:
        raise InputError(f"{folder} holds no .tsv file. Request the corpus at {REQUEST_URL}.")
    corpus = pd.concat(map(_read, paths), ignore_index=True)
    corpus["ukp_row"] = corpus.groupby(["topic", "set"]).cumcount()
    place = ["topic", "set", "ukp_row"]
    wanted = items.reset_index().rename(columns={"ukp_set": "set"})[["item", "original", *place]]
    causes = _sentence_faults(corpus) + _join_faults(wanted.merge(corpus, "left", on=place))
    if causes:
        listed = "".join(f"\n- {cause}" for cause in causes)
        raise InputError(
            f"The copy of the UKP corpus in {folder} cannot be used:{listed}\n"
            f"Request the complete corpus, with sentences, at {REQUEST_URL}."
        )
    return corpus.merge(wanted[["item", *place]], "left", on=place)


def _read(path: Path) -> pd.DataFrame:
    """One file. It has no quoting, so lines are split by hand and each one's fields counted."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}). Use it as released.") from None
    header = lines[0].split("\t")
    if lacking := [name for name in COLUMNS if header.count(name) != 1]:
        raise InputError(
            f"{path}, line 1: the tab-separated header needs one each of {', '.join(lacking)}. "
            "Use the corpus's files as released, alone in their folder."
        )
    rows = {number: line.split("\t") for number, line in enumerate(lines[1:], 2) if line.strip()}
    for number, fields in rows.items():
        if len(fields) != len(header):
            raise InputError(
                f"{path}, line {number}: {len(fields)} fields for {len(header)} columns. "
                "Use the file as released."
            )
    frame = pd.DataFrame(list(rows.values()), list(rows), header, dtype=str)[COLUMNS]
    for name, allowed in ALLOWED.items():
        wrong = frame.loc[~frame[name].isin(allowed), name]
        if len(wrong):
            raise InputError(
                f"{path}, line {wrong.index[0]}: {name} must be one of {', '.join(allowed)}; "
                f"got {wrong.iloc[0]!r}."
            )
    return frame.assign(place=[f"{path.name}, line {number}" for number in rows])


def _sentence_faults(corpus: pd.DataFrame) -> list[str]:
    blank = corpus["sentence"].str.strip().isin(["-", ""])
    md5 = corpus["sentence"].map(
        lambda s: hashlib.md5(s.encode(), usedforsecurity=False).hexdigest()
    )
    faults = {"no sentences": blank, "wrong hashes": ~blank & (md5 != corpus["sentenceHash"])}
    return [
        f"{name}: {rows.sum()} of {len(rows)} rows, first at {corpus.loc[rows, 'place'].iloc[0]}"
        for name, rows in faults.items()
        if rows.any()
    ]


def _join_faults(joined: pd.DataFrame) -> list[str]:
    faults = []
    for (topic, part), rows in joined.sort_values("ukp_row").groupby(["topic", "set"]):
        wrong = rows[rows["annotation"] != rows["original"]]
        if rows["annotation"].isna().all():
            faults.append(f"missing rows: topic {topic!r} has no {part} set")
        elif len(wrong):
            first = wrong.iloc[0]
            found = "is absent" if pd.isna(first["place"]) else f"is {first['annotation']}"
            faults.append(
                f"shifted rows: in topic {topic!r}, set {part}, {len(wrong)} of {len(rows)} "
                f"re-annotated rows lack their original label; the first is row "
                f"{first['ukp_row']} (from 0), which {found} and should be {first['original']}"
            )
    return faults
