"""Does a group differ because of a third attribute?"""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics.columns import positive_class, select

EFFECTS = {"ACME (average)": "Mediated", "ADE (average)": "Direct", "Total effect": "Total"}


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
    outcome = (rows["label"] == positive_class(annotations, positive)).to_numpy(float)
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
