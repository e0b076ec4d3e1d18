"""Files as people keep them: each gives the long table's labels, or a message with its flag."""

import json
import logging
import warnings

import exports
import pandas as pd
import pyarrow as pa
import pytest
from exports import BY_ITEM, JUDGED, PEOPLE, TEXTS, TONES, as_csv, as_json
from pyarrow import parquet

from perspectives_lib import InputError
from perspectives_lib.data import read_annotations
from perspectives_lib.data.reading import read_texts
from perspectives_lib.errors import LIMITS
from perspectives_lib.files import atomic

TRUTH = sorted(JUDGED[["text", "who", "tone"]].itertuples(index=False, name=None))
VOTES = sorted((text, tone) for text, _, tone in TRUTH)
LONG = pd.DataFrame(TRUTH, columns=["text", "annotator", "label"])


def cells(data, *columns):
    return sorted(data.to_frame()[list(columns)].itertuples(index=False, name=None))


def judgments(data):
    return cells(data, data.text[0], "annotator", "label")


def written(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def a_file_each(folder, columns, name="{}.csv"):
    for who, rows in JUDGED.groupby("who"):
        (path := folder / name.format(who)).parent.mkdir(exist_ok=True)
        as_csv(path, columns(rows))
    return folder


def sheet(rows):
    return {"id": rows["at"], "Text": rows["text"], "Label": rows["tone"]}


def own_label_studio(rows):
    ids = {"id": rows.index, "annotator": 1, "annotation_id": rows.index, "lead_time": 2}
    return ids | {"text": rows["text"], "tone": rows["tone"]}


def prodigy_unnamed(rows):
    started = [f"2024-01-0{at + 1}_09-00-00" for at in rows["at"]]
    task = {"text": rows["text"], "_input_hash": rows["at"], "_annotator_id": started}
    return task | {"accept": [[tone] for tone in rows["tone"]], "answer": "accept"}


@pytest.mark.parametrize("name", ["{}.csv", "{}/labels.csv"])
@pytest.mark.parametrize("columns", [sheet, own_label_studio, prodigy_unnamed])
def test_the_file_is_the_annotator(columns, name, tmp_path):
    assert judgments(read_annotations(a_file_each(tmp_path, columns, name))) == TRUTH


@pytest.mark.parametrize("names", [("train", "test"), ("ann", "gold")])
def test_files_that_are_not_named_for_people_are_asked_about(names, tmp_path):
    for name in names:
        as_csv(tmp_path / f"{name}.csv", {"text": TEXTS, "label": "sad"})
    with pytest.raises(InputError, match="--file-is-annotator"):
        read_annotations(tmp_path)


def test_files_that_share_no_label_are_not_annotators(tmp_path):
    for question, label in {"tone": "sad", "clarity": "clear"}.items():
        as_csv(tmp_path / f"{question}.csv", {"text": TEXTS, "label": label})
    with pytest.raises(InputError, match="--file-is-annotator"):
        read_annotations(tmp_path)


def test_conflicts_between_files_name_the_flag(tmp_path):
    a_file_each(tmp_path, lambda rows: sheet(rows) | {"annotator": "me"})
    with pytest.raises(InputError, match="--file-is-annotator"):
        read_annotations(tmp_path)
    assert judgments(read_annotations(tmp_path, file_is_annotator=True)) == TRUTH


def nested(who, what):
    return [
        {"text": rows[0].text, "label": "gold"}
        | {"said": [{"id": r.Index, who: r.who, what: r.tone} for r in rows if not r.bad]}
        for rows in BY_ITEM
    ]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "parquet"])
def test_nested_labels_in_every_format(suffix, tmp_path):
    records, path = nested("worker_id", "response"), tmp_path / f"labels.{suffix}"
    if "json" in suffix:
        written(path, "\n".join(map(json.dumps, records)))
    else:
        getattr(pd.DataFrame(records), f"to_{suffix}")(path, index=False)
    assert judgments(read_annotations(path)) == TRUTH


def test_nested_keys_can_be_named_and_may_lie_deeper(tmp_path):
    file = as_json(tmp_path / "a.json", nested("user", "tone"))
    with pytest.raises(InputError, match="--label"):
        read_annotations(file)
    file = as_json(tmp_path / "a.json", nested("by", "tone"))
    assert judgments(read_annotations(file, annotator="by", label="tone")) == TRUTH
    file = as_json(tmp_path / "a.json", [{"parts": nested("user", "label")}])
    assert judgments(read_annotations(file, text="parts.text")) == TRUTH


def test_labels_by_annotator_are_never_read_transposed(tmp_path):
    many = {who: {f"s{at}": at % 3 for at in range(20)} for who in PEOPLE}
    assert read_annotations(written(tmp_path / "a.json", many)).annotators == PEOPLE
    by_item = {f"s{at}": dict.fromkeys(["rater1", "rater2"], "abc"[at % 3]) for at in range(20)}
    assert len(read_annotations(written(tmp_path / "a.json", by_item)).annotators) == 2
    for unclear in (pd.DataFrame(many).T, pd.DataFrame(many).set_axis(["q1", "q2", "q3"], axis=1)):
        with pytest.raises(InputError, match="--annotator inner"):
            read_annotations(written(tmp_path / "a.json", unclear.to_json()))
    table = pd.DataFrame(TONES, PEOPLE)
    for key, orient in {"outer": "index", "inner": "columns"}.items():
        file = written(tmp_path / "a.json", table.to_json(orient=orient))
        with pytest.raises(InputError, match=f"--annotator {key}"):
            read_annotations(file)
        assert cells(read_annotations(file, annotator=key), "item", "annotator", "label") == TRUTH


@pytest.mark.parametrize("spell", [", ".join, ";".join, str, lambda v: f"[{', '.join(v)}]"])
def test_votes_in_a_cell(spell):
    rows = pd.DataFrame({"text": TEXTS, "said": map(spell, TONES.values())})
    data = read_annotations(rows, label="said")
    assert data.anonymous and cells(data, "text", "label") == VOTES


def test_rows_are_anonymous_only_where_nothing_could_say_who():
    rows = LONG.drop(columns="annotator")
    for options in ({"item": "text", "label": "label"}, {"anonymous": True}):
        data = read_annotations(rows, text="text", **options)
        assert data.anonymous and cells(data, "text", "label") == VOTES
    with pytest.raises(InputError, match="--anonymous"):
        read_annotations(rows)
    with pytest.raises(InputError, match="--annotator"):
        read_annotations(rows.assign(turker=LONG["annotator"]), item="text", label="label")


def test_a_shared_title_names_every_such_column():
    rows = pd.DataFrame(TONES).set_axis(["Its tone, to you?"] * 4, axis=1)
    with pytest.raises(InputError, match="--item-columns"):
        read_annotations(rows)
    data = read_annotations(rows, item_columns="Its tone, to you?")
    assert (len(data.items), len(data.annotators)) == (4, 3)
    data = read_annotations(rows, wide="Its tone, to you?")
    assert (len(data.items), len(data.annotators)) == (3, 4)


@pytest.mark.parametrize(("title", "count"), [("ratings.{}", 40), ("Q{}", 3), ("{}_tone", 3)])
def test_columns_that_may_be_items_are_no_annotators(title, count):
    rows = pd.DataFrame({title.format(at): list("abcab") for at in range(count)})
    with pytest.raises(InputError, match="--item-columns"):
        read_annotations(rows)


@pytest.mark.parametrize("flag", [{"wide": "a..b"}, {"item_columns": "a..b"}, {"label": "a"}])
def test_a_row_of_totals_is_refused(flag):
    rows = pd.DataFrame({"id": ["x", "x", "Total"], "a": [1, 2, 3], "b": [2, 2, 4]})
    with pytest.raises(InputError, match="row 3 is a total"):
        read_annotations(rows, **flag)


@pytest.mark.parametrize("title", ["genre", "comment"])
def test_unused_columns_may_share_a_title(title):
    twins = pd.DataFrame("news", LONG.index, [title, title])
    data = read_annotations(pd.concat([LONG.rename(columns={"text": "item"}), twins], axis=1))
    assert cells(data, "item", "annotator", "label") == TRUTH


def test_a_title_above_a_table_without_a_header_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 1 seems to be a title"):
        read_annotations(written(tmp_path / "a.csv", "Ours\nx,y\ny,y\n"), no_header=True)


def test_a_column_added_to_inceptions_table_is_no_annotator(tmp_path):
    rows = pd.read_csv(exports.inception(tmp_path)).assign(remark="checked")
    with pytest.raises(InputError, match="--wide"):
        read_annotations(rows)


def test_each_persons_file_may_title_the_text_in_its_own_way(tmp_path):
    file = a_file_each(tmp_path, sheet) / "bo.csv"
    written(file, file.read_text().replace("Text,Label", "sentence,label"))
    assert judgments(read_annotations(tmp_path)) == TRUTH


def test_a_title_row_is_no_column_of_votes(tmp_path):
    file = written(tmp_path / "a.csv", "Labels\nitem,ann,bo\n1,x,y\n2,y,y\n3,x,x\n")
    assert read_annotations(file).annotators == ["ann", "bo"]


def test_an_unquoted_tsv_may_have_short_rows_and_a_quoted_one_line_breaks(tmp_path):
    header = "text\tannotator\tlabel\tremark\n"
    file = written(tmp_path / "a.tsv", header + '"So\tann\tx\nit" goes\tann\ty\n')
    assert read_annotations(file).texts == [('"So',), ('it" goes',)]
    file = written(tmp_path / "a.tsv", header + '"So\nit ""goes"""\tann\ty\tfine\n')
    assert read_annotations(file).texts == [('So\nit "goes"',)]


@pytest.mark.parametrize(
    "texts", [["good", "bad, very", "text, or so"], ["a, b", "c, d"], ['"No," he said; twice', "x"]]
)
def test_one_column_of_texts_needs_no_quotes(texts, tmp_path):
    file = written(tmp_path / "new.csv", "\n".join(["text", *texts]))
    assert read_texts(file)["text"].tolist() == texts


@pytest.mark.parametrize("labels", [{"annotations": {"B": "1", "A": "0"}}, {"annotations": ""}, {}])
def test_a_lewidi_test_file_has_one_row_for_each_item_and_annotator(labels, tmp_path):
    record = {"annotation task": "x", "text": "Hi", "annotators": "B,B,A", "split": "test"}
    rows = read_texts(written(tmp_path / "a.json", dict.fromkeys("21", record | labels)))
    assert rows["item"].tolist() == ["test/2", "test/2", "test/1", "test/1"]
    assert rows["annotator"].tolist() == ["B", "A", "B", "A"]


@pytest.mark.parametrize("name", ["{kind}_{at}", "{at}_{kind}", "s{at}_{kind}"])
def test_an_mturk_number_may_stand_anywhere(name, tmp_path):
    columns = {"HITId": "h", "WorkerId": PEOPLE}
    for at, text in enumerate(TEXTS):
        columns["Input." + name.format(kind="text", at=at)] = text
        columns["Answer." + name.format(kind="tone", at=at)] = TONES[text]
    with pytest.raises(InputError, match="--numbered"):
        read_annotations(file := as_csv(tmp_path / "batch.csv", columns))
    assert judgments(read_annotations(file, numbered="items")) == TRUTH


@pytest.mark.parametrize("stock", ["{}", "none"])
def test_free_text_is_no_question_whatever_most_people_write(stock, tmp_path):
    rows = pd.read_csv(file := exports.mturk(tmp_path))
    typed = ["The page was very slow", "I liked this task a lot"]
    rows.assign(**{"Answer.other": typed + [stock] * (len(rows) - 2)}).to_csv(file, index=False)
    assert list(read_annotations(file).classes) == ["tone"]


def test_many_boxes_raise_no_warning():
    ticks = {
        f"Answer.q{at}.{side}": [side == "a", side == "b"] for at in range(110) for side in "ab"
    }
    with warnings.catch_warnings(action="error"):
        data = read_annotations(pd.DataFrame({"HITId": 1, "WorkerId": [1, 2]} | ticks), label="q0")
    assert data.labels["label"].tolist() == ["a", "b"]


def test_a_participants_code_is_no_item(tmp_path):
    rows = pd.read_csv(file := exports.qualtrics(tmp_path))
    rows.assign(Q2=["Your code?", '{"ImportId":"QID2"}', "sad", 2, 3, 4]).to_csv(file, index=False)
    with pytest.raises(InputError, match="--item-columns"):
        read_annotations(file)


def test_an_uploaded_column_is_no_label(tmp_path):
    pd.read_csv(file := exports.label_studio_csv(tmp_path)).drop(columns="tone").to_csv(file)
    with pytest.raises(InputError, match="--label"):
        read_annotations(pd.read_csv(file, index_col=0))


def test_label_studios_item_index_is_an_item_and_a_flat_export_lacks_it(tmp_path):
    def annotation(at):
        answers = enumerate(tones[at] for tones in TONES.values())
        result = [
            {"from_name": "q", "item_index": i, "value": {"choices": [a]}} for i, a in answers
        ]
        return {"completed_by": at, "result": result}

    task = {"id": 1, "data": {"texts": TEXTS}, "annotations": list(map(annotation, range(3)))}
    data = read_annotations(as_json(tmp_path / "full.json", [task]))
    assert data.where(item="1/2").labels["label"].tolist() == TONES[TEXTS[2]]
    assert data.texts == [(text,) for text in TEXTS]
    ids = {"id": 1, "annotator": [1, 2], "annotation_id": [1, 2], "lead_time": 1}
    for answers in ([["a", "b", "a"], ["a", "a", "b"]], [[{"rating": 1}, {"rating": 4}], []]):
        with pytest.raises(InputError, match="full JSON"):
            read_annotations(pd.DataFrame(ids | {"q": answers}))


def test_an_export_keeps_no_email_address_unless_asked(tmp_path):
    rows = pd.read_csv(exports.label_studio_csv(tmp_path))
    rows["annotator"] += "@example.org"
    for source, column in [(exports.label_studio(tmp_path), "email"), (rows, "annotator")]:
        data = read_annotations(source)
        assert len(data.annotators) == 3 and "@" not in data.to_frame().to_csv() + str(data.notes)
        assert "ann@example.org" in read_annotations(source, annotator=column).annotators


def test_an_unnamed_attribute_shows_only_values_that_five_people_share():
    people = pd.DataFrame({"annotator": range(7), "age": ["young"] * 5 + ["old"] * 2})
    people = people.assign(ip=[f"192.0.2.{at}" for at in range(7)], group=list("aaaaaab"))
    rows = people.merge(pd.DataFrame({"item": [1, 2], "label": ["x", "y"]}), "cross")
    shown = read_annotations(rows).attributes()
    assert list(shown) == ["age", "group"] and set(shown["group"]) == {"a", "b"}
    assert shown["age"].dropna().tolist() == ["young"] * 5
    assert read_annotations(rows, group="age").attributes()["age"].notna().all()


def test_one_line_says_what_was_read(caplog):
    with caplog.at_level(logging.INFO):
        read_annotations(LONG)
    assert caplog.messages[-1] == (
        "Read 4 items ('text'), 3 annotators ('annotator') and 12 labels ('label')."
    )


def test_sets_are_limited_by_their_tags(monkeypatch):
    monkeypatch.setitem(LIMITS, "different labels", 3)
    sets = ["a", "b", "c", "a;b", "a;c", "b;c"]
    assert len(read_annotations(LONG.assign(label=sets * 2)).classes["label"]) == 6


@pytest.mark.parametrize("kind", ["parquet", "delta", "lists", "xlsx", "json"])
def test_a_text_that_is_stored_once_counts_for_every_cell(kind, tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 200_000)
    text, people = "x" * 10_000, [f"a{at}" for at in range(100)]
    path = tmp_path / f"a.{kind if kind in ('xlsx', 'json') else 'parquet'}"
    if kind == "json":
        written(path, [{"text": text, "annotations": dict.fromkeys(people, "y")}])
    elif kind == "xlsx":
        pd.DataFrame({"annotator": people, "text": text}).to_excel(path)
    else:
        table = pa.table({"text": [[text] * 100] if kind == "lists" else [text] * 100})
        delta = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
        parquet.write_table(table, path, **(delta if kind == "delta" else {}))
        monkeypatch.delattr(pd, "read_parquet")
    with pytest.raises(InputError, match="more than 200,000 bytes"):
        read_annotations(path)


def test_a_file_that_was_read_is_not_written_over(run, tmp_path):
    LONG.to_csv(file := tmp_path / "audit-labels.csv", index=False)
    before = file.read_bytes()
    stopped = run("audit", file, "--out", tmp_path / "." / ".." / tmp_path.name)
    assert (stopped.code, file.read_bytes()) == (2, before)
    with pytest.raises(InputError, match="is an input"), atomic(file):
        pass


def test_a_report_in_the_folder_of_labels_is_not_read_as_labels(tmp_path):
    a_file_each(tmp_path, sheet)
    (tmp_path / "audit.html").touch()
    as_csv(tmp_path / "audit-items.csv", {"id": range(4), "Text": TEXTS, "label": "sad"})
    assert judgments(read_annotations(tmp_path)) == TRUTH
