"""Each figure, read back as a reader would: by its titles, tick labels and legends."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.container import ErrorbarContainer

from computed import figure as front
from perspectives_lib.studies import Study
from perspectives_lib.studies.bias import figures as bias
from perspectives_lib.studies.spectrum import figures as spectrum
from perspectives_lib.studies.works import figures as works

SIDES = {"ours, all layers": "paper", "ours, top layer": "laptop"}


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


@pytest.mark.parametrize("name", ["table3", "table4", "table7", "table8", "controls", "adapters"])
def test_published_against_ours(name, study):
    table = study.table(f"spectrum/{name}")
    # However the cells are ordered, the panels share one set of row names.
    table = replace(table, frame=table.frame.sample(frac=1, random_state=0))
    axes = spectrum.comparison(table).axes
    assert {ax.get_title() for ax in axes} == set(table.frame["column"])
    for ax in axes:
        cells = table.frame[table.frame["column"] == ax.get_title()]
        assert points(ax, "y") == pytest.approx(sides(cells))


def test_table_6_has_annotators_down_and_tasks_across(study):
    table = study.table("spectrum/table6")
    axes = spectrum.each_annotator(table).axes
    titles = [ax.get_title() for ax in axes]
    assert titles[:4] == ["Concreteness #1", "Validity #1", "Novelty #1", "Concreteness #2"]
    for ax in axes:
        assert points(ax, "y") == pytest.approx(sides(table.only(columns=ax.get_title()).frame))


def test_the_sweet_spot(study):
    table = study.table("spectrum/table3")
    for ax in spectrum.sweet_spot(table).axes:
        cells = table.only(rows="^(?!Baseline)", columns=ax.get_title()).frame
        assert points(ax, "x") == pytest.approx(sides(cells, "published"))


def test_table_5_names_each_models_own_row(study):
    table = study.table("spectrum/table5")
    published, *ours = spectrum.example(table).axes
    assert [written(published)["SepREC", f"#{n}"] for n in range(1, 6)] == list("12112")
    assert written(published) == as_texts(values(table.frame, "paper"), 0)
    for ax in ours:
        cells = table.only(profile=SIDES[ax.get_title()]).frame
        shown = {place: text for place, text in written(ax).items() if text != "not run"}
        assert shown == as_texts(values(cells), 0)
        unrun = {row for (row, _), text in written(ax).items() if text == "not run"}
        assert unrun == set(cells.loc[cells["ours"].isna(), "row"])


def test_the_walk_adds_up_its_steps(study):
    table = study.table("spectrum/walk")
    for ax in spectrum.walk(table).axes:
        task, _, side = ax.get_title().partition(", ")
        steps = table.only(columns=task, profile=SIDES[f"ours, {side}"]).matrix()[task]
        shown = {label_at(ax.yaxis, t.xy[1]).replace("\n", " "): t.get_text() for t in ax.texts}
        assert shown == as_texts(steps.cumsum().to_dict(), 1)


def test_newcomers(study):
    table = study.table("spectrum/newcomers").only(profile="laptop")
    (ax,), f1 = spectrum.newcomers(table).axes, table.matrix()["F1"]
    curve, trained = ax.lines
    assert {f"k={k:.0f}": y for k, y in curve.get_xydata()} == f1.filter(like="k=").to_dict()
    assert trained.get_ydata()[0] == f1[trained.get_label().removesuffix(", top layer")]


def test_kappa_between_annotators(study):
    table = study.table("spectrum/agreement")
    for ax in spectrum.agreement(table).axes:
        assert written(ax) == both_ways(table.matrix()[ax.get_title()].dropna())


@pytest.mark.parametrize("name", ["fig4", "table14"])
def test_agreement_between_groups(name, study):
    table = study.table(f"bias/{name}")
    for ax in bias.agreement(table, (0, 1)).axes:
        guideline, _, mean = ax.get_title().partition(", mean ")
        cells = table.matrix().loc[guideline]
        assert (written(ax), mean) == (both_ways(cells.drop("mean")), f"{cells['mean']:.2f}")


@pytest.mark.parametrize("name", ["fig3", "fig4", "fig5", "mc"])
def test_points_by_guideline(name, study):
    table = study.table(f"bias/{name}")
    (ax,) = bias.by_guideline(table, "").axes
    wanted = values(table.only(columns="^(?!mean)").frame, by=["column", "row"])
    assert points(ax, "x") == pytest.approx(wanted)
    rules = [rule for rule in ax.collections if rule.get_label() == "guideline mean"]
    means = {
        label_at(ax.xaxis, ends[:, 0].mean()): ends[0, 1]
        for r in rules
        for ends in r.get_segments()
    }
    assert means == values(table.only(columns="mean").frame, by=["row"])


def test_the_interaction_plots(study):
    table, shown = study.table("bias/fig2"), {}
    for ax in bias.rates(table).axes:
        by_age = ax.get_xlabel() == "age"
        shown |= {place if by_age else place[::-1]: y for place, y in points(ax, "x").items()}
    assert shown == pytest.approx(values(table.frame))


def test_the_references_for_figure_6(study):
    table = study.table("bias/reference")
    wanted = values(table.frame, "paper", ["column", "row"]) | values(
        table.frame, by=["column", "row"]
    )
    assert points(bias.reference(table).axes[0], "x") == pytest.approx(wanted)


def test_the_design_and_the_pilots_counts(study):
    (ax,) = bias.design(study.table("bias/fig1")).axes
    assert written(ax)["G3", "MC\nmale conservative"] == "600 sentences"
    assert written(ax)["G1", "ML\nmale liberal"] == "600 sentences"
    table = study.table("bias/fig10")
    (ax,) = bias.counts(table).axes
    heights = {
        (label_at(ax.xaxis, bar.get_center()[0]), bars.get_label()): bar.get_height()
        for bars in ax.containers
        for bar in bars
    }
    assert heights == values(table.frame)


def test_transfer_between_annotators(study):
    table = study.table("bias/transfer").only(profile="laptop")
    (ax,) = bias.heatmap(table, "trained on", "tested on").axes
    assert (ax.get_ylabel(), written(ax)) == ("trained on", as_texts(values(table.frame)))


def test_figure_6_on_synthetic_maps_in_any_order(study):
    groups, guidelines = ["FL", "ML", "FC", "MC"], ["G1", "G2", "G3", "G4"]
    rng = np.random.default_rng(0)
    cells = [
        {"row": fixed, "column": f"{a}→{b}", "ours": rng.random(), "profile": "laptop"}
        for held, varied in ((groups, guidelines), (guidelines, groups))
        for fixed in held
        for a in varied
        for b in varied
    ]
    frame = pd.DataFrame(cells).sample(frac=1, random_state=0)
    bias.transfer_maps(replace(study.table("bias/fig6"), frame=frame))
    shown = {
        (ax.get_title(), "→".join(place)): text
        for ax in plt.gcf().axes
        for place, text in written(ax).items()
    }
    assert shown == as_texts(values(frame))


def test_figure_7_is_the_papers_table_5(study):
    heatmap, *_, spread = bias.whole_corpus(study.table("bias/fig7")).axes
    assert [written(heatmap)["G3", group] for group in ("FL", "MC")] == ["0.70", "0.69"]
    bars = spread.containers[0]
    heights = {label_at(spread.xaxis, bar.get_center()[0]): bar.get_height() for bar in bars}
    assert heights == pytest.approx({"G1": 0.04, "G2": 0.02, "G3": 0.03, "G4": 0.02})


def test_the_front_page():
    study = Study(profile="paper", seeds=3)
    *upper, lower = front.findings(study).axes
    table3, released = (study.table(f"spectrum/{name}") for name in ("table3", "released"))
    for ax, task in zip(upper, ("Validity", "Novelty"), strict=True):
        shown = points(ax, "y")
        assert ax.get_xlabel() == f"F1 on {task}"
        for line, row in {"ShareREC": "ShareREC", "Majority,\nas described": "Majority"}.items():
            assert shown["published (± SD)", line] == table3.ours(row, task, "paper")
            assert shown["ours, all layers", line] == table3.ours(row, task)
        departed = released.ours("Majority, departures 1 and 2", task)
        assert shown["ours, all layers", "Majority,\nas released"] == pytest.approx(departed)
    gaps = {label_at(lower.xaxis, x): y for x, y in lower.lines[0].get_xydata()}
    assert gaps["a reason"] == pytest.approx(100 * study.table("bias/mc").matrix().loc["G3"].item())


def test_each_tasks_gain_stands_at_its_share_under_its_own_name(study):
    gains, variance = study.table("works/gains"), study.table("works/variance")
    (ax,) = works.gain_by_share(gains, variance).axes
    markers, tasks = ax.get_legend_handles_labels()
    assert sorted(tasks) == sorted(variance.matrix().columns)
    assert len({marker.get_color() for marker in markers}) == len(tasks)
    for marker, task in zip(markers, tasks, strict=True):
        share = variance.matrix().loc["annotator", task]
        gain = gains.matrix().loc["the annotator: SepScale over OneScale", task]
        assert marker.get_xydata().tolist() == [[share, gain]]
