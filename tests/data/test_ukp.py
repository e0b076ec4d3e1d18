import os
from pathlib import Path

import pytest
from helpers import command
from synthetic_ukp import write_corpus

from perspectives_lib import InputError
from perspectives_lib.data import load_ukp


@pytest.fixture
def items(tmp_path):
    return write_corpus(tmp_path).items


def edit(folder, change):
    path = folder / "minimum_wage.tsv"
    path.write_text("\n".join(change(path.read_text().splitlines())))


def test_each_item_is_joined_to_its_row(tmp_path, items):
    joined = load_ukp(tmp_path, items).dropna(subset="item").set_index("item").loc[items.index]
    assert joined["ukp_row"].equals(items["ukp_row"])
    assert joined["sentence"].str.startswith('"Synthetic').all()


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, items):
    clean, path = load_ukp(tmp_path, items), tmp_path / "cloning.tsv"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_ukp(tmp_path, items).equals(clean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda rows: rows[:40] + rows[41:],
            r"shifted rows: in topic 'minimum wage', set train.*row 2\d",
        ),
        (lambda rows: rows[:60], "the first is row 40 .* is absent"),
        (lambda rows: rows[:1], "topic 'minimum wage' has no train set"),
        (
            lambda rows: [*rows[:-1], rows[-1].replace("Synthetic", "Edited")],
            "wrong hashes: 1 of .* line 156",
        ),
        (lambda rows: [*rows, "a\tb"], "minimum_wage.tsv, line 157: annotation must be"),
        (lambda rows: [*rows, rows[-1] + "\tmore"], "minimum_wage.tsv.* line 157"),
        (lambda rows: rows[1:], "line 1: the tab-separated header needs"),
        (
            lambda rows: [row.replace("\tval", "\tdev") for row in rows],
            "line 2: set must be one of",
        ),
    ],
)
def test_a_damaged_copy_is_refused_with_the_place(change, message, tmp_path, items):
    edit(tmp_path, change)
    with pytest.raises(InputError, match=message):
        load_ukp(tmp_path, items)


def test_the_copy_in_circulation_is_refused_with_both_causes(real_data, tmp_path):
    folder = Path(os.environ["PERSPECTIVES_DATA"]) / "ukp-index"
    if not folder.exists():
        pytest.skip("The sentence-free copy is not in PERSPECTIVES_DATA.")
    result = command("reproduce", "bias", "--ukp", folder, "--results", tmp_path)
    assert result.returncode == 2
    assert "no sentences: 5510 of 5510 rows" in result.stderr
    assert "shifted rows: in topic 'minimum wage', set train, 122 of 250" in result.stderr
    assert not list(tmp_path.iterdir())
