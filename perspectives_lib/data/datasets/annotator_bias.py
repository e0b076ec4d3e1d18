"""The labels of Thorn Jakobsen et al. 2022: 600 sentences, four guidelines, four groups."""

import pandas as pd

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.datasets.download import Source

SOURCE = Source(
    "annotator-bias",
    "https://raw.githubusercontent.com/terne/Annotator-Bias-in-Argmin/"
    "177e17230020a70b32997a81e37cfa6f1b3dd2b0/annotations/",
    {
        "prolific_responses.csv": "61c54d4d32cbeb4dc350fae81baeaf6f2053d4ef24784134fa8f97fea84a71d9",  # noqa: E501
        "mTurk_responses.csv": "ce53509ef1602e0f3d50d71cea05735aa203e966b852242b7d218052e9a4c7cf",
    },
)
GUIDELINES = ("G1", "G2", "G3", "G4")
GROUPS = ("FL", "ML", "FC", "MC")
CLASSES = {"argument": ("negative", "positive")}
# Both files spell the age bands in their own way, and the pilot has no "≤20".
AGES = {"20": "≤20", "21": "21–30", "31": "31–40", "41": "41–50", "51": "≥51"}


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
