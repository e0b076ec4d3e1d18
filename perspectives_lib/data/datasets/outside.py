"""Other people's corpora, on which the methods are tried. Several hold offensive language."""

import pandas as pd

from perspectives_lib.data.annotations import KEY, Annotations
from perspectives_lib.data.datasets.download import Source
from perspectives_lib.data.reading import read_annotations
from perspectives_lib.data.splitting import with_split

_LEWIDI = (
    "https://raw.githubusercontent.com/Le-Wi-Di/le-wi-di.github.io/"
    "45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0/"
)
HS_BREXIT = Source(
    "outside/hs-brexit",
    _LEWIDI + "LeWiDi_2-2023/HS-Brexit_dataset/",
    {
        "HS-Brexit_train.json": "d204d83c7b1a73f037b3aff36aac61357c08a96f96292a37ac7655eb562d81fb",  # noqa: E501
        "HS-Brexit_dev.json": "77c17f95985cbb6db47ffcda637e717a9074f2660e15b5c0c1f9006f50da60a7",  # noqa: E501
        "HS-Brexit_test.json": "24e5e1615818ff6e3b96e50245cfe10636ef8ec0ea51f2c2a60acb68858fd195",  # noqa: E501
    },
)
PARAPHRASE = Source(
    "outside/paraphrase",
    _LEWIDI + "LeWiDi_3-2025/Paraphrase/",
    {
        "Paraphrase_train.json": "2ec98bad361732dbb568e4acea339edbbd747299fbd716e99812e4f14042bc53",  # noqa: E501
        "Paraphrase_dev.json": "821f8b142d63c9ccc38cb801fa6ca4cdcfe5049c8bfb151c7d7d3dd025db8e03",  # noqa: E501
        "Paraphrase_test.json": "5c2396b91ae84edcf64b1b529b8ade83b1fa3a78b4b930cbcf613b917875ae1d",  # noqa: E501
    },
)
VARIERR = Source(
    "outside/varierr",
    _LEWIDI + "LeWiDi_3-2025/VariErrNLI/",
    {
        "VariErrNLI_train.json": "466a507dec72eb118d528e52aa5a905cb23a4e5acaf7af02062938ea958d1a0d",  # noqa: E501
        "VariErrNLI_dev.json": "6d1b5ca80ee4eb79c608de828b386f524cacddc608d0396464c71d728b369efd",  # noqa: E501
        "VariErrNLI_test.json": "872fa56f32a999fd46954cae144528ea7445186cf35ca473fabf6d3eeb43340a",  # noqa: E501
    },
)
POPQUORN = Source(
    "outside/popquorn",
    "https://raw.githubusercontent.com/Jiaxin-Pei/Potato-Prolific-Dataset/"
    "dbb118c29b3d9bcce5aa172d8249ded9ece4df84/dataset/offensiveness/",
    {
        "raw_data.csv": "fb0589093d45da76bf4ef4d0abff679b540bdd5b17af5764913b3ccd0a069e1e",  # noqa: E501
    },
)
CONVABUSE = Source(
    "outside/convabuse",
    "https://raw.githubusercontent.com/amandacurry/convabuse/"
    "c0a9469f48956e868276c605d499010ea3c7c0d0/1_full/",
    {
        "ConvAbuseEMNLPfull.csv": "c054ed30375651cd234930eada705fee6fcad79f86bdca45c1e557284b6b1af4",  # noqa: E501
    },
)
KERN = Source(
    "outside/annotation-sensitivity",
    "https://raw.githubusercontent.com/chkern/tweet-annotation-sensitivity/"
    "557bfa6bcb700bceb8b550208bbf78be4bfe57e6/data/",
    {
        "full_train_s.csv": "da555879a1808f644c0b577c72568eb0d4bc4ebb51842e4b0f3fe7a3298a217b",  # noqa: E501
        "full_test_s.csv": "2607470cc91c42b84a0de488c077d44bd494d47f1abdf5e2c75e73aef582aa55",  # noqa: E501
    },
)
ROETTGER = Source(
    "outside/annotation-paradigms",
    "https://raw.githubusercontent.com/paul-rottger/annotation-paradigms/"
    "47b4ae05154e95efb6cf0050feb31e903939912c/0_data/",
    {
        "annotations_g1.csv": "4e53afd7edd1105bc69fc778fd98cb848032b1e0ea7760d35694bf44c63797de",  # noqa: E501
        "annotations_g2.csv": "a73129ae17dbd9148bf4fd39c939d1ccd57d8f61c427e9e8dfe42f6f983d2077",  # noqa: E501
        "annotations_g3.csv": "9e2a8578adb1446154aef2f5ea7c60702a97992369faa48aa06dd8b8045e7915",  # noqa: E501
    },
)
KERN_TASKS = {"offensive.language": "offensive", "hate.speech": "hate"}


def load_hs_brexit() -> Annotations:
    """Hate speech in English tweets, by the six annotators of Akhtar et al., in two groups."""
    return _load_lewidi(HS_BREXIT, "group")


def load_paraphrase() -> Annotations:
    """How alike two questions are, from -5 to 5, by four annotators of LeWiDi 2025."""
    return _load_lewidi(PARAPHRASE).at_level("ordinal")


def load_varierr() -> Annotations:
    """Sets of inference labels, by the four annotators of Weber-Genzel et al. 2024."""
    return _load_lewidi(VARIERR)


def _load_lewidi(source: Source, *attributes: str) -> Annotations:
    """A data set of the LeWiDi shared tasks, without the annotators' explanations."""
    data = read_annotations([source.fetch(name) for name in source.sha256])
    return data.with_labels(data.labels[[*KEY, "label", *attributes]])


def load_popquorn() -> Annotations:
    """Ratings from 1 to 5 by the 262 annotators of Pei and Jurgens, in the split of `compare`."""
    groups = ["gender", "race", "age", "occupation", "education"]
    file = POPQUORN.fetch("raw_data.csv")
    return with_split(read_annotations(file, label="offensiveness", group=groups, level="ordinal"))


def load_convabuse() -> Annotations:
    """Abuse of chatbots, from 1 (none) to -3, by the eight annotators of Cercas Curry et al. 2021.

    The licence is CC BY 4.0. An item is a conversation's four turns, and the split is that of
    `compare`. Where someone rated an item twice, the first rating is kept.
    """
    turns = ["prev_agent", "prev_user", "agent", "user"]
    data = read_annotations(
        CONVABUSE.fetch("ConvAbuseEMNLPfull.csv"),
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
    files = zip(("train", "test"), KERN.sha256, strict=True)
    rows = pd.concat(pd.read_csv(KERN.fetch(name), dtype=str).assign(split=s) for s, name in files)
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
    for number, name in enumerate(ROETTGER.sha256, start=1):
        wide = pd.read_csv(ROETTGER.fetch(name), dtype=str).rename(columns={"id": "item"})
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
