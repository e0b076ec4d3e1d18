import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest
from helpers import table
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from perspectives_lib import Annotations
from perspectives_lib.data import load_demo, read_annotations
from perspectives_lib.methods import audit
from perspectives_lib.metrics import clustered_test, krippendorff_alpha
from perspectives_lib.metrics.reliability import LEVELS


def assert_alpha_is_the_packages(data):
    matrix = data.labels.pivot(index="annotator", columns="item", values="label").astype(float)
    for level in LEVELS:
        wanted = krippendorff.alpha(matrix.to_numpy(), level_of_measurement=level)
        assert krippendorff_alpha(data, level=level) == pytest.approx(wanted, abs=1e-10)


@given(st.integers(0, 10**6))
def test_alpha_equals_the_krippendorff_packages_with_unequal_raters(seed):
    rng = np.random.default_rng(seed)
    wide = pd.DataFrame(rng.choice([-1, 2, 3, 10, np.nan, np.nan], (30, 4)), columns=list("abcd"))
    assert_alpha_is_the_packages(read_annotations(wide, wide=list("abcd"), exact_labels=True))


def outside(name):
    folder = Path(os.environ["PERSPECTIVES_DATA"]) / "outside" / name
    if not folder.exists():
        pytest.skip(f"PERSPECTIVES_DATA has no outside/{name}.")
    return sorted(folder.iterdir())


def convabuse():
    item = ["conv_id", "prev_agent", "prev_user", "agent", "user"]
    options = {"item": item, "text": "user", "one_hot": "is_abuse", "on_conflict": "first"}
    return read_annotations(outside("convabuse"), similar_ids="keep", **options)


@pytest.mark.parametrize(
    ("load", "group", "counts"),
    [
        (lambda: read_annotations(outside("hs-brexit")), None, (6, 6720)),
        (
            lambda: read_annotations(outside("popquorn"), label="offensiveness"),
            "race",
            (262, 13036),
        ),
        (convabuse, None, (8, 12411)),
    ],
    ids=["hs-brexit", "popquorn", "convabuse"],
)
def test_other_peoples_data(load, group, counts):
    data = load()
    result = audit(data, group=group).to_dict()
    assert (result["annotators"], result["labels"]) == counts
    assert result["krippendorff_alpha"] == krippendorff_alpha(data, level=result["level"])
    assert [result["level"]] == list(data.levels.values())
    assert_alpha_is_the_packages(data)


def test_pairs_use_common_items_only_and_say_why_kappa_is_undefined():
    wide = pd.DataFrame(
        {
            "a": ["x", "x", "y", "y", "y", "y", None],
            "b": ["x", "y", "y", "y", None, None, None],
            "c": [None, None, None, None, "y", "y", "y"],
        }
    )
    pairs = audit(read_annotations(wide)).tables["pairs"].set_index(["first", "second"])
    assert (
        pairs.loc[("a", "b"), "estimate"] == cohen_kappa_score(wide["a"][:4], wide["b"][:4]) == 0.5
    )
    assert pairs["estimate"].isna().tolist() == [False, True, True]
    assert pairs["note"].tolist()[1:] == [
        "both always give the same one label",
        "no item in common",
    ]


@pytest.mark.parametrize(
    ("rows", "why"),
    [("1 a x \n 1 b x", "only one label is used"), ("1 a x \n 2 a y", "no item has two labels")],
)
def test_an_undefined_alpha_is_null_with_its_reason(rows, why, tmp_path):
    result = audit(table(f"item annotator label \n {rows}"), group="annotator")
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["krippendorff_alpha"] is None
    assert why in result.write(tmp_path).read_text()


def test_planted_groups_are_found_and_a_group_of_one_is_left_out_aloud():
    demo = load_demo(annotators=21)
    groups = demo.labels["group"].mask(demo.labels["annotator"] == "synthetic-A11", "C")
    result = audit(demo.with_labels(demo.labels.assign(group=groups)))
    assert result.tables["tests"]["p"].item() < 0.01
    assert "leave out groups of one person: C." in "".join(result.notes)
    rates = result.tables["rates"].set_index("group")["estimate"]
    assert rates.to_dict() == pytest.approx({"A": 0.61, "B": 0.39, "C": 0.61}, abs=0.04)
    assert (result.tables["within"]["alpha_nominal"][:2] > 0.75).all()


def test_an_effect_planted_in_one_condition_is_an_interaction():
    demo = load_demo(annotators=40, items=80)
    late = demo.labels["item"].str[5:].astype(int) >= 40
    labels = demo.labels.assign(rules=np.where(late, "new", "old"))
    labels["label"] = labels["label"].mask(late, labels.groupby("item")["label"].transform("first"))
    labels.loc[~late & (labels["group"] == "B"), "label"] = "no"
    tests = audit(demo.with_labels(labels), condition="rules").tables["tests"]
    assert tests["condition"].fillna("both").tolist() == ["new", "old", "both"]
    assert (tests["p_holm"] < 0.01).tolist() == [False, True, True]


@pytest.mark.slow
def test_the_score_test_holds_its_level_beside_a_tiny_group_where_wald_does_not():
    rng, p = np.random.default_rng(0), []
    who, item = np.divmod(np.arange(40 * 25), 25)
    for _ in range(60):
        leanings = rng.dirichlet([2] * 4, 40).cumsum(1)[who]
        label = (rng.random((len(who), 1)) > leanings).sum(1)
        rows = {"item": item, "annotator": who, "label": label, "group": who < 3}
        data = Annotations(pd.DataFrame(rows))
        p.append([clustered_test(data, "group", form=f)["p"].item() for f in ("wald", "score")])
    wald, score = (np.array(p) < 0.05).mean(0)
    assert score <= 0.05 < 0.2 < wald


def test_the_most_contested_item_comes_first():
    wide = pd.DataFrame({"item": [1, 2, 3], "a": list("xxx"), "b": list("xxy"), "c": list("xyz")})
    contested = audit(read_annotations(wide)).tables["contested"]
    assert contested["item"].tolist() == ["3", "2"]
    assert contested["entropy"].tolist() == pytest.approx([np.log2(3), np.log2(3) - 2 / 3])


def test_labels_stay_text_in_the_page_and_the_tables(run, tmp_path):
    rows = load_demo(items=12).labels.replace({"yes": "<script>", "no": "=1+1", "A": "$\\x$"})
    rows.to_csv(tmp_path / "in.csv", index=False)
    result = run("audit", tmp_path / "in.csv", "--json", "--out", tmp_path / "out")
    assert json.loads(result.out)["labels"] == 72
    page = (tmp_path / "out/audit.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("src=") == page.count('src="data:image/png') == 2
    assert pd.read_csv(tmp_path / "out/audit-labels.csv")["label"].tolist() == ["<script>", "'=1+1"]


def test_a_paper_gets_latex_that_compiles_figures_as_pdf_and_the_method(tmp_path):
    rows = load_demo(items=12).labels.replace({"yes": "50%_a&b", "A": "\\input{x}", "B": "[#^~"})
    result, paper = audit(rows), tmp_path / "paper"
    paper.mkdir()
    for name in ("audit-means-1.pdf", "audit-rates-mine.pdf"):
        (paper / name).touch()
    result.write(tmp_path)
    assert not (paper / "audit-means-1.pdf").exists()
    assert (paper / "audit-rates-mine.pdf").exists()
    assert (paper / "audit-rates-1.pdf").read_bytes().startswith(b"%PDF")
    assert r"50\%\_a\&b & " in result.to_latex("labels")
    assert "72 labels of 12 items by 6 annotators" in result.methods
    assert f"pandas {pd.__version__}" in (paper / "audit-methods.tex").read_text()
    if shutil.which("pdflatex"):
        body = "\n\n".join(rf"\input{{{path.name}}}" for path in paper.glob("*.tex"))
        head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        (paper / "all.tex").write_text(head + body + r"\end{document}")
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "all.tex"]
        assert subprocess.run(command, cwd=paper, capture_output=True).returncode == 0


@pytest.mark.parametrize("name", ["audit-labels.csv", "audit-means.csv"])
def test_an_input_in_the_reports_folder_is_neither_replaced_nor_deleted(name, run, tmp_path):
    text = load_demo(items=12).labels.to_csv(index=False)
    (tmp_path / name).write_text(text)
    assert "is an input" in run("audit", tmp_path / name, "--out", tmp_path).err
    assert (tmp_path / name).read_text() == text


def test_the_demo_is_called_synthetic_and_needs_no_torch(tmp_path):
    code = (
        "import sys, perspectives_lib.cli as cli;"
        "cli.app(['audit', '--out', 'out'], standalone_mode=False);"
        "sys.exit('torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0
    assert "synthetic demo corpus" in done.stdout
    assert "synthetic demo corpus" in (tmp_path / "out/audit.html").read_text()
