"""Do groups use the labels differently? scipy and statsmodels are imported on first use."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, membership
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.coded import (
    Coded,
    Columns,
    cluster_columns,
    level_of,
    names,
    select,
    split_by,
)
from perspectives_lib.metrics.intervals import (
    MANY,
    Jackknife,
    Variance,
    clustered_variances,
    crossed_codes,
    intersection,
    outer_sums,
)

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
    from scipy.stats import chi2_contingency

    results = []
    for key, rows in split_by(select(annotations, group, condition), condition):
        test = chi2_contingency(pd.crosstab(rows[group].astype(str), rows["label"]))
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

    The default `form` holds its level from four people a group: see `LinearModel.rao_scott`. The
    two textbook forms need dozens of people in every group. "wald" is an F test with clustered
    errors, and "score" a χ² test that takes those errors from the model without groups.

    >>> from perspectives_lib.data import load_demo
    >>> clustered_test(load_demo(annotators=8), "group")["p"].item() < 0.001
    True
    """
    cluster, sets = cluster_columns(annotations, cluster), level_of(annotations) == "set"
    results = [
        key | group_test(rows, [group], names(control), cluster, form, sets=sets)
        for key, rows in split_by(
            _at_level(annotations, group, condition, control, cluster), condition
        )
    ]
    return pd.DataFrame(results)


def interaction_test(
    annotations: Annotations,
    group: str,
    condition: str,
    *,
    cluster: Columns = ("item", "annotator"),
    form: str = "rao-scott",
) -> pd.Series:
    """Test whether the differences between groups depend on the condition, as `clustered_test`."""
    cluster, cells = cluster_columns(annotations, cluster), [group, condition]
    rows = _at_level(annotations, cells, cluster)
    return pd.Series(
        group_test(rows, cells, cells, cluster, form, sets=level_of(annotations) == "set")
    )


def _at_level(annotations: Annotations, *columns: Columns) -> pd.DataFrame:
    """As `select`, with ratings as floats."""
    rows = select(annotations, *columns)
    if level_of(annotations) in ORDERED:
        coded = Coded.of(annotations)
        rows["label"] = coded.places()[coded.label]
    return rows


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
    """Test the product of the `tested` columns, beside the main effects of the `held` ones.

    A `label` of floats is a rating. With `sets`, it is a set of tags, as `Annotations` spells it.
    """
    check_choice("form", form, FORMS)
    try:
        model = LinearModel(rows, tested, held, cluster, sets=sets)
        statistic, p = model.rao_scott() if form == "rao-scott" else model.textbook_test(form)
    except UndefinedError as reason:
        return {"statistic": np.nan, "df": np.nan, "p": np.nan, "note": str(reason)}
    return {"statistic": statistic, "df": len(model.estimates), "p": p, "note": ""}


def group_effect(
    rows: pd.DataFrame, tested: list[str], held: list[str], cluster: list[str], form: str
) -> dict[str, float]:
    """The interval that goes with a `group_test` of a float label and columns of two values.

    The `estimate` is the later value's mean less the earlier one's, or a difference of two such.
    """
    check_choice("form", form, FORMS)
    try:
        model = LinearModel(rows, tested, held, cluster)
        variances = model.variances() if form == "rao-scott" else [model.textbook_variance(form)]
        margin = max(variance.margin() for variance in variances)
    except UndefinedError:
        return {"estimate": np.nan, "low": np.nan, "high": np.nan}
    estimate = model.estimates.item()
    return {"estimate": estimate, "low": estimate - margin, "high": estimate + margin}


class UndefinedError(Exception):
    """The labels allow no test."""


class LinearModel:
    """A least-squares fit of the labels on categories, with an equation for each class but one.

    It is fitted on the few distinct kinds of row, which spares a design of labels × classes rows.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        tested: list[str],
        held: list[str],
        cluster: list[str],
        *,
        sets: bool = False,
    ) -> None:
        codes = {name: pd.factorize(rows[name], sort=True)[0] for name in {*tested, *held, "label"}}
        self.cell = reduce(intersection, (codes[name] for name in tested))
        self.design_row = reduce(intersection, (codes[name] for name in held), self.cell)
        self.kind = intersection(self.design_row, codes["label"])
        _, first, self.counts = np.unique(self.kind, return_index=True, return_counts=True)
        self.clusters = crossed_codes([rows[name] for name in cluster])

        def dummies(name: str) -> np.ndarray:
            """Each kind's indicators for all but the column's first value."""
            return (codes[name][first, None] == np.arange(1, codes[name].max() + 1)).astype(float)

        effects = reduce(_crossed, map(dummies, tested))
        self.null_design = np.hstack([*map(dummies, held), np.ones((len(first), 1))])
        self.design = np.hstack([effects, self.null_design])
        if not effects.size or not codes["label"].any():
            raise UndefinedError("there is only one group, or only one label")
        if np.linalg.matrix_rank(self.design) < self.design.shape[1]:
            raise UndefinedError("a cell is empty, or a control decides the group")
        for name, code in zip(cluster, self.clusters, strict=False):
            if pd.Series(code).groupby(self.cell).nunique().min() < 2:
                raise UndefinedError(f"a group has a single {name}")

        labels = rows["label"].iloc[first]
        if sets:
            self.outcomes = membership(list(labels)).to_numpy(float)
        else:
            self.outcomes = (
                labels.to_numpy()[:, None] if labels.dtype == float else dummies("label")
            )
        solver = self._solver(self.design)
        self.leverage = (solver * self.design).sum(axis=1)
        self.weights = solver[:, : effects.shape[1]]  # What one label adds to each tested effect.
        self.estimates = ((self.weights.T * self.counts) @ self.outcomes).ravel()

    def _solver(self, design: np.ndarray) -> np.ndarray:
        return design @ np.linalg.inv((design.T * self.counts) @ design)

    def _residuals(self, design: np.ndarray) -> np.ndarray:
        return self.outcomes - design @ ((self._solver(design).T * self.counts) @ self.outcomes)

    def _independent(self) -> np.ndarray:
        """The estimates' covariance if all labels were independent draws from one distribution."""
        of_labels = np.cov(self.outcomes, rowvar=False, fweights=self.counts, ddof=0)
        return np.kron((self.weights.T * self.counts) @ self.weights, of_labels)

    def rao_scott(self) -> tuple[float, float]:
        """F and p by the second-order correction of Rao and Scott (1984), as for survey tables.

        Pearson's χ² is divided by what the clustering would make it without any effect. That needs
        no inverse of an estimated covariance, so it works with fewer people than classes. Of the
        `variances`, the one that gives the largest p counts.
        """
        from scipy.special import fdtrc

        metric = np.linalg.pinv(self._independent(), hermitian=True)
        pearson, results = self.estimates @ metric @ self.estimates, []
        for variance in self.variances():
            design_effects = metric @ variance.matrix
            expected = np.trace(design_effects)
            if expected > 0:
                dimensions = max(expected**2 / (design_effects * design_effects.T).sum(), 1)
                statistic = pearson / expected
                results.append((statistic, fdtrc(dimensions, variance.df, statistic)))
        return max(results, key=lambda result: result[1])

    def variances(self) -> Iterator[Variance]:
        """The jackknife's covariances, from each group's own spread and from the spread of all.

        Four people who happen to be alike must not make their group's mean look certain. So few
        clusters also give a covariance in which all groups share one spread.
        """
        residuals = self._residuals(self.design)
        floor = self._independent() / len(self.kind)  # As if one label had been otherwise.
        size = np.linalg.norm(self.weights, axis=1)[self.kind]
        jackknives = []
        for code in self.clusters:
            alike = intersection(code, self.design_row)  # A cluster's labels with equal categories.
            leverage = self.leverage[self.kind] * np.bincount(alike)[alike]
            jackknives.append(Jackknife(code, self.cell, size, leverage))
        for variance in clustered_variances(
            _crossed(self.weights, residuals), self.kind, jackknives
        ):
            yield Variance(variance.matrix + floor, variance.df)
        for jackknife in jackknives[:2]:
            if jackknife.df < MANY:
                pooled = jackknife.pooled_variance(residuals, self.kind)
                of_weights = outer_sums(self.weights, self.kind, jackknife.cluster)
                yield Variance(np.kron(of_weights, pooled.matrix) + floor, pooled.df)

    def textbook_test(self, form: str) -> tuple[float, float]:
        """The statistic and p of the "wald" or "score" form."""
        from scipy.special import chdtrc, fdtrc

        variance, size = self.textbook_variance(form), len(self.estimates)
        statistic = self.estimates @ np.linalg.solve(variance.matrix, self.estimates)
        if form == "score":
            return statistic, chdtrc(size, statistic)
        return statistic / size, fdtrc(size, variance.df, statistic / size)

    def textbook_variance(self, form: str) -> Variance:
        """The clustered covariance of Cameron, Gelbach and Miller (2011), as statsmodels has it."""
        residuals = self._residuals(self.null_design if form == "score" else self.design)
        influence, codes = _crossed(self.weights, residuals), self.clusters
        parts = [outer_sums(influence, self.kind, code) * (1 + 1 / code.max()) for code in codes]
        covariance = parts[0] if len(parts) == 1 else parts[0] + parts[1] - parts[2]
        if np.linalg.eigvalsh(covariance).min() <= 1e-14:
            raise UndefinedError("too few clusters to estimate the errors")
        labels = len(self.kind)
        covariance *= (labels - 1) / max(labels - self.design.shape[1], 1)
        return Variance(covariance, np.inf if form == "score" else min(map(np.max, codes)))


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each column of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
