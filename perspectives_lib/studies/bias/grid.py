"""The model experiments, as data sets and run specs. All need the UKP sentences."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations, load_ukp
from perspectives_lib.data.datasets.annotator_bias import CLASSES, GROUPS, GUIDELINES
from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.models import Architecture
from perspectives_lib.studies.bias import labels
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.training import RunSpec, profiles

PROFILES = Path(__file__).with_name("profiles.toml")
TOPICS = ("cloning", "minimum wage")
LABEL_SETS = tuple(f"{guideline}-{group}" for guideline in GUIDELINES for group in GROUPS)
WHOLE_CORPUS = {"BERT": Architecture("Majority"), "MT-DNN": Architecture("SepHeads")}
# SHA-256 of the sorted sentence hashes of the 300 re-annotated cloning sentences.
FINGERPRINT = "77158beb6dcd146a88e754f13e69e4c0880d09d2eab3859d76be45bb792f5c40"


@cache
def _corpus(folder: Path | str) -> pd.DataFrame:
    return load_ukp(folder, labels.load().items)


def corpus(options: Options) -> pd.DataFrame:
    """The user's checked copy. Other text in its format may serve the smoke profile alone."""
    if not options.ukp:
        raise DataUnavailableError("This needs your copy of the UKP corpus: pass --ukp DIR.")
    rows = _corpus(options.ukp)
    hashes = rows.loc[rows["item"].notna() & (rows["topic"] == TOPICS[0]), "sentenceHash"]
    genuine = hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest() == FINGERPRINT
    if not genuine and options.profile != "smoke":
        raise InputError(
            f"The sentences in {options.ukp} are not those that the paper re-annotated, so they "
            "cannot give a reproduction. To try the pipeline on them, pass --profile smoke."
        )
    return rows


def dataset_name(study: str, topic: str) -> str:
    """The store's name for a study's labels with `topic` as the training split."""
    return f"{study}-{topic.replace(' ', '-')}"


def load_all(options: Options) -> dict[str, Annotations]:
    """The four cross-topic data sets, and the whole corpus with its topics as annotators."""
    rows = corpus(options)
    sentences = rows.dropna(subset="item").set_index("item")["sentence"]
    data = {}
    for study in ("prolific", "mturk"):
        sets = labels.by_label_set(study)
        for topic in TOPICS:
            split = np.where(sets.items["topic"] == topic, "train", "test")
            items = sets.items.assign(text=sentences, split=split).reset_index()
            data[dataset_name(study, topic)] = Annotations(sets.labels, items, classes=CLASSES)

    rows = rows[rows["item"].notna() | (rows["set"] != "test")]
    whole = {
        "item": rows["item"].fillna("row " + rows.index.to_series().astype(str)),
        "annotator": rows["topic"],
        "task": "argument",
        "label": np.where(rows["annotation"] == "NoArgument", "negative", "positive"),
        "text": rows["sentence"],
        "split": rows["set"].replace("val", "dev").mask(rows["item"].notna(), "test"),
    }
    return data | {"ukp": Annotations(pd.DataFrame(whole), classes=CLASSES)}


@cache
def _data(options: Options) -> dict[str, Annotations]:
    return load_all(options)


def _runs(
    model: Architecture, dataset: str, experiment: str, options: Options, **fields: Any
) -> list[RunSpec]:
    data = _data(options)[dataset]
    fields |= profiles.settings(options.profile, experiment, study=PROFILES)
    fields |= {"dataset": dataset, "checksum": data.checksum, "precision": options.precision}
    fields["encoder"] = options.encoder or fields["encoder"]
    return [
        spec
        for seed in SEEDS[: options.seeds]
        for spec in profiles.run_specs(model, data.annotators, seed=seed, **fields)
    ]


@cache
def _on_topic(study: str, topic: str, options: Options) -> list[RunSpec]:
    return _runs(Architecture("PerAnnotator"), dataset_name(study, topic), "cross_topic", options)


def cross_topic(study: str, topic: str, label_set: str, options: Options) -> list[RunSpec]:
    """The seeds of BERT trained on one topic of one set of labels."""
    return [spec for spec in _on_topic(study, topic, options) if spec.annotator == label_set]


def cross_topic_runs(study: str, options: Options) -> list[RunSpec]:
    """All cross-topic runs on a study's labels, seed by seed."""
    models = [cross_topic(study, topic, name, options) for topic in TOPICS for name in LABEL_SETS]
    return [spec for seed in zip(*models, strict=True) for spec in seed]


def whole_corpus(model: str, options: Options) -> list[RunSpec]:
    """The seeds of BERT, or of BERT with one head a topic, trained on the whole corpus."""
    # The runs' keys hold this name, which `training.spec.MOVED_HOOKS` resolves.
    batching = f"{__package__}.batches:one_topic_a_batch" if model == "MT-DNN" else None
    return _runs(WHOLE_CORPUS[model], "ukp", "whole_corpus", options, batching=batching)


def whole_corpus_runs(options: Options) -> list[RunSpec]:
    """All runs on the whole corpus."""
    return [spec for model in WHOLE_CORPUS for spec in whole_corpus(model, options)]
