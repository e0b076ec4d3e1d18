"""Other people's corpora, on which the methods are tried. Several hold offensive language."""

import pandas as pd

from perspectives_lib.data.annotations import KEY, Annotations
from perspectives_lib.data.datasets.download import fetch_all
from perspectives_lib.data.reading import read_annotations
from perspectives_lib.data.splitting import with_split

KERN_TASKS = {"offensive.language": "offensive", "hate.speech": "hate"}


def load_hs_brexit() -> Annotations:
    """Hate speech in English tweets, by the six annotators of Akhtar et al., in two groups."""
    return _load_lewidi("hs-brexit", "group")


def load_paraphrase() -> Annotations:
    """How alike two questions are, from -5 to 5, by four annotators of LeWiDi 2025."""
    return _load_lewidi("paraphrase").at_level("ordinal")


def load_varierr() -> Annotations:
    """Sets of inference labels, by the four annotators of Weber-Genzel et al. 2024."""
    return _load_lewidi("varierr")


def _load_lewidi(name: str, *attributes: str) -> Annotations:
    """A data set of the LeWiDi shared tasks, without the annotators' explanations."""
    data = read_annotations(fetch_all(f"outside/{name}"))
    return data.with_labels(data.labels[[*KEY, "label", *attributes]])


def load_popquorn() -> Annotations:
    """Ratings from 1 to 5 by the 262 annotators of Pei and Jurgens, in the split of `compare`."""
    groups = ["gender", "race", "age", "occupation", "education"]
    (file,) = fetch_all("outside/popquorn")
    return with_split(read_annotations(file, label="offensiveness", group=groups, level="ordinal"))


def load_convabuse() -> Annotations:
    """Abuse of chatbots, from 1 (none) to -3, by the eight annotators of Cercas Curry et al. 2021.

    The licence is CC BY 4.0. An item is a conversation's four turns, and the split is that of
    `compare`. Where someone rated an item twice, the first rating is kept.
    """
    turns = ["prev_agent", "prev_user", "agent", "user"]
    data = read_annotations(
        fetch_all("outside/convabuse"),
        item=["conv_id", *turns],
        text=turns,
        one_hot="is_abuse",
        level="ordinal",
        on_conflict="first",
        similar_ids="keep",
    )
    return with_split(data.with_labels(data.labels[[*KEY, "label"]]))


def load_kern() -> Annotations:
    """The labels of the 917 annotators of Kern et al. 2023. Each worked under one `condition`."""
    files = zip(("train", "test"), fetch_all("outside/annotation-sensitivity"), strict=True)
    rows = pd.concat(pd.read_csv(file, dtype=str).assign(split=split) for split, file in files)
    names = {"tweet.id": "item", "id": "annotator", "version": "condition", "tweet_hashed": "text"}
    rows = rows.rename(columns=names | KERN_TASKS)
    tasks = list(KERN_TASKS.values())
    labels = rows.melt([*names.values(), "split"], tasks, "task", "label").dropna(subset="label")
    labels["label"] = labels["label"].map({"0": "no", "1": "yes"})
    return Annotations(labels, classes=dict.fromkeys(tasks, ("no", "yes")))


def load_roettger() -> Annotations:
    """The labels of the 60 annotators of Röttger et al. 2022 (CC0), 20 for each `guideline`.

    A column's name holds its annotator's `gender`, as in `label_1_M` or `label_M_1`.
    """
    parts = []
    for number, file in enumerate(fetch_all("outside/annotation-paradigms"), start=1):
        wide = pd.read_csv(file, dtype=str).rename(columns={"id": "item"})
        rows = wide.drop(columns="text").melt("item", var_name="column", value_name="label")
        column, guideline = rows.pop("column"), f"G{number}"
        parts.append(
            rows.assign(
                annotator=guideline + column.str.removeprefix("label"),
                guideline=guideline,
                gender=column.str.contains("_F").map({True: "women", False: "men"}),
            )
        )
    return Annotations(pd.concat(parts), classes={"label": ["Non-hateful", "Hateful"]})
