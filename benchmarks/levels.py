"""Simulate how often a group's rate is covered, and how often `transfer` finds what is not there.

    python benchmarks/levels.py [--studies 100]

All labels are synthetic. `transfer` trains its smoke profile anew in each study.
"""

import numpy as np
import pandas as pd
import typer
from scipy.special import ndtr
from tqdm import trange

from perspectives_lib import Annotations
from perspectives_lib.data import load_demo
from perspectives_lib.methods import transfer
from perspectives_lib.metrics import label_rates

GROUPS, ITEMS = 1000, 40


def coverage(people: int, leaning: float, shift: float) -> float:
    """Each group has its own items and people. People's leanings have the SD `leaning`."""
    rng = np.random.default_rng(0)
    group, item, who = np.indices((GROUPS, ITEMS, people)).reshape(3, -1)
    of_item = rng.normal(size=(GROUPS, ITEMS))[group, item]
    of_person = rng.normal(0, leaning, (GROUPS, people))[group, who]
    label = (shift + of_item + of_person + rng.normal(size=len(group)) > 0).astype(int)
    rows = {"item": item, "annotator": people * group + who, "group": group, "label": label}
    rates = label_rates(Annotations(pd.DataFrame(rows)), "group")
    true = ndtr(shift / np.sqrt(2 + leaning**2))
    return ((rates["low"] <= true) & (true <= rates["high"])).mean()


def rejections(study: int) -> pd.Series:
    """Four annotators with one view and their own noise, split into two conditions."""
    data = load_demo(items=200, annotators=8, noise=0.15, seed=study).where(group="A")
    condition = pd.factorize(data.labels["annotator"])[0] % 2
    data = data.with_labels(data.labels.assign(condition=condition))
    tests = transfer(data, profile="smoke", progress=False).tables["tests"]
    return tests.set_index("measure")["p"] < 0.05


def main(studies: int = 100) -> None:
    settings = [(leaning, shift) for leaning in (0.3, 1.0) for shift in (0, -1.5)]
    for people in (2, 5, 10, 30):
        found = [coverage(people, *setting) for setting in settings]
        print(f"{people} people a group: covered in {min(found):.1%} to {max(found):.1%}")
    shares = pd.DataFrame(map(rejections, trange(studies))).mean()
    print(f"transfer without a difference, {studies} studies: rejects in {shares.to_dict()}")


if __name__ == "__main__":
    typer.run(main)
