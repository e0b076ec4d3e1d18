"""The labels of Thorn Jakobsen et al. 2022: 600 sentences, four guidelines, four groups.

The sentences are in the UKP Sentential Argument Mining Corpus (Stab et al. 2018), of which users
bring their own copy.
"""

import csv
import hashlib
from pathlib import Path
from typing import Any

import pandas as pd

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.datasets.download import SOURCES
from perspectives_lib.errors import InputError

SOURCE = SOURCES["annotator-bias"]
GUIDELINES = ("G1", "G2", "G3", "G4")
GROUPS = ("FL", "ML", "FC", "MC")
CLASSES = {"argument": ("negative", "positive")}
# Both files spell the age bands in their own way, and the pilot has no "≤20".
AGES = {"20": "≤20", "21": "21–30", "31": "31–40", "41": "41–50", "51": "≥51"}
REQUEST_URL = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2345"
UKP_COLUMNS = ["topic", "sentenceHash", "sentence", "annotation", "set"]
UKP_VALUES = {
    "annotation": ("NoArgument", "Argument_for", "Argument_against"),
    "set": ("train", "val", "test"),
}


def load_prolific() -> Annotations:
    """The main study. It holds no sentences: see `load_ukp`.

    `label` is binary, and `answer` is the guideline's own label. Attributes are `guideline`,
    `group`, `gender`, `politics` and `age`. Items have a `topic`, the `original` corpus's label,
    and their `ukp_set` and `ukp_row` there.

    The files have no annotator id. `annotator` is a stand-in: the answers to six demographic
    questions within a guideline and group, which several people may share.
    """
    rows = _read("prolific_responses.csv").rename(columns={"label": "answer"})
    profile = ["pol_alignment", "second_lang"]
    return _annotations(rows.rename(columns={"binary_label": "binary"}), profile)


def load_mturk() -> Annotations:
    """The pilot study, in the form of `load_prolific`."""
    rows = _read("mTurk_responses.csv")
    rows = rows.assign(
        group=rows["qualification"].map({"1": "FL", "2": "FC", "3": "ML", "4": "MC"}),
        answer=rows["Answer.label.label"].map(lambda label: label[0].upper() + label[1:]),
        binary=rows["binary_labels"],
    )
    return _annotations(rows, ["political_orientation", "speaks_other_language"])


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(SOURCE.fetch(name), dtype=str, keep_default_na=False)


def _annotations(rows: pd.DataFrame, profile: list[str]) -> Annotations:
    cell = "G" + rows["guideline"] + "-" + rows["group"]
    person = rows.groupby(
        ["age", "education", "ethnicity", "english_proficiency", *profile]
    ).ngroup()
    labels = {
        "item": rows["Input.ID"],  # `sentence_id` numbers sentence–guideline pairs
        "annotator": cell + "-" + person.astype(str),
        "task": "argument",
        "label": rows["binary"].map({"0": "negative", "1": "positive"}),
        "answer": rows["answer"],
        "guideline": pd.Categorical("G" + rows["guideline"], GUIDELINES),
        "group": pd.Categorical(rows["group"], GROUPS),
        "gender": rows["gender"],
        "politics": rows["group"].str[1].map({"L": "liberal", "C": "conservative"}),
        "age": pd.Categorical(rows["age"].str[:2].map(AGES), list(AGES.values()), ordered=True),
    }
    columns = {"Input.ID": "item", "topic": "topic", "orig_labels": "original"}
    columns |= {"Input.set": "ukp_set", "Input.ID_in_set": "ukp_row"}
    items = _read("prolific_responses.csv")[list(columns)].rename(columns=columns).drop_duplicates()
    items = items.astype({"ukp_row": int}).sort_values("item", key=lambda ids: ids.astype(int))
    return Annotations(pd.DataFrame(labels), items, classes=CLASSES)


def load_ukp(folder: Path | str, items: pd.DataFrame) -> pd.DataFrame:
    """Read the corpus, and mark the re-annotated `items` in a column `item`.

    The join is by position within a topic and set, and copies in circulation differ. So every
    sentence is checked against its hash, and every joined row against its original label. A copy
    that fails is refused with all its causes.
    """
    paths = sorted(Path(folder).expanduser().glob("[!.]*.[tT][sS][vV]"))
    if not paths:
        raise InputError(f"{folder} holds no .tsv file. Request the corpus at {REQUEST_URL}.")
    corpus = pd.concat(map(_read_ukp, paths), ignore_index=True)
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


def _read_ukp(path: Path) -> pd.DataFrame:
    """One file, indexed by line. It has no quoting, and sentences are kept as they stand."""
    options: dict[str, Any] = {"keep_default_na": False, "skip_blank_lines": False, "dtype": str}
    try:
        frame = pd.read_table(path, quoting=csv.QUOTE_NONE, **options).fillna("")
    except ValueError as error:
        raise InputError(f"{path} cannot be read ({error}). Use the file as released.") from None
    if lacking := [name for name in UKP_COLUMNS if name not in frame]:
        raise InputError(
            f"{path}, line 1: the tab-separated header needs {', '.join(lacking)}. "
            "Use the corpus's files as released, alone in their folder."
        )
    frame.index = pd.RangeIndex(2, len(frame) + 2)
    frame = frame.loc[(frame != "").any(axis=1), UKP_COLUMNS]
    for name, allowed in UKP_VALUES.items():
        wrong = frame.loc[~frame[name].isin(allowed), name]
        if len(wrong):
            raise InputError(
                f"{path}, line {wrong.index[0]}: {name} must be one of {', '.join(allowed)}; "
                f"got {wrong.iloc[0]!r}."
            )
    return frame.assign(place=[f"{path.name}, line {number}" for number in frame.index])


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
