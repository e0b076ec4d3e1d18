"""Score the models of a comparison, one task at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.annotations import KEY
from perspectives_lib.data.levels import membership
from perspectives_lib.metrics import f1_interval, lewidi_interval
from perspectives_lib.metrics.headline import Headline, Seeds
from perspectives_lib.metrics.lewidi import by_item, official_measures

ANNOTATOR = {"average": "overall", "worst": "worst", "best": "best"}
MOST_GROUPS = 30
# The first of these that was trained shows what a model gains by knowing the annotator.
REFERENCES = ("Majority", "OneScale")
Rows = Iterator[dict[str, Any]]


@dataclass
class TaskResults:
    """One task's labels, and each model's and each no-text baseline's predictions by seed."""

    task: str
    headline: Headline
    dev: Annotations
    test: Annotations
    models: dict[str, Seeds]
    baselines: dict[str, Seeds]

    @property
    def on_dev(self) -> dict[str, Seeds]:
        """A file of predictions may cover test alone."""
        return {n: seeds for n, seeds in self.models.items() if (seeds[0]["split"] == "dev").any()}

    def dev_score(self, seeds: Seeds) -> float:
        return float(np.mean([self.headline.of(self.dev, seed) for seed in seeds]))

    @cached_property
    def reference(self) -> str | None:
        """The trained model that does not know who is labelling."""
        return next((name for name in REFERENCES if name in self.models), None)

    def _for_f1(self, labels: Annotations, seeds: Seeds) -> tuple[Annotations, Seeds]:
        """Many different sets are no classes, so F1 is that of each tag's yes or no."""
        if not (tags := labels.tags.get(self.task)):
            return labels, seeds

        def by_tag(table: pd.DataFrame) -> pd.DataFrame:
            chosen = membership(table["label"], tags).to_numpy().ravel()
            rows = table[KEY].merge(pd.DataFrame({"tag": tags}), "cross")
            return rows.assign(item=rows["tag"] + "," + rows["item"], label=chosen, of=rows["item"])

        return Annotations(by_tag(labels.labels)), list(map(by_tag, seeds))

    def f1(self) -> Rows:
        cluster = "of" if self.task in self.test.tags else "item"
        for name, seeds in ({"Baseline": self.baselines["Baseline"]} | self.models).items():
            labels, predictions = self._for_f1(self.test, seeds)
            for who, over in ANNOTATOR.items():
                found = f1_interval(labels, predictions, over=over, cluster=cluster)
                yield {"model": name, "annotator": who} | found

    def measures(self) -> Rows:
        for measure in official_measures(self.headline.level):
            for name, seeds in (self.baselines | self.models).items():
                found = lewidi_interval(self.test, seeds, measure)
                yield {"measure": measure, "model": name} | found

    def lewidi(self) -> Rows:
        """The measures for unordered classes, which many different sets do not have."""
        for name, seeds in self.models.items():
            row = dict.fromkeys(("cross_entropy", "manhattan", "error_rate"), np.nan)
            for measure in [] if self.task in self.test.tags else row:
                row[measure] = np.mean([by_item(self.test, seed, measure).mean() for seed in seeds])
            yield {"model": name} | row

    def choice(self) -> Rows:
        """Dev scores, and each model's lead over the reference."""
        for name, seeds in self.on_dev.items():
            labels, predictions = self._for_f1(self.dev, seeds)
            f1 = np.mean([Headline("nominal").of(labels, seed) for seed in predictions])
            row = {"model": name, self.headline.measure: self.dev_score(seeds), "f1": f1}
            if self.reference not in (None, name):
                lead = self.headline.lead(self.dev, seeds, self.models[str(self.reference)])
                row |= {"lead": lead.pop("estimate"), **lead}
            yield row

    def leads(self, best: str) -> Rows:
        """The recommended model's lead over each other one, on dev and on test."""
        splits = {"dev": (self.dev, self.on_dev), "test": (self.test, self.models)}
        for split, (labels, others) in splits.items():
            for name, seeds in (self.baselines | others).items():
                if name != best:
                    lead = self.headline.lead(labels, self.models[best], seeds)
                    tie = lead["low"] <= 0 <= lead["high"]
                    yield {"split": split, "over": name, **lead, "tie": tie}

    def shuffled(self) -> Rows:
        for name, seeds in self.models.items():
            lost = self.headline.lost_when_shuffled(self.test, seeds)
            yield {"model": name, "measure": self.headline.measure, "lost": lost}

    def groups(self, attributes: list[str]) -> Rows:
        for attribute in attributes:
            for value in sorted(self.test.column(attribute).dropna().unique()):
                labels = self.test.where(**{attribute: value})
                size = len(labels.annotators)
                place = {"attribute": attribute, "group": value, "annotators": size}
                for name, seeds in ({"Baseline": self.baselines["Baseline"]} | self.models).items():
                    found = self.headline.interval(labels, seeds)
                    yield place | {"model": name, "measure": self.headline.measure} | found


def results_by_task(
    data: Annotations, models: dict[str, list[pd.DataFrame]], baselines: dict[str, pd.DataFrame]
) -> list[TaskResults]:
    """Each task's part of the labels and the predictions."""

    def of_task(entries: dict[str, list[pd.DataFrame]], task: str) -> dict[str, Seeds]:
        rows = {n: [seed[seed["task"] == task] for seed in seeds] for n, seeds in entries.items()}
        return {name: seeds for name, seeds in rows.items() if len(seeds[0])}

    once = {name: [table] for name, table in baselines.items()}
    return [
        TaskResults(
            task,
            Headline(level),
            data.where(task=task, split="dev"),
            data.where(task=task, split="test"),
            of_task(models, task),
            of_task(once, task),
        )
        for task, level in data.levels.items()
    ]


def all_tables(tasks: list[TaskResults], best: str, groups: list[str]) -> dict[str, pd.DataFrame]:
    """The report's tables, the headline's first."""
    makers: dict[str, Any] = {
        "f1": TaskResults.f1,
        "measures": TaskResults.measures,
        "leads": lambda task: task.leads(best),
        "shuffled": TaskResults.shuffled,
        "groups": lambda task: task.groups(groups),
        "dev": TaskResults.choice,
        "lewidi": TaskResults.lewidi,
    }
    if all(task.headline.measure != "f1" for task in tasks):
        makers = {"measures": TaskResults.measures} | makers
    tables = {
        name: pd.DataFrame({"task": one.task} | row for one in tasks for row in make(one))
        for name, make in makers.items()
    }
    return {name: table for name, table in tables.items() if len(table)}
