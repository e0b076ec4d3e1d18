import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from perspectives_lib.plots import panels, plot_agreement, plot_estimates


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_a_heatmap_is_symmetric_and_leaves_undefined_pairs_blank():
    pairs = pd.DataFrame({"first": ["a", "a", "b"], "second": ["b", "c", "c"]})
    ax = plot_agreement(pairs.assign(estimate=[0.25, np.nan, 0.75]))
    written = {text.get_position(): text.get_text() for text in ax.texts}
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
