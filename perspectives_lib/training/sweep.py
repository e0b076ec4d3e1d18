"""Train the runs that a store still lacks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field
from functools import partial

from tqdm.auto import tqdm

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, check_count
from perspectives_lib.training.cost import operations
from perspectives_lib.training.record import Record
from perspectives_lib.training.spec import RunSpec
from perspectives_lib.training.store import Store
from perspectives_lib.training.workers import open_executor, train

log = logging.getLogger(__name__)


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
    if jobs is not None:
        check_count("jobs", jobs)
    if scheduler and jobs not in (None, 1):
        raise InputError("Give jobs or scheduler, not both: a Dask cluster sets its own size.")
    outcome = Outcome()
    work = {spec: operations(spec, data[spec.dataset]) for spec in missing_runs(specs, store)}
    if not work:
        return outcome
    # The bar advances by estimated work, so that the time left is not thrown by unequal runs.
    layout = "{desc} |{bar}| {elapsed} spent, {remaining} left"
    with (
        open_executor(list(work), jobs, scheduler, device) as executor,
        tqdm(
            desc=f"0/{len(work)} runs",
            total=sum(work.values()),
            bar_format=layout,
            smoothing=0,
            disable=not progress,
        ) as bar,
    ):
        runs = _finished(list(work), data, executor, device, progress)
        for done, (spec, result) in enumerate(runs, start=1):
            try:
                store.put(result())
                outcome.trained.append(spec)
            except Exception as error:
                outcome.failed[spec] = f"{type(error).__name__}: {error}"
                log.error("Failed: %s. %s", spec, outcome.failed[spec])
            bar.set_description_str(f"{done}/{len(work)} runs", refresh=False)
            bar.update(work[spec])
    return outcome


def _finished(
    specs: list[RunSpec],
    data: Mapping[str, Annotations],
    executor: Executor | None,
    device: str,
    progress: bool,
) -> Iterator[tuple[RunSpec, Callable[[], Record]]]:
    """Each spec, with a call that returns its record or raises its error."""
    if executor is None:
        for spec in specs:
            yield spec, partial(train, spec, data[spec.dataset], device=device, progress=progress)
        return
    futures = {executor.submit(train, s, data[s.dataset], device=device): s for s in specs}
    for future in as_completed(futures):
        yield futures.pop(future), future.result
