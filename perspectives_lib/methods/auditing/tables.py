"""The audit's tables on one task: its agreement, items, annotators and sources of variation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import EMPTY_SET, ORDERED, as_set, membership, numbers
from perspectives_lib.metrics import (
    annotators,
    fleiss_kappa,
    krippendorff_alpha,
    pairwise_agreement,
)
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.consensus import consensus, dawid_skene, mace, most_probable
from perspectives_lib.metrics.reliability import LEVELS
from perspectives_lib.metrics.scores import ratio

# Tables with a row or a column for each class stop here, as do those for groups and conditions.
MOST_VALUES = 30
# κ needs a weight for each two classes.
MOST_WEIGHTED = 2000
# The models of each item's class hold a number for each class of each item, and of each answer.
MOST_NUMBERS = 30_000_000
MOST_PAIRED, MOST_CONTESTED, FEWEST_FOR_KAPPA = 30, 20, 4
PANELS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50])
BETWEEN = " | "

Tables = Iterator[tuple[str, pd.DataFrame]]


@dataclass
class Task:
    """One task's labels. What its tables leave out is added to `notes`."""

    data: Annotations
    name: str
    notes: list[str]

    def __post_init__(self) -> None:
        self.coded, self.level = Coded.of(self.data), self.data.levels[self.name]
        self.alpha_level = "masi" if self.level == "set" else self.level
        self.is_rated = self.level in ORDERED
        self.has_kappa = len(self.coded.classes) <= MOST_WEIGHTED

    @cached_property
    def members(self) -> pd.DataFrame:
        """For each class, a 1 under each label that it is or holds. Many classes get no columns."""
        classes = self.coded.classes
        if self.level == "set":
            return membership(classes)
        kept = classes if len(classes) <= MOST_VALUES else ()
        return pd.DataFrame(np.eye(len(classes), len(kept), dtype=int), classes, kept)

    def reliability(self, coded: Coded) -> dict[str, Any]:
        """For some of the labels: counts, α and Fleiss' κ; or why they are undefined."""
        usual = LEVELS if numbers(coded.classes) is not None else ("nominal",)
        levels = dict.fromkeys([*usual, self.alpha_level])
        alphas = {f"alpha_{level}": krippendorff_alpha(coded, level=level) for level in levels}
        note = ""
        if np.isnan(alphas["alpha_nominal"]):
            overlap = len(coded.label) > len(coded.items)
            note = "undefined: " + (
                "only one label is used" if overlap else "no item has two labels"
            )
        people = None if self.data.anonymous else len(coded.annotators)
        counts = {"items": len(coded.items), "annotators": people, "labels": len(coded.label)}
        return {**counts, **alphas, "fleiss_kappa": fleiss_kappa(coded), "note": note}


def task_tables(task: Task, condition: str | None) -> Tables:
    """All tables that need neither groups nor judges."""
    if task.members.empty:
        task.notes.append(f"What is given label by label is left out above {MOST_VALUES} classes.")
    if not task.has_kappa:
        task.notes.append(f"Cohen's κ is left out above {MOST_WEIGHTED:,} different values.")
    yield "reliability", _reliability(task, condition)
    yield "labels", _label_counts(task)
    yield from _item_tables(task)
    yield from _variation(task)
    if task.data.anonymous:
        task.notes.append("The labels are anonymous, so all that needs annotators is left out.")
        return
    yield "annotators", _annotators(task)
    if task.has_kappa:
        yield "pairs", _annotator_pairs(task)


def _reliability(task: Task, condition: str | None) -> pd.DataFrame:
    """Agreement on all labels, and under each condition."""
    rows = [task.reliability(task.coded)]
    if condition and (values := task.data.column(condition)).nunique() <= MOST_VALUES:
        rows = [{"condition": "all"} | rows[0]]
        for value in sorted(values.dropna().unique()):
            coded = task.coded.only((values == value).to_numpy())
            rows.append({"condition": value} | task.reliability(coded))
    return pd.DataFrame(rows)


def _label_counts(task: Task) -> pd.DataFrame:
    """How often each label is used, α on its yes or no, and how often a second person gives it."""
    coded, members = task.coded, task.members
    used = coded.votes.sum(axis=0).astype(int)
    if members.empty:
        return pd.DataFrame({"label": coded.classes, "count": used, "share": used / used.sum()})
    votes = coded.votes @ members.to_numpy()
    labels, counts = coded.votes.sum(axis=1), used @ members.to_numpy()
    votes, labels = votes[labels > 1], labels[labels > 1, None]
    given, everyone = votes.sum(axis=0), labels.sum()
    disputed = (votes * (labels - votes) / (labels - 1)).sum(axis=0)
    table = pd.DataFrame({"label": members.columns, "count": counts, "share": counts / used.sum()})
    table["alpha"] = 1 - ratio(disputed * (everyone - 1), given * (everyone - given))
    table["agreement"] = 1 - ratio(disputed, given)
    return table


def _item_tables(task: Task) -> Tables:
    """Every item with its recommended label, and the most contested."""
    coded, data = task.coded, task.data
    labels = coded.votes.sum(axis=1)
    table = _recommended(task).round(4)
    table.insert(0, "item", coded.items)
    table.insert(1, "label", table.pop("label"))
    table["labels"] = labels.astype(int)
    if not (task.is_rated and task.members.empty):
        table = table.join(_majority(coded))
    if task.is_rated:
        ratings = pd.Series(coded.places()[coded.label]).groupby(coded.item)
        table[["mean", "sd"]] = ratings.agg(["mean", "std"]).round(9)
    shares = coded.votes @ task.members.to_numpy() / labels[:, None]
    soft = pd.DataFrame(shares.round(6), columns=[f"share({name})" for name in task.members])
    texts = table[[]]
    if set(data.text) <= set(data.items):
        parts = data.items.loc[coded.items, list(data.text)].fillna("").astype(str).to_numpy()
        texts = pd.DataFrame({"text": list(map(BETWEEN.join, parts))})
    yield "items", pd.concat([table, soft, texts], axis=1)
    yield "contested", _contested(task, table).join(texts)


def _recommended(task: Task) -> pd.DataFrame:
    """Each item's `label` and `confidence`, and its label by Dawid–Skene and by MACE."""
    coded, names = task.coded, np.array(task.coded.classes, object)
    if task.level == "set" and not task.members.empty:
        return _tag_by_tag(task)
    if task.is_rated and task.members.empty:
        ratings = pd.Series(coded.places()[coded.label]).groupby(coded.item)
        rule, labels = "median", ratings.median().map("{:.12g}".format).to_numpy()
    elif len(names) * max(len(coded.items), coded.habits.nnz) > MOST_NUMBERS:
        rule, labels = "majority", _majority_label(task)
    else:
        chosen, confidence = _decisions(coded, task.data.anonymous)
        return chosen.apply(names.take).assign(confidence=confidence)
    task.notes.append(f"{task.name!r} has so many classes that an item's label is the {rule}.")
    return pd.DataFrame({"label": labels, "confidence": np.nan})


def _decisions(coded: Coded, anonymous: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """Each item's class by each method, and the probability of the recommended one."""
    label, confidence = consensus(coded)
    models = {} if anonymous else {"dawid_skene": dawid_skene, "mace": mace}
    chosen = {name: most_probable(coded, model(coded)) for name, model in models.items()}
    return pd.DataFrame({"label": label} | chosen), confidence


def _tag_by_tag(task: Task) -> pd.DataFrame:
    """As `_recommended`, with a yes or no for each tag. The confidence is that of the whole set."""
    coded, tags = task.coded, task.members.columns
    decided = []
    for _, holds in task.members.items():
        question = replace(coded, label=holds.to_numpy()[coded.label], classes=("no", "yes"))
        decided.append(_decisions(question, task.data.anonymous))
    chosen, confidences = zip(*decided, strict=True)
    table = pd.DataFrame({"confidence": np.prod(confidences, axis=0)})
    for method in chosen[0]:
        holds = np.column_stack([of_tag[method] for of_tag in chosen]).astype(bool)
        table[method] = [as_set(tags[row]) for row in holds]
    if EMPTY_SET not in coded.classes:  # Nobody ever left an item bare, so neither does the label.
        is_bare, voted = table["label"] == EMPTY_SET, _majority_label(task)
        table.loc[is_bare, "label"] = voted[is_bare]
        # The chance of that set, among all but the empty one.
        absent = np.column_stack(confidences)[is_bare].clip(max=1 - 1e-9)
        chances = np.where(task.members.loc[voted[is_bare]], 1 - absent, absent).prod(axis=1)
        table.loc[is_bare, "confidence"] = chances / (1 - absent.prod(axis=1))
    return table


def _majority_label(task: Task) -> np.ndarray:
    labels = task.data.majority().labels.set_index("item")["label"]
    return labels.loc[task.coded.items].to_numpy()


def _majority(coded: Coded) -> pd.DataFrame:
    """The most frequent label, or all those that tie; and its share of the votes."""
    votes, most = coded.votes.tocoo(), coded.votes.max(axis=1).toarray()
    won = votes.data == most[votes.row]
    winners = pd.Series(np.array(coded.classes, object)[votes.col[won]] + BETWEEN, dtype=object)
    by_item = winners.groupby(votes.row[won])
    table = pd.DataFrame({"majority": by_item.sum().str.removesuffix(BETWEEN)})
    return table.assign(tie=by_item.size() > 1, majority_share=(most / votes.sum(axis=1)).round(6))


def _contested(task: Task, items: pd.DataFrame) -> pd.DataFrame:
    """The items whose ratings spread most, or whose labels have the highest entropy."""
    coded, votes = task.coded, task.coded.votes.tocoo()
    shares = votes.data / items["labels"].to_numpy()[votes.row]
    entropy = np.bincount(votes.row, -shares * np.log2(shares)).round(9)
    table = items.assign(entropy=entropy).sort_values("item")
    measures = ["sd", "mean", "entropy"] if task.is_rated else ["entropy"]
    table = table[table["entropy"] > 0].nlargest(MOST_CONTESTED, [measures[0], "labels"])

    def in_words(item: int) -> str:
        counts = zip(votes.data[votes.row == item], votes.col[votes.row == item], strict=True)
        return ", ".join(f"{count:.0f} × {coded.classes[label]}" for count, label in counts)

    return table[["item", *measures, "labels"]].assign(votes=list(map(in_words, table.index)))


def _annotators(task: Task) -> pd.DataFrame:
    """Each annotator's competence and bias, the least competent first."""
    coded = task.coded
    table = annotators.competence(coded, level=task.level)
    table.insert(0, "labels", np.bincount(coded.annotator))
    leanings = annotators.annotator_leanings(coded, task.level)
    if task.is_rated or (task.level == "nominal" and len(coded.classes) == 2):
        table["bias"], table["toward"] = leanings[:, -1], coded.classes[-1]
    else:
        names = task.members.columns if task.level == "set" else coded.classes
        table["bias"], table["toward"] = leanings.max(axis=1), np.array(names)[leanings.argmax(1)]
    table.loc[table["agreement"].isna(), ["bias", "toward"]] = np.nan

    same = coded.votes[coded.item, coded.label] - 1
    matching = pd.Series(ratio(same, np.bincount(coded.item)[coded.item] - 1))
    table["classes_used"] = (coded.habits > 0).sum(axis=1)
    table["matching"] = matching.groupby(coded.annotator).mean().to_numpy()
    return table.sort_values("competence", kind="stable").reset_index()


def _annotator_pairs(task: Task) -> pd.DataFrame:
    """Cohen's κ between the most active annotators."""
    data = task.data
    if len(data.annotators) > MOST_PAIRED:
        task.notes.append(f"κ between annotators covers the {MOST_PAIRED} with the most labels.")
        active = data.labels.groupby("annotator").size().nlargest(MOST_PAIRED).index
        data = data.only(data.labels["annotator"].isin(active))
    return kappas(data, "annotator")


def kappas(data: Annotations, by: str, condition: str | None = None) -> pd.DataFrame:
    """Cohen's κ between each two annotators or groups, if they share enough items."""
    table = pairwise_agreement(data, by, condition=condition)
    too_few = table["estimate"].notna() & (table["items"] < FEWEST_FOR_KAPPA)
    table.loc[too_few, ["estimate", "note"]] = np.nan, "too few items in common"
    return table


def _variation(task: Task) -> Tables:
    """The shares of the variance, and the reliability that follows for larger panels."""
    attributes = pd.DataFrame() if task.data.anonymous else task.data.attributes()
    attributes = attributes.loc[:, attributes.nunique().between(2, MOST_VALUES)]
    shares = annotators.variance_shares(task.coded, level=task.level, attributes=attributes)
    if np.isnan(icc := shares.iloc[0]):
        return
    table = pd.DataFrame({"level": task.level, "source": shares.index, "share": shares.to_numpy()})
    table["part_of"] = np.where(table.index < len(annotators.SOURCES), "", "annotator")
    yield "variance", table[table["source"] != "annotator"] if task.data.anonymous else table
    panels = {"level": task.level, "annotators": PANELS}
    yield "enough", pd.DataFrame(panels | {"icc": annotators.reliability_of_mean(icc, PANELS)})
