"""The data sets, the encoders tried on each, and the runs."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from perspectives_lib import data
from perspectives_lib.models import ARCHITECTURES, MODELS
from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.training import RunSpec
from perspectives_lib.training.profiles import specs_for

BASE, INFERENCE = "FacebookAI/roberta-base", "FacebookAI/roberta-large-mnli"
LOADERS = {
    "concreteness": data.load_concreteness,
    "valnov": data.load_valnov,
    "hs-brexit": data.load_hs_brexit,
    "popquorn": data.load_popquorn,
    "paraphrase": data.load_paraphrase,
    "varierr": data.load_varierr,
}
# The first of each is the one that the networks use.
ENCODERS = {
    "concreteness": ("FacebookAI/xlm-roberta-base", "deepset/gbert-base"),
    "valnov": (BASE, INFERENCE),
    "hs-brexit": (BASE,),
    "popquorn": (BASE,),
    "paraphrase": (BASE, INFERENCE, "cross-encoder/stsb-roberta-large"),
    "varierr": (BASE, INFERENCE),
}
SCALES = ("OneScale", "SepScale")
# The first paper's data have their networks in its Table 3.
WITH_NETWORKS = ("hs-brexit", "popquorn", "paraphrase")
NETWORK_SEEDS = 3


class Task(NamedTuple):
    """The `level` at which a task is judged, and the `cluster` that its intervals resample."""

    dataset: str
    name: str | None = None
    level: str = "nominal"
    cluster: str = "item"


TASKS = {
    "Concreteness": Task("concreteness"),
    "Validity": Task("valnov", "Validity", cluster="premise"),
    "Novelty": Task("valnov", "Novelty", cluster="premise"),
    "HS-Brexit": Task("hs-brexit"),
    "POPQUORN": Task("popquorn"),
    "Paraphrase": Task("paraphrase", level="ordinal"),
    "VariErrNLI": Task("varierr", level="set"),
}


@cache
def load(dataset: str) -> data.Annotations:
    """A data set by its name in the store. The scales take all classes but sets as ordered."""
    loaded = LOADERS[dataset]()
    return loaded if dataset == "varierr" else loaded.at_level("ordinal")


def load_all(options: Options) -> dict[str, data.Annotations]:
    """Every data set, for training."""
    return {name: load(name) for name in LOADERS}


def encoders(dataset: str, options: Options) -> tuple[str | None, ...]:
    """Those among which dev chooses. The smoke profile has its own."""
    return (
        (options.encoder,) if options.encoder or options.profile == "smoke" else ENCODERS[dataset]
    )


def networks(dataset: str) -> list[str]:
    """The architectures that suit a data set's number of annotators."""
    annotators = len(load(dataset).annotators) if dataset in WITH_NETWORKS else 0
    return [name for name in ARCHITECTURES if annotators in MODELS[name].suits]


@cache
def seeds_of(
    model: str, dataset: str, encoder: str | None, options: Options
) -> list[list[RunSpec]]:
    """For each seed, the runs that `compare` would train, but with the first paper's tie rule."""
    specs = specs_for(
        MODELS[model].architecture,
        load(dataset),
        options.profile,
        encoder=encoder,
        precision=options.precision,
        epochs=1 if options.profile == "smoke" else None,
        seed=0,
        ties="lowest",
    )
    count = min(options.seeds, NETWORK_SEEDS) if MODELS[model].seeded else 1
    return [[replace(spec, dataset=dataset, seed=seed) for spec in specs] for seed in SEEDS[:count]]


def runs(options: Options) -> list[RunSpec]:
    """The scales first, and then the networks seed by seed."""
    models = [
        seeds_of(model, dataset, encoder, options)
        for dataset in LOADERS
        for encoder in encoders(dataset, options)
        for model in SCALES
    ]
    for dataset in WITH_NETWORKS:
        usual = encoders(dataset, options)[0]
        models += [seeds_of(model, dataset, usual, options) for model in networks(dataset)]
    turns = range(NETWORK_SEEDS)
    return [spec for turn in turns for seeds in models if seeds[turn:] for spec in seeds[turn]]
