"""Do groups use the labels differently?"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import chdtrc, fdtrc

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, membership
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics import coded, intervals
from perspectives_lib.metrics.coded import Columns, names, select, split_by
from perspectives_lib.metrics.intervals import Variance, intersection, outer_sums

CORRECTIONS = {"holm": "holm", "benjamini-hochberg": "fdr_bh"}
FORMS = ("rao-scott", "score", "wald")


def chi_square(annotations: Annotations, group: str, *, condition: Columns = None) -> pd.DataFrame:
    """Pearson's χ² of group against label, with Yates' correction for a 2 × 2 table.

    It takes every label to be independent. Where people label several items, it is too eager:
    use `clustered_test`.

    >>> from perspectives_lib.data import load_demo
    >>> chi_square(load_demo(annotators=2, noise=0), "group")[["statistic", "df"]].round(1)
       statistic  df
    0       29.0   1
    """
    results = []
    for key, rows in split_by(select(annotations, group, condition), condition):
        test = scipy.stats.chi2_contingency(pd.crosstab(rows[group].astype(str), rows["label"]))
        results.append(key | {"statistic": test.statistic, "df": test.dof, "p": test.pvalue})
    return pd.DataFrame(results)


def clustered_test(
    annotations: Annotations,
    group: str,
    *,
    condition: Columns = None,
    control: Columns = None,
    cluster: Columns = ("item", "annotator"),
    form: str = "rao-scott",
) -> pd.DataFrame:
    """Test in each condition whether groups label differently, allowing for one or two clusterings.

    It compares the shares of the labels; on a scale the mean rating; and among sets each tag's
    share. `control` columns enter as categories. Where it is undefined, `p` is NaN and `note` says
    why.

    The default `form` holds its level from four people a group, and is Rao and Scott's F. The
    two textbook forms need dozens of people in every group. "wald" is an F test with clustered
    errors, and "score" a χ² test that takes those errors from the model without groups.

    >>> from perspectives_lib.data import load_demo
    >>> clustered_test(load_demo(annotators=8), "group")["p"].item() < 0.001
    True
    """
    return _tests(annotations, [group], names(control), condition, cluster, form)


def interaction_test(
    annotations: Annotations,
    group: str,
    condition: str,
    *,
    cluster: Columns = ("item", "annotator"),
    form: str = "rao-scott",
) -> pd.Series:
    """Test whether the differences between groups depend on the condition, as `clustered_test`."""
    cells = [group, condition]
    return _tests(annotations, cells, cells, None, cluster, form).iloc[0].rename(None)


def _tests(
    data: Annotations, tested: list[str], held: list[str], by: Columns, cluster: Columns, form: str
) -> pd.DataFrame:
    cluster = coded.cluster_columns(data, cluster)
    frame, level = select(data, tested, held, by, cluster), coded.level_of(data)
    if level in ORDERED:
        ratings = coded.Coded.of(data)
        frame["label"] = ratings.places()[ratings.label]
    return pd.DataFrame(
        key | group_test(rows, tested, held, cluster, form, sets=level == "set")
        for key, rows in split_by(frame, by)
    )


def adjust_p(p: pd.Series, method: str = "holm") -> pd.Series:
    """Correct a family of p-values by "holm" or "benjamini-hochberg". NaN is no test.

    >>> adjust_p(pd.Series([0.01, 0.04])).tolist()
    [0.02, 0.04]
    """
    from statsmodels.stats.multitest import multipletests

    check_choice("method", method, CORRECTIONS)
    tests = p.notna()
    adjusted = p.astype(float)
    if tests.any():
        adjusted[tests] = multipletests(p[tests], method=CORRECTIONS[method])[1]
    return adjusted


def group_test(
    rows: pd.DataFrame,
    tested: list[str],
    held: list[str],
    cluster: list[str],
    form: str = "rao-scott",
    *,
    sets: bool = False,
) -> dict[str, Any]:
    """The test of a `LinearModel`, or a `note` on why there is none."""
    try:
        return LinearModel(rows, tested, held, cluster, form, sets).test() | {"note": ""}
    except UndefinedError as reason:
        return {"statistic": np.nan, "df": np.nan, "p": np.nan, "note": str(reason)}


class UndefinedError(Exception):
    """The labels allow no test."""


class LinearModel:
    """A least-squares fit of the labels on the product of the `tested` columns and on the `held`.

    All columns are categories. A `label` of floats is a rating, one of `sets` has an equation for
    each tag, and any other has one for each class but the first. The model is fitted on the few
    distinct kinds of row, which spares a design of labels × classes rows.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        tested: list[str],
        held: list[str],
        cluster: list[str],
        form: str,
        sets: bool = False,
    ) -> None:
        check_choice("form", form, FORMS)
        self.form = form
        codes = {name: pd.factorize(rows[name], sort=True)[0] for name in {*tested, *held, "label"}}
        self.cell = reduce(intersection, (codes[name] for name in tested))
        self.design_row = reduce(intersection, (codes[name] for name in held), self.cell)
        self.kind = intersection(self.design_row, codes["label"])
        _, first, counts = np.unique(self.kind, return_index=True, return_counts=True)
        self.clusters = intervals.crossed_codes([rows[name] for name in cluster])

        def dummies(name: str) -> np.ndarray:
            """Each kind's indicators for all but the column's first value."""
            return (codes[name][first, None] == np.arange(1, codes[name].max() + 1)).astype(float)

        effects = reduce(_crossed, map(dummies, tested))
        without_groups = np.hstack([*map(dummies, held), np.ones((len(first), 1))])
        self.design = np.hstack([effects, without_groups])
        if not effects.size or not codes["label"].any():
            raise UndefinedError("there is only one group, or only one label")
        if np.linalg.matrix_rank(self.design) < self.design.shape[1]:
            raise UndefinedError("a cell is empty, or a control decides the group")
        for name, code in zip(cluster, self.clusters, strict=False):
            if pd.Series(code).groupby(self.cell).nunique().min() < 2:
                raise UndefinedError(f"a group has a single {name}")

        labels = rows["label"].iloc[first]
        if sets:
            outcomes = membership(labels).to_numpy(float)
        elif labels.dtype == float:
            outcomes = labels.to_numpy()[:, None]
        else:
            outcomes = dummies("label")

        def solver(design: np.ndarray) -> np.ndarray:
            """What one label of each kind adds to each coefficient."""
            return design @ np.linalg.inv((design.T * counts) @ design)

        self.leverage = (solver(self.design) * self.design).sum(axis=1)
        self.weights = solver(self.design)[:, : effects.shape[1]]
        self.estimates = ((self.weights.T * counts) @ outcomes).ravel()
        fitted = without_groups if form == "score" else self.design
        self.residuals = outcomes - fitted @ ((solver(fitted).T * counts) @ outcomes)
        self.influence = _crossed(self.weights, self.residuals)
        # The estimates' covariance if all labels were independent draws from one distribution.
        of_labels = np.cov(outcomes, rowvar=False, fweights=counts, ddof=0)
        self.independent = np.kron((self.weights.T * counts) @ self.weights, of_labels)

    def interval(self) -> dict[str, float]:
        """Of a single effect: the later value's mean less the earlier's, or a gap of two such."""
        variances = self._jackknifed() if self.form == "rao-scott" else [self._textbook()]
        estimate, margin = self.estimates.item(), max(one.margin() for one in variances)
        return {"estimate": estimate, "low": estimate - margin, "high": estimate + margin}

    def test(self) -> dict[str, Any]:
        """The `statistic`, `df` and `p` of the tested effects."""
        df = len(self.estimates)
        if self.form == "rao-scott":
            p, statistic = max(self._rao_scott())
            return {"statistic": statistic, "df": df, "p": p}
        variance = self._textbook()
        statistic = self.estimates @ np.linalg.solve(variance.matrix, self.estimates)
        if self.form == "score":
            return {"statistic": statistic, "df": df, "p": chdtrc(df, statistic)}
        return {
            "statistic": statistic / df,
            "df": df,
            "p": fdtrc(df, variance.df, statistic / df),
        }

    def _rao_scott(self) -> Iterator[tuple[float, float]]:
        """For each variance, p and F by the second-order correction of Rao and Scott (1984).

        Pearson's χ² is divided by what the clustering would make it without any effect. That needs
        no inverse of an estimated covariance, so it works with fewer people than classes.
        """
        metric = np.linalg.pinv(self.independent, hermitian=True)
        for variance in self._jackknifed():
            design_effects = metric @ variance.matrix
            if (expected := design_effects.trace()) > 0:
                dimensions = max(expected**2 / (design_effects * design_effects.T).sum(), 1)
                statistic = self.estimates @ metric @ self.estimates / expected
                yield fdtrc(dimensions, variance.df, statistic), statistic

    def _jackknifed(self) -> list[Variance]:
        """The jackknife's covariances, of which the least favourable counts.

        Four people who happen to be alike must not make their group's mean look certain. So few
        clusters also give a covariance in which all groups share one spread.
        """
        size, jackknives = np.linalg.norm(self.weights, axis=1)[self.kind], []
        for code in self.clusters:
            alike = intersection(code, self.design_row)  # A cluster's labels with equal categories.
            leverage = self.leverage[self.kind] * np.bincount(alike)[alike]
            jackknives.append(intervals.Jackknife(code, self.cell, size, leverage))
        variances = intervals.clustered_variances(self.influence, self.kind, jackknives)
        for jackknife in jackknives[:2]:
            if jackknife.df < intervals.MANY:
                pooled = jackknife.pooled_variance(self.residuals, self.kind)
                of_weights = outer_sums(self.weights, self.kind, jackknife.cluster)
                variances.append(Variance(np.kron(of_weights, pooled.matrix), pooled.df))
        floor = self.independent / len(self.kind)  # As if one label had been otherwise.
        return [Variance(one.matrix + floor, one.df) for one in variances]

    def _textbook(self) -> Variance:
        """The clustered covariance of Cameron, Gelbach and Miller (2011), as statsmodels has it."""
        codes, labels = self.clusters, len(self.kind)
        parts = [outer_sums(self.influence, self.kind, c) * (1 + 1 / c.max()) for c in codes]
        covariance = parts[0] if len(parts) == 1 else parts[0] + parts[1] - parts[2]
        if np.linalg.eigvalsh(covariance).min() <= 1e-14:
            raise UndefinedError("too few clusters to estimate the errors")
        covariance *= (labels - 1) / max(labels - self.design.shape[1], 1)
        return Variance(covariance, np.inf if self.form == "score" else min(map(np.max, codes)))


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each column of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
