"""Do groups use the labels differently? scipy and statsmodels are imported on first use."""

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.columns import Columns, names, select, split_by

CORRECTIONS = {"holm": "holm", "benjamini-hochberg": "fdr_bh"}
Result = dict[str, object]


def chi_square(annotations: Annotations, group: str, *, condition: Columns = None) -> pd.DataFrame:
    """Pearson's χ² of group against label, with Yates' correction for a 2 × 2 table.

    It takes every label to be independent. Where people label several items, it is too eager:
    use `clustered_test`.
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
) -> pd.DataFrame:
    """Test in each condition whether groups differ in their shares of the labels.

    This is a Wald F test in a linear probability model with one equation a class, and errors
    clustered by one or two columns. `control` columns enter as categories. It needs some dozens
    of clusters to hold its level. Where it is undefined, `p` is NaN and `note` says why.
    """
    frame = select(annotations, group, condition, control, cluster)
    results = [
        key | _wald(rows, _dummies(rows, group), _dummies(rows, control), [group], names(cluster))
        for key, rows in split_by(frame, condition)
    ]
    return pd.DataFrame(results)


def interaction_test(
    annotations: Annotations,
    group: str,
    condition: str,
    *,
    cluster: Columns = ("item", "annotator"),
) -> pd.Series:
    """Test whether the differences between groups depend on the condition, as `clustered_test`."""
    rows = select(annotations, group, condition, cluster)
    products = _dummies(rows, group)[:, :, None] * _dummies(rows, condition)[:, None, :]
    cells = [group, condition]
    tested = products.reshape(len(rows), -1)
    return pd.Series(_wald(rows, tested, _dummies(rows, cells), cells, names(cluster)))


def adjust_p(p: pd.Series, method: str = "holm") -> pd.Series:
    """Correct a family of p-values by "holm" or "benjamini-hochberg". NaN is no test."""
    from statsmodels.stats.multitest import multipletests

    check_choice("method", method, CORRECTIONS)
    tests = p.notna()
    adjusted = p.astype(float)
    if tests.any():
        adjusted[tests] = multipletests(p[tests], method=CORRECTIONS[method])[1]
    return adjusted


def _dummies(rows: pd.DataFrame, columns: Columns) -> np.ndarray:
    """Indicators for all but the first value of each column."""
    codes = (pd.factorize(rows[name])[0] for name in names(columns))
    parts = [code[:, None] == np.arange(1, code.max() + 1) for code in codes]
    return np.hstack([np.empty((len(rows), 0)), *parts])


def _wald(
    rows: pd.DataFrame, tested: np.ndarray, held: np.ndarray, cells: list[str], cluster: list[str]
) -> Result:
    from scipy.stats import f
    from statsmodels.regression.linear_model import OLS

    def undefined(note: str) -> Result:
        return {"statistic": np.nan, "df": np.nan, "p": np.nan, "note": note}

    if len(cluster) not in (1, 2):
        raise InputError(f"Cluster by one column or by two; got {len(cluster)}.")
    outcomes = _dummies(rows, "label")
    design = np.column_stack([tested, held, np.ones(len(rows))])
    if not tested.shape[1] or not outcomes.shape[1]:
        return undefined("there is only one group, or only one label")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return undefined("a cell is empty, or a control decides the group")
    for name in cluster:
        if rows.groupby(cells, observed=True)[name].nunique().min() < 2:
            return undefined(f"a group has a single {name}")

    count = outcomes.shape[1]
    groups = np.column_stack([pd.factorize(rows[name])[0].repeat(count) for name in cluster])
    fit = OLS(outcomes.ravel(), np.kron(design, np.eye(count))).fit(
        cov_type="cluster", cov_kwds={"groups": groups.squeeze()}
    )
    size = tested.shape[1] * count
    effects, covariance = fit.params[:size], fit.cov_params()[:size, :size]
    if np.linalg.eigvalsh(covariance).min() <= 1e-14:
        return undefined("too few clusters to estimate the errors")
    statistic = effects @ np.linalg.solve(covariance, effects) / size
    p = f.sf(statistic, size, groups.max(axis=0).min())
    return {"statistic": statistic, "df": size, "p": p, "note": ""}
