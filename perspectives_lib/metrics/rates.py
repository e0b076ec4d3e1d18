"""How often groups give a label, and whether a third attribute explains a gap."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.coded import (
    Columns,
    classes,
    cluster_columns,
    names,
    select,
    split_by,
)
from perspectives_lib.metrics.group_tests import LinearModel, UndefinedError
from perspectives_lib.metrics.intervals import (
    Jackknife,
    crossed_codes,
    student,
)

EFFECTS = {"ACME (average)": "Mediated", "ADE (average)": "Direct", "Total effect": "Total"}


def clustered_means(
    values: np.ndarray, label: np.ndarray, clusters: Sequence[ArrayLike], *, shares: bool
) -> pd.DataFrame:
    """The mean of each column of `values[label]`: `estimate`, `low` and `high`.

    The variance is the usual jackknife's. Of two clusterings it is their sum less that of their
    intersection, and at least the larger. For `shares` the interval is Wilson's, at the number of
    independent labels that would vary so much. One cluster gives no interval.
    """
    size, codes = len(label), crossed_codes(clusters)
    mean = np.bincount(label, minlength=len(values)) @ values / size
    if not all(code.any() for code in codes):
        return pd.DataFrame({"estimate": mean, "low": np.nan, "high": np.nan})
    jackknives, variances = [Jackknife(code, np.zeros(size, int)) for code in codes], []
    for jackknife in jackknives:
        matrix = jackknife.variance((values - mean) / size, label).matrix
        variances.append(np.diag(matrix) * (1 - 1 / len(jackknife.sizes)))
    if len(variances) == 3:
        variances[2] = variances[0] + variances[1] - variances[2]
    variance, df = np.max(variances, axis=0), min(jackknife.df for jackknife in jackknives)
    if not shares:
        margin = student(df) * np.sqrt(variance)
        return pd.DataFrame({"estimate": mean, "low": mean - margin, "high": mean + margin})

    spread = mean * (1 - mean)
    independent = np.minimum(spread / (variance + 1e-15), size)
    pull = student(df) ** 2 / np.where(spread > 0, independent, df + 1)
    centre = (mean + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    low, high = np.clip(centre - margin, 0, mean), np.clip(centre + margin, mean, 1)
    return pd.DataFrame({"estimate": mean, "low": low, "high": high})


def _is_positive(annotations: Annotations, positive: str | None) -> pd.Series:
    """Whether each label is the one whose rate is wanted, by default the second of two."""
    known = classes(annotations)
    positive = known[1] if positive is None and len(known) == 2 else positive
    check_choice("positive", positive, known)
    return (annotations.labels["label"] == positive).astype(float)


def label_rates(
    annotations: Annotations,
    by: Columns,
    *,
    positive: str | None = None,
    cluster: Columns = ("item", "annotator"),
) -> pd.DataFrame:
    """The share of `positive` labels for each value of `by`, with `clustered_means`' interval.

    >>> from perspectives_lib.data import load_demo
    >>> label_rates(load_demo(noise=0), "group", positive="yes")["estimate"].tolist()
    [0.625, 0.375]
    """
    cluster = cluster_columns(annotations, cluster)
    frame = select(annotations, by, cluster).assign(label=_is_positive(annotations, positive))
    results = []
    for key, rows in split_by(frame, by):
        hits, clusters = rows["label"].to_numpy(int), [rows[name] for name in cluster]
        rate = clustered_means(np.array([[0], [1]]), hits, clusters, shares=True)
        results.append(key | {"labels": len(rows)} | rate.iloc[0].to_dict())
    return pd.DataFrame(results)


def rate_differences(
    annotations: Annotations,
    group: str,
    *,
    condition: Columns = None,
    positive: str | None = None,
    cluster: Columns = ("item", "annotator"),
    form: str = "rao-scott",
) -> pd.DataFrame:
    """For each pair of groups in each condition, the `second`'s rate minus the `first`'s.

    The interval leaves out zero just when `clustered_test` of that `form` tells the two apart. A
    group of one person gets none.

    >>> from perspectives_lib.data import load_demo
    >>> rate_differences(load_demo(noise=0), "group")[["first", "second", "estimate"]].round(2)
      first second  estimate
    0     A      B     -0.25
    """
    cluster = cluster_columns(annotations, cluster)
    frame = select(annotations, group, condition, cluster)
    frame["label"] = _is_positive(annotations, positive)
    results = []
    for key, rows in split_by(frame, condition):
        for (first, a), (second, b) in combinations(rows.groupby(group, observed=True), 2):
            gap = {
                "first": first,
                "second": second,
                "estimate": b["label"].mean() - a["label"].mean(),
            }
            with suppress(UndefinedError):
                gap = LinearModel(pd.concat([a, b]), [group], [], cluster, form).interval() | gap
            results.append(key | gap)
    columns = [*names(condition), "first", "second", "estimate", "low", "high"]
    return pd.DataFrame(results, columns=columns)


def mediation(
    annotations: Annotations,
    group: str,
    exposed: object,
    mediator: str,
    *,
    positive: str | None = None,
    draws: int = 300,
) -> pd.DataFrame:
    """Split the gap in positive rate between the `exposed` group and the rest, by statsmodels.

    The mediator is a number or an ordered category, modelled linearly; the label is logistic.
    Rows Mediated, Direct and Total have `estimate`, `low` and `high`. Both models' errors are
    clustered by annotator.
    """
    from statsmodels.discrete.discrete_model import Logit
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.mediation import Mediation

    rows = select(annotations, group, mediator, "annotator")
    check_choice("exposed", exposed, rows[group].unique())
    middle = rows[mediator]
    if isinstance(middle.dtype, pd.CategoricalDtype) and middle.cat.ordered:
        middle = middle.cat.codes
    if not is_numeric_dtype(middle):
        raise InputError(f"The mediator {mediator!r} must be a number or an ordered category.")
    design = np.column_stack([np.ones(len(rows)), rows[group] == exposed, middle]).astype(float)
    outcome = _is_positive(annotations, positive).to_numpy()
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(rows["annotator"])[0]}}
    analysis = Mediation(
        Logit(outcome, design),
        OLS(design[:, 2].copy(), design[:, :2].copy()),
        exposure=[1, 1],
        mediator=2,
        outcome_fit_kwargs=errors | {"disp": False},
        mediator_fit_kwargs=errors,
    )
    summary = analysis.fit(n_rep=draws, rng=np.random.default_rng(0)).summary()
    effects = summary.loc[list(EFFECTS)].iloc[:, :3].rename(index=EFFECTS).astype(float)
    return effects.set_axis(["estimate", "low", "high"], axis=1)
