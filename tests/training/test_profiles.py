"""One set of profiles for the studies, `compare` and the estimator."""

import pandas as pd
import pytest

from perspectives_lib import Annotations
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.models import ARCHITECTURES, MODELS
from perspectives_lib.studies.spectrum import VALNOV
from perspectives_lib.training import profiles

SETTINGS = ("encoder", "epochs", "batch_size", "learning_rate", "trainable_layers")


@pytest.mark.parametrize("profile", ["paper", "laptop"])
@pytest.mark.parametrize("name", [*ARCHITECTURES, "SepLoRA"])
def test_the_estimator_trains_as_the_study_does(name, profile, demo):
    studys = VALNOV.specs(MODELS[name].architecture, profile, seed=0)[0]
    users = PerspectiveClassifier(name, profile=profile).specs(demo)[0]
    assert [getattr(users, one) for one in SETTINGS] == [getattr(studys, one) for one in SETTINGS]


def test_seprec_has_the_papers_batch_of_two(demo):
    assert PerspectiveClassifier("SepREC", profile="paper").specs(demo)[0].batch_size == 2


def test_adapters_say_that_they_leave_the_lower_layers_alone(demo, caplog):
    PerspectiveClassifier("SepLoRA", profile="paper", encoder="random:tiny", epochs=1).fit(demo)
    assert "SepLoRA trains in the top layer only" in caplog.text


ENGLISH = "The council should build more homes near the station, number {}."


@pytest.mark.parametrize(
    ("other", "encoder"),
    [
        (ENGLISH, "roberta-base"),
        ("Die Stadt sollte mehr Wohnungen am Bahnhof bauen, Nummer {}.", "xlm-roberta-base"),
        ("Городу следует строить больше домов у вокзала, номер {}.", "xlm-roberta-base"),
    ],
    ids=["English", "a third German", "a third Russian"],
)
def test_the_default_encoder_reads_the_texts_language(other, encoder):
    texts = [form.format(n) for n in range(10) for form in (ENGLISH, ENGLISH, other)]
    data = Annotations(
        pd.DataFrame({"item": range(30), "annotator": "a", "label": "x", "text": texts})
    )
    assert PerspectiveClassifier().specs(data)[0].encoder == f"FacebookAI/{encoder}"
    assert f"FacebookAI/{encoder}." in profiles.notes(data, ["SepScale"], "laptop", None)[0]
    assert PerspectiveClassifier(encoder="mine").specs(data)[0].encoder == "mine"


def test_a_users_majority_draws_ties_and_the_studys_gives_them_to_the_lowest(demo):
    studys = profiles.run_specs(
        MODELS["Majority"].architecture,
        [],
        dataset="x",
        checksum="",
        seed=0,
        **profiles.settings("smoke"),
    )
    assert (PerspectiveClassifier("Majority").specs(demo)[0].ties, studys[0].ties) == (
        "random",
        "lowest",
    )
