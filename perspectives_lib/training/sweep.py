"""Train the runs that a store still lacks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from tqdm.auto import tqdm

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_count
from perspectives_lib.training.cost import operations
from perspectives_lib.training.spec import RunSpec
from perspectives_lib.training.store import Store
from perspectives_lib.training.workers import open_executor, train

log = logging.getLogger(__name__)

Key = TypeVar("Key")
Result = TypeVar("Result")


@dataclass
class Outcome:
    """The runs that a sweep trained, and those that failed, with the cause."""

    trained: list[RunSpec] = field(default_factory=list)
    failed: dict[RunSpec, str] = field(default_factory=dict)


def missing_runs(specs: Iterable[RunSpec], store: Store) -> list[RunSpec]:
    """The specs without a whole record, in order and once each."""
    return [spec for spec in dict.fromkeys(specs) if store.get(spec) is None]


def sweep(
    specs: Iterable[RunSpec],
    data: Mapping[str, Annotations],
    store: Store,
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    device: str = "auto",
    progress: bool = True,
) -> Outcome:
    """Train each missing run, and store its record as it arrives. A failure stops no other run.

    Args:
        data: The annotations under each spec's `dataset` name. They are sent to the workers.
        jobs: Local worker processes; 1 trains in this process. None takes one a GPU, or for
            single-threaded runs one a core, as far as memory allows.
        scheduler: The address of a Dask scheduler, in place of local processes.
    """
    outcome = Outcome()
    costs = {spec: operations(spec, data[spec.dataset]) for spec in missing_runs(specs, store)}
    calls = {spec: partial(train, spec, data[spec.dataset], device=device) for spec in costs}
    runs = run_all(
        calls, costs, list(costs), jobs=jobs, scheduler=scheduler, device=device, progress=progress
    )
    for spec, result in runs:
        try:
            store.put(result())
            outcome.trained.append(spec)
        except Exception as error:
            outcome.failed[spec] = f"{type(error).__name__}: {error}"
            log.error("Failed: %s. %s", spec, outcome.failed[spec])
    return outcome


def run_all(
    calls: Mapping[Key, Callable[..., Result]],
    costs: Mapping[Key, int],
    specs: list[RunSpec],
    *,
    jobs: int | None,
    scheduler: str | None,
    device: str,
    progress: bool,
) -> Iterator[tuple[Key, Callable[[], Result]]]:
    """As each call is due or done, its key and a function that gives its result or raises.

    A call that runs in this process is given `progress`. `specs` decide the default `jobs`.
    """
    if jobs is not None:
        check_count("jobs", jobs)
    if scheduler and jobs not in (None, 1):
        raise InputError("Give jobs or scheduler, not both: a Dask cluster sets its own size.")
    if not calls:
        return
    # The bar advances by estimated work, so that the time left is not thrown by unequal runs.
    layout = "{desc} |{bar}| {elapsed} spent, {remaining} left"
    with (
        open_executor(specs, jobs, scheduler, device) as executor,
        tqdm(
            desc=f"0/{len(calls)} runs",
            total=sum(costs.values()),
            bar_format=layout,
            smoothing=0,
            disable=not progress,
        ) as bar,
    ):
        for done, (key, result) in enumerate(_finished(calls, executor, progress), start=1):
            yield key, result
            bar.set_description_str(f"{done}/{len(calls)} runs", refresh=False)
            bar.update(costs[key])


def _finished(
    calls: Mapping[Key, Callable[..., Result]], executor: Executor | None, progress: bool
) -> Iterator[tuple[Key, Callable[[], Result]]]:
    if executor is None:
        for key, call in calls.items():
            yield key, partial(call, progress=progress)
        return
    futures = {executor.submit(call): key for key, call in calls.items()}
    for future in as_completed(futures):
        yield futures.pop(future), future.result
