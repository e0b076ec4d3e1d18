"""Train the runs that a store still lacks."""

import logging
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tqdm import tqdm

from perspectives_lib.data import Annotations
from perspectives_lib.errors import InputError, StorageError, check_count
from perspectives_lib.files import cache_folder, writable_folder
from perspectives_lib.models import MODELS, register
from perspectives_lib.models.model import Model
from perspectives_lib.training.cost import operations
from perspectives_lib.training.run import Trained, run
from perspectives_lib.training.spec import RunSpec
from perspectives_lib.training.store import Store
from perspectives_lib.training.workers import Dispatcher, Workers, open_workers

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """The runs that a sweep trained, and those that `failed`, with the cause and the `errors`."""

    trained: list[RunSpec] = field(default_factory=list)
    failed: dict[RunSpec, str] = field(default_factory=dict)
    errors: list[Exception] = field(default_factory=list, compare=False, repr=False)

    def add_failure(self, specs: list[RunSpec], error: Exception) -> None:
        """Note and log one cause, of one run or of several."""
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, BrokenProcessPool):
            cause = "Its worker died, perhaps for lack of memory."
        self.failed |= dict.fromkeys(specs, cause)
        self.errors.append(error)
        log.error("Failed: %s. %s", specs[0] if len(specs) == 1 else f"{len(specs)} runs", cause)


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
    dev_curve: bool = True,
    recheck_encoder: bool = False,
) -> Outcome:
    """Train each missing run, and store its record as it arrives.

    The store, the cache, the devices and the encoders are checked first. After that a failure
    stops no other run, unless files can no longer be written.

    Args:
        data: The annotations under each spec's `dataset` name. They are sent to the workers.
        jobs: Local worker processes; 1 trains in this process. None takes one a GPU, or for
            single-threaded runs one a core, as far as memory allows.
        scheduler: The address of a Dask scheduler, in place of local processes.
        keep_weights: The specs whose weights are stored too.
        dev_curve: Whether dev is scored after every epoch, for the learning curve. Leaving that out
            saves time and changes no prediction.
        recheck_encoder: Train a stored run again if its encoder's name now gives other weights.
    """
    if jobs is not None:
        check_count("jobs", jobs)
    if scheduler and jobs not in (None, 1):
        raise InputError("Give jobs or scheduler, not both: a Dask cluster sets its own size.")
    specs = list(dict.fromkeys(specs))
    outcome, missing = Outcome(), missing_runs(specs, store, keep_weights)
    if recheck_encoder:
        missing += [spec for spec in specs if spec not in missing and _is_outdated(spec, store)]
    if not missing:
        return outcome
    writable_folder(store.root, "Pass another folder for the results.")
    costs = {spec: operations(spec, data[spec.dataset]) for spec in missing}

    with open_workers(missing, jobs, scheduler, device) as workers:
        dispatcher = Dispatcher(workers)
        _check_workers(dispatcher, missing, device, progress)
        bars = progress and type(workers) is Workers
        options = {"device": device, "progress": bars, "dev_curve": dev_curve}
        calls = {}
        for spec in missing:
            model, keep = MODELS[spec.architecture.name], spec in keep_weights
            calls[spec] = partial(_work, model, spec, data[spec.dataset], keep, **options)
        for spec, future in _with_bar(dispatcher.results(calls), costs, progress):
            try:
                record, arrays = future.result()
                if spec in keep_weights:
                    store.put_weights(record.spec, arrays)
                store.put(record)
                outcome.trained.append(spec)
            except StorageError as error:  # Further runs would be trained and thrown away.
                settled = {*outcome.trained, *outcome.failed}
                outcome.add_failure([one for one in missing if one not in settled], error)
                break
            except Exception as error:
                outcome.add_failure([spec], error)
    return outcome


def _is_outdated(spec: RunSpec, store: Store) -> bool:
    """A folder's content is in the key. What the hub gives for a name is known only on loading."""
    from perspectives_lib.models.encoders.pretrained import RANDOM_SHAPES, load_pretrained

    record = store.get(spec)
    trained_on = record and record.packages.get("encoder_fingerprint")
    if not trained_on or spec.encoder_digest or spec.encoder in RANDOM_SHAPES:
        return False
    return trained_on != load_pretrained(spec.encoder).fingerprint


def _check_workers(dispatcher: Dispatcher, specs: list[RunSpec], device: str, say: bool) -> None:
    precisions = sorted({spec.precision for spec in specs})
    encoders = sorted({spec.encoder for spec in specs if spec.architecture.model.uses_encoder})
    found = dispatcher.on_each(partial(_check_worker, device, precisions, encoders))
    for name, used in found.items() if say else ():  # A notebook shows stderr, and not the log.
        print(f"Training in {name}: {used}.", file=sys.stderr)


def _check_worker(device: str, precisions: Iterable[str], encoders: Iterable[str]) -> str:
    """Try the device, the cache and each encoder, and say what will be used."""
    import torch

    from perspectives_lib.models.encoders.pretrained import load_pretrained
    from perspectives_lib.training.device import choose_device, choose_precision, describe_hardware

    chosen = choose_device(device)
    square = torch.ones(8, 8, device=chosen)
    (square @ square).sum().item()
    used = dict.fromkeys(choose_precision(precision, chosen) for precision in precisions)
    for name in ("states", "checkpoints"):
        cache_folder(name)
    parts = [f"{chosen.type} ({describe_hardware(chosen)['name']})", " and ".join(used)]
    for name in encoders:
        parts.append(f"{name} (revision {load_pretrained(name).revision})")
    return ", ".join(parts)


def _work(model: Model, spec: RunSpec, data: Annotations, keep: bool, **options: Any) -> Trained:
    """One run. The model comes along, because a worker has not seen it registered."""
    register(model)
    trained = run(spec, data, **options)
    return trained if keep else trained._replace(arrays={})


Results = Iterator[tuple[RunSpec, Future[Trained]]]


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
            if progress and not sys.stderr.isatty():  # A log file gets a whole line for each run.
                print(f"\nFinished {done} of {len(costs)}: {spec}", file=sys.stderr, flush=True)
