"""The audit's answers, against peers, published examples and planted annotators."""

import krippendorff
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from perspectives_lib import Annotations
from perspectives_lib.data import load_demo, load_popquorn, read_annotations
from perspectives_lib.data.levels import as_set
from perspectives_lib.methods import audit
from perspectives_lib.metrics import competence, label_rates, variance_shares
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.consensus import consensus


def long(matrix, **attributes):
    """From items in rows and annotators in columns."""
    rows = pd.DataFrame(matrix).rename_axis(index="item", columns="annotator").stack()
    rows = rows.dropna().rename("label").reset_index()
    return rows.assign(**{name: np.array(of)[rows["annotator"]] for name, of in attributes.items()})


def noisy(truth, people, right, rng, classes=3):
    guesses = rng.integers(classes, size=(len(truth), people))
    return np.where(rng.random(guesses.shape) < right, truth[:, None], guesses)


def test_competence_tells_noise_from_a_consistent_minority():
    rng = np.random.default_rng(0)
    truth, other = rng.choice(3, 300, p=[0.6, 0.2, 0.2]), rng.integers(3, size=300)
    columns = [
        noisy(truth, 8, 0.7, rng),
        noisy(other, 3, 0.7, rng),
        noisy(truth, 1, 0, rng),
        np.zeros((300, 1), int),
    ]
    found = audit(long(np.hstack(columns)), level="nominal").tables["annotators"]
    found = found.set_index(found["annotator"].astype(int)).sort_index()
    wanted = ["consistent"] * 8 + ["minority view"] * 3 + ["noise", "one label only"]
    assert found["pattern"].tolist() == wanted
    assert found["competence"][:11].min() > 0.25 > 0.1 > found["competence"][11:].abs().max()
    assert found["matching"][12] > found["matching"][8:12].max()


def test_a_strict_and_a_contrary_rater_are_competent_and_the_bias_is_in_points():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=(200, 1)) * [1, 1, 1, 1, 1, -1] + rng.normal(0, 0.5, (200, 6))
    found = audit(long((ratings + [0, 0, 0, 0, -2, 0]).round())).tables["annotators"]
    found = found.set_index("annotator").sort_index()
    assert found["competence"].min() > 0.6
    assert found["bias"]["4"] - found["bias"]["0"] == pytest.approx(-2, abs=0.15)
    assert found["pattern"].tolist() == ["consistent"] * 5 + ["minority view"]


def test_the_interval_of_someone_who_guesses_holds_zero():
    rng = np.random.default_rng(0)
    matrix = np.hstack(
        [noisy(rng.integers(3, size=50), 20, 0.7, rng), rng.integers(3, size=(50, 200))]
    )
    guessers = competence(Annotations(long(matrix))).drop(index=list(map(str, range(20))))
    assert ((guessers["low"] < 0) & (guessers["high"] > 0)).mean() > 0.9


@pytest.mark.filterwarnings("ignore:The (inplace|copy) keyword")
def test_dawid_skene_and_mace_are_crowd_kits_and_beat_the_majority():
    from crowdkit.aggregation import MACE, DawidSkene

    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    rows = long(noisy(truth, 7, np.array([0.9, 0.8, 0.6, 0.1, 0, 0, 0]), rng)).sample(
        frac=0.9, random_state=0
    )
    items = audit(rows).tables["items"]
    items = items.set_index(items["item"].astype(int)).sort_index()
    theirs = rows.rename(columns={"item": "task", "annotator": "worker"})
    for name, peer in {"dawid_skene": DawidSkene(), "mace": MACE(n_restarts=2)}.items():
        ours = items[name].astype(int)
        assert (ours == peer.fit_predict(theirs).sort_index()).mean() > 0.97
        assert (ours == truth).mean() > (items["majority"] == truth.astype(str)).mean() + 0.1


@pytest.mark.parametrize(("able", "guessers"), [(4, 6), (4, 16), (0, 20), (10, 0)])
def test_guessers_are_flagged_however_many_they_are(able, guessers):
    rng = np.random.default_rng(0)
    right = np.repeat([0.8, 0], [able, guessers])
    found = competence(Annotations(long(noisy(rng.integers(3, size=400), len(right), right, rng))))
    assert sorted(found.index[found["pattern"] == "noise"].astype(int)) == [
        *range(able, able + guessers)
    ]


def test_codes_are_codes_in_every_table_unless_a_level_is_named():
    rng = np.random.default_rng(0)
    matrix = noisy(rng.integers(5, size=200), 6, 0.85, rng, 5)
    matrix[:, 5] = np.array([4, 1, 2, 3, 0])[matrix[:, 5]]
    result = audit(long(matrix))
    assert (result.level, result.tables["variance"]["level"][0]) == ("nominal", "nominal")
    assert set(result.tables["annotators"]["pattern"]) == {"consistent"}
    assert "read as nominal codes" in " ".join(result.notes)
    assert audit(long(matrix), level="ordinal").tables["variance"]["level"][0] == "ordinal"


@pytest.mark.parametrize(
    ("shares", "skills", "each", "hard", "gain"),
    [
        ([0.955, 0.045], [0.7] * 3, 3, 0, 0.02),
        ([0.93, 0.07], [0.9] * 10, 9, 0.2, -0.01),
        ([1 / 3] * 3, [0.7] * 1100, 3, 0, -0.015),
        ([0.5, 0.5], [0.4] * 3, 3, 0, -0.01),
        ([1 / 3] * 3, np.linspace(0, 0.95, 10), 5, 0, 0.04),
        ([0.5, 0.5], [0.8] * 4 + [0] * 6, 5, 0, 0.08),
    ],
    ids=["rare", "rare and hard", "few labels each", "all weak", "unequal", "most guess"],
)
def test_the_label_matches_or_beats_the_majority_and_is_calibrated(
    shares, skills, each, hard, gain
):
    rng = np.random.default_rng(1)
    truth = rng.choice(len(shares), 1500, p=shares)
    who = rng.random((len(truth), len(skills))).argsort(axis=1)[:, :each]
    right = np.array(skills)[who] * np.where(rng.random((len(truth), 1)) < hard, 0.2, 1)
    data = Annotations(
        long(noisy(truth, each, right, rng, len(shares))).assign(annotator=who.ravel())
    )
    label, confidence = consensus(Coded.of(data))
    majority = data.majority().labels["label"].astype(int)
    assert (label == truth).mean() >= (majority == truth).mean() + gain
    for half in np.array_split(confidence.argsort(), 2):
        assert confidence[half].mean() == pytest.approx((label == truth)[half].mean(), abs=0.07)


def test_items_with_one_label_are_as_sure_as_the_overlap_shows_people_to_be():
    rng = np.random.default_rng(0)
    matrix = noisy(rng.integers(2, size=3000), 3, 0.6, rng, 2).astype(float)
    matrix[300:, 1:] = np.nan
    assert consensus(Coded.of(Annotations(long(matrix))))[1][300:].mean() == pytest.approx(
        0.8, abs=0.05
    )
    assert audit(long(matrix[300:320])).tables["items"]["confidence"].isna().all()


def test_an_even_split_between_two_camps_gets_a_low_confidence():
    items = audit(load_demo(annotators=10)).tables["items"]
    assert items["confidence"][items["tie"]].max() < 0.75
    assert items["confidence"][items["majority_share"] == 1].min() > 0.95


def test_ties_follow_neither_the_labels_names_nor_the_rows_order():
    matrix = np.tile([[0, 0], [1, 1], [0, 1], [1, 0]], (50, 1))
    rows, columns = long(np.array(["a", "b"])[matrix]), ["label", "dawid_skene", "mace"]
    first = audit(rows).tables["items"].set_index("item")[columns]
    second = audit(rows.replace({"a": "z"})[::-1]).tables["items"].set_index("item")[columns]
    assert second.loc[first.index].replace({"z": "a"}).equals(first)
    assert (first == "a").mean().between(0.4, 0.6).all()


def test_sets_are_decided_tag_by_tag():
    rng, tags = np.random.default_rng(0), np.array([f"t{n:02}" for n in range(14)])
    truth = rng.random((150, len(tags))) < 0.3
    given = truth[:, None] ^ (rng.random((150, 5, len(tags))) < 0.08)
    rows = long([[as_set(tags[one]) for one in item] for item in given])
    items = audit(rows, level="set").tables["items"]
    right = items["label"] == [as_set(tags[one]) for one in truth]
    assert right.mean() > 0.85
    assert items["confidence"].mean() == pytest.approx(right.mean(), abs=0.06)


def test_no_item_is_left_bare_unless_people_do_that():
    matrix = [list("aaa"), list("bbb"), list("ccc"), ["a,b"] * 3] * 10 + [list("abc")]
    last = audit(long(matrix), level="set").tables["items"].iloc[-1]
    assert last["label"] in "abc"
    assert 0.1 < last["confidence"] < 0.6


def test_a_tie_is_shown_with_the_soft_label():
    items = audit(long([list("xxyy"), list("yyyx")])).tables["items"]
    shown = items[["majority", "tie", "share(x)"]].to_numpy().tolist()
    assert shown == [["x | y", True, 0.5], ["y", False, 0.25]]


def test_the_icc_is_that_of_shrout_and_fleiss():
    """Their 1979 example: ICC(2,1) is .29, and four judges give .62."""
    matrix = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    icc = audit(long(matrix), level="interval").tables["enough"]["icc"][0]
    assert (icc, 4 * icc / (1 + 3 * icc)) == pytest.approx((0.29, 0.62), abs=0.005)


def test_planted_shares_of_variance_are_found_in_a_sparse_design():
    rng, team = np.random.default_rng(0), np.arange(400) % 2
    leaning = rng.normal(size=400) + 2 * team
    matrix = rng.normal(0, 3**0.5, (800, 1)) + leaning + rng.normal(0, 5**0.5, (800, 400))
    matrix[rng.random(matrix.shape) > 0.04] = np.nan
    data = Annotations(long(matrix.round(1), team=team, coin=rng.integers(2, size=400)))
    shares = variance_shares(data, level="interval", attributes=data.attributes())
    wanted = {"item": 0.3, "annotator": 0.2, "rest": 0.5, "team": 0.1, "coin": 0}
    assert shares.to_dict() == pytest.approx(wanted, abs=0.04)


def test_popquorn_with_a_planted_spammer(real_data):
    data = load_popquorn()
    spam = data.where(annotator="0").labels.assign(annotator="spammer", label="1")
    people = audit(data.with_labels(pd.concat([data.labels, spam]))).tables["annotators"]
    assert people["annotator"].tolist().index("spammer") < 10
    summary = " ".join(audit(data).summary)
    for found in ("160 of 1,500", "item 29%, annotator 19%, rest 52%", "About 10 per", "is 0.286"):
        assert found in summary


def test_a_scale_is_a_scale_throughout():
    rng, side = np.random.default_rng(0), np.arange(20) % 2
    matrix = (rng.normal(3, 1, (60, 1)) + side + rng.normal(0, 0.7, (60, 20))).round().clip(1, 5)
    tables = audit(long(matrix, group=side), level="ordinal").tables
    weighted = cohen_kappa_score(matrix[:, 0], matrix[:, 1], weights="quadratic")
    assert tables["pairs"]["estimate"][0] == pytest.approx(weighted)
    means = [matrix[:, side == one].mean() for one in (0, 1)]
    assert tables["means"]["estimate"].tolist() == pytest.approx(means)
    assert (tables["tests"]["df"].item(), tables["tests"]["p"].item() < 0.001) == (1, True)
    assert tables["contested"]["sd"][0] == pytest.approx(matrix.std(axis=1, ddof=1).max())


@pytest.mark.parametrize("level", ["interval", "ratio"])
def test_measurements_take_any_number_of_values(level):
    rng = np.random.default_rng(0)
    matrix = (rng.uniform(1, 50, (400, 1)) * rng.uniform(1, 2, (400, 3))).round(2)
    assert len(audit(long(matrix), level=level).tables["labels"]) > 1000
    wanted = krippendorff.alpha(matrix[:20].T, level_of_measurement=level)
    assert audit(long(matrix[:20]), level=level).alpha["label"] == pytest.approx(wanted)


def test_sets_get_nltks_masi_alpha_and_one_for_each_label():
    from nltk.metrics import AnnotationTask, masi_distance

    matrix = np.random.default_rng(0).choice(["a", "b", "b;a", "a;b;c", "c;b"], (30, 3))
    matrix[:20, 1] = matrix[:20, 0]
    result, rows = audit(long(matrix)), long(matrix).to_numpy()
    peer = AnnotationTask([(w, i, frozenset(own.split(";"))) for i, w, own in rows], masi_distance)
    assert (result.level, result.alpha["label"]) == ("masi", pytest.approx(peer.alpha(), abs=0.002))
    has_c = np.char.count(matrix.T, "c")
    assert result.tables["labels"]["alpha"][2] == pytest.approx(krippendorff.alpha(has_c))


def test_a_groups_rate_is_covered_from_five_people_up():
    rng, groups = np.random.default_rng(0), 400
    cell, item, who = np.indices((groups, 30, 5)).reshape(3, -1)
    position = rng.normal(size=(groups, 30))[cell, item] + rng.normal(size=(groups, 5))[cell, who]
    label = (position + rng.normal(size=len(cell)) > 0).astype(int)
    rows = {"item": item, "annotator": 5 * cell + who, "group": cell, "label": label}
    rates = label_rates(Annotations(pd.DataFrame(rows)), "group")
    assert 0.93 <= ((rates["low"] < 0.5) & (rates["high"] > 0.5)).mean() < 0.995


@pytest.mark.parametrize("differ", [False, True])
def test_four_alike_people_a_group_get_a_p(differ):
    rng, side = np.random.default_rng(0), np.arange(8) % 2
    first, more = rng.random(80) < 0.3, rng.random(80) < 0.5
    views = np.column_stack([first, first | more if differ else first])
    p = audit(long(views[:, side], group=side)).tables["tests"]["p"].item()
    assert p < 0.01 if differ else p > 0.5


def test_no_column_of_a_users_changes_a_test():
    names = ["person", "annotator (person)", "self", "estimate", "_count"]
    rng = np.random.default_rng(0)
    rows = long(rng.random((30, 12)) < rng.random(12), group=np.arange(12) % 2)
    plain = audit(rows).tables["tests"]
    with_them = rows.join([rows["item"].rename(name) for name in names])
    assert audit(with_them).tables["tests"].equals(plain)
    for name in names:
        renamed = read_annotations(rows.rename(columns={"group": name}), group=name)
        assert audit(renamed, group=name).tables["tests"]["p"].equals(plain["p"]), name


def test_pairs_with_few_items_are_blank_and_no_interval_has_zero_width():
    matrix = np.tile([[0.0], [1.0]], (6, 3))
    matrix[3:, 2] = np.nan
    result = audit(long(matrix))
    whole, *few = result.tables["pairs"].itertuples()
    assert whole.low < whole.estimate == 1
    assert [(np.isnan(one.estimate), one.note) for one in few] == [
        (True, "too few items in common")
    ] * 2


def test_the_page_names_its_input_links_its_tables_and_hides_no_group(tmp_path):
    rows = long(np.random.default_rng(0).integers(2, size=(12, 4)), group=["_other", "a"] * 2)
    rows.to_csv(tmp_path / "survey.csv", index=False)
    result = audit(tmp_path / "survey.csv")
    page = result.write(tmp_path).read_text()
    assert "<h1>Perspectives audit: survey.csv</h1>" in page
    for name in result.tables:
        assert all(
            one in page for one in (f'href="#{name}"', f'id="{name}"', f'href="audit-{name}.csv"')
        )
    legend = next(result.figures("rates")).legends[0]
    assert [text.get_text().strip() for text in legend.texts] == ["_other", "a"]
    plt.close("all")
