"""Time SepScale with its dial and without, and at ten times the items and the annotators.

    python benchmarks/sep_scale.py

The first is on POPQUORN, with the features cached. The scaling uses synthetic ratings, and random
features as wide as a base encoder's.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from perspectives_lib import Annotations
from perspectives_lib.data import load_popquorn
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.models import Architecture
from perspectives_lib.models.scales import fitting
from perspectives_lib.training import train

WIDTH, EACH = 6 * 768, 8


def cost_of_the_dial() -> None:
    data, seconds = load_popquorn(), []
    held, free = Architecture("SepScale", dial=0), Architecture("SepScale", dial=None)
    for model in (held, *[held, free] * 3):  # The first run fills the cache.
        (spec,) = PerspectiveClassifier(model).specs(data)
        start = time.perf_counter()
        train(spec, data, device="cpu")
        seconds.append(time.perf_counter() - start)
    without, chosen = np.median(seconds[1::2]), np.median(seconds[2::2])
    print(f"SepScale {chosen:.1f} s, {chosen / without:.2f}x its time with the dial held at 0")


def fitted(items: int, annotators: int) -> tuple[float, float]:
    """The seconds of one fit, and the process's peak GB."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((items, WIDTH), np.float32)
    item = np.arange(items).repeat(EACH)
    who = (rng.integers(annotators, size=(items, 1)) + np.arange(EACH)).ravel() % annotators
    position = features[item, 0] + rng.normal(size=annotators)[who] + rng.logistic(size=len(item))
    label = np.digitize(position, [-2, -1, 1, 2])
    data = Annotations(pd.DataFrame({"item": item, "annotator": who, "label": label}))
    emphasis, traits = np.ones(WIDTH, np.float32), np.zeros((len(data.annotators), 0))
    start = time.perf_counter()
    fitting.fit(data, features, emphasis, np.arange(items), traits, personal=True, setting=None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    for size in ((1_000, 260), (1_000, 2_600), (10_000, 260), (10_000, 2_600), (50_000, 100_000)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, peak = pool.submit(fitted, *size).result()
        print(f"{size[0]:,} items, {size[1]:,} annotators: {seconds:.1f} s, {peak:.2f} GB")
    cost_of_the_dial()


if __name__ == "__main__":
    main()
