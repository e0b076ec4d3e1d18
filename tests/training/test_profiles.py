"""One set of profiles for the studies, `compare` and the estimator."""

import pytest

from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.models import MODELS
from perspectives_lib.studies.options import Options
from perspectives_lib.studies.spectrum import grid

SETTINGS = ("encoder", "epochs", "batch_size", "learning_rate", "trainable_layers")


@pytest.mark.parametrize("profile", ["paper", "laptop"])
@pytest.mark.parametrize("name", [*grid.SPECTRUM, "SepLoRA"])
def test_the_estimator_trains_as_the_study_does(name, profile, demo):
    row = grid.Row(MODELS[name].architecture)
    studys = grid.specs(row, "valnov", 0, Options(profile=profile))[0]
    users = PerspectiveClassifier(name, profile=profile).specs(demo)[0]
    assert [getattr(users, one) for one in SETTINGS] == [getattr(studys, one) for one in SETTINGS]


def test_seprec_has_the_papers_batch_of_two(demo):
    assert PerspectiveClassifier("SepREC", profile="paper").specs(demo)[0].batch_size == 2


def test_adapters_say_that_they_leave_the_lower_layers_alone(demo, caplog):
    PerspectiveClassifier("SepLoRA", profile="paper", encoder="random:tiny", epochs=1).fit(demo)
    assert "SepLoRA trains in the top layer only" in caplog.text
