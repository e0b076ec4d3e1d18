"""An experiment: data × models × settings × seeds, and the tables that follow."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from perspectives_lib.data.reading import with_texts
from perspectives_lib.data.splitting import split_sizes, with_split
from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.files import atomic, writable_folder
from perspectives_lib.models import (
    ARCHITECTURES,
    MODELS,
    Architecture,
    NetworkModel,
    find,
    register,
)
from perspectives_lib.scoring import RESAMPLES, Corpus, Runs, Variant
from perspectives_lib.tables import PROFILE_NAMES, Table, counted
from perspectives_lib.training import Record, RunSpec, Store, sweep
from perspectives_lib.training.cost import operations
from perspectives_lib.training.profiles import PROFILES

# Appendix A of Heinisch et al. 2023.
SEEDS = (
    2923262358, 1842330218, 827634346, 171049425, 991167630,
    1070299506, 762227973, 555596930, 1010185121, 419984946,
)  # fmt: skip
BOOK_PROFILES = ("laptop", "paper")
# A dict for each cell of a table, or a DataFrame of them.
Cells = Iterable[Any]


class Experiment:
    """Some models, trained on some annotations with each of some seeds.

    Runs are kept in a store, so `train` does only what is missing. Tables read what is there.

    >>> from tempfile import mkdtemp
    >>> from perspectives_lib.data import load_demo
    >>> synthetic, models = load_demo(items=40), "Majority,SepREC(penalty=0.5)"
    >>> experiment = Experiment(synthetic, models, profile="smoke", results_dir=mkdtemp())
    >>> list(experiment.models), len(experiment.specs())
    (['Majority', 'SepREC λ=0.5'], 6)

    Args:
        data: `Annotations`, a file or a DataFrame; or a `Corpus`, or several.
        models: Names, `Architecture`s or `Variant`s, which a dict can name. One string can hold
            several, with options in brackets and a class of your own as "module:Class". By
            default, the five architectures.
        profile: "paper", "laptop" or "smoke". "all" reads the first two, and trains "laptop".
        seeds: The seeds, or how many of Heinisch et al.'s ten.
        results_dir: The store or its folder, by default `results`.
        settings: Fields of `RunSpec` in place of the profile's, such as `encoder`, `epochs`,
            `learning_rate` and `batch_size`. None leaves the profile's.
    """

    def __init__(
        self,
        data: Any,
        models: Any = None,
        *,
        profile: str = "laptop",
        seeds: int | Iterable[int] = 3,
        results_dir: Store | Path | str | None = None,
        **settings: Any,
    ) -> None:
        check_choice("profile", profile, (*PROFILES, "all"))
        if isinstance(seeds, str) or not isinstance(seeds, Iterable):
            check_count("seeds", seeds, most=len(SEEDS))
            seeds = SEEDS[: int(seeds)]
        self.corpora, self.models, self.seeds = _corpora(data), _variants(models), tuple(seeds)
        self.profiles = BOOK_PROFILES if profile == "all" else (profile,)
        self.profile = self.profiles[0]
        self.settings = {name: value for name, value in settings.items() if value is not None}
        for name in self.settings:
            check_choice("A setting", name, RunSpec.__dataclass_fields__)
        store = results_dir or self.corpora[0].store
        self.store = store if isinstance(store, Store) else Store(Path(store).expanduser())
        self._read: dict[tuple[str, str, Corpus], list[Runs]] = {}

    def _specs(self, name: str, corpus: Corpus, **stand_in: Any) -> dict[int, list[RunSpec]]:
        variant = self.models[name]
        settings = {**stand_in, **self.settings, **variant.settings, "seed": self.seeds[0]}
        specs = corpus.specs(variant.architecture, self.profile, **settings)
        seeds = self.seeds if variant.architecture.model.seeded else self.seeds[:1]
        return {seed: [replace(spec, seed=seed) for spec in specs] for seed in seeds}

    def specs(self, *names: str) -> list[RunSpec]:
        """The runs of some models or of all, seed by seed, so that a stop leaves even tables."""
        planned = [self._specs(*pair) for pair in product(names or self.models, self.corpora)]
        return [spec for seed in self.seeds for model in planned for spec in model.get(seed, ())]

    def train(
        self, *, keep_weights: bool = False, allow_failures: bool = False, **workers: Any
    ) -> dict[str, str]:
        """Train what the store lacks. If a run fails, the others go on, and then this raises.

        Args:
            keep_weights: Store the first seed's weights too.
            allow_failures: Return the cause for each model that failed, unless all did.
            workers: `jobs`, `scheduler`, `device` and `progress`, as for `training.sweep`.
        """
        data = {corpus.name: corpus.data for corpus in self.corpora}
        specs = sorted(
            self.specs(),
            key=lambda spec: (self.seeds.index(spec.seed), -operations(spec, data[spec.dataset])),
        )
        kept = {spec for spec in specs if keep_weights and spec.seed == self.seeds[0]}
        # A study's runs are the record of its results, and are never trained again.
        workers.setdefault("recheck_encoder", type(self.corpora[0]) is Corpus)
        outcome = sweep(specs, data, self.store, keep_weights=kept, **workers)
        self._read.clear()
        failed = {
            name: outcome.failed[spec]
            for name in self.models
            for spec in self.specs(name)
            if spec in outcome.failed
        }
        if failed and (len(failed) == len(self.models) or not allow_failures):
            raise outcome.errors[-1]
        return failed

    def _complete_seeds(self, name: str, corpus: Corpus) -> dict[int, list[Record]]:
        for stand_in in ({}, *corpus.stand_ins(self.profile)):
            complete = {}
            for seed, specs in self._specs(name, corpus, **stand_in).items():
                records = list(filter(None, map(self.store.get, specs)))
                if len(records) == len(specs):
                    complete[seed] = records
            if complete:
                return complete
        return {}

    def runs(self, *names: str) -> Iterator[Runs]:
        """The recorded seeds of some models or of all, on each task."""
        for name, corpus in product(names or self.models, self.corpora):
            check_choice("The model", name, self.models)
            if (name, self.profile, corpus) not in self._read:
                seeds, decoder = self._complete_seeds(name, corpus), self.models[name].decoder
                by_task = [Runs(name, task, corpus, seeds, decoder) for task in corpus.tasks]
                self._read[name, self.profile, corpus] = by_task
            yield from self._read[name, self.profile, corpus]

    def by_profile(self) -> Iterator["Experiment"]:
        """This experiment in each of its profiles."""
        for profile in self.profiles:
            one = copy(self)
            one.profile, one.profiles = profile, (profile,)
            yield one

    def table(
        self, cells: Callable[["Experiment"], Cells], title: str = "", name: str = "table"
    ) -> Table:
        """A table of your own. `cells` gets each profile's experiment, and yields `Runs.cell`s."""
        parts = {one.profile: pd.DataFrame(cells(one)) for one in self.by_profile()}
        recorded = any(corpus.recorded for corpus in self.corpora)
        return Table.of_profiles(name, title, parts, recorded=recorded)

    def _baseline(self) -> pd.DataFrame:
        return pd.concat([corpus.baseline() for corpus in self.corpora], axis=1)

    def scores(self, *, baseline: bool = True, split: str = "test") -> Table:
        """Macro F1, averaged over annotators: Table 3 of Heinisch et al. 2023.

        The `baseline` gives each annotator their most frequent training label.
        """

        def cells(experiment: Experiment) -> Cells:
            if baseline and split == "test":
                for task, f1 in self._baseline().mean().items():
                    yield {"row": "Baseline", "column": task, "ours": f1, "seeds": ()}
            for runs in experiment.runs():
                yield runs.cell(runs.f1(split).mean(axis=1))

        return self.table(cells, f"Annotator-average F1 on {split}", "scores")

    def extremes(self) -> Table:
        """The annotators with the lowest and the highest F1, after averaging seeds: Table 4."""

        def cells(experiment: Experiment) -> Cells:
            for runs in experiment.runs():
                f1 = runs.f1()
                ranked = f1.mean().dropna().sort_values().index
                for end, place in {"Min": 0, "Max": -1}.items():
                    annotator = ranked[place] if runs.seeds else None
                    by_seed = f1[annotator] if runs.seeds else []
                    yield runs.cell(by_seed, column=f"{runs.task} {end}", annotator=annotator)

        return self.table(cells, "Lowest and highest annotator F1", "extremes")

    def by_annotator(self) -> Table:
        """Each annotator's F1: Table 6."""
        baseline = self._baseline()

        def cells(experiment: Experiment) -> Cells:
            for (task, annotator), f1 in baseline.T.stack().dropna().items():
                yield {"row": "Baseline", "column": f"{task} {annotator}", "ours": f1, "seeds": ()}
            for runs in experiment.runs():
                scores = runs.f1()
                for annotator in baseline[runs.task].dropna().index:
                    yield runs.cell(scores[annotator], column=f"{runs.task} {annotator}")

        return self.table(cells, "F1 for each annotator", "by-annotator")

    def differences(self, minus: str | Mapping[str, tuple[str, str]] | None = None) -> Table:
        """Paired differences in F1, with 95% intervals over seeds and test items.

        Args:
            minus: The model that each other one is set against, by default Majority or else the
                last. Or named pairs, of which the second is subtracted.
        """
        minus = minus or ("Majority" if "Majority" in self.models else list(self.models)[-1])
        title = "Paired differences in F1"
        if isinstance(minus, str):
            title = f"F1 minus that of {minus}"
            minus = {name: (name, minus) for name in self.models if name != minus}

        def cells(experiment: Experiment) -> Cells:
            for row, pair in minus.items():
                for first, second in zip(*map(experiment.runs, pair), strict=True):
                    yield first.minus(second) | {"row": row}

        return self.table(cells, title, "differences")

    def training_methods(self) -> str:
        """Sentences for a paper on the data, and on how each model with runs was trained."""
        sentences = []
        for corpus in self.corpora:
            sentences.append(
                f"The data for {' and '.join(corpus.tasks)} have {len(corpus.data.labels):,} "
                f"labels by {len(corpus.annotators):,} annotators, on {split_sizes(corpus.data)}."
            )
            for one in self.by_profile():
                trained = (runs for runs in one.runs() if runs.corpus is corpus and runs.seeds)
                sentences += dict.fromkeys(_how_trained(runs, one.profile) for runs in trained)
        return " ".join(sentences)

    def methods(self) -> str:
        """A paragraph for a paper, with the settings and versions of the recorded runs."""
        versions: dict[str, str] = {}
        for runs in (runs for one in self.by_profile() for runs in one.runs() if runs.seeds):
            versions |= next(runs.records()).packages
        names = ("perspectives", "torch", "transformers", "python")
        software = ", ".join(f"{name} {versions[name]}" for name in names if name in versions)
        return (
            f"{self.training_methods()} Scores are macro F1 against each annotator's test labels, "
            "averaged over annotators. A 95% interval joins a bootstrap over test items "
            f"({RESAMPLES:,} resamples) with Student's interval over seeds. Software: "
            f"{software or 'nothing is trained yet'}."
        )

    def write(self, folder: Path | str) -> Path:
        """Write each table as LaTeX and CSV, the figure as PDF, and the methods paragraph."""
        folder, scores = writable_folder(folder), self.scores()
        files = {"methods.txt": self.methods()}
        for table in (scores, self.extremes(), self.by_annotator(), self.differences()):
            files[f"{table.name}.tex"] = table.render("latex")
            files[f"{table.name}.csv"] = table.render("csv")
        for name, text in files.items():
            with atomic(folder / name) as partial:
                partial.write_text(text + "\n", encoding="utf-8")
        with atomic(folder / "scores.pdf") as partial:
            scores.plot().savefig(partial, format="pdf")
        return folder


def _how_trained(runs: Runs, profile: str) -> str:
    spec = next(runs.records()).spec
    model = spec.architecture.model
    if not isinstance(model, NetworkModel):
        encoder = f" on the frozen features of {spec.encoder}" if model.uses_encoder else ""
        return f"{runs.name} was fitted{encoder}."
    layers = "top layer" if profile == "paper" and spec.trainable_layers else PROFILE_NAMES[profile]
    return (
        f"{runs.name} was trained from {spec.encoder} ({layers}) for "
        f"{counted(spec.epochs, 'epoch')}, with AdamW at a rate of {spec.learning_rate:g}, batches "
        f"of {spec.batch_size} and {counted(len(runs.seeds), 'seed')}."
    )


def _corpora(data: Any) -> list[Corpus]:
    if isinstance(data, Corpus):
        return [data]
    if isinstance(data, Sequence) and data and all(isinstance(one, Corpus) for one in data):
        return list(data)
    return [Corpus(with_split(with_texts(data)))]


def _variants(models: Any) -> dict[str, Variant]:
    if isinstance(models, Mapping):
        return {name: _variant(model) for name, model in models.items()}
    if isinstance(models, str):
        models = re.split(r",(?![^(]*\))", models)  # A comma within brackets separates options.
    elif isinstance(models, Architecture | Variant):
        models = [models]
    variants = [_variant(model) for model in models or ARCHITECTURES]
    named = {str(variant.architecture): variant for variant in variants}
    if any(named[str(variant.architecture)] != variant for variant in variants):
        raise InputError("Two models differ only in their settings. Name them in a dict.")
    return named


def _variant(model: Any) -> Variant:
    """A model, or one that is written as "SepREC", "SepREC(penalty=0.5)" or "module:Class"."""
    if isinstance(model, Variant):
        return model
    if isinstance(model, Architecture):
        return Variant(model)
    name, bracket, options = (part.strip() for part in str(model).partition("("))
    try:
        if ":" in name:
            own = resolve_name(name)()
            register(own)
            name = own.name
        call: Any = ast.parse(f"f({options}" if bracket else "f()", mode="eval").body
        chosen = {option.arg: ast.literal_eval(option.value) for option in call.keywords}
        if call.args:
            raise ValueError("its options need names")
        spellings = {known.casefold(): known for known in MODELS}
        return Variant(replace(find(spellings.get(name.casefold(), name)).architecture, **chosen))
    except InputError:
        raise
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"The model {model!r} cannot be made: {error}. Write it as SepREC, as "
            "SepREC(penalty=0.5, combiner='Simple'), or as module:Class."
        ) from None
