"""The runs of a comparison. They go through the same sweep and store as the studies' runs."""

from dataclasses import replace

import pandas as pd
from sklearn.base import clone

from perspectives_lib.data import Annotations
from perspectives_lib.methods.estimator.classifier import PerspectiveClassifier
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.training import Record, RunSpec, Store, sweep
from perspectives_lib.training.cost import operations
from perspectives_lib.training.predictions import recorded_predictions
from perspectives_lib.training.run import Trained


class Trials:
    """Each named estimator, with each of some seeds. Only the first seed's weights are kept."""

    def __init__(
        self,
        estimators: dict[str, PerspectiveClassifier],
        seeds: int,
        data: Annotations,
        store: Store,
    ) -> None:
        self.estimators, self.data, self.store = estimators, data, store
        self._seeds = seeds
        self._first_seed = {name: estimator.specs(data) for name, estimator in estimators.items()}

    def seeds(self, name: str) -> range:
        """A model that no seed changes is fitted once."""
        return range(self._seeds if self._first_seed[name][0].architecture.model.seeded else 1)

    def _specs(self, name: str, seed: int) -> list[RunSpec]:
        return [replace(spec, seed=seed) for spec in self._first_seed[name]]

    def _records(self, name: str, seed: int) -> list[Record]:
        return list(filter(None, map(self.store.get, self._specs(name, seed))))

    def train(self, *, jobs: int | None, scheduler: str | None, progress: bool) -> dict[str, str]:
        """Train what the store lacks, and say which models failed. If all did, raise the cause."""
        owners = {
            spec: name
            for name in self.estimators
            for seed in self.seeds(name)
            for spec in self._specs(name, seed)
        }
        longest_first = sorted(owners, key=lambda spec: -operations(spec, self.data))
        outcome = sweep(
            longest_first,
            {longest_first[0].dataset: self.data},
            self.store,
            jobs=jobs,
            scheduler=scheduler,
            device=next(iter(self.estimators.values())).device,
            progress=progress,
            keep_weights={spec for spec in owners if spec.seed == 0},
        )
        failed = {owners[spec]: why for spec, why in outcome.failed.items()}
        if len(failed) == len(self.estimators):
            raise outcome.errors[-1]
        return failed

    def texts_cut(self, name: str) -> float:
        """How many texts were too long for a model's encoder."""
        return self._records(name, 0)[0].measures.get("texts_cut", 0)

    def predictions(self, name: str, levels: dict[str, str]) -> list[pd.DataFrame]:
        """A model's dev and test predictions for each seed."""
        seeds = (self._records(name, seed) for seed in self.seeds(name))
        return [recorded_predictions(records, self.data, levels) for records in seeds]

    def fitted(self, name: str) -> PerspectiveClassifier:
        """A model's first seed."""
        records = self._records(name, 0)
        runs = [Trained(record, self.store.weights(record.spec) or {}) for record in records]
        estimator = clone(self.estimators[name])
        estimator.fitted_ = Fitted.from_runs(runs, self.data.where(split="train"))
        return estimator
