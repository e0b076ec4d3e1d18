"""The sentences that pages compute from their tables, on synthetic cells worked by hand."""

import numpy as np
import pandas as pd

from perspectives_lib.book import sentences
from perspectives_lib.studies.table import Table


def table(*cells):
    frame = pd.DataFrame(cells).assign(column="Validity", profile="laptop")
    frame = frame.astype({"n": "Int64"})  # As `Study` gives it: untrained rows hold NA.
    return Table("synthetic", None, frame)


def trained(row, paper, *seeds):
    return {"row": row, "paper": paper, "ours": np.mean(seeds), "n": len(seeds), "seeds": seeds}


def test_a_gap_compares_the_same_number_of_seeds():
    rows = table(trained("A", 70, 61, 65), trained("B", 66, 60, 62, 10))
    expected = "A minus B is +2.00 (on the 2 seeds that both have; published +4.00)."
    assert sentences.gap(rows, "A", "B").endswith(expected)


def test_a_gap_between_rows_with_equal_seeds_is_that_of_their_means():
    rows = table(trained("A", 70, 61, 65), trained("B", 66, 60, 62))
    assert sentences.gap(rows, "A", "B").endswith("A minus B is +2.00 (2 seeds; published +4.00).")


def test_the_highest_row_shows_its_own_seeds_where_the_rows_differ():
    lucky, steady = trained("A", 60, 70), trained("B", 66, 60, 62, 64)
    uneven = sentences.spread(table(lucky, steady))
    assert "span 8.0 points, with A highest (1 to 3 seeds; A has 1 seed)." in uneven
    assert uneven.endswith("In the paper they span 6.0, with B highest.")
    even = sentences.spread(table(trained("A", 60, 70, 70, 70), steady))
    assert "with A highest (3 seeds)." in even


def test_a_gap_to_an_untrained_row_keeps_every_seed():
    rows = table(trained("A", np.nan, 61, 65, 69), {"row": "Baseline", "ours": 40, "seeds": ()})
    assert sentences.gap(rows, "A", "Baseline").endswith("A minus Baseline is +25.00 (3 seeds).")


def test_a_score_is_close_to_the_published_one_within_three_points():
    rows = table(trained("A", 60, 62, 63), trained("B", 60, 50, 52), trained("C", 60, 70))
    assert sentences.against_published(rows).splitlines()[1:] == [
        "- A, against the paper: within 3 points on Validity (2 seeds).",
        "- B, against the paper: 9.0 points below on Validity (2 seeds).",
        "- C, against the paper: 10.0 points above on Validity (1 seed).",
    ]


def test_an_effect_is_clear_only_if_its_interval_excludes_zero():
    effects = {"up": (1, 3), "down": (-3, -1), "unsure": (-1, 5), "touching": (0, 2)}
    cells = [
        {"row": row, "ours": (low + high) / 2, "low": low, "high": high, "n": 3}
        for row, (low, high) in effects.items()
    ]
    assert sentences.clear_effects(table(*cells)).endswith(
        "2 of 4 intervals exclude zero (3 seeds): up on Validity (+2.0); down on Validity (-2.0)."
    )


def test_a_table_without_intervals_has_no_clear_effect():
    assert sentences.excludes_zero(pd.DataFrame({"ours": [5.0]})).tolist() == [False]
