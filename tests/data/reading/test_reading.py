import json
import zipfile

import pandas as pd
import pytest

from perspectives_lib import InputError
from perspectives_lib.data import load_demo, read_annotations, with_split
from perspectives_lib.errors import LIMITS

CLEAN = """item,annotator,label,text
007,Zoë,1,"café, please"
007,bo,0,"café, please"
7,Zoë,0,no
7,bo,0,no
"""
LABELS = [("007", "Zoë", "1"), ("007", "bo", "0"), ("7", "Zoë", "0"), ("7", "bo", "0")]
FRAME = pd.DataFrame(LABELS, columns=["item", "annotator", "label"]).astype({"label": float})
SEMICOLONS = CLEAN.replace(",", ";").replace("é;", "é,")


@pytest.fixture
def read(tmp_path):
    def call(content, name="labels.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_annotations(path, **options)

    return call


def rows(data):
    return sorted(data.labels[["item", "annotator", "label"]].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";0;", ";0,0;"),
        SEMICOLONS.replace(";", "\t").replace('"', ""),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "Our labels,,,\nexported in May, by us\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("item,annotator,label", " Item ID ,ANNOTATOR,Label").replace("bo", " bo "),
        CLEAN.replace(",1,", ",1.0,").replace("bo,0", "bo,0.00"),
        CLEAN.replace("item,annotator", "task,worker"),
        CLEAN + CLEAN,
        'item,text,Zoë,bo\n007,"café, please",1,0\n7,no,0,0\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_result(content, read):
    data = read(content)
    assert rows(data) == LABELS
    assert data.texts == [("café, please",), ("no",)]
    assert data.classes == {"label": ("0", "1")}


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl", "json"])
def test_typed_formats(suffix, tmp_path):
    path = tmp_path / f"labels.{suffix}"
    if "json" in suffix:
        FRAME.to_json(path, orient="records", lines=suffix == "jsonl")
    else:
        (FRAME.to_excel if suffix == "xlsx" else FRAME.to_parquet)(path, index=False)
    assert rows(read_annotations(path)) == rows(read_annotations(FRAME)) == LABELS


def test_a_workbooks_label_that_looks_like_a_formula_is_kept(tmp_path):
    FRAME.assign(label="=1+1").to_excel(tmp_path / "a.xlsx", index=False)
    assert read_annotations(tmp_path / "a.xlsx").classes == {"label": ("=1+1",)}


def test_lewidi_ids_are_reused_across_splits(tmp_path):
    for split, labels in {"train": "0,1", "dev": "1,1"}.items():
        record = {"text": split, "annotators": "A,B", "annotations": labels, "split": split}
        record["other_info"] = {"annotators group": "g1,g2"}
        (tmp_path / f"{split}.json").write_text(json.dumps({"1": record}))
    data = read_annotations(sorted(tmp_path.iterdir()))
    assert data.items["split"].to_dict() == {"dev/1": "dev", "train/1": "train"}
    assert data.where(split="train").labels[
        ["annotator", "label", "group"]
    ].to_numpy().tolist() == [
        ["A", "0", "g1"],
        ["B", "1", "g2"],
    ]


def test_lewidi_by_annotator_with_a_text_in_parts(read):
    record = {"text": {"post": "", "reply": "b"}, "annotations": {"A": 1, "B": "0"}, "split": "dev"}
    data = read(json.dumps({"1": record}), "a.json")
    assert (rows(data), data.texts) == ([("dev/1", "A", "1"), ("dev/1", "B", "0")], [("", "b")])


def wide(*cells):
    return "item,rater1,rater2\n" + "".join(f"{at},{pair}\n" for at, pair in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["yes,NA", "None,yes"], ("None", "yes")),
        (["yes,NaN", "no,#N/A", "no,"], ("no", "yes")),
        (["1,NA", "2,", "n/a,.", "-,1"], ("1", "2")),
        (["+,-", "-,-"], ("+", "-")),
        (["1,9", "5,8"], ("1", "5", "8", "9")),
        (["-1,0", "1,1"], ("-1", "0", "1")),
    ],
)
def test_what_programs_write_for_nothing_is_no_label(cells, classes, read):
    assert read(wide(*cells)).classes == {"label": classes}


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["yes,NA", "no,"], "NA"),
        (["EU,NA", "AS,EU"], "NA"),
        (["yes,N/A", "no,no"], "N/A"),
        (["1,-99", "5,4"], "-99"),
        (["0.5,-99", "100,40"], "-99"),
        (["1,999", "5,4"], "999"),
        (["1,-1", "5,4"], "-1"),
    ],
)
def test_a_value_that_may_be_a_label_or_none_is_asked_about(cells, value, read):
    with pytest.raises(InputError, match=f"line 2: .*--missing {value}"):
        read(wide(*cells))
    assert value not in read(wide(*cells), missing=value).classes["label"]
    assert value in read(wide(*cells), exact_labels=True).classes["label"]


def test_spellings_are_merged_aloud_and_numbers_sort_by_size(read):
    data = read("item,annotator,x,y\n1,a,Yes,10\n1,b,yes ,9\n2,a,yes,-1\n", label=["x", "y"])
    assert data.classes == {"x": ("yes",), "y": ("-1", "9", "10")}
    assert data.notes == ["In the task 'x', 'yes', 'Yes' are all read as 'yes'."]


def test_an_accent_is_spelled_in_one_way(read):
    assert read("item,annotator,label\n1,a,cafe\u0301\n").classes == {"label": ("café",)}


def test_a_task_column_beside_an_item_column_holds_tasks(read):
    data = read("item,task,worker,label\n1,tone,a,calm\n1,fact,a,true\n")
    assert data.classes == {"fact": ("true",), "tone": ("calm",)}


@pytest.mark.parametrize(("policy", "kept"), [("first", ["x"]), ("last", ["y"]), ("drop", [])])
def test_repeats_are_counted_and_conflicts_follow_the_policy(policy, kept, read):
    data = read("item,annotator,label\n1,a,x\n1,a,y\n2,a,z\n2,a,z\n", on_conflict=policy)
    assert data.labels["label"].tolist() == [*kept, "z"]
    assert [note[:16] for note in data.notes] == ["Dropped 1 exact ", "In 1 conflicts, "]


def test_the_same_item_under_two_conditions_is_no_conflict(read):
    data = read("item,annotator,label,rules\n1,a,x,old\n1,a,y,new\n", condition="rules")
    assert (data.annotators, set(data.labels["person"])) == (["a (new)", "a (old)"], {"a"})


def test_attributes_come_from_their_own_table(read, tmp_path):
    (tmp_path / "people.csv").write_text("id;age\nZOË;young\nsomeone;old\n", encoding="utf-8")
    data = read(CLEAN, attributes=tmp_path / "people.csv")
    assert data.labels["age"].fillna("?").tolist() == ["young", "?", "young", "?"]
    assert "no row for the annotators 'bo'" in data.notes[0]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1251", ["да", "нет", "не уверен"]), ("cp1252", ["très bien", "mäßig", "não"])],
)
def test_a_windows_code_page_is_recognised_and_named(encoding, words, tmp_path):
    lines = [f"{item};{who};{words[item % 3]}" for item in range(12) for who in "ab"]
    (tmp_path / "x.csv").write_text("\n".join(["item;annotator;label", *lines]), encoding)
    data = read_annotations(tmp_path / "x.csv")
    assert set(data.labels["label"]) == set(words)
    assert "is not UTF-8, and is read as" in data.notes[0]


def test_an_unquoted_tsv_keeps_rows_after_an_opening_quote(read):
    data = read('item\tannotator\tlabel\ttext\n1\ta\tx\t"so\n2\ta\ty\tit goes"\n', "a.tsv")
    assert data.texts == [('"so',), ('it goes"',)]


@pytest.mark.parametrize(("policy", "count"), [("merge", 2), ("keep", 3)])
def test_ids_that_differ_in_case_follow_the_policy(policy, count, read):
    assert len(read(CLEAN.replace("\n7,bo", "\n7,Bo"), similar_ids=policy).annotators) == count


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("item,annotator,label\n", "a header and no rows"),
        ("item,who,verdict\n1,a,x\n1,b,y\n", "Pass --annotator with one of 'item', 'who'"),
        ("item,annotator,verdict\n1,a,x\n", "Pass --label"),
        ("item,worker,rater,label\n1,a,b,x\n", "could each be the annotator. Pass --annotator"),
        ("id,annotator,label\n1,a,x\n2,b,x\n", "may number rows.*--item"),
        ("item,annotator,label,label\n1,a,x,y\n", "could each be the label"),
        (CLEAN + "8,,1,x\n", "line 6 has a label and no annotator"),
        (CLEAN + "8,bo,1,x,y\n", "line 6: 5 cells under a header of 4"),
        (CLEAN + '8,bo,1,"x\n9,bo,1,y\n', "line 6: a quote"),
        (CLEAN + "7,bo,1,no\n", "line 5 and .*line 6: annotator 'bo'.*--on-conflict"),
        (CLEAN + "7,cy,1,other\n", "line 4 and .*line 6: item '7' has two texts"),
        (CLEAN + "8,BO,1,x\n", "differ only in case.*--similar-ids"),
        (b"PK\3\4\0\0\0", "not a text file"),
    ],
)
def test_a_doubtful_file_gets_its_cause(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.json", "a.jsonl"])
def test_a_file_that_is_not_what_its_suffix_says(name, read):
    with pytest.raises(InputError, match=f"{name}.* not (a whole|valid)"):
        read(CLEAN, name)


@pytest.mark.parametrize("depth", [30, 100_000])
def test_deep_nesting_is_refused(depth, read):
    with pytest.raises(InputError, match="more than 20 levels of nesting"):
        read('{"a":' * depth + "1" + "}" * depth, "a.jsonl")


@pytest.mark.parametrize("what", ["bytes", "cells", "columns", "different labels"])
def test_each_limit_is_named(what, read, monkeypatch):
    monkeypatch.setitem(LIMITS, what, 1)
    with pytest.raises(InputError, match=f"more than 1 {what}"):
        read(CLEAN)


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 20_000)
    with pytest.raises(InputError, match="more than 10,000 bytes"):
        read_annotations(tmp_path / "a.xlsx")


def test_a_made_split_is_seeded_ignores_row_order_and_keeps_equal_texts_together():
    demo = load_demo()
    frame = demo.labels.join(demo.items["text"], on="item")
    first, again = (
        with_split(read_annotations(f)).items.sort_index() for f in (frame, frame[::-1])
    )
    assert first.equals(again)
    assert not first.equals(with_split(read_annotations(frame), seed=1).items.sort_index())
    assert first.groupby("text")["split"].nunique().max() == 1
    shares = first.drop_duplicates("text")["split"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"train": 0.7, "dev": 0.15, "test": 0.15}, abs=0.01)
