import pandas as pd
import pytest
from helpers import table

from perspectives_lib import Annotations, InputError
from perspectives_lib.models import predict_baseline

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


def test_majority_ties_go_to_the_lowest_class():
    assert table(VOTES, classes=CLASSES).majority().labels["label"].tolist() == [
        "low",
        "high",
        "low",
    ]


def test_baseline_is_each_annotators_most_frequent_training_label():
    predicted = predict_baseline(table(VOTES, classes=CLASSES)).set_index("annotator")["label"]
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
