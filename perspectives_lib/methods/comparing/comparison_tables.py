"""Score the models of a comparison, one task at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.methods.comparing.headline import Headline, Seeds
from perspectives_lib.metrics import f1_interval, lewidi_interval
from perspectives_lib.metrics.lewidi import by_item, official_measures

ANNOTATOR = {"average": "overall", "worst": "worst", "best": "best"}
MOST_GROUPS = 30
Rows = Iterator[dict[str, Any]]


@dataclass
class Contest:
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

    def f1(self) -> Rows:
        for name, seeds in ({"Baseline": self.baselines["Baseline"]} | self.models).items():
            for who, over in ANNOTATOR.items():
                yield {"model": name, "annotator": who} | f1_interval(self.test, seeds, over=over)

    def measures(self) -> Rows:
        for measure in official_measures(self.headline.level):
            for name, seeds in (self.baselines | self.models).items():
                yield {"measure": measure, "model": name} | lewidi_interval(
                    self.test, seeds, measure
                )

    def lewidi(self) -> Rows:
        for name, seeds in self.models.items():
            yield {"model": name} | {
                measure: np.mean([by_item(self.test, seed, measure).mean() for seed in seeds])
                for measure in ("cross_entropy", "manhattan", "error_rate")
            }

    def choice(self) -> Rows:
        """Dev scores, and each model's lead over Majority."""
        for name, seeds in self.on_dev.items():
            row = {"model": name, self.headline.measure: self.dev_score(seeds)}
            row.setdefault(
                "f1", np.mean([Headline("nominal").of(self.dev, seed) for seed in seeds])
            )
            if "Majority" in self.models and name != "Majority":
                lead = self.headline.lead(self.dev, seeds, self.models["Majority"])
                row |= {"lead": lead.pop("estimate"), **lead}
            yield row

    def leads(self, best: str) -> Rows:
        """The recommended model's lead over each other one, on dev and on test."""
        for split, labels, others in (
            ("dev", self.dev, self.on_dev),
            ("test", self.test, self.models),
        ):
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
                own = self.test.where(**{attribute: value})
                place = {"attribute": attribute, "group": value, "annotators": len(own.annotators)}
                for name, seeds in ({"Baseline": self.baselines["Baseline"]} | self.models).items():
                    found = self.headline.interval(own, seeds)
                    yield place | {"model": name, "measure": self.headline.measure} | found


def contests(
    data: Annotations,
    levels: dict[str, str],
    models: dict[str, list[pd.DataFrame]],
    baselines: dict[str, pd.DataFrame],
) -> list[Contest]:
    """A contest for each task."""

    def of_task(entries: dict[str, list[pd.DataFrame]], task: str) -> dict[str, Seeds]:
        own = {n: [seed[seed["task"] == task] for seed in seeds] for n, seeds in entries.items()}
        return {name: seeds for name, seeds in own.items() if len(seeds[0])}

    once = {name: [table] for name, table in baselines.items()}
    return [
        Contest(
            task,
            Headline(level),
            data.where(task=task, split="dev"),
            data.where(task=task, split="test"),
            of_task(models, task),
            of_task(once, task),
        )
        for task, level in levels.items()
    ]


def all_tables(tasks: list[Contest], best: str, groups: list[str]) -> dict[str, pd.DataFrame]:
    """The report's tables, the headline's first."""
    makers: dict[str, Any] = {
        "f1": Contest.f1,
        "measures": Contest.measures,
        "leads": lambda contest: contest.leads(best),
        "shuffled": Contest.shuffled,
        "groups": lambda contest: contest.groups(groups),
        "dev": Contest.choice,
        "lewidi": Contest.lewidi,
    }
    if all(contest.headline.measure != "f1" for contest in tasks):
        makers = {"measures": Contest.measures} | makers
    tables = {
        name: pd.DataFrame({"task": one.task} | row for one in tasks for row in make(one))
        for name, make in makers.items()
    }
    return {name: table for name, table in tables.items() if len(table)}
