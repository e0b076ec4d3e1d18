"""A model's labels beside people's: can it stand in for them, and whose view does it take?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import stdtr, stdtrit

from perspectives_lib.metrics.agreement import Agreement
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.group_tests import adjust_p

# The alternative annotator test needs so many items of a person, and passes at this winning rate.
FEWEST_ITEMS, PASS_MARK = 30, 0.5


class Judge:
    """One model's labels, on the items that at least two people labelled too.

    Labels are compared by their squared distance as `Coded.vectors`. That ranks them as the share
    of people who agree does, or on a scale the root mean square difference, or among sets the
    share of tags that match. `labels` is indexed by item, and `kept` marks the people's labels that
    are compared.
    """

    def __init__(self, people: Coded, labels: pd.Series, level: str) -> None:
        classes = pd.Index(people.classes).append(pd.Index(labels.unique())).unique()
        given = classes.get_indexer(labels.reindex(people.items))[people.item]
        self.kept = (given >= 0) & (np.bincount(people.item)[people.item] > 1)
        self.people = people = replace(people, classes=tuple(classes)).only(self.kept)
        vectors = people.vectors(level)
        self.human, self.model = vectors[people.label], vectors[given[self.kept]]

        # For each human label: its distance to the model's, and each one's to the other people's.
        self.distance = _squares(self.human - self.model)
        size = np.bincount(people.item)[people.item]
        total = (people.votes @ vectors)[people.item]
        squares = (people.votes @ _squares(vectors))[people.item]
        from_human, from_model = (
            size * _squares(one) - 2 * (one * total).sum(axis=1) + squares
            for one in (self.human, self.model)
        )
        self.human_to_rest = from_human / (size - 1)
        self.model_to_rest = (from_model - self.distance) / (size - 1)
        self.chance = _to_all(self.model, self.human).mean() or np.nan

    def alternative_annotator_test(self, epsilon: float) -> pd.DataFrame:
        """The test of Calderon, Reichart and Dror (2025), for each person with enough items.

        On each of their items, person and model each score 1 if they are at least as near to the
        other people. The model `wins` if a one-sided t-test puts the person's mean advantage below
        `epsilon`, after Benjamini and Yekutieli's correction. `advantage` is its mean score.
        """
        is_tie = np.isclose(self.human_to_rest, self.model_to_rest, rtol=1e-9, atol=1e-9)
        lead = np.where(is_tie, 0, np.sign(self.model_to_rest - self.human_to_rest))
        leads = self._by_person(lead).query(f"items >= {FEWEST_ITEMS}")
        p = stdtr(leads["items"] - 1, (leads["mean"] - epsilon) / leads["sem"]).fillna(1)
        wins = scipy.stats.false_discovery_control(p, method="by") <= 0.05
        advantage = self._by_person(lead <= 0)["mean"][p.index]
        return pd.DataFrame({"wins": wins, "advantage": advantage})

    def agreement(self) -> pd.DataFrame:
        """κ of the model with a person, of two people, and their difference; with 95% intervals."""
        model = self._kappa(self.model, self.distance)
        people = self._kappa(self.human, self.human_to_rest)
        found = {"model and person": model, "two people": people, "difference": model - people}
        return pd.DataFrame([{"between": name} | one.interval() for name, one in found.items()])

    def by_annotator(self) -> pd.DataFrame:
        """Each person's `agreement` with the model, and its `excess` over others' there."""
        excess = self._by_person((self.model_to_rest - self.distance) / self.chance)
        excess = excess[excess["items"] >= FEWEST_ITEMS]
        agreement = self._by_person(1 - self.distance / self.chance)["mean"].rename("agreement")
        tested = _tested(excess["mean"], excess["sem"], excess["items"] - 1, holm=True)
        table = pd.concat([excess["items"], agreement, tested], axis=1, join="inner")
        return table.sort_values("excess", ascending=False)

    def by_group(self, group: pd.Series, person: np.ndarray) -> pd.DataFrame:
        """Each group's `excess` of agreement with the model over other groups', item by item.

        `group` and `person` have a value for each of the people's labels, kept or not.
        """
        labels = pd.DataFrame({"group": group.to_numpy(), "person": person})[self.kept]
        labels = labels.assign(item=self.people.item, agreement=1 - self.distance / self.chance)
        labels = labels.dropna(subset="group")
        names = sorted(labels["group"].unique())
        found = [_contrast(labels, (labels["group"] == name).to_numpy()) for name in names]
        table = pd.DataFrame(found, names, ["people", "items", "excess", "error", "df"])
        # Two groups make one contrast, and its mirror image.
        tested = _tested(table["excess"], table["error"], table["df"], holm=len(names) > 2)
        table = table[["people", "items"]].join(tested).rename_axis("group")
        return table.sort_values("excess", ascending=False)

    def _by_person(self, values: np.ndarray) -> pd.DataFrame:
        by_person = pd.Series(values, dtype=float).groupby(self.people.annotator)
        table = by_person.agg(items="size", mean="mean", sem="sem")
        return table.set_axis(self.people.annotators.rename("annotator"))

    def _kappa(self, labels: Any, distance: np.ndarray) -> Agreement:
        """κ between people's labels and others that lie at this `distance` from them."""
        on_chance = _to_all(labels, self.human) + _to_all(self.human, labels)
        chance = on_chance.mean() / 2 or np.nan
        kappa = 1 - distance.mean() / chance
        influence = pd.Series(((1 - kappa) * on_chance - distance) / chance / len(distance))
        return Agreement(kappa, (influence - influence.mean()).groupby(self.people.item).sum())


def _squares(vectors: Any) -> np.ndarray:
    return (vectors**2).sum(axis=1)


def _to_all(rows: Any, others: Any) -> np.ndarray:
    """Each row's mean squared distance to all the `others`."""
    return (
        _squares(rows) - 2 * rows @ others.sum(axis=0) / others.shape[0] + _squares(others).mean()
    )


def _contrast(labels: pd.DataFrame, is_member: np.ndarray) -> tuple[float, ...]:
    """People, items, the members' excess over the rest, its standard error and degrees of freedom.

    The variance is the sum of that between items and, as in Welch's test, that between the people
    on each side. A label's own noise counts in both, which errs toward caution.
    """
    sides = labels[is_member], labels[~is_member]
    means = [side.groupby("item")["agreement"].mean() for side in sides]
    excess = (means[0] - means[1]).dropna()
    people = sides[0]["person"].nunique()
    if len(excess) < 2:
        return people, len(excess), np.nan, np.nan, np.nan
    variances, freedoms = [excess.var() / len(excess)], [len(excess) - 1]
    for side, opposite in zip(sides, reversed(means), strict=True):
        gap = side["agreement"] - side["item"].map(opposite)
        weight = (1 / side.groupby("item")["item"].transform("size") / len(excess))[gap.notna()]
        shares = weight.groupby(side["person"]).sum()
        if len(shares) < 2:
            return people, len(excess), excess.mean(), np.nan, np.nan
        influence = (weight * (gap - (weight * gap).sum())).groupby(side["person"]).sum()
        variances.append((influence**2 / (1 - shares)).sum())
        freedoms.append(1 / (shares**2).sum() - 1)
    variance = np.array(variances).clip(min=1e-24)
    freedom = variance.sum() ** 2 / (variance**2 / freedoms).sum()
    return people, len(excess), excess.mean(), np.sqrt(variance.sum()), freedom


def _tested(excess: pd.Series, error: pd.Series, df: pd.Series, *, holm: bool) -> pd.DataFrame:
    """Estimates with Student's 95% interval and p, with or without Holm's correction."""
    margin, p = (
        stdtrit(df, 0.975) * error,
        2 * stdtr(df, -(excess / error).abs()),
    )
    ends = {"excess": excess, "low": excess - margin, "high": excess + margin}
    return pd.DataFrame(ends | {"p_holm": adjust_p(p) if holm else p})
