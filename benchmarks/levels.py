"""Simulate how often tests find what is not there, and what is.

    python benchmarks/levels.py groups [--studies 1000]
    python benchmarks/levels.py rates
    python benchmarks/levels.py transfer [--studies 200]

All labels are synthetic. A label is a cut of item + person + noise, each normal with an SD of 1
unless a design says otherwise. A planted effect moves the first group by two such SDs.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import typer
from scipy.special import ndtr
from tqdm import tqdm

from perspectives_lib import Annotations
from perspectives_lib.metrics import label_rates
from perspectives_lib.metrics.group_tests import LinearModel, UndefinedError, group_test
from perspectives_lib.metrics.transfer_maps import TransferMap

app = typer.Typer()
PLANTED = 2.0
CLUSTER, CELLS = ["item", "annotator"], ["group", "condition"]


@dataclass(frozen=True)
class Design:
    """`people` are the groups' sizes, and `leanings` people's SD in the first and in the rest."""

    people: tuple[int, ...]
    leanings: tuple[float, float] = (1.0, 1.0)
    cuts: tuple[float, ...] = (0.0,)
    items: int = 60
    item_spread: float = 1.0
    # The least and the largest share of the items that a person labels.
    work: tuple[float, float] = (1.0, 1.0)
    effect: float = 0.0

    def labels(self, rng: np.random.Generator) -> pd.DataFrame:
        group = np.repeat(np.arange(len(self.people)), self.people)
        leaning = np.where(group == 0, *self.leanings) * rng.normal(size=len(group))
        leaning[group == 0] += self.effect
        work = np.exp(rng.uniform(np.log(self.work[0]), np.log(self.work[1]), len(group)))
        item, person = np.nonzero(rng.random((self.items, len(group))) < work)
        of_item = rng.normal(0, self.item_spread, self.items)
        score = of_item[item] + leaning[person] + rng.normal(size=len(item))
        rows = {"item": item, "annotator": person, "group": group[person]}
        return pd.DataFrame(rows | {"label": np.digitize(score, self.cuts)})

    def tests(self, rng: np.random.Generator) -> dict[str, Any]:
        """Whether each test rejects in one study. The second condition has new people.

        These are the routines behind the public functions, without the time to make `Annotations`.
        """
        rows, second = self.labels(rng), replace(self, effect=0).labels(rng)
        second["annotator"] += sum(self.people)
        both = pd.concat([rows.assign(condition=0), second.assign(condition=1)])
        pair = rows[rows["group"] < 2].assign(label=lambda pair: (pair["label"] > 0).astype(float))
        try:
            gap = LinearModel(pair, ["group"], [], CLUSTER, "rao-scott").interval()
        except UndefinedError:
            gap = {"low": np.nan, "high": np.nan}
        p = {
            "clustered_test": group_test(rows, ["group"], [], CLUSTER)["p"],
            "interaction_test": group_test(both, CELLS, CELLS, CLUSTER)["p"],
            "wald form": group_test(rows, ["group"], [], CLUSTER, "wald")["p"],
            "score form": group_test(rows, ["group"], [], CLUSTER, "score")["p"],
        }
        no_p = np.isnan([p["clustered_test"], p["interaction_test"], gap["low"]]).any()
        rejects = {name: value < 0.05 for name, value in p.items()}
        return {"no p": no_p, "rate_differences": gap["low"] > 0 or gap["high"] < 0} | rejects


DESIGNS = {
    "4 and 4": Design((4, 4)),
    "4 and 4, alike": Design((4, 4), leanings=(0, 0)),
    "4 and 4, five classes": Design((4, 4), cuts=(-1.5, -0.5, 0.5, 1.5)),
    "4 and 4, uneven work": Design((4, 4), work=(0.1, 1)),
    "4 and 40": Design((4, 40)),
    "4 and 40, rare label": Design((4, 40), cuts=(2.2,)),
    "4 and 40, uneven work": Design((4, 40), work=(0.1, 1)),
    "4 and 40, the 4 differ more": Design((4, 40), leanings=(1, 0.3)),
    "4, 4, 8 and 20, three classes": Design((4, 4, 8, 20), cuts=(-1, 1)),
    "10 and 10": Design((10, 10)),
    "30 and 30": Design((30, 30)),
    "60 and 60, a few items each": Design((60, 60), (0.4, 0.4), item_spread=2, work=(0.2, 0.2)),
}


@app.command()
def groups(studies: int = 1000) -> None:
    """The per cent of studies in which each group test rejects, without an effect and with one."""
    for effect, count in ((0.0, studies), (PLANTED, studies // 4)):
        shares = {}
        for name, design in tqdm(DESIGNS.items()):
            rng, design = np.random.default_rng(0), replace(design, effect=effect)
            shares[name] = pd.DataFrame(design.tests(rng) for _ in range(count)).mean()
        print(f"\nEffect {effect}, {count} studies a row")
        print((100 * pd.DataFrame(shares).T).round(1).to_string())


def coverage(
    people: int, leaning: float, shift: float, groups: int = 1000, items: int = 40
) -> float:
    """Each group has its own items and people. People's leanings have the SD `leaning`."""
    rng = np.random.default_rng(0)
    group, item, who = np.indices((groups, items, people)).reshape(3, -1)
    of_item = rng.normal(size=(groups, items))[group, item]
    of_person = rng.normal(0, leaning, (groups, people))[group, who]
    label = (shift + of_item + of_person + rng.normal(size=len(group)) > 0).astype(int)
    rows = {"item": item, "annotator": people * group + who, "group": group, "label": label}
    found = label_rates(Annotations(pd.DataFrame(rows)), "group")
    true = ndtr(shift / np.sqrt(2 + leaning**2))
    return ((found["low"] <= true) & (true <= found["high"])).mean()


@app.command()
def rates() -> None:
    """How often the interval of a group's rate covers the true rate."""
    settings = [(leaning, shift) for leaning in (0.3, 1.0) for shift in (0, -1.5)]
    for people in (2, 5, 10, 30):
        found = [coverage(people, *setting) for setting in settings]
        print(f"{people} people a group: covered in {min(found):.1%} to {max(found):.1%}")


def transfer_study(
    rng: np.random.Generator,
    people: tuple[int, ...],
    *,
    leaning: float = 1.0,
    tastes: float = 0.0,
    shift: float = 0.0,
    group_taste: float = 0.0,
    labels_an_item: int | None = None,
) -> pd.DataFrame:
    """`transfer`'s tests on 400 items with 10 features. Least squares stands in for the encoder.

    People differ by a `leaning`, and by `tastes` for the features. The first group's threshold is
    moved by `shift`, and it shares a `group_taste`. Each item has `labels_an_item` from each group.
    """
    features, is_test = rng.normal(size=(400, 10)) / np.sqrt(10), np.arange(400) >= 280
    design, common = np.column_stack([features, np.ones(400)]), rng.normal(0, 1.5, 10)
    given, predicted = [], []
    for source, size in enumerate(people):
        weights = common[:, None] + rng.normal(0, tastes, (10, size))
        score = features @ weights + rng.normal(0, leaning, size) + rng.normal(size=(400, size))
        if source == 0:
            score += shift + features @ rng.normal(0, group_taste, (10, 1))
        item, person = np.nonzero(rng.random((400, size)).argsort() < (labels_an_item or size))
        rows = pd.DataFrame({"item": item, "person": person + 1000 * source, "source": source})
        given.append(rows.assign(positive=score[item, person] > 0))
        majority = given[-1].groupby("item")["positive"].mean() + rng.normal(0, 1e-6, 400) > 0.5
        fit = np.linalg.lstsq(design[~is_test], majority[~is_test].astype(float))[0]
        p = design[is_test] @ fit
        answers = {"item": np.flatnonzero(is_test), "p": p, "said": p > 0.5}
        predicted.append(pd.DataFrame(answers).assign(source=source, seed=0))
    return TransferMap(pd.concat(predicted), pd.concat(given)).own_advantages()


TRANSFERS: dict[str, dict[str, Any]] = {
    "4 and 4": {"people": (4, 4)},
    "4 and 4, with tastes": {"people": (4, 4), "leaning": 0.3, "tastes": 1.0},
    "4 and 20, with tastes": {"people": (4, 20), "tastes": 1.0},
    "five groups of 6, with tastes": {"people": (6,) * 5, "tastes": 1.0},
    "30 and 30, with tastes, 3 labels": {"people": (30, 30), "tastes": 1.0, "labels_an_item": 3},
    "6 and 6, with tastes, 1 label": {"people": (6, 6), "tastes": 1.0, "labels_an_item": 1},
    "30 and 30, with tastes, 1 label": {"people": (30, 30), "tastes": 1.0, "labels_an_item": 1},
    "planted threshold, 10 and 10": {"people": (10, 10), "shift": PLANTED},
    "planted threshold, five groups of 6, with tastes": {
        "people": (6,) * 5,
        "tastes": 1.0,
        "shift": PLANTED,
    },
    "planted taste, 4 and 4": {"people": (4, 4), "tastes": 0.5, "group_taste": PLANTED},
    "planted taste, 30 and 30, 3 labels": {
        "people": (30, 30),
        "tastes": 0.5,
        "group_taste": PLANTED,
        "labels_an_item": 3,
    },
}


@app.command()
def transfer(studies: int = 200) -> None:
    """The per cent of studies with a clear own advantage, and what the models' test alone says."""
    shares = {}
    for name, design in tqdm(TRANSFERS.items()):
        rng = np.random.default_rng(0)
        tests = pd.concat(transfer_study(rng, **design) for _ in range(studies))
        shares[name] = (
            (tests.set_index("measure")[["p", "p_models"]] < 0.05).groupby(level=0).mean().unstack()
        )
    print((100 * pd.DataFrame(shares).T).round(1).to_string())


if __name__ == "__main__":
    app()
