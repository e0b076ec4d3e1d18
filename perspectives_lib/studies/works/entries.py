"""The recorded predictions of each model on one task."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.methods.comparing.headline import Headline
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.works import grid
from perspectives_lib.training import RunSpec
from perspectives_lib.training.predictions import baselines, recorded_predictions

CHOSEN = "{}, encoder chosen on dev"


@dataclass
class Entry:
    """One table of predictions a seed. A baseline has no `encoder`."""

    seeds: list[pd.DataFrame]
    encoder: str | None = None

    @property
    def basis(self) -> dict[str, Any]:
        """What a table's cell says of its runs."""
        return {"n": len(self.seeds), "encoder": self.encoder} if self.encoder else {}


def _levels(dataset: str) -> dict[str, str]:
    level = next(task.level for task in grid.TASKS.values() if task.dataset == dataset)
    return dict.fromkeys(grid.load(dataset).classes, level)


@cache
def _predictions(specs: tuple[RunSpec, ...], options: Options) -> pd.DataFrame:
    records, dataset = list(filter(None, map(options.store.get, specs))), specs[0].dataset
    return recorded_predictions(records, grid.load(dataset), _levels(dataset))


@cache
def _baselines(dataset: str) -> dict[str, pd.DataFrame]:
    return baselines(grid.load(dataset), _levels(dataset))


@cache
def labels_of(name: str, split: str | None = None) -> Annotations:
    """One task's labels, in one split or in all."""
    task = grid.TASKS[name]
    data = grid.load(task.dataset)
    own = data.where(task=task.name or next(iter(data.classes)))
    return own.where(split=split) if split else own


class Entries:
    """All that is recorded for the task called `name`."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.task, self.options = name, grid.TASKS[name], options
        self.headline = Headline(self.task.level, self.task.cluster)
        self.encoders = grid.encoders(self.task.dataset, options)

    def _own_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["task"] == self.task.name] if self.task.name else table

    def entry(self, model: str, encoder: str | None) -> Entry | None:
        """A model's complete seeds, if it has any."""
        wanted = grid.seeds_of(model, self.task.dataset, encoder, self.options)
        done = [specs for specs in wanted if all(map(self.options.store.get, specs))]
        tables = [self._own_rows(_predictions(tuple(specs), self.options)) for specs in done]
        return Entry(tables, done[0][0].encoder) if done else None

    @cached_property
    def on_dev(self) -> dict[str | None, float]:
        """SepScale's dev score with each encoder that it has been run with."""
        entries = {encoder: self.entry("SepScale", encoder) for encoder in self.encoders}
        dev = labels_of(self.name, "dev")
        return {key: self.headline.of(dev, one.seeds[0]) for key, one in entries.items() if one}

    @cached_property
    def rows(self) -> dict[str, Entry]:
        """The rows of the task's column. It has none until some model is run."""
        usual = self.encoders[0]
        models = [*grid.networks(self.task.dataset), *grid.SCALES]
        found = {model: self.entry(model, usual) for model in models}
        if len(self.encoders) > 1 and self.on_dev:
            merits = list(map(self.headline.merit, self.on_dev.values()))
            best = list(self.on_dev)[np.argmax(merits)]
            found |= {CHOSEN.format(model): self.entry(model, best) for model in grid.SCALES}
        trained = {name: entry for name, entry in found.items() if entry}
        trivial = _baselines(self.task.dataset) if trained else {}
        kept = (name for name in trivial if name.startswith("Baseline"))
        return {name: Entry([self._own_rows(trivial[name])]) for name in kept} | trained
