"""Models as judges, against the test's published results, a literal version, and planted views."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.multitest import multipletests

from perspectives_lib import Annotations, InputError
from perspectives_lib.methods import audit
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.judges import Judge

# Winning rate and advantage probability, from Calderon, Reichart and Dror (2025).
JUDGES = ["gemini_flash", "gemini_pro", "gpt-4o", "llama-31", "gpt-4o-mini", "mistral-v03"]
PUBLISHED = {
    "mtbench": (0.2, [0] * 6, [0.72, 0.76, 0.77, 0.69, 0.74, 0.68]),
    "cebab_stars": (0.1, [0.6, 0.8, 0.9, 0.6, 0.9, 0.5], [0.82, 0.87, 0.90, 0.85, 0.89, 0.83]),
}


def long(matrix, names=None):
    wide = pd.DataFrame(matrix, columns=names).rename_axis(index="item", columns="annotator")
    return wide.stack().dropna().rename("label").reset_index()


def judge_of(matrix, labels, level="nominal"):
    people = Coded.of(Annotations(long(matrix)))
    return Judge(people, pd.Series(labels).astype(str).rename(str), level)


def two_views(rng, sizes=(6, 6), items=120):
    """People's labels, their groups, and each group's view. The views part on 40% of items."""
    group, first = np.repeat([0, 1], sizes), rng.random(items) < 0.5
    views = np.column_stack([first, first ^ (rng.random(items) < 0.4)])
    slips = rng.random((items, len(group))) < rng.uniform(0.02, 0.25, len(group))
    return (views[:, group] ^ slips).astype(int), group, views.astype(int)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_results_are_reproduced(name, run):
    folder = Path(os.environ["PERSPECTIVES_DATA"]) / "outside/alt-test" / name
    if not folder.exists():
        pytest.skip("PERSPECTIVES_DATA has no outside/alt-test.")
    epsilon, wins, advantages = PUBLISHED[name]
    flags = ["--judge", folder / "llm_annotations.json", "--epsilon", epsilon, "--json"]
    report = json.loads(run("audit", folder / "human_annotations.json", *flags).out)
    found = pd.DataFrame(report["tables"]["judges"]).set_index("judge").loc[JUDGES].round(2)
    assert found["winning_rate"].tolist() == wins
    assert found["advantage_probability"].tolist() == advantages


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_the_test_equals_a_literal_reading_of_the_paper(level):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, [0.3, 0.5, 0.8, 1, 1.5, 2, 0.7], (120, 7))
    ratings = (rng.uniform(1, 5, (120, 1)) + noise).round().clip(1, 5)
    matrix, model = np.where(rng.random((120, 6)) < 0.6, ratings[:, :6], np.nan), ratings[:, 6]

    def score(label, others):
        rmse = np.sqrt(((others - label) ** 2).mean())
        return (others == label).mean() if level == "nominal" else -rmse

    p, advantages = [], []
    for person in range(6):
        scores = []
        for row, label in zip(matrix, model, strict=True):
            others = pd.Series(np.delete(row, person)).dropna()
            if len(others) and not np.isnan(row[person]):
                scores.append([score(row[person], others), score(label, others)])
        human, machine = np.transpose(scores)
        lead = (human >= machine).astype(int) - (machine >= human)
        p.append(ttest_1samp(lead, 0.1, alternative="less").pvalue)
        advantages.append((machine >= human).mean())
    found = judge_of(matrix, model, level).alternative_annotator_test(0.1)
    assert found["wins"].tolist() == multipletests(p, method="fdr_by")[0].tolist()
    assert found["wins"].nunique() == 2
    assert found["advantage"].tolist() == pytest.approx(advantages)


def test_agreement_is_cohens_kappa_and_its_interval_is_as_wide_as_a_bootstraps():
    rng = np.random.default_rng(0)
    matrix, _, views = two_views(rng, (2, 1), 300)
    found = judge_of(matrix, views[:, 0]).agreement().iloc[0]

    def kappa(items):
        return cohen_kappa_score(matrix[items].ravel(), views[items, 0].repeat(3))

    assert found["estimate"] == pytest.approx(kappa(np.arange(300)))
    spread = np.std([kappa(items) for items in rng.integers(300, size=(150, 300))])
    assert found["high"] - found["low"] == pytest.approx(3.92 * spread, rel=0.15)


def test_a_judge_that_copies_a_group_is_found_to_and_a_neutral_one_is_not():
    rng = np.random.default_rng(0)
    matrix, group, views = two_views(rng)
    rows = long(matrix).assign(group=lambda rows: np.array(["A", "B"])[group[rows["annotator"]]])
    neutral = views[np.arange(len(views)), rng.integers(2, size=len(views))]
    judges = long(np.column_stack([views[:, 1], neutral]), ["copy", "neutral"])
    result, alone = audit(rows, judge=judges), audit(rows)
    found = result.tables["judge_groups"].set_index(["judge", "group"])
    assert found["low"]["copy", "B"] > 0.2
    assert found["low"]["neutral", "B"] < 0 < found["high"]["neutral", "B"]
    assert "'group', it agrees most with 'B' and least with 'A'" in result.summary[2]
    assert "'group', it takes no clear side" in result.summary[3]
    nearest = result.tables["judge_annotators"].query("judge == 'copy'")["annotator"][:6]
    assert set(nearest.astype(int)) == set(range(6, 12))
    assert all(result.tables[name].equals(table) for name, table in alone.tables.items())


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(4, 4), (4, 20)])
def test_a_neutral_judge_is_seldom_said_to_take_a_side(sizes):
    rng, p = np.random.default_rng(0), []
    for _ in range(100):
        matrix, group, views = two_views(rng, sizes)
        judge = judge_of(matrix, views[np.arange(len(views)), rng.integers(2, size=len(views))])
        person = np.tile(np.arange(len(group)), len(matrix))
        p.append(judge.by_group(pd.Series(group[person]), person)["p_holm"].min())
    assert np.mean(np.array(p) < 0.05) <= 0.08


def test_a_group_that_saw_easier_items_is_not_favoured():
    rng = np.random.default_rng(0)
    truth, easy = rng.integers(2, size=400), np.arange(400) < 200
    matrix = (truth[:, None] ^ (rng.random((400, 12)) < np.where(easy, 0.02, 0.4)[:, None])) * 1.0
    matrix[:150, 6:] = matrix[250:, :6] = np.nan
    person = long(matrix)["annotator"].to_numpy()
    found = judge_of(matrix, truth * 1.0).by_group(pd.Series(person < 6), person)
    assert found["items"].tolist() == [100, 100]
    assert (found["p_holm"] > 0.05).all()


PEOPLE = long(np.tile([["yes"], ["no"]], (20, 3)), list("abc"))
SAID = {"item": range(40), "label": ["Yes", "NO"] * 20}


@pytest.mark.parametrize(
    "table",
    [
        SAID,
        SAID | {"model": "gpt"},
        SAID | {"worker": "gpt"},
        {"item": SAID["item"], "gpt": SAID["label"]},
        {"item": SAID["item"], "gpt": SAID["label"], "other": SAID["label"]},
    ],
)
def test_a_judges_file_has_any_shape_and_spelling(table, run, tmp_path):
    PEOPLE.rename(columns={"annotator": "who"}).to_csv(tmp_path / "people.csv", index=False)
    pd.DataFrame(table).to_csv(tmp_path / "models.csv", index=False)
    flags = ["--annotator", "who", "--judge", tmp_path / "models.csv", "--json"]
    report = json.loads(run("audit", tmp_path / "people.csv", *flags).out)
    assert {row["winning_rate"] for row in report["tables"]["judges"]} == {1}
    assert "can stand in for an annotator at ε = 0.1" in report["summary"][0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"label": ["yes", "I refuse"] * 20}, "no person used for 'label': 'I refuse'"),
        ({"item": range(100, 140)}, "share no item"),
        ({"annotator": "a"}, "both a person and a judge"),
    ],
)
def test_a_judge_that_cannot_be_compared_gets_one_message(changes, message):
    with pytest.raises(InputError, match=message):
        audit(PEOPLE, judge=pd.DataFrame(SAID | {"annotator": "gpt"} | changes))


def test_too_few_shared_items_give_no_verdict():
    result = audit(PEOPLE, judge=pd.DataFrame(SAID).head(29).assign(annotator="gpt"))
    assert result.to_dict()["tables"]["judges"][0]["winning_rate"] is None
    assert "'gpt' cannot be tested: nobody shares 30 items" in result.summary[0]


def test_a_judge_may_give_a_set_or_a_rating_that_nobody_gave():
    for level, used, new in (("set", ["a,b", "c"], "c;a"), ("interval", [1, 3], 2.5)):
        people = long(np.tile(np.array(used)[:, None], (20, 3)))
        judge = long(np.array([new, *np.tile(used, 20)[1:]]), ["gpt"])
        found = audit(people, level=level, judge=judge).tables["judges"]
        assert found["advantage_probability"].item() == pytest.approx(39 / 40)
