import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from perspectives_lib.plots import (
    panels,
    plot_agreement,
    plot_comparison,
    plot_estimates,
    plot_heatmap,
    plot_waterfall,
)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_a_heatmap_is_symmetric_and_leaves_undefined_pairs_blank():
    pairs = pd.DataFrame({"first": ["a", "a", "b"], "second": ["b", "c", "c"]})
    ax = plot_agreement(pairs.assign(estimate=[0.25, np.nan, 0.75]))
    written = {tuple(map(int, text.get_position())): text.get_text() for text in ax.texts}
    assert written == {(1, 0): "0.25", (0, 1): "0.25", (2, 1): "0.75", (1, 2): "0.75"}


def test_series_differ_in_marker_as_well_as_colour_and_names_are_not_read_as_maths():
    rates = pd.DataFrame({"x": r"$\nothing$", "group": ["a", "b"], "estimate": [0.2, 0.6]})
    figure, (given,) = panels()
    ax = plot_estimates(rates.assign(low=0, high=1), "x", "group", ax=given)
    figure.savefig(io.BytesIO())
    assert ax is given
    assert [line.get_ydata()[0] for line in ax.lines] == [0.2, 0.6]
    assert len({line.get_marker() for line in ax.lines}) == 2
    assert len({line.get_color() for line in ax.lines}) == 2


def test_a_large_heatmap_names_every_row_and_has_a_colour_bar_for_its_numbers():
    names = [f"${n}$" for n in range(30)]
    ax = plot_heatmap(pd.DataFrame(np.eye(30), names, names))
    assert [label.get_text() for label in ax.get_yticklabels()] == names
    assert (len(ax.texts), len(ax.figure.axes)) == (0, 2)


def test_a_comparison_puts_ours_and_its_seeds_on_the_published_row():
    cell = {"row": "a", "profile": "top", "paper": 60, "paper_sd": 1, "ours": 55, "seeds": (54, 56)}
    ax = plot_comparison(pd.DataFrame([cell]))
    assert [list(line.get_xdata()) for line in ax.lines] == [[60], [55], [54, 56]]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a"]


def test_a_waterfall_starts_each_step_where_the_last_one_ended():
    steps = pd.DataFrame({"estimate": [40, 10, -4], "low": np.nan, "high": np.nan}, list("abc"))
    spans = [
        sorted([bar.get_x(), bar.get_x() + bar.get_width()])
        for bar in plot_waterfall(steps).patches
    ]
    assert spans[-2:] == [[40, 50], [46, 50]]
