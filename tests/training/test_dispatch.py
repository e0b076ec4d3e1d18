"""Who gets which call, on simulated workers. A bad one fails at once, and a good one is slow."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from perspectives_lib.training.workers import Dispatcher


class Simulated:
    def __init__(self, good, bad):
        self.good, self.bad, self.given = list(good), list(bad), []
        self.threads = ThreadPoolExecutor(8)

    def names(self):
        return self.bad + self.good

    def submit(self, name, call):
        self.given.append(name)
        return self.threads.submit(self.work, name, call)

    def work(self, name, call):
        if name in self.bad:
            raise RuntimeError("CUDA error")
        time.sleep(0.002)
        return call()

    def reset(self, name):
        pass


def failed(workers, faulty=()):
    calls = {run: lambda run=run: 1 / (run not in faulty) for run in range(40)}
    dispatcher = Dispatcher(workers)
    results = list(dispatcher.results(calls))
    assert sorted(run for run, _ in results) == list(range(40))
    return {run for run, future in results if future.exception()}, dispatcher.retired


@pytest.mark.parametrize(("good", "bad"), [("a", "x"), ("abc", "x"), ("a", "xyz"), ("ab", "xy")])
def test_bad_workers_are_retired_after_one_call_each_and_no_run_is_lost(good, bad):
    workers = Simulated(good, bad)
    assert failed(workers) == (set(), set(bad))
    assert sorted(name for name in workers.given if name in bad) == list(bad)


@pytest.mark.parametrize("good", ["a", "ab", "abcd"])
@pytest.mark.parametrize("faulty", [{3}, {0, 1, 2, 39}, set(range(40))], ids=len)
def test_a_faulty_run_retires_no_worker(good, faulty):
    assert failed(Simulated(good, ""), faulty) == (faulty, set())


def test_a_faulty_run_and_a_bad_worker_together_lose_only_that_run():
    assert failed(Simulated("ab", "x"), {5}) == ({5}, {"x"})


def test_a_worker_that_fails_the_first_check_is_retired_unless_all_do():
    dispatcher = Dispatcher(Simulated("a", "x"))
    assert (dispatcher.on_each(lambda: "fine"), dispatcher.retired) == ({"a": "fine"}, {"x"})
    with pytest.raises(RuntimeError, match="CUDA error"):
        Dispatcher(Simulated("", "xy")).on_each(lambda: "fine")
