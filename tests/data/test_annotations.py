import numpy as np
import pandas as pd
import pytest
from helpers import table
from planted import ratings

from perspectives_lib import Annotations, InputError
from perspectives_lib.data.levels import distances, membership
from perspectives_lib.training.predictions import baselines

VOTES = """
item annotator label text split
1    a         low   one  train
1    b         high  one  train
2    a         high  two  train
2    b         high  two  train
2    c         low   two  train
3    a         low   end  test
3    b         low   end  test
3    d         low   end  test
"""
CLASSES = {"label": ["low", "high"]}


def test_texts_and_splits_move_to_the_items():
    data = table(VOTES)
    assert data.items.to_dict("index")["3"] == {"text": "end", "split": "test"}
    assert data.annotators == ["a", "b", "c", "d"]
    assert len(data.where(split="train", annotator="a").labels) == 2


def test_the_papers_rule_gives_a_tie_to_the_lowest_class():
    assert table(VOTES, classes=CLASSES).majority("lowest").labels["label"].tolist() == [
        "low",
        "high",
        "low",
    ]


def test_baseline_is_each_annotators_most_frequent_training_label():
    data = table(VOTES, classes=CLASSES)
    rows = baselines(data, dict.fromkeys(data.classes, "nominal"))["Baseline"]
    predicted = rows[rows["split"] == "test"].set_index("annotator")["label"]
    assert predicted.to_dict() == {"a": "low", "b": "high", "d": "high"}


@pytest.mark.parametrize(
    "change", [("3    d         low", "3 d high"), ("two", "2"), ("test", "dev")]
)
def test_checksum_follows_labels_texts_and_splits(change):
    assert table(VOTES).checksum != table(VOTES.replace(*change)).checksum


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item annotator label\n1 a x\n1 a y", "more than one row for item '1', annotator 'a'"),
        ("item worker label\n1 a x", "need a column 'annotator'; they have: item, worker, label"),
        ("item annotator label split\n1 a x val", "must be one of train, dev, test; got 'val'"),
        ("item annotator label text\n1 a x one\n1 b x two", "items have more than one row"),
        ("item annotator label", "have no rows"),
    ],
)
def test_bad_tables_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_an_empty_label_is_not_a_class():
    with pytest.raises(InputError, match="no label in row 1"):
        Annotations(pd.DataFrame({"item": [1, 2], "annotator": "a", "label": ["x", None]}))


def test_a_label_outside_the_classes_is_refused():
    with pytest.raises(InputError, match="must be one of low; got 'high'"):
        table(VOTES, classes={"label": ["low"]})


def test_numbers_are_ordered_by_size():
    data = table("item annotator label \n 1 a 10 \n 1 b 2 \n 2 a -1 \n 2 b -3")
    assert data.classes == {"label": ("-3", "-1", "2", "10")}


def from_matrix(matrix):
    rows = pd.DataFrame(matrix).stack().rename_axis(["item", "annotator"])
    return Annotations(rows.rename("label").reset_index())


def test_a_tie_depends_neither_on_the_labels_names_nor_on_the_rows_order():
    toxic = np.random.default_rng(0).random((600, 2)) < 0.5
    first = from_matrix(np.where(toxic, "toxic", "clean"))
    renamed = from_matrix(np.where(toxic, "abusive", "ok"))
    renamed = renamed.replace(labels=renamed.labels[::-1])
    won = (first.majority().labels["label"] == "toxic").to_numpy()
    assert (won == (renamed.majority().labels["label"] == "abusive")).all()
    tied = toxic.sum(axis=1) == 1
    assert won[tied].mean() == pytest.approx(0.5, abs=0.08)
    assert (won[~tied] == toxic[~tied, 0]).all()


@pytest.mark.parametrize("classes", [3, 5, 7])
def test_numbers_are_ratings_only_if_they_behave_so(classes):
    rng = np.random.default_rng(0)
    noisy = rng.uniform(1, classes, (300, 1)) + rng.normal(0, 0.6, (300, 4))
    rated = from_matrix(noisy.round().clip(1, classes).astype(int))
    truth, guesses = rng.integers(classes, size=(300, 1)), rng.integers(classes, size=(300, 4))
    codes = from_matrix(np.where(rng.random((300, 4)) < 0.7, truth, guesses))
    assert (rated.levels, codes.levels) == ({"label": "ordinal"}, {"label": "nominal"})
    assert "read as ordinal ratings, from 1 to" in rated.level_notes()[0]
    assert "read as nominal codes" in codes.level_notes()[0]
    assert rated.where(item="0").levels == rated.levels
    assert rated.at_level("nominal").levels == codes.levels
    assert codes.at_level("ordinal").levels == rated.levels


def test_ratings_are_known_although_some_people_are_far_stricter():
    assert ratings([-3, -3, 3, 3], items=240).levels == {"label": "ordinal"}


def test_words_need_an_order_to_be_ratings():
    words = "item annotator label \n 1 a low \n 1 b high \n 2 a medium"
    with pytest.raises(InputError, match="List them with --classes"):
        table(words).at_level("ordinal")
    ordered = table(words, classes={"label": ["low", "medium", "high"]})
    assert "low < medium < high" in ordered.at_level("interval").level_notes()[0]


def test_the_interval_level_uses_the_values():
    assert distances(["0.5", "1", "10"], "interval")[0] == pytest.approx([0, 0.5 / 9.5, 1])
    assert distances(["0.5", "1", "10"], "ordinal")[0] == pytest.approx([0, 1 / 3, 2 / 3])


def test_any_set_has_a_row_among_given_tags():
    chosen = membership(["b,c", "(none)", "b,c"], ["a", "b"])
    assert chosen.to_numpy().tolist() == [[0, 1], [0, 0], [0, 1]]


def test_a_private_attribute_keeps_only_values_that_five_people_share():
    people = pd.DataFrame({"annotator": range(7), "town": list("aaaaabb"), "ip": list("tuvwxyz")})
    rows = people.merge(pd.DataFrame({"item": [1, 2], "label": "x"}), "cross")
    found = Annotations(rows, private=["town", "ip"]).where(label="x").attributes()
    assert found.fillna("").to_dict("list") == {"town": [*"aaaaa", "", ""]}
    assert Annotations(rows).attributes().notna().sum().tolist() == [7, 7]
