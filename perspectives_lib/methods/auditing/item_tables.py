"""The audit's tables on items."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from perspectives_lib.data.levels import ORDERED
from perspectives_lib.methods.auditing.audited import Audited
from perspectives_lib.metrics import dawid_skene, mace
from perspectives_lib.metrics.coded import Coded

MOST_CONTESTED = 20
# The models of each item's class hold a number for each class of each item, and of each answer.
MOST_NUMBERS = 30_000_000
BETWEEN = " | "


def item_tables(task: Audited) -> Iterator[tuple[str, pd.DataFrame]]:
    """Every item with its labels' consensus, and the most contested."""
    coded = task.coded
    labels = coded.votes.sum(axis=1)
    table = pd.DataFrame({"item": coded.items, "labels": labels.astype(int)})
    if task.has_few_classes or not task.is_rated:
        table = table.join(_majority(coded)).join(_models(task))
    if task.scale in ORDERED:
        ratings = pd.Series(coded.places()[coded.label]).groupby(coded.item)
        table[["mean", "sd"]] = ratings.agg(["mean", "std"]).round(9)
    shares = coded.votes @ task.members.to_numpy() / labels[:, None]
    soft = pd.DataFrame(shares.round(6), columns=[f"share({name})" for name in task.members])
    texts = _texts(task)
    yield "items", pd.concat([table, soft, texts], axis=1)
    yield "contested", _contested(task, table).join(texts)


def _majority(coded: Coded) -> pd.DataFrame:
    """The most frequent label, or all those that tie; and its share of the votes."""
    votes, most = coded.votes.tocoo(), coded.votes.max(axis=1).toarray()
    won = votes.data == most[votes.row]
    item, name = votes.row[won], np.array(coded.classes, object)[votes.col[won]]
    is_first = np.diff(item, prepend=-1) > 0
    joined = np.add.reduceat(np.where(is_first, name, BETWEEN + name), np.flatnonzero(is_first))
    share = (most / coded.votes.sum(axis=1)).round(6)
    return pd.DataFrame({"majority": joined, "tie": np.bincount(item) > 1, "majority_share": share})


def _models(task: Audited) -> pd.DataFrame:
    coded, table = task.coded, pd.DataFrame(index=range(len(task.coded.items)))
    if task.data.anonymous:
        task.notes.append("The labels are anonymous, so all that needs annotators is left out.")
    elif len(coded.classes) * max(len(coded.items), coded.habits.nnz) > MOST_NUMBERS:
        task.notes.append(f"{task.name!r} has too many classes for Dawid–Skene and MACE.")
    else:
        names = np.array(coded.classes, object)
        table["dawid_skene"] = names[dawid_skene(coded).argmax(axis=1)]
        truth = mace(coded)
        table["mace"], table["confidence"] = names[truth.argmax(axis=1)], truth.max(axis=1).round(4)
    return table


def _texts(task: Audited) -> pd.DataFrame:
    items, parts = task.data.items, list(task.data.text)
    if not set(parts) <= set(items):
        return pd.DataFrame(index=range(len(task.coded.items)))
    texts = items.loc[task.coded.items, parts].fillna("").astype(str).to_numpy()
    return pd.DataFrame({"text": list(map(BETWEEN.join, texts))})


def _contested(task: Audited, items: pd.DataFrame) -> pd.DataFrame:
    """By the ratings' spread on a scale, and else by entropy; among equals, by their labels."""
    votes = task.coded.votes.tocoo()
    shares = votes.data / items["labels"].to_numpy()[votes.row]
    entropy = np.bincount(votes.row, -shares * np.log2(shares)).round(9)
    table = items.assign(entropy=entropy).sort_values("item")
    measures = ["sd", "mean", "entropy"] if task.is_rated else ["entropy"]
    table = table[table["entropy"] > 0].nlargest(MOST_CONTESTED, [measures[0], "labels"])
    said = [_votes_in_words(task.coded, item) for item in table.index]
    return table[["item", *measures, "labels"]].assign(votes=said)


def _votes_in_words(coded: Coded, item: int) -> str:
    votes = coded.votes[[item]].tocoo()
    counts = zip(votes.data, votes.col, strict=True)
    return ", ".join(f"{count:.0f} × {coded.classes[label]}" for count, label in counts)
