"""Thorn Jakobsen et al. 2022: what the released labels give, against the paper's cells."""

import pytest

from perspectives_lib.studies import Study

pytestmark = pytest.mark.usefixtures("real_data")


def compared(name, **part):
    table = Study().table(f"bias/{name}").only(**part)
    assert not table.recorded
    return table, len(table.frame.dropna(subset=["paper", "ours"]))


def test_table_3_has_the_papers_twelve_levels():
    table, count = compared("table3")
    assert count == 12
    assert table.frame["level"].tolist() == table.frame["paper"].tolist()


def test_table_12_matches_but_for_two_margins():
    table, count = compared("table12")
    assert count == 16 + 8
    assert table.differences()[["row", "column"]].to_numpy().tolist() == [
        ["G4", "mean"],
        ["mean", "FC"],
    ]


def test_table_14_matches_once_two_columns_are_swapped():
    table, count = compared("table14", columns="-")
    assert count == 24
    swapped = table.matrix("paper").rename(columns={"ML-MC": "FC-MC", "FC-MC": "ML-MC"})
    assert (table.matrix() - swapped).abs().max(axis=None) < 0.00051
    assert len(table.differences()) == 8


@pytest.mark.parametrize("name", ["table8", "table9", "table10", "table11", "fig1"])
def test_sixteen_cells_match(name):
    table, count = compared(name)
    assert count == 16
    assert table.differences().empty


def test_table_2_is_exact_in_fifteen_cells():
    table, count = compared("table2", rows=r"^G\d$")
    assert count == 16
    assert table.differences().to_numpy().tolist() == [["G3", "FL", 65, 63]]


def test_the_kappas_in_the_prose_match():
    table, count = compared("kappa")
    assert count == 3
    assert table.differences().empty


def test_the_ladder_leads_with_the_score_form():
    counts = Study().table("bias/ladder").matrix()
    assert counts["original labels"].tolist() == [8, 8, 5, 1, 1, 7]
    assert counts["yes/no labels"].tolist() == [8, 8, 6, 1, 1, 7]
