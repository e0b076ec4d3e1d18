"""Nothing is lost: with real processes, real kills and a real Dask cluster on loopback."""

import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
import torch
from helpers import ROOT, spec_for, wait_until

from perspectives_lib import InputError
from perspectives_lib.training import Store, sweep, train
from perspectives_lib.training.workers import Dispatcher, LocalWorkers

DRIVER = """
import pickle, sys
from perspectives_lib.data import load_demo
from perspectives_lib.training import Store, sweep
specs = pickle.loads(bytes.fromhex(sys.argv[1]))
data = {"synthetic": load_demo(items=80, annotators=4, noise=0)}
sys.exit(len(sweep(specs, data, Store(sys.argv[2]), jobs=int(sys.argv[3]), device="cpu").failed))
"""
GATED = {"head_init": "hooks:waits_at_gate"}


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_GATE", str(tmp_path))
    # These runs are compared on the CPU, so they must not read states that a GPU has cached.
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    yield tmp_path
    (tmp_path / "open").touch()


def waiting(gate):
    return [int(path.stem) for path in gate.glob("*.pid")]


def start_sweep(specs, store, jobs=1):
    listed = pickle.dumps(specs).hex()
    return subprocess.Popen([sys.executable, "-c", DRIVER, listed, store.root, str(jobs)])


def assert_as_local(specs, store, demo):
    assert [store.get(spec) for spec in specs] == [
        train(spec, demo, device="cpu") for spec in specs
    ]
    assert len(list(store.root.glob("runs/*/*"))) == len(specs)


@pytest.mark.slow
def test_a_killed_sweep_resumes_without_repeating_a_run_or_leaving_workers(demo, gate):
    store = Store(gate / "store")
    specs = [spec_for(demo, seed=seed, **(GATED if seed > 1 else {})) for seed in range(4)]
    driver = start_sweep(specs, store, jobs=2)
    wait_until(lambda: len(waiting(gate)) == 2 and len(list(store)) == 2)
    workers = list(map(psutil.Process, waiting(gate)))
    driver.kill()
    driver.wait()

    def gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, workers)), seconds=30)
    (gate / "open").touch()
    assert sweep(specs, {"synthetic": demo}, store, device="cpu").trained == specs[2:]
    assert_as_local(specs, store, demo)


@pytest.mark.slow
def test_two_sweeps_on_one_store_corrupt_nothing(demo, gate, monkeypatch):
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(gate / "cache"))
    store = Store(gate / "store")
    specs = [spec_for(demo, seed=seed, **GATED) for seed in range(5)]
    drivers = [start_sweep(specs, store) for _ in range(2)]
    wait_until(lambda: len(waiting(gate)) == 2)
    (gate / "open").touch()
    assert [driver.wait(120) for driver in drivers] == [0, 0]
    assert_as_local(specs, store, demo)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_failing_runs_are_reported_and_stop_no_other(jobs, demo, gate, caplog):
    causes = {
        spec_for(demo, head_init="hooks:raises"): "planted failure",
        spec_for(demo, loss="hooks:nan_loss"): "loss is not finite in epoch 1",
    }
    if jobs > 1:
        causes[spec_for(demo, head_init="hooks:dies")] = "worker died"
    good, store = [spec_for(demo, seed=seed) for seed in range(3)], Store(gate / "store")
    outcome = sweep([*causes, *good], {"synthetic": demo}, store, jobs=jobs, device="cpu")
    assert outcome.failed.keys() == causes.keys()
    assert all(
        cause in outcome.failed[spec] and cause in caplog.text for spec, cause in causes.items()
    )
    assert_as_local(good, store, demo)


@pytest.mark.slow
def test_dask_records_equal_local_ones_also_when_a_worker_is_killed(demo, gate):
    distributed = pytest.importorskip("distributed")
    plain = [spec_for(demo, name) for name in ("Majority", "SepHeads", "SepREC")]
    gated = [spec_for(demo, seed=seed, **GATED) for seed in range(4)]
    store = Store(gate / "store")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            env={"PERSPECTIVES_CACHE": str(gate / "their cache")},
        ) as cluster,
        ThreadPoolExecutor(1) as driver,
    ):
        options = {"scheduler": cluster.scheduler_address, "device": "cpu"}
        assert not sweep(plain, {"synthetic": demo}, store, **options).failed
        running = driver.submit(sweep, gated, {"synthetic": demo}, store, **options)
        wait_until(lambda: waiting(gate))
        psutil.Process(waiting(gate)[0]).kill()
        (gate / "open").touch()
        assert not running.result(180).failed
    assert_as_local(plain + gated, store, demo)


@pytest.mark.slow
def test_threads_are_divided_and_each_worker_gets_one_gpu():
    code = "__import__('torch').get_num_threads(), __import__('os').environ['CUDA_VISIBLE_DEVICES']"
    workers = LocalWorkers(2, threads=4, gpus=["3", "5"])
    found = Dispatcher(workers).on_each(partial(eval, code))
    for name in workers.names():
        workers.reset(name)
    assert found == {"worker 1 (GPU 3)": (2, "3"), "worker 2 (GPU 5)": (2, "5")}


@pytest.mark.slow
def test_a_bad_gpu_costs_one_worker_and_the_driver_never_touches_cuda(
    demo, gate, monkeypatch, caplog
):
    """The driver is told of two GPUs. The workers find none, and a hook fails on the second."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name in ("is_available", "init", "_lazy_init", "set_device", "get_device_properties"):
        monkeypatch.setattr(torch.cuda, name, None)
    specs = [spec_for(demo, seed=seed, head_init="hooks:fails_on_gpu_1") for seed in range(6)]
    outcome = sweep(specs, {"synthetic": demo}, Store(gate / "store"), jobs=None)
    assert (set(outcome.trained), outcome.failed) == (set(specs), {})
    assert caplog.text.count("Retired worker 2 (GPU 1)") == 1


def test_progress_shows_runs_done_and_time_left(demo, tmp_path, capsys):
    sweep([spec_for(demo)], {"synthetic": demo}, Store(tmp_path))
    out, err = capsys.readouterr()
    assert not out
    assert "1/1 runs" in err
    assert "left" in err
    assert re.search(
        r"Training in this process: \w+ \(.+\), fp32, random:tiny \(revision none", err
    )
    assert "\nFinished 1 of 1: synthetic ShareREC" in err


def test_a_wrong_device_is_refused_before_any_run(demo, tmp_path):
    with pytest.raises(InputError, match="device must be one of auto, cpu"):
        sweep([spec_for(demo)], {"synthetic": demo}, Store(tmp_path), device="cuda:99")
