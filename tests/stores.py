"""Stores with other runs than today's. Top-layer records stand in for all-layer ones."""

from dataclasses import replace

import numpy as np

from perspectives_lib.experiment import SEEDS
from perspectives_lib.metrics.scores import confusion_counts
from perspectives_lib.models import Architecture
from perspectives_lib.studies.spectrum import PAPER_DATA, grid
from perspectives_lib.training import Store

XLMR = "FacebookAI/xlm-roberta-base"
CORPORA = {corpus.name: corpus for corpus in PAPER_DATA}


def stand_ins(name, dataset, seed, profile="laptop", encoder=None):
    """The recorded top-layer runs of one seed of Table 3, under the specs of other options."""
    corpus, architecture = CORPORA[dataset], Architecture(name)
    recorded = map(corpus.store.get, corpus.specs(architecture, "laptop", seed=seed))
    wanted = corpus.specs(architecture, profile, seed=seed, precision="fp32", encoder=encoder)
    return [replace(record, spec=spec) for record, spec in zip(recorded, wanted, strict=True)]


def always_the_last_class(record):
    """A synthetic failure, with confusion counts to match."""
    logits = {
        split: own | {"values": np.ones_like(own["values"]).cumsum(axis=1).tolist()}
        for split, own in record.logits.items()
    }
    record, data = replace(record, logits=logits), CORPORA[record.spec.dataset].data
    counts = {s: confusion_counts(data.where(split=s), record.predictions(s)) for s in logits}
    return replace(record, confusion=counts)


def more(root, seeds=3):
    """Table 3's all-layer grid, with the paper's German encoder and a Majority that has failed."""
    for seed in SEEDS[:seeds]:
        for dataset in CORPORA:
            for name in grid.SPECTRUM:
                for record in stand_ins(name, dataset, seed, profile="paper"):
                    Store(root).put(always_the_last_class(record) if name == "Majority" else record)


def fewer(root):
    """What stopped sweeps leave: single seeds, unpaired seeds, and encoders that differ."""
    first, second = SEEDS[:2]
    records = [
        *stand_ins("ShareREC", "valnov", first),
        *stand_ins("Majority", "valnov", first),
        *stand_ins("SepREC", "valnov", second),
        *stand_ins("PerAnnotator", "concreteness", first)[:4],
        *stand_ins("ShareREC", "concreteness", first, profile="paper"),
        *stand_ins("Majority", "concreteness", first, profile="paper", encoder=XLMR),
    ]
    for record in records:
        Store(root).put(record)


def empty(root):
    """No run at all."""
