"""Annotation tools' exports, and tables in shapes other than long and wide."""

import json

import exports
import numpy as np
import pandas as pd
import pytest
from exports import JUDGED, PEOPLE, TEXTS, TONES, as_csv, as_json

from perspectives_lib import InputError
from perspectives_lib.data import read_annotations
from perspectives_lib.methods import audit, compare

CASES = [(tool, write) for tool, writers in exports.WRITERS.items() for write in writers]
LONG = JUDGED[["text", "who", "tone"]].set_axis(["text", "annotator", "label"], axis=1)
ALPHA = audit(LONG).alpha["label"]


def judgments(data):
    text = data.text[0] if data.text[0] in data.items else "item"
    rows = data.to_frame()[[text, "annotator", "label"]].to_numpy()
    return sorted((text, who.removeprefix("R_"), label) for text, who, label in rows)


@pytest.mark.parametrize(("tool", "write"), CASES, ids=[write.__name__ for _, write in CASES])
def test_an_export_needs_no_flag_and_says_what_it_left_out(tool, write, tmp_path):
    data = read_annotations(write(tmp_path))
    assert judgments(data) == sorted(map(tuple, LONG.to_numpy()))
    assert (len(data.items), len(data.classes)) == (4, 1)
    assert f"is read as an export of {tool}" in " ".join(data.notes)
    if write is exports.argilla:
        assert "does not mark drafts" in " ".join(data.notes)
    elif tool not in ("doccano", "Potato") and "_studio_" not in write.__name__:
        assert "left out" in " ".join(data.notes)


def test_flags_that_name_the_layout_win(tmp_path):
    file = exports.mturk(tmp_path)
    plain = read_annotations(file, annotator="WorkerId", label="Answer.tone")
    assert "spoiler" in plain.annotators
    assert "is read as the flags say" in plain.notes[0]
    assert read_annotations(file, label="feedback").classes == {"feedback": ("thanks",)}


@pytest.mark.parametrize("write", [exports.figure_eight, exports.label_studio_csv])
def test_a_text_that_was_edited_in_one_row_is_no_question(write, tmp_path):
    file = write(tmp_path)
    file.write_text(file.read_text().replace(TEXTS[0], "Something else", 1))
    with pytest.raises(InputError, match="two texts|different texts"):
        read_annotations(file)


def test_several_questions_are_named(tmp_path):
    rows = pd.read_csv(file := exports.figure_eight(tmp_path))
    rows.assign(mood=rows["tone"]).to_csv(file, index=False)
    assert "The questions are 'tone', 'mood'" in " ".join(read_annotations(file).notes)


def test_inceptions_annotators_stand_last(tmp_path):
    rows = pd.read_csv(file := exports.inception(tmp_path))
    assert read_annotations(file).annotators == PEOPLE
    rows.iloc[:, ::-1].to_csv(file, index=False)
    with pytest.raises(InputError, match="those after 'Flags'"):
        read_annotations(file)


def test_numbered_columns_are_items_or_questions_as_the_user_says(tmp_path):
    columns = {"HITId": "h", "WorkerId": PEOPLE}
    for at, text in enumerate(TEXTS, start=9):
        columns |= {f"Input.text_{at}": text, f"Answer.tone_{at}": TONES[text]}
    file = as_csv(tmp_path / "batch.csv", columns)
    with pytest.raises(InputError, match="pass --numbered items"):
        read_annotations(file)
    assert judgments(read_annotations(file, numbered="items")) == judgments(read_annotations(LONG))
    assert len(read_annotations(file, numbered="questions", label="tone_9").items) == 1


def test_prodigys_binary_answers_are_the_labels_and_each_label_a_question(tmp_path):
    tasks = [
        {"text": row.text, "_input_hash": row.at, "_annotator_id": row.who, "label": asked}
        | {"answer": "accept" if row.tone == asked else "reject"}
        for asked in ("sad", "glad")
        for row in JUDGED.itertuples()
    ]
    data = read_annotations(as_json(tmp_path / "binary.jsonl", tasks))
    accepted = data.where(label="accept").labels["task"].value_counts()
    assert accepted.to_dict() == {"glad": 5, "sad": 3}
    assert "The questions are 'sad', 'glad'" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("ner.jsonl", {"_input_hash": 1, "_view_id": "ner_manual", "answer": "accept"}),
        ("ann.jsonl", {"id": 1, "text": "Rain", "label": [[0, 4, "sky"]], "Comments": []}),
    ],
)
def test_spans_are_refused(name, record, tmp_path):
    with pytest.raises(InputError, match="spans"):
        read_annotations(as_json(tmp_path / name, [record]))


def test_numbered_survey_questions_must_be_named_and_the_others_are_attributes(tmp_path):
    answers = {f"Q{at}": [f"Text {at}", f"QID{at}", 1, 2, at % 2 + 1] for at in range(1, 5)}
    about = {"StartDate": "", "Status": 0, "ResponseId": ["Response ID", "{}", "R_1", "R_2", "R_3"]}
    file = as_csv(tmp_path / "survey.csv", about | answers)
    with pytest.raises(InputError, match="--item-columns"):
        read_annotations(file)
    data = read_annotations(file, item_columns="Q2..Q4")
    assert data.items["text"].tolist() == ["Text 2", "Text 3", "Text 4"]
    assert data.labels.groupby("annotator")["Q1"].first().tolist() == ["1", "2", "2"]


WIDE = pd.DataFrame(TONES, PEOPLE).T
VOTES = pd.crosstab(JUDGED["text"], JUDGED["tone"])
ONE_HOT = LONG.drop(columns="label").join(pd.get_dummies(LONG["label"], "tone", ".", dtype=int))
LISTS = pd.DataFrame({"text": TEXTS, "labels": TONES.values()})


@pytest.mark.parametrize(
    ("rows", "flags", "people"),
    [
        (WIDE.T.rename_axis("rater").reset_index(), [], 3),
        (WIDE, ["--no-header"], 3),
        (VOTES.assign(total=3).reset_index(), ["--counts", "dull,glad,sad"], None),
        (ONE_HOT, ["--one-hot", "tone"], 3),
        (LISTS, [], None),
        (LISTS.assign(annotator=str(PEOPLE)), [], 3),
        (LONG.assign(label=[[label] for label in LONG["label"]]), [], 3),
    ],
    ids=["in rows", "no header", "counts", "one-hot", "lists", "parallel lists", "lists of one"],
)
def test_a_shape_gives_the_long_tables_alpha_or_names_its_flag(rows, flags, people, run, tmp_path):
    rows.to_csv(file := tmp_path / "in.csv", index=False, header="--no-header" not in flags)
    if flags:
        assert flags[0] in run("audit", file).err
    report = json.loads(run("audit", file, *flags, "--json").out)
    assert (report["items"], report["annotators"], report["labels"]) == (4, people, 12)
    assert report["krippendorff_alpha"] == pytest.approx(ALPHA)
    assert ("annotators" in report["tables"]) == bool(people)


def test_votes_are_never_taken_for_annotators_nor_trained_on():
    counts = np.random.default_rng(0).multinomial(4, [1 / 3] * 3, 30)
    votes = pd.DataFrame(counts, columns=["dull", "glad", "sad"]).assign(text=range(30))
    with pytest.raises(InputError, match="pass --counts dull,glad,sad"):
        read_annotations(votes)
    with pytest.raises(InputError, match="anonymous"):
        compare(read_annotations(votes, counts="dull..sad"))


def test_one_hot_rows_with_several_ones_are_sets():
    rows = pd.DataFrame({"item": 1, "annotator": PEOPLE, "joy": [1, 1, 0], "awe": [1, 0, 0]})
    data = read_annotations(rows, one_hot="joy..awe")
    assert data.labels["label"].tolist() == ["awe,joy", "joy", "(none)"]
    with pytest.raises(InputError, match="row 1: '2' in 'joy' is neither 0 nor 1"):
        read_annotations(rows.assign(joy=2), one_hot="joy..awe")


def test_lewidis_metadata_become_attributes_despite_their_commas(tmp_path):
    items = {"1": {"text": "Rain, }", "annotators": "Ann1,Ann2", "annotations": "1,2"}}
    (tmp_path / "X_train.json").write_text(json.dumps(items))
    people = '{"Ann1": {"Gender": "F, }",}, "Ann2": {"Gender": "M",},}'
    (tmp_path / "X_annotators_meta.json").write_text(people)
    assert read_annotations(tmp_path).labels["Gender"].tolist() == ["F, }", "M"]


def test_a_message_lists_every_column():
    rows = LONG.drop(columns="label").assign(**{f"column_{at}": at for at in range(40)})
    with pytest.raises(InputError, match="'column_39'"):
        read_annotations(rows)


def test_a_json_list_is_read_whatever_its_suffix(tmp_path):
    (file := tmp_path / "list.jsonl").write_text(LONG.to_json(orient="records", indent=1))
    assert len(read_annotations(file).labels) == 12


def test_codes_that_differ_only_as_written_can_be_kept_apart():
    rows = pd.DataFrame({"item": 1, "annotator": PEOPLE, "label": ["1.1", "1.10", "1.2"]})
    assert "--exact-labels" in read_annotations(rows).notes[0]
    for options in ({"exact_labels": True}, {"classes": ["1.1", "1.10", "1.2"]}):
        assert len(audit(read_annotations(rows, **options)).tables["labels"]) == 3


def test_a_word_among_numbers_is_pointed_out_and_has_no_place_on_a_scale():
    rows = pd.DataFrame({"item": range(4), "annotator": "ann", "label": [1, 10, 2, "about 2"]})
    data = read_annotations(rows)
    assert data.classes["label"] == ("1", "2", "10", "about 2")
    assert "row 4: 'about 2' counts as a label. If it should be a number" in data.notes[0]
    with pytest.raises(InputError, match="--missing 'about 2'"):
        audit(data, level="ordinal")


def test_a_stray_full_stop_makes_no_new_label():
    rows = pd.DataFrame({"item": 1, "annotator": PEOPLE, "label": ["calm", "calm.", "etc."]})
    data = read_annotations(rows)
    assert data.labels["label"].tolist() == ["calm", "calm", "etc."]
    assert read_annotations(rows, exact_labels=True).classes["label"] == ("calm", "calm.", "etc.")


def test_a_final_stop_still_tells_two_texts_apart():
    rows = {"item": 1, "annotator": ["ann", "bo"], "label": "calm", "text": ["Fine", "Fine."]}
    with pytest.raises(InputError, match="has two texts"):
        read_annotations(pd.DataFrame(rows))


def test_potato_states_are_found_in_any_case_and_a_damaged_one_is_named(tmp_path):
    def save(user, name, label):
        state = {"user_id": user, "instance_id_to_label_to_value": {"1": [[label, "on"]]}}
        (tmp_path / user).mkdir(exist_ok=True)
        (tmp_path / user / name).write_text(json.dumps(state))

    save("ann", "user_state.json", {"schema": "tone", "name": "calm"})
    save("bo", "user_state.JSON", {"schema": "tone", "name": "angry"})
    assert read_annotations(tmp_path).labels["label"].tolist() == ["calm", "angry"]
    save("ann", "user_state.json", {"schema": "tone"})
    with pytest.raises(InputError, match="user_state.json is not a whole state of Potato"):
        read_annotations(tmp_path)


def test_doubtful_groups_are_pointed_out():
    rows = LONG.assign(group=["B", "B", "n/a"] + ["A", "B", "NA"] * 3)
    notes = " ".join(read_annotations(rows).notes)
    assert "row 4: 'ann' is in several groups" in notes
    assert "'n/a' counts as a value" in notes
    assert read_annotations(rows, missing="n/a").labels["group"].isna().sum() == 4
