"""Each figure, read back as a reader would: by its titles, tick labels and legends."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.container import ErrorbarContainer
from pages import book_page, recorded, run_page

from computed import figure as front
from perspectives_lib.studies import Study
from perspectives_lib.studies.page import Page

SIDES = {"ours, all layers": "paper", "ours, top layer": "laptop"}
pytestmark = pytest.mark.xdist_group("pages")


@pytest.fixture(scope="module")
def study():
    return Study(profile="all", seeds=2)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def label_at(axis, position):
    """The nearest tick's label. Axes that are shared give the label that the reader sees."""
    ticks = axis.get_majorticklocs()
    return axis.get_major_formatter().format_ticks(ticks)[np.abs(ticks - position).argmin()]


def points(ax, along):
    """Each marker's value, by its legend entry and its label on the axis `along`."""
    found = {}
    for handle, series in zip(*ax.get_legend_handles_labels(), strict=True):
        line = handle.lines[0] if isinstance(handle, ErrorbarContainer) else handle
        for x, y in line.get_xydata() if hasattr(line, "get_xydata") else ():
            place, value = (x, y) if along == "x" else (y, x)
            if np.isfinite(value):
                found[series, label_at(getattr(ax, f"{along}axis"), place)] = value
    return found


def written(ax):
    """A heatmap's texts, by row and column label."""
    places = ((text.get_position(), text.get_text()) for text in ax.texts)
    return {(label_at(ax.yaxis, y), label_at(ax.xaxis, x)): text for (x, y), text in places}


def values(cells, field="ours", by=("row", "column")):
    return cells.dropna(subset=field).set_index(list(by))[field].to_dict()


def sides(cells, published="published (± SD)"):
    """What a panel should show: each value by its source and row."""
    wanted = {(published, row): value for row, value in values(cells, "paper", ["row"]).items()}
    for name, profile in SIDES.items():
        own = values(cells[cells["profile"] == profile], by=["row"])
        wanted |= {(name, row): value for row, value in own.items()}
    return wanted


def as_texts(cells, decimals=2):
    return {place: f"{value:.{decimals}f}" for place, value in cells.items()}


def both_ways(cells):
    """Values of pairs such as "FL-MC", under both orders."""
    pairs = {tuple(pair.split("-")): value for pair, value in cells.items()}
    return as_texts(pairs | {pair[::-1]: value for pair, value in pairs.items()})


@pytest.mark.parametrize("name", ["table3", "table4", "table8"])
def test_published_against_ours(name, study):
    table = study.table(f"spectrum/{name}")
    # However the cells are ordered, the panels share one set of row names.
    table = replace(table, frame=table.frame.sample(frac=1, random_state=0))
    axes = table.plot().axes
    assert {ax.get_title() for ax in axes} == set(table.frame["column"])
    for ax in axes:
        cells = table.frame[table.frame["column"] == ax.get_title()]
        assert points(ax, "y") == pytest.approx(sides(cells))


def heatmaps(figure):
    """The panels, each of which must have a colour bar."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>" and ax.texts]
    assert all(ax.collections[0].colorbar for ax in panels)
    return panels


def test_table_6_has_annotators_down_and_tasks_across():
    page = run_page("spectrum_table6", seeds=1, profile="laptop")
    axes, table = page.figures["table6"].axes, page.names["by_annotator"]
    titles = [ax.get_title() for ax in axes]
    assert titles[:4] == ["Concreteness #1", "Validity #1", "Novelty #1", "Concreteness #2"]
    for ax in axes:
        assert points(ax, "y") == pytest.approx(sides(table.only(columns=ax.get_title()).frame))


def test_the_walk_stands_at_each_models_score(real_data):
    page = book_page("spectrum_gain")
    scores = recorded("spectrum/released", "paper").matrix()
    for ax in page.figures["walk"].axes:
        assert [text.get_text() for text in ax.texts] == [
            f"{f1:.1f}" for f1 in scores[ax.get_title()]
        ]


def test_newcomers(real_data):
    page = book_page("beyond_newcomers")
    (ax,), f1 = page.figures["newcomers"].axes, page.names["table"].matrix()["F1"]
    curve, trained = ax.lines
    assert {f"k={k:.0f}": y for k, y in curve.get_xydata()} == f1.filter(like="k=").to_dict()
    assert trained.get_ydata()[0] == f1[trained.get_label()]


def test_kappa_between_annotators():
    page = book_page("spectrum_data")
    for ax in heatmaps(page.figures["annotator-kappa"]):
        assert written(ax) == both_ways(page.names["agreement"].matrix()[ax.get_title()].dropna())


def test_agreement_between_groups(real_data):
    page = book_page("bias_agreement")
    table = page.names["between"]
    for ax in heatmaps(page.figures["kappa-maps"]):
        assert written(ax) == both_ways(table.matrix().loc[ax.get_title()].drop("mean"))
    (ax,) = page.figures["kappa"].axes
    assert points(ax, "x") == pytest.approx(
        values(table.only(columns="-").frame, by=["column", "row"])
    )
    rules = {
        label_at(ax.xaxis, ends[:, 0].mean()): ends[0, 1]
        for ends in ax.collections[-1].get_segments()
    }
    assert rules == values(table.only(columns="mean").frame, by=["row"])


def test_the_interaction_plots_and_the_gaps():
    page, shown = book_page("bias_rates"), {}
    for ax in page.figures["rates"].axes:
        by_age = ax.get_xlabel() == "age"
        shown |= {place if by_age else place[::-1]: y for place, y in points(ax, "x").items()}
    assert shown == pytest.approx(values(page.names["rates"].frame))
    gaps = values(page.names["gaps"].frame, by=["column", "row"])
    assert points(page.figures["gaps"].axes[0], "x") == pytest.approx(gaps)


def test_figure_6s_references_and_its_maps_on_synthetic_scores():
    page, by = book_page("bias_cross_topic"), ["column", "row"]
    cells = page.names["reference"].frame
    wanted = values(cells, "paper", by) | values(cells, by=by)
    assert points(page.figures["reference"].axes[0], "x") == pytest.approx(wanted)

    groups, guidelines = ["FL", "ML", "FC", "MC"], ["G1", "G2", "G3", "G4"]
    rng = np.random.default_rng(0)
    scores = {
        (fixed, f"{a}→{b}"): rng.random()
        for held, varied in ((groups, guidelines), (guidelines, groups))
        for fixed in held
        for a in varied
        for b in varied
    }
    shown = {
        (ax.get_title(), "→".join(place)): text
        for ax in heatmaps(page.names["transfer_maps"](pd.Series(scores).unstack()))
        for place, text in written(ax).items()
    }
    assert shown == as_texts(scores)


def test_the_design():
    (ax,) = book_page("bias_design").figures["design"].axes
    assert written(ax)["G3", "MC\nmale conservative"] == "600 sentences"
    assert written(ax)["G1", "ML\nmale liberal"] == "600 sentences"


def test_the_pilots_counts_and_agreement(study):
    page = book_page("bias_pilot")
    (ax,) = page.figures["pilot-people"].axes
    heights = {
        (label_at(ax.xaxis, bar.get_center()[0]), bars.get_label()): bar.get_height()
        for bars in ax.containers
        for bar in bars
    }
    assert heights == values(study.table("bias/fig10").frame)
    for ax in heatmaps(page.figures["pilot-f1"]):
        assert written(ax) == both_ways(
            page.names["agreement"].matrix().loc[ax.get_title()].drop("mean")
        )


def test_transfer_between_annotators():
    page = book_page("bias_transfer")
    (ax,), table = heatmaps(page.figures["transfer"]), page.names["transfer"]
    all_layers_decide = table.only(profile="paper").values("n").min() >= 3
    cells = table.only(profile="paper" if all_layers_decide else "laptop").frame
    assert (ax.get_ylabel(), written(ax)) == ("trained on", as_texts(values(cells), 1))


@pytest.mark.parametrize("profile", ["paper", "laptop"])
def test_the_own_models_lead_is_the_diagonal_minus_the_other_cells(profile):
    names = book_page("bias_transfer").names
    cells = names["transfer"].only(profile=profile).frame
    means = cells.groupby(cells["row"] == cells["column"])["ours"].mean()
    (lead,) = names["leads"].only(profile=profile).frame.itertuples()
    assert lead.ours == pytest.approx(means[True] - means[False])
    assert lead.low < lead.ours < lead.high


def test_the_own_models_lead_follows_the_seeds_and_equals_the_loss_with_permuted_ids(
    real_data, study
):
    leads = run_page("bias_transfer", seeds=2).names["leads"]
    lost = study.table("spectrum/permuted").only(rows="PerAnnotator", columns="Concreteness")
    assert list(leads.values("n")) == [2, 2]
    assert list(leads.values()) == pytest.approx(list(lost.values()))


def test_figure_7_is_the_papers_table_5():
    heatmap, spread, _ = book_page("bias_whole_corpus").figures["whole-corpus"].axes
    assert [written(heatmap)["G3", group] for group in ("FL", "MC")] == ["0.70", "0.69"]
    bars = spread.containers[0]
    heights = {label_at(spread.xaxis, bar.get_center()[0]): bar.get_height() for bar in bars}
    assert heights == pytest.approx({"G1": 0.04, "G2": 0.02, "G3": 0.03, "G4": 0.02})


def test_the_front_page(real_data):
    page = Page({"profile": "paper"})
    table3, released = (page.table(f"spectrum/{name}") for name in ("table3", "batch-size"))
    for ax, theirs in zip(front.findings(page).axes, (50.93, 44.82), strict=False):
        shown, task = points(ax, "y"), ax.get_title()
        for model in ("PerAnnotator", "SepREC", "ShareREC", "SepHeads", "Majority"):
            assert shown["published (± SD)", model] == table3.ours(model, task, "paper")
            assert shown["ours, all layers", model] == table3.ours(model, task)
        assert shown["ours, all layers", front.RELEASED] == released.ours("Majority, batch 8", task)
        outside = shown["their code, run outside", front.RELEASED]
        assert outside == pytest.approx(theirs, abs=0.005)
