"""The tasks, the encoders tried on each, and the recorded predictions of each model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from perspectives_lib import data
from perspectives_lib.experiment import Experiment
from perspectives_lib.metrics.headline import Headline
from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.corpus import StudyCorpus
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec
from perspectives_lib.training.predictions import baselines, recorded_predictions

BASE, INFERENCE = "FacebookAI/roberta-base", "FacebookAI/roberta-large-mnli"
ONE_READING = "SepScale dial=0"
SCALES = ("OneScale", "SepScale")
_ALL_SCALES = ("OneScale", Architecture("SepScale", dial=0), "SepScale")
CHOSEN = "{}, encoder chosen on dev"
NETWORK_SEEDS = 3


class Dataset(StudyCorpus):
    """A data set, with the `level` at which it is judged.

    Dev chooses among its `encoders` for the scales. Its `networks` use the first.
    """

    def __init__(
        self,
        name: str,
        load: Callable[[], data.Annotations],
        encoders: tuple[str, ...],
        networks: tuple[str, ...] = (),
        level: str = "nominal",
        cluster: str = "item",
    ) -> None:
        fitted_at = "set" if level == "set" else "ordinal"  # To the scales, classes are ordered.
        super().__init__("works", name, lambda: load().at_level(fitted_at), cluster)
        self.encoders, self.networks, self.level = encoders, networks, level

    def specs(self, architecture: Architecture, profile: str, **settings: Any) -> list[RunSpec]:
        """The runs that `compare` would train, but with the first paper's rule for ties."""
        return Corpus.specs(self, architecture, profile, ties="lowest", **settings)

    def experiments(self, options: Options) -> list[Experiment]:
        """One for each encoder. A user's encoder, or the smoke profile's, is the only one."""
        smoke = options.profile == "smoke"
        encoders = (options.encoder,) if options.encoder or smoke else self.encoders
        return [
            options.experiment(
                self,
                [*self.networks, *_ALL_SCALES] if encoder == encoders[0] else SCALES,
                most_seeds=NETWORK_SEEDS,
                encoder=encoder,
                epochs=1 if smoke else None,
            )
            for encoder in encoders
        ]


_GERMAN = ("FacebookAI/xlm-roberta-base", "deepset/gbert-base")
_SIMILARITY = (BASE, INFERENCE, "cross-encoder/stsb-roberta-large")
_NETWORKS = (*ARCHITECTURES, "SepToken")
# The first paper's data have the five architectures in its Table 3.
_VALNOV = Dataset("valnov", data.load_valnov, (BASE, INFERENCE), ("SepToken",), cluster="premise")
TASKS = {
    "Concreteness": Dataset("concreteness", data.load_concreteness, _GERMAN, ("SepToken",)),
    "Validity": _VALNOV,
    "Novelty": _VALNOV,
    "HS-Brexit": Dataset("hs-brexit", data.load_hs_brexit, (BASE,), _NETWORKS),
    "POPQUORN": Dataset(
        "popquorn", data.load_popquorn, (BASE,), ("ShareREC", "Majority", "SepToken")
    ),
    "Paraphrase": Dataset("paraphrase", data.load_paraphrase, _SIMILARITY, _NETWORKS, "ordinal"),
    "VariErrNLI": Dataset("varierr", data.load_varierr, (BASE, INFERENCE), level="set"),
    # No choice of ours was made on this one. It confirms the dial.
    "ConvAbuse": Dataset("convabuse", data.load_convabuse, (BASE,), level="ordinal"),
}


class Entry(NamedTuple):
    """One table of predictions a seed, and what a cell says of their runs."""

    seeds: list[pd.DataFrame]
    basis: dict[str, Any]


class Entries:
    """All that is recorded for the task called `name`."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.dataset = name, TASKS[name]
        self.task = name if name in self.dataset.tasks else self.dataset.tasks[0]
        self.headline = Headline(self.dataset.level, self.dataset.cluster)
        self.levels = dict.fromkeys(self.dataset.tasks, self.dataset.level)
        self.test = self.dataset.labels(self.task)
        experiments = self.dataset.experiments(options)
        self.experiment, self.by_encoder = experiments[0], list(map(self._entries, experiments))

    def _entries(self, experiment: Experiment) -> dict[str, Entry]:
        found = {}
        for model in experiment.runs():
            if model.task == self.task and model.seeds:
                seeds = model.seeds.values()
                tables = [
                    recorded_predictions(one, self.dataset.data, self.levels) for one in seeds
                ]
                found[model.name] = Entry([t[t["task"] == self.task] for t in tables], model.basis)
        return found

    @cached_property
    def on_dev(self) -> list[tuple[float, dict[str, Entry]]]:
        """Where there are encoders to choose among: SepScale's dev score with each."""
        dev = self.dataset.labels(self.task, "dev")
        tried = [entries for entries in self.by_encoder if "SepScale" in entries]
        scored = [(self.headline.of(dev, one["SepScale"].seeds[0]), one) for one in tried]
        return scored if len(self.by_encoder) > 1 else []

    @cached_property
    def rows(self) -> dict[str, Entry]:
        """The rows of the task's column. It has none until some model is run."""
        trained = dict(self.by_encoder[0])
        if self.on_dev:
            _, best = max(self.on_dev, key=lambda scored: self.headline.merit(scored[0]))
            trained |= {CHOSEN.format(model): best[model] for model in SCALES if model in best}
        trivial = baselines(self.dataset.data, self.levels) if trained else {}
        return {
            name: Entry([table[table["task"] == self.task]], {})
            for name, table in trivial.items()
            if name.startswith("Baseline")
        } | trained
