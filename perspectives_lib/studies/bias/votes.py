"""As the paper has it, a model is the majority vote of its seeds."""

from collections.abc import Callable

import pandas as pd

from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.agreement import Agreement, positive_f1
from perspectives_lib.studies.bias import labels
from perspectives_lib.tables import Table


def votes_of(experiment: Experiment) -> pd.DataFrame:
    """For each test item and each set of labels or model: do most seeds say "positive"?"""
    parts = []
    for runs in experiment.runs():
        for record in runs.records():
            rows = record.predictions()
            if not record.spec.architecture.model.blind:  # A sentence is read by its topic's head.
                rows = rows[rows["annotator"] == rows["item"].map(labels.load().items["topic"])]
            parts.append(rows.assign(model=record.spec.annotator or runs.name))
    rows = pd.concat(parts, ignore_index=True)
    shares = (rows["label"] == "positive").groupby([rows["item"], rows["model"]]).mean()
    return shares.unstack() > 0.5


def from_votes(experiment: Experiment, cells: Callable[[pd.DataFrame], pd.DataFrame]) -> Table:
    """A table that is empty until all its models are run. `n` is their fewest seeds."""

    def of_profile(one: Experiment) -> pd.DataFrame:
        fewest = min((runs.basis for runs in one.runs()), key=lambda basis: basis["n"])
        return cells(votes_of(one)).assign(**fewest) if fewest["n"] else pd.DataFrame()

    return experiment.table(of_profile)


def f1(human: pd.Series, voted: pd.Series) -> Agreement:
    """The positive class's F1 on the sentences that were voted on, and 0 if nobody says it."""
    given = (human[voted.index] == "positive").to_numpy(float)
    found = positive_f1(given, voted.to_numpy(float), voted.index)
    return found or Agreement(0.0, pd.Series(0.0, voted.index))
