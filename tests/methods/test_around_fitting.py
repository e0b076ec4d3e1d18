"""The steps before and after a fit work with what a user has in hand."""

from importlib.metadata import version

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import table, two_tasks
from sklearn.metrics import get_scorer

from perspectives_lib import Annotations, InputError, metrics
from perspectives_lib.methods import PerspectiveClassifier, audit, compare, predict
from perspectives_lib.plots import plot_agreement
from perspectives_lib.studies import Table


def test_a_frame_gives_the_same_annotations_back(demo):
    assert Annotations(demo.to_frame()).checksum == demo.checksum


def test_audit_and_compare_take_a_dataframe(demo):
    frame = demo.to_frame().rename(columns={"group": "team"})
    report = audit(frame, group="team")
    assert report.alpha == {"convincing": metrics.krippendorff_alpha(demo)}
    assert set(report.tables["rates"]["group"]) == {"A", "B"}
    assert compare(frame, models="Majority", profile="smoke", epochs=1).recommended == "Majority"


@pytest.mark.parametrize(
    "call",
    [
        metrics.fleiss_kappa,
        metrics.pairwise_agreement,
        lambda frame: metrics.label_rates(frame, "group"),
        lambda frame: metrics.score(frame, frame),
        lambda frame: metrics.error_rate(frame, frame),
        lambda frame: metrics.f1_interval(frame, [frame]),
    ],
)
def test_a_statistic_says_how_to_make_annotations(call, demo):
    with pytest.raises(InputError, match="got a DataFrame. Make them with read_annotations"):
        call(demo.to_frame())


def test_a_heatmap_of_annotations_shows_kappa():
    data = table("item annotator label \n 1 a x \n 1 b y \n 2 a y \n 2 b x")
    assert [text.get_text() for text in plot_agreement(data).texts] == ["-1.00", "-1.00"]
    plt.close("all")


def test_predictions_for_annotations_can_be_scored_against_them(demo):
    data = two_tasks(demo)
    model, test = (
        PerspectiveClassifier(profile="smoke").fit(data),
        data.where(split="test"),
    )
    task = pd.Index(list(data.classes)).get_indexer(test.labels["task"])
    row_by_row = test.labels.assign(label=model.predict(test)[np.arange(len(task)), task])
    ours, wanted = (metrics.score(test, given) for given in (predict(model, test), row_by_row))
    pd.testing.assert_frame_equal(ours.by_annotator, wanted.by_annotator)


def test_predictions_name_their_task_only_if_there_are_several(demo):
    assert metrics.score(demo, demo.labels.drop(columns="task")).overall.item() == 100
    several = two_tasks(demo)
    with pytest.raises(InputError, match="The predictions need a column 'task'; they have: item"):
        metrics.score(several, several.labels.drop(columns="task"))


def test_scikit_learns_auc_is_right_whatever_the_order_of_the_classes(opposed):
    data = Annotations(opposed.to_frame(), classes={"convincing": ["yes", "no"]})
    model = PerspectiveClassifier("SepHeads", profile="smoke", epochs=25).fit(data)
    rows = data.where(split="test").to_frame()
    assert model.classes_.tolist() == ["no", "yes"]
    assert get_scorer("roc_auc")(model, rows, rows["label"]) > 0.9
    assert (model.classes_[model.predict_proba(rows).argmax(1)] == model.predict(rows)).all()


def test_a_cell_that_one_profile_lacks_is_not_filled_from_another():
    cells = {"row": "a", "column": "b", "ours": [np.nan, 60.0], "profile": ["laptop", "paper"]}
    assert np.isnan(Table("x", None, pd.DataFrame(cells)).ours("a", "b"))


def test_the_version(run):
    result = run("--version")
    assert (result.code, result.out) == (0, f"perspectives {version('perspectives')}\n")
