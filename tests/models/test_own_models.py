"""A model that a user registers goes wherever the package's own go."""

import pytest
from annotator_token import AnnotatorToken
from helpers import command
from word_counts import WordCounts

from perspectives_lib import InputError
from perspectives_lib.data import load_demo
from perspectives_lib.methods import PerspectiveClassifier, compare, predict
from perspectives_lib.metrics import score
from perspectives_lib.models import MODELS, register


@pytest.fixture
def registered():
    register(WordCounts())
    register(AnnotatorToken())
    yield
    del MODELS["WordCounts"], MODELS["AnnotatorToken"]


@pytest.mark.parametrize(("name", "jobs"), [("WordCounts", 1), ("AnnotatorToken", 2)])
@pytest.mark.slow
def test_it_goes_through_compare_saving_and_predict(name, jobs, registered, tmp_path):
    data = load_demo(annotators=4, noise=0)
    settings = {"profile": "smoke", "epochs": 10, "progress": False, "jobs": jobs}
    result = compare(data, models=[name, "Majority"], out=tmp_path, **settings)
    assert (result.recommended, result.beats_majority) == (name, True)

    test = data.where(split="test")
    f1 = score(test, predict(PerspectiveClassifier.load(tmp_path), test)).overall.item()
    reported = result.tables["f1"].set_index(["model", "annotator"])["estimate"]
    assert f1 == pytest.approx(reported[name, "average"])
    assert f1 > 90


def test_a_process_that_does_not_know_it_says_so(registered, demo, tmp_path):
    PerspectiveClassifier("WordCounts").fit(demo).save(tmp_path)
    result = command("predict", tmp_path)
    assert result.returncode == 2
    assert "got 'WordCounts'. To use your own, first pass it to" in result.stderr


def test_logits_of_the_wrong_shape_are_refused(registered, demo, monkeypatch):
    model = PerspectiveClassifier("WordCounts").fit(demo)
    monkeypatch.setattr(WordCounts, "logits", lambda self, arrays, texts, *rest: [0.5] * len(texts))
    with pytest.raises(InputError, match="a row a text and a column a class"):
        model.predict(["Prices fell."])


def test_a_name_of_the_packages_cannot_be_taken():
    impostor = type("Impostor", (WordCounts,), {"name": "Majority"})
    with pytest.raises(InputError, match="one of the package's models"):
        register(impostor())
