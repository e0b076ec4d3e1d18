"""Train the runs that a store still lacks."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field
from functools import partial

from tqdm.auto import tqdm

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_count
from perspectives_lib.models import MODELS, register
from perspectives_lib.models.model import Model
from perspectives_lib.training.cost import operations
from perspectives_lib.training.run import Trained, run
from perspectives_lib.training.spec import RunSpec
from perspectives_lib.training.store import Store
from perspectives_lib.training.workers import open_executor

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """The runs that a sweep trained, and those that `failed`, with the cause and the `errors`."""

    trained: list[RunSpec] = field(default_factory=list)
    failed: dict[RunSpec, str] = field(default_factory=dict)
    errors: list[Exception] = field(default_factory=list, compare=False, repr=False)


def missing_runs(
    specs: Iterable[RunSpec], store: Store, with_weights: Collection[RunSpec] = ()
) -> list[RunSpec]:
    """The specs without a whole record, or without wanted weights, in order and once each."""

    def is_missing(spec: RunSpec) -> bool:
        record = store.get(spec)
        return record is None or (spec in with_weights and store.weights(record.spec) is None)

    return list(filter(is_missing, dict.fromkeys(specs)))


def sweep(
    specs: Iterable[RunSpec],
    data: Mapping[str, Annotations],
    store: Store,
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    device: str = "auto",
    progress: bool = True,
    keep_weights: Collection[RunSpec] = (),
) -> Outcome:
    """Train each missing run, and store its record as it arrives. A failure stops no other run.

    Args:
        data: The annotations under each spec's `dataset` name. They are sent to the workers.
        jobs: Local worker processes; 1 trains in this process. None takes one a GPU, or for
            single-threaded runs one a core, as far as memory allows.
        scheduler: The address of a Dask scheduler, in place of local processes.
        keep_weights: The specs whose weights are stored too.
    """
    if jobs is not None:
        check_count("jobs", jobs)
    if scheduler and jobs not in (None, 1):
        raise InputError("Give jobs or scheduler, not both: a Dask cluster sets its own size.")
    outcome, missing = Outcome(), missing_runs(specs, store, keep_weights)
    if not missing:
        return outcome
    calls = {}
    for spec in missing:
        model, keep = MODELS[spec.architecture.name], spec in keep_weights
        calls[spec] = partial(_work, model, spec, data[spec.dataset], device, keep)
    costs = {spec: operations(spec, data[spec.dataset]) for spec in missing}

    with open_executor(missing, jobs, scheduler, device) as executor:
        for spec, result in _with_bar(_finished(calls, executor, progress), costs, progress):
            try:
                record, arrays = result()
                if spec in keep_weights:
                    store.put_weights(record.spec, arrays)
                store.put(record)
                outcome.trained.append(spec)
            except Exception as error:
                outcome.failed[spec] = f"{type(error).__name__}: {error}"
                outcome.errors.append(error)
                log.error("Failed: %s. %s", spec, outcome.failed[spec])
    return outcome


def _work(
    model: Model, spec: RunSpec, data: Annotations, device: str, keep: bool, progress: bool = False
) -> Trained:
    """One run. The model comes along, because a worker has not seen it registered."""
    register(model)
    trained = run(spec, data, device=device, progress=progress)
    return trained if keep else trained._replace(arrays={})


# Each spec, once it is due or done, with a function that gives its result or raises.
Results = Iterator[tuple[RunSpec, Callable[[], Trained]]]


def _finished(
    calls: Mapping[RunSpec, Callable[..., Trained]], executor: Executor | None, progress: bool
) -> Results:
    if executor is None:
        for spec, call in calls.items():
            yield spec, partial(call, progress=progress)
        return
    futures = {executor.submit(call): spec for spec, call in calls.items()}
    for future in as_completed(futures):
        yield futures.pop(future), future.result


def _with_bar(results: Results, costs: Mapping[RunSpec, int], progress: bool) -> Results:
    """The bar advances by estimated work, so that the time left is not thrown by unequal runs."""
    with tqdm(
        desc=f"0/{len(costs)} runs",
        total=sum(costs.values()),
        bar_format="{desc} |{bar}| {elapsed} spent, {remaining} left",
        smoothing=0,
        disable=not progress,
    ) as bar:
        for done, (spec, result) in enumerate(results, start=1):
            yield spec, result
            bar.set_description_str(f"{done}/{len(costs)} runs", refresh=False)
            bar.update(costs[spec])
