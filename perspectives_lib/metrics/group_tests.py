"""Do groups use the labels differently? scipy and statsmodels are imported on first use."""

from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.metrics.columns import Columns, names, select, split_by
from perspectives_lib.metrics.intervals import crossed_codes

CORRECTIONS = {"holm": "holm", "benjamini-hochberg": "fdr_bh"}
Result = dict[str, object]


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
    form: str = "wald",
) -> pd.DataFrame:
    """Test in each condition whether groups differ in their shares of the labels.

    This is a Wald F test in a linear probability model with one equation a class, and errors
    clustered by one or two columns. `control` columns enter as categories. Where it is undefined,
    `p` is NaN and `note` says why.

    The "wald" `form` needs some dozens of clusters in every group, and else rejects far too often.
    The "score" form is a χ² test that takes its errors from the model without groups, and errs
    toward caution where a group is small. `audit` uses it. Where the two differ, trust "score".

    >>> from perspectives_lib.data import load_demo
    >>> clustered_test(load_demo(annotators=40), "group")["p"].item() < 0.001
    True
    """
    frame = select(annotations, group, condition, control, cluster)
    results = [
        key | group_test(rows, [group], names(control), names(cluster), form)
        for key, rows in split_by(frame, condition)
    ]
    return pd.DataFrame(results)


def interaction_test(
    annotations: Annotations,
    group: str,
    condition: str,
    *,
    cluster: Columns = ("item", "annotator"),
    form: str = "wald",
) -> pd.Series:
    """Test whether the differences between groups depend on the condition, as `clustered_test`."""
    rows = select(annotations, group, condition, cluster)
    cells = [group, condition]
    return pd.Series(group_test(rows, cells, cells, names(cluster), form))


def least_p(people: pd.Series, df: float) -> float:
    """About the least p that the score form can give, with so many people in each group.

    That is when everyone in a group gives one label, and nobody outside it does.
    """
    from scipy.stats import chi2

    everyone = people.sum()
    fewer = min(everyone - people.max(), everyone / 2)
    share = fewer / everyone
    statistic = 1 / ((1 - share) ** 2 / fewer + share**2 / (everyone - fewer))
    return chi2.sf(statistic * (everyone - 1) / everyone, df)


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


def _dummies(rows: pd.DataFrame, column: str) -> np.ndarray:
    """Indicators for all but the first value of a column."""
    codes = pd.factorize(rows[column])[0]
    return (codes[:, None] == np.arange(1, codes.max() + 1)).astype(float)


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each column of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def group_test(
    rows: pd.DataFrame, tested: list[str], held: list[str], cluster: list[str], form: str
) -> Result:
    """Test the product of the `tested` columns, beside the main effects of the `held` ones.

    All columns are categories, so the model is fitted on the few distinct kinds of row. That gives
    statsmodels' clustered errors, without its dense design of labels × classes rows. A `label`
    of floats is a rating, whose mean is tested.
    """
    from scipy.stats import chi2, f

    check_choice("form", form, ("wald", "score"))

    def undefined(note: str) -> Result:
        return {"statistic": np.nan, "df": np.nan, "p": np.nan, "note": note}

    by_kind = rows.groupby(list(dict.fromkeys([*tested, *held, "label"])), observed=True)
    sizes = by_kind.size()
    kinds, counts = sizes.index.to_frame(index=False), sizes.to_numpy()[:, None]
    is_rating = kinds["label"].dtype == float and kinds["label"].nunique() > 1
    outcomes = kinds[["label"]].to_numpy() if is_rating else _dummies(kinds, "label")
    effects = reduce(_crossed, (_dummies(kinds, name) for name in tested))
    design = np.hstack([effects, *(_dummies(kinds, name) for name in held), np.ones(counts.shape)])
    size = effects.shape[1] * outcomes.shape[1]
    if not size:
        return undefined("there is only one group, or only one label")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return undefined("a cell is empty, or a control decides the group")
    for name in cluster:
        if rows.groupby(tested, observed=True)[name].nunique().min() < 2:
            return undefined(f"a group has a single {name}")

    solver = design @ np.linalg.inv(design.T @ (counts * design))
    coefficients = solver.T @ (counts * outcomes)
    fitted = design @ coefficients
    if form == "score":
        null = design[:, effects.shape[1] :]
        fitted = null @ np.linalg.solve(null.T @ (counts * null), null.T @ (counts * outcomes))
    influence = _crossed(solver[:, : effects.shape[1]], outcomes - fitted)
    codes = crossed_codes([rows[name] for name in cluster])
    kind = by_kind.ngroup().to_numpy()
    parts = [_cluster_covariance(influence, kind, code) for code in codes]
    covariance = sum(parts[:2]) - sum(parts[2:])
    covariance *= (len(rows) - 1) / max(len(rows) - design.shape[1], 1)
    if np.linalg.eigvalsh(covariance).min() <= 1e-14:
        return undefined("too few clusters to estimate the errors")
    estimates = coefficients.ravel()[:size]
    statistic = estimates @ np.linalg.solve(covariance, estimates)
    if form == "score":
        return {"statistic": statistic, "df": size, "p": chi2.sf(statistic, size), "note": ""}
    statistic /= size
    p = f.sf(statistic, size, min(code.max() for code in codes))
    return {"statistic": statistic, "df": size, "p": p, "note": ""}


def _cluster_covariance(influence: np.ndarray, kind: np.ndarray, cluster: np.ndarray) -> Any:
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(kind)), (cluster, kind)))
    clusters = members.shape[0]
    if len(influence) > clusters:  # Ratings on a slider make many kinds.
        sums = members @ influence
        return sums.T @ sums * clusters / (clusters - 1)
    return influence.T @ ((members.T @ members) @ influence) * clusters / (clusters - 1)
