"""The model experiments, which all need the UKP sentences. A model is the vote of its seeds."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations, load_ukp
from perspectives_lib.data.datasets.annotator_bias import CLASSES
from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.agreement import Agreement, positive_f1
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.bias import labels
from perspectives_lib.studies.corpus import StudyCorpus
from perspectives_lib.studies.options import Options
from perspectives_lib.tables import Table

TOPICS = ("cloning", "minimum wage")
# The runs' keys hold this name, which `training.spec.MOVED_HOOKS` resolves.
BY_TOPIC = {"batching": f"{__package__}.batches:one_topic_a_batch"}
WHOLE_CORPUS = {"BERT": "Majority", "MT-DNN": Variant(Architecture("SepHeads"), BY_TOPIC)}
# SHA-256 of the sorted sentence hashes of the 300 re-annotated cloning sentences.
FINGERPRINT = "77158beb6dcd146a88e754f13e69e4c0880d09d2eab3859d76be45bb792f5c40"


@cache
def _read(folder: Path | str) -> pd.DataFrame:
    return load_ukp(folder, labels.load().items)


def corpus(options: Options) -> pd.DataFrame:
    """The user's checked copy. Other text in its format may serve the smoke profile alone."""
    if not options.ukp:
        raise DataUnavailableError("This needs your copy of the UKP corpus: pass --ukp DIR.")
    rows = _read(options.ukp)
    hashes = rows.loc[rows["item"].notna() & (rows["topic"] == TOPICS[0]), "sentenceHash"]
    genuine = hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest() == FINGERPRINT
    if not genuine and options.profile != "smoke":
        raise InputError(
            f"The sentences in {options.ukp} are not those that the paper re-annotated, so they "
            "cannot give a reproduction. To try the pipeline on them, pass --profile smoke."
        )
    return rows


def sentences(options: Options) -> pd.Series:
    """The text of each re-annotated item."""
    return corpus(options).dropna(subset="item").set_index("item")["sentence"]


def _split_by_topic(study: str, topic: str, options: Options) -> Annotations:
    texts, sets = sentences(options), labels.by_label_set(study)
    split = np.where(sets.items["topic"] == topic, "train", "test")
    items = sets.items.assign(text=texts, split=split).reset_index()
    return Annotations(sets.labels, items, classes=CLASSES)


def cross_topic(study: str, options: Options) -> list[StudyCorpus]:
    """A study's sets of labels, to train on each topic and test on the other."""
    names = {topic: f"{study}-{topic.replace(' ', '-')}" for topic in TOPICS}
    return [
        StudyCorpus("bias", name, partial(_split_by_topic, study, topic, options))
        for topic, name in names.items()
    ]


def _by_topic(options: Options) -> Annotations:
    rows = corpus(options)
    rows = rows[rows["item"].notna() | (rows["set"] != "test")]
    whole = {
        "item": rows["item"].fillna("row " + rows.index.to_series().astype(str)),
        "annotator": rows["topic"],
        "task": "argument",
        "label": np.where(rows["annotation"] == "NoArgument", "negative", "positive"),
        "text": rows["sentence"],
        "split": rows["set"].replace("val", "dev").mask(rows["item"].notna(), "test"),
    }
    return Annotations(pd.DataFrame(whole), classes=CLASSES)


def whole_corpus(options: Options) -> StudyCorpus:
    """Its annotators are the topics, and it tests on the re-annotated items."""
    return StudyCorpus("bias", "ukp", partial(_by_topic, options))


def votes_of(experiment: Experiment) -> pd.DataFrame:
    """For each test item and each set of labels or model: do most seeds say "positive"?"""
    parts = []
    for runs in experiment.runs():
        for record in runs.records():
            rows = record.predictions()
            if not record.spec.architecture.model.blind:  # A sentence is read by its topic's head.
                rows = rows[rows["annotator"] == rows["item"].map(labels.load().items["topic"])]
            parts.append(rows.assign(model=record.spec.annotator or runs.name))
    rows = pd.concat(parts, ignore_index=True)
    shares = (rows["label"] == "positive").groupby([rows["item"], rows["model"]]).mean()
    return shares.unstack() > 0.5


def from_votes(experiment: Experiment, cells: Callable[[pd.DataFrame], pd.DataFrame]) -> Table:
    """A table that is empty until all its models are run. `n` is their fewest seeds."""

    def of_profile(one: Experiment) -> pd.DataFrame:
        fewest = min((runs.basis for runs in one.runs()), key=lambda basis: basis["n"])
        return cells(votes_of(one)).assign(**fewest) if fewest["n"] else pd.DataFrame()

    return experiment.table(of_profile)


def f1(human: pd.Series, voted: pd.Series) -> Agreement:
    """The positive class's F1 on the sentences that were voted on, and 0 if nobody says it."""
    given = (human[voted.index] == "positive").to_numpy(float)
    found = positive_f1(given, voted.to_numpy(float), voted.index)
    return found or Agreement(0.0, pd.Series(0.0, voted.index))
