"""One set of synthetic judgments, written as each annotation tool would export it.

Every writer adds something that must be left out: the label "junk", by the annotator "spoiler".
"""

import json
import zipfile

import pandas as pd

PEOPLE = ["ann", "bo", "cy"]
TONES = {
    "Rain fell.": ["sad", "sad", "glad"],
    "Sun shone.": ["glad", "glad", "glad"],
    "Wind blew.": ["dull", "sad", "dull"],
    "Snow lay.": ["glad", "dull", "dull"],
}
TEXTS = list(TONES)
JUDGED = pd.DataFrame(
    [
        (at, text, *said)
        for at, text in enumerate(TEXTS)
        for said in zip(PEOPLE, TONES[text], strict=True)
    ],
    columns=["at", "text", "who", "tone"],
).assign(bad=False)
SPOILT = pd.concat(
    [JUDGED, JUDGED[:1].assign(who="spoiler", tone="junk", bad=True)], ignore_index=True
)
BY_ITEM = [list(rows.itertuples()) for _, rows in SPOILT.groupby("at")]


def either(if_bad, otherwise):
    return SPOILT["bad"].map({True: if_bad, False: otherwise})


def as_csv(path, columns, sep=","):
    pd.DataFrame(columns).to_csv(path, index=False, sep=sep)
    return path


def as_json(path, records):
    path.parent.mkdir(exist_ok=True)
    by_line = path.suffix == ".jsonl"
    path.write_text("\n".join(map(json.dumps, records)) if by_line else json.dumps(list(records)))
    return path


def _mturk(folder, answers):
    ids = {"HITId": SPOILT["at"], "WorkerId": SPOILT["who"], "Input.sentence": SPOILT["text"]}
    status = {"AssignmentStatus": either("Rejected", "Approved"), "Input.source": "diary"}
    return as_csv(folder / "batch.csv", ids | status | answers)


def mturk(folder):
    return _mturk(folder, {"Answer.tone": SPOILT["tone"], "Answer.feedback": "thanks"})


def mturk_buttons(folder):
    buttons = pd.get_dummies(SPOILT["tone"], "Answer.tone", ".").astype(str).map(str.lower)
    return _mturk(folder, dict(buttons))


def mturk_packed(folder):
    packed = [json.dumps([{"tone": {"label": tone}}]) for tone in SPOILT["tone"]]
    return _mturk(folder, {"Answer.taskAnswers": packed})


def figure_eight(folder):
    ids = {
        "_unit_id": SPOILT["at"],
        "_worker_id": SPOILT["who"],
        "_golden": either("true", "false"),
    }
    own = {"tone": SPOILT["tone"], "label": "uploaded", "text": SPOILT["text"], "tone_gold": ""}
    own |= {"label_gold": "", "browser": SPOILT["who"] + "'s"}
    return as_csv(folder / "full.csv", ids | own)


def toloka(folder):
    own = {"INPUT:text": SPOILT["text"], "OUTPUT:tone": SPOILT["tone"], "GOLDEN:tone": ""}
    about = {
        "ASSIGNMENT:worker_id": SPOILT["who"],
        "ASSIGNMENT:status": either("REJECTED", "APPROVED"),
    }
    return as_csv(folder / "pool.tsv", own | about, "\t")


def label_studio(folder):
    def annotation(row):
        choice = {"from_name": "tone", "value": {"choices": [row.tone]}}
        span = {"from_name": "names", "value": {"start": 0, "end": 4, "labels": ["junk"]}}
        who = {"id": row.who, "email": f"{row.who}@example.org"}
        return {"completed_by": who, "was_cancelled": row.bad, "result": [choice, span]}

    tasks = (
        {"id": own[0].at, "data": {"text": own[0].text}, "annotations": [*map(annotation, own)]}
        for own in BY_ITEM
    )
    return as_json(folder / "project.json", tasks)


def _label_studio_flat(tones):
    ids = {"id": JUDGED["at"], "annotator": JUDGED["who"], "annotation_id": JUDGED.index}
    return ids | {"lead_time": 1.5, "label": "uploaded", "text": JUDGED["text"], "tone": tones}


def label_studio_csv(folder):
    return as_csv(folder / "project.csv", _label_studio_flat(JUDGED["tone"]))


def label_studio_min(folder):
    tones = [{"choices": [tone]} for tone in JUDGED["tone"]]
    return as_json(folder / "min.json", pd.DataFrame(_label_studio_flat(tones)).to_dict("records"))


def prodigy(folder):
    tasks = (
        {"text": row.text, "_input_hash": row.at, "_session_id": row.who, "accept": [row.tone]}
        | {"answer": "ignore" if row.bad else "accept"}
        for row in SPOILT.itertuples()
    )
    return as_json(folder / "tones.jsonl", tasks)


def doccano(folder):
    for who, own in JUDGED.groupby("who"):
        rows = [{"id": r.at, "text": r.text, "label": [r.tone]} for r in own.itertuples()]
        rows.append({"id": 9, "text": "Unread.", "label": []})
        uploaded = {"Comments": [], "user": "author"}
        as_json(folder / f"export/{who}.jsonl", [row | uploaded for row in rows])
    (folder / "export/idle.jsonl").write_text("\n")
    (folder / "export/unseen.json").write_text("[]")
    return folder / "export"


def doccano_zip(folder):
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for file in doccano(folder).iterdir():
            archive.write(file, f"inside/{file.name}")
    return folder / "export.zip"


def _argilla(folder, responses):
    records = (
        {"id": own[0].at, "fields": {"text": own[0].text}} | responses(own) for own in BY_ITEM
    )
    suggested = {"suggestions": {"tone": {"value": "junk"}}}
    return as_json(folder / "records.json", (record | suggested for record in records))


def _response(row):
    return {"user_id": row.who, "status": "discarded" if row.bad else "submitted"}


def argilla(folder):
    def responses(own):  # The status is the record's, and a response has none.
        given = [{"value": r.tone, "user_id": r.who} for r in own if not r.bad]
        return {"responses": {"tone": given}, "status": "completed"}

    return _argilla(folder, responses)


def argilla_hub(folder):
    records = [
        {"text": own[0].text, "tone": [_response(r) | {"value": r.tone} for r in own]}
        | {"tone-suggestion": "junk", "tone-suggestion-metadata": {"type": "model", "score": 1}}
        | {"external_id": None, "metadata": "{}"}
        for own in BY_ITEM
    ]
    pd.DataFrame(records).to_parquet(folder / "train.parquet")
    return folder / "train.parquet"


def argilla_1(folder):
    def responses(own):
        return {"responses": [_response(r) | {"values": {"tone": {"value": r.tone}}} for r in own]}

    return _argilla(folder, responses)


def argilla_flat(folder):
    lists = SPOILT.assign(status=either("draft", "submitted")).groupby("text").agg(list)
    names = {"tone": "tone.responses", "who": "tone.responses.users"}
    names["status"] = "tone.responses.status"
    lists[list(names)].rename(columns=names).to_parquet(folder / "records.parquet")
    return folder / "records.parquet"


def potato(folder):
    ticks = pd.get_dummies(JUDGED["tone"], "tone", ":::").map({True: "true", False: ""}.get)
    ids = {"user": JUDGED["who"], "instance_id": JUDGED["at"], "displayed_text": JUDGED["text"]}
    return as_csv(folder / "annotated_instances.tsv", ids | dict(ticks), "\t")


def potato_folders(folder):
    for who, own in JUDGED.groupby("who"):
        rows = (
            {"id": r.at, "displayed_text": r.text, "label_annotations": {"tone": {r.tone: "true"}}}
            for r in own.itertuples()
        )
        as_json(folder / who / "annotated_instances.jsonl", rows)
    consent = {"id": "consent.html", "label_annotations": {"agree": {"Yes": "true"}}}
    as_json(folder / "spoiler/annotated_instances.jsonl", [consent])
    return folder


# Potato 2 writes no texts, so here they are the ids. A choice's value is its keyboard shortcut.
POTATO_2 = JUDGED[["text", "who"]].set_axis(["instance_id", "user_id"], axis=1)


def potato_2_states(folder):
    for who in [*PEOPLE, "spoiler"]:
        own = JUDGED[JUDGED["who"] == who].itertuples()
        labels = {r.text: [[{"schema": "tone", "name": r.tone}, "1"]] for r in own}
        (folder / who).mkdir()
        state = {"user_id": who, "instance_id_to_label_to_value": labels}
        (folder / who / "user_state.json").write_text(json.dumps(state, indent=1))
    return folder


def potato_2_csv(folder):
    ticks = pd.get_dummies(JUDGED["tone"], "tone", ".").map({True: "1", False: ""}.get)
    as_csv(folder / "annotations.csv", POTATO_2.join(ticks))
    as_csv(folder / "phase_responses.csv", {"user_id": PEOPLE, "answer": "junk"})
    return folder


def potato_2_lines(folder):
    rows = POTATO_2.assign(labels=[{"tone": {tone: "1"}} for tone in JUDGED["tone"]], spans="")
    return as_json(folder / "annotations.jsonl", rows.to_dict("records"))


def potato_2_parquet(folder):
    POTATO_2.assign(tone=JUDGED["tone"]).to_parquet(folder / "annotations.parquet")
    return folder / "annotations.parquet"


def inception(folder):
    place = {"Document": "a.txt", "Layer": "Span", "Feature": "tone"}
    place["Position"] = [f"{at}-9 [{text}]" for at, text in enumerate(TEXTS)]
    labels = dict(pd.DataFrame(TONES.values(), columns=PEOPLE))
    others = {"spoiler": ["<no annotation>", "<no label>", *["<not evaluated>"] * 2]}
    others["Curator"] = "junk"
    return as_csv(folder / "diff.csv", place | {"Flags": "USED"} | labels | others)


def qualtrics(folder):
    ids = ["Response ID", '{"ImportId":"_recordId"}', *(f"R_{who}" for who in PEOPLE), "R_spoiler"]
    about = {"StartDate": "today", "Status": ["Type", "{}", 0, 0, 0, 1], "ResponseId": ids}
    items = {
        f"Q1_{at}": [f"Its tone? - {text}", f'{{"ImportId":"QID1_{at}"}}', *TONES[text], "junk"]
        for at, text in enumerate(TEXTS)
    }
    return as_csv(folder / "survey.csv", about | items)


WRITERS = {
    "MTurk": [mturk, mturk_buttons, mturk_packed],
    "Figure Eight": [figure_eight],
    "Toloka": [toloka],
    "Label Studio": [label_studio, label_studio_csv, label_studio_min],
    "Prodigy": [prodigy],
    "doccano": [doccano, doccano_zip],
    "Argilla": [argilla, argilla_1, argilla_flat, argilla_hub],
    "Potato": [
        potato,
        potato_folders,
        potato_2_states,
        potato_2_csv,
        potato_2_lines,
        potato_2_parquet,
    ],
    "INCEpTION": [inception],
    "Qualtrics": [qualtrics],
}
