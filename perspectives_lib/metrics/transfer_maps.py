"""How each source's model scores on each source's labels, allowing for items, people and seeds."""

import math
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import csr_array
from scipy.special import fdtrc, stdtr

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import intervals
from perspectives_lib.metrics.coded import cluster_columns
from perspectives_lib.metrics.group_tests import group_test
from perspectives_lib.metrics.intervals import Jackknife, Variance

ALWAYS = "always positive"
# What an interval is over, where that is not the test labels of one source.
EVERY_SOURCE, ITEMS_ALONE = -1, -2
# A value for each seed, and how far each test label moves their mean.
Estimate = tuple[np.ndarray, np.ndarray]


def map_of(
    predicted: pd.DataFrame, data: Annotations, source: str, task: str, label: str
) -> "TransferMap":
    """The `scoring.predictions_by_source` of one label, against each source's single labels."""
    predicted, data = predicted[predicted["task"] == task], data.where(task=task)
    (person,) = cluster_columns(data, "annotator")
    given = data.labels[["item"]].assign(
        source=data.column(source).astype(str),
        person=data.column(person),
        positive=data.labels["label"] == label,
    )
    said = {"p": predicted[f"p({label})"], "said": predicted["label"] == label}
    return TransferMap(predicted.assign(source=predicted["annotator"], **said), given)


class TransferMap:
    """One yes/no question.

    Args:
        predicted: For every `seed`, `source` and test `item`: the label's probability `p`, and
            whether the source's model `said` it.
        labels: Each label's `item`, `source` and `person`, and whether it is `positive`. Those of
            the predicted items are the test labels.
    """

    def __init__(self, predicted: pd.DataFrame, labels: pd.DataFrame) -> None:
        self.labels = labels.assign(label=labels["positive"].astype(float))
        test = self.labels[labels["item"].isin(predicted["item"])]
        self.source, self.sources = pd.factorize(test["source"], sort=True)
        self.item, items = pd.factorize(test["item"])
        self.positive, self.person = test["label"].to_numpy(), pd.factorize(test["person"])[0]
        self.has_lone_person = test.groupby("source")["person"].nunique().min() < 2

        seeds = predicted["seed"].unique()
        wanted = pd.MultiIndex.from_product([self.sources, seeds, items])
        ordered = predicted.set_index(["source", "seed", "item"]).loc[wanted]
        shape = len(self.sources), len(seeds), len(items)
        self.p = ordered["p"].to_numpy(float).reshape(shape)
        self.said = ordered["said"].to_numpy(float).reshape(shape)
        self._jackknives = cache(self._make_jackknives)

    def cells(self, measure: str) -> pd.DataFrame:
        """The map of "f1" or "auc". `minus_own` compares with the tested source's own model."""
        rows = []
        for (a, trained), (b, tested) in product(enumerate(self.sources), repeat=2):
            score, own = self._score(measure, a, b), self._score(measure, b, b)
            gap = self._interval((score[0] - own[0], score[1] - own[1]), b)
            paired = dict(zip(("minus_own", "minus_low", "minus_high"), gap, strict=True))
            rows.append({"trained": trained, "tested": tested} | self._share(score, b) | paired)
        for b, tested in enumerate(self.sources if measure == "f1" else []):
            positive = self.positive[self.source == b]
            always = _f1(positive, np.ones((1, len(positive))))
            rows.append({"trained": ALWAYS, "tested": tested} | self._share(always, b))
        return pd.DataFrame(rows)

    def rates(self) -> pd.DataFrame:
        """For each source, the share of positives among its test labels, and among its model's."""
        in_source = np.eye(len(self.sources))[self.source].T
        weights = in_source / in_source.sum(axis=1, keepdims=True)
        given = weights @ self.positive[:, None]
        said = self.said.mean(axis=2)
        of_items = (self.said.mean(axis=1) - said.mean(axis=1, keepdims=True)) / self.said.shape[2]
        kinds = {"labels": (given, weights * (self.positive - given)), "model": (said, of_items)}
        rows = []
        for (kind, (rates, influences)), (at, name) in product(
            kinds.items(), enumerate(self.sources)
        ):
            contrast = np.where(np.arange(len(rates)) == at, 1, -1 / (len(rates) - 1))
            rate, gap = (rates[at], influences[at]), (contrast @ rates, contrast @ influences)
            if kind == "labels":
                share = self._share((rates[at], influences[at][self.source == at]), at)
                ends = self._interval(gap, EVERY_SOURCE)
            else:
                share, ends = self._share(rate, ITEMS_ALONE), self._interval(gap, ITEMS_ALONE)
            paired = dict(zip(("minus_others", "minus_low", "minus_high"), ends, strict=True))
            rows.append({"source": name, "of": kind} | share | paired)
        return pd.DataFrame(rows)

    def own_advantages(self) -> pd.DataFrame:
        """For each `measure`, the mean of the map's diagonal less that of its other cells.

        A better model or easier labels cancel, being on both sides. But a model also learns its
        own people's habits, so that even arbitrary groups have an advantage on their own labels.
        Hence `p` is the larger of `p_models`, which goes with the interval, and `p_people`. That
        asks whether the sources' labels differ by more than people's: for AUC item by item, and
        for F1 in that or in their rates.
        """
        table = pd.DataFrame([{"measure": name} | self._advantage(name) for name in ("f1", "auc")])
        by_rate = group_test(self.labels, ["source"], [], ["item", "person"])["p"]
        by_item = source_by_item_p(self.labels)
        if np.isnan(by_item) and self._people_cancel():
            by_item = table["p_models"].iloc[1]
        either = np.minimum(2 * np.fmin(by_rate, by_item), 1)
        table["p_people"] = np.nan if self.has_lone_person else [either, by_item]
        return table.assign(p=np.maximum(table["p_models"], table["p_people"]))

    def _people_cancel(self) -> bool:
        """Whether the models' own test holds: all label in several sources, or each has many."""
        sources = self.labels.groupby("person")["source"].nunique()
        people = self.labels.groupby("source")["person"].nunique()
        return sources.min() > 1 or people.min() >= intervals.MANY

    def _advantage(self, measure: str) -> dict[str, float]:
        size, estimate, influence = len(self.sources), 0.0, np.zeros(len(self.source))
        for a, b in product(range(size), repeat=2):
            weight = 1 / size if a == b else -1 / (size * (size - 1))
            by_seed, moved = self._score(measure, a, b)
            estimate += weight * by_seed.mean()
            influence[self.source == b] += weight * moved
        _, low, high = self._interval((np.array([estimate]), influence), EVERY_SOURCE)
        # Perfect models leave no error. The floor keeps rounding from counting as an effect.
        p = [
            2 * stdtr(one.df, -abs(estimate) / math.sqrt(max(one.matrix.item(), 1e-12)))
            for one in self._variances(influence, EVERY_SOURCE)
        ]
        return {"estimate": estimate, "low": low, "high": high, "p_models": np.max(p)}

    def _score(self, measure: str, trained: int, tested: int) -> Estimate:
        positive, item = self.positive[self.source == tested], self.item[self.source == tested]
        if measure == "f1":
            return _f1(positive, self.said[trained][:, item])
        return _auc(positive, self.p[trained][:, item])

    def _make_jackknives(self, over: int) -> list[Jackknife]:
        if over == ITEMS_ALONE:
            items = np.arange(self.said.shape[2])
            return [Jackknife(items, np.zeros_like(items))]
        rows = np.flatnonzero((self.source == over) | (over == EVERY_SOURCE))
        clusters = [self.item[rows]]
        if not self.has_lone_person:
            clusters.append(self.person[rows])
        cell = pd.factorize(self.source[rows])[0]
        return [Jackknife(code, cell) for code in intervals.crossed_codes(clusters)]

    def _variances(self, influence: np.ndarray, over: int) -> list[Variance]:
        return intervals.clustered_variances(
            influence[:, None], np.arange(len(influence)), self._jackknives(over)
        )

    def _interval(self, found: Estimate, over: int) -> tuple[float, float, float]:
        """The mean over seeds and its ends. `over` is the source whose labels it rests on."""
        by_seed, influence = found
        of_labels = np.max([variance.margin() for variance in self._variances(influence, over)])
        margin = math.hypot(
            of_labels, intervals.seed_margin(by_seed, lambda seeds: seeds.mean(axis=-1))
        )
        return by_seed.mean(), by_seed.mean() - margin, by_seed.mean() + margin

    def _share(self, found: Estimate, over: int) -> dict[str, float]:
        estimate, low, high = np.clip(self._interval(found, over), 0, 1)
        if high - low < 1e-9:  # No label moves it, which does not make it certain.
            low = high = np.nan
        return {"estimate": estimate, "low": low, "high": high}


def _f1(positive: np.ndarray, said: np.ndarray) -> Estimate:
    """From the labels and each seed's answers. Where neither is ever yes, F1 is 0."""
    both, either = 2 * positive * said, positive + said
    total = either.sum(axis=1, keepdims=True).clip(min=1)
    f1 = both.sum(axis=1, keepdims=True) / total
    return f1[:, 0], ((both - f1 * either) / total).mean(axis=0)


def _auc(positive: np.ndarray, p: np.ndarray) -> Estimate:
    """The chance that a positive label's item ranks above a negative one's. Ties count half.

    The influences are those of DeLong et al. (1988): the share of pairs that each label wins.
    """
    yes, wins = positive == 1, scipy.stats.rankdata(p, axis=1)
    if yes.all() or not yes.any():
        return np.full(len(p), np.nan), np.zeros(len(yes))
    wins[:, yes] = (wins[:, yes] - scipy.stats.rankdata(p[:, yes], axis=1)) / (~yes).sum()
    wins[:, ~yes] = 1 - (wins[:, ~yes] - scipy.stats.rankdata(p[:, ~yes], axis=1)) / yes.sum()
    auc = wins[:, yes].mean(axis=1)
    return auc, (wins - auc[:, None]).mean(axis=0) / np.where(yes, yes.sum(), (~yes).sum())


def source_by_item_p(labels: pd.DataFrame) -> float:
    """Do sources differ item by item by more than their own people do, leanings aside?

    This is the F test of source × item in an analysis of variance. A person's tastes tie their
    labels together, so the degrees of freedom are cut as Greenhouse and Geisser (1959) do. It is
    NaN where all people are in several sources, or no source has two labels for a shared item.
    """
    by_item = labels.groupby("item")["source"]
    sources = by_item.transform("nunique")
    rows = labels[(sources > 1) & (by_item.transform("size") > sources)]
    if rows.empty or rows.groupby("person")["source"].nunique().min() > 1:
        return np.nan
    item, person = pd.factorize(rows["item"])[0], pd.factorize(rows["person"])[0]
    cell = rows.groupby(["item", "source"]).ngroup().to_numpy()
    residual = rows["label"] - rows["label"].groupby(item).transform("mean")
    residual -= residual.groupby(person).transform("mean")
    of_cell = residual.groupby(cell).transform("mean")
    between, within = of_cell - residual.groupby(item).transform("mean"), residual - of_cell
    items, cells = item.max() + 1, cell.max() + 1
    df = np.array([cells - items, len(rows) - cells])
    statistic = ((between @ between) / df[0]) / (max(within @ within, 0.5) / df[1])

    tastes = csr_array((within, (person, item)))
    products = tastes @ tastes.T if tastes.shape[0] < items else tastes.T @ tastes
    between_people = (products**2).sum() - ((tastes**2).sum(axis=1) ** 2).sum()
    dimensions = (within @ within) ** 2 / between_people if between_people > 1e-9 else items
    return fdtrc(*(df * min(dimensions / items, 1)), statistic)
