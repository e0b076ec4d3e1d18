"""What a release offered and stored still works.

The files in `released/` were written by commits bc3806f, 2371b1f and 44de107, from the synthetic
demo labels and a random encoder. Add to them for a new release or format version, and never write
them again.
"""

import gzip
import inspect
import io
import json
import os
import shutil
from dataclasses import asdict
from importlib import import_module

import numpy as np
import pandas as pd
import papermill
import pytest
import typer
from helpers import ROOT, command
from planted import ratings

from perspectives_lib import cli
from perspectives_lib.methods import Comparison, PerspectiveClassifier, compare, predict
from perspectives_lib.metrics import score
from perspectives_lib.models import Architecture, SepScale
from perspectives_lib.models.encoders.pretrained import load_pretrained
from perspectives_lib.training import Record, Store, train
from perspectives_lib.training.record import by_task

RELEASED = ROOT / "tests/released"
PACKAGES = ("", ".data", ".methods", ".metrics", ".models", ".plots", ".studies", ".training")
MODULES = (".errors",)


def arguments(thing):
    """A callable's parameters: "0:name" by position, "name" by keyword, "name=" if optional."""
    if inspect.isclass(thing) and issubclass(thing, Exception | str) or not callable(thing):
        return []
    return [
        form
        for place, (name, one) in enumerate(inspect.signature(thing).parameters.items())
        for form, holds in {
            f"{place}:{name}": one.kind == one.POSITIONAL_OR_KEYWORD,
            name: True,
            f"{name}=": one.default is not one.empty,
        }.items()
        if holds
    ]


def interface():
    """Each public name, command and notebook, with the ways to call it."""
    found = {}
    for package in (import_module(f"perspectives_lib{suffix}") for suffix in PACKAGES):
        for name in package.__all__:
            thing, path = getattr(package, name), f"{package.__name__}.{name}"
            found[path] = arguments(thing)
            members = vars(thing) if inspect.isclass(thing) else ()
            found |= {f"{path}.{m}": arguments(getattr(thing, m)) for m in members if m[0] != "_"}
    for module in (import_module(f"perspectives_lib{suffix}") for suffix in MODULES):
        for name, thing in vars(module).items():
            if name[0] != "_" and getattr(thing, "__module__", "").startswith("perspectives_lib"):
                found[f"{module.__name__}.{name}"] = arguments(thing)
    for name, sub in typer.main.get_command(cli.app).commands.items():
        found[f"perspectives {name}"] = [flag for one in sub.params for flag in one.opts]
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        found[path.name] = list(papermill.inspect_notebook(path))
    return found


def test_no_released_name_argument_flag_or_parameter_is_gone():
    now = interface()
    for line in (RELEASED / "interface.txt").read_text("utf-8").splitlines():
        name, _, forms = line.partition(" | ")
        assert name in now
        assert set(forms.split()) <= set(now[name]), name


def assert_predicts_as_then(model, texts, annotators, then):
    """A network's `p(LABEL)` was class-balanced then. Multiplied by the counts, it is today's."""
    now, fitted = predict(model, texts, annotators), model.fitted_
    p = then.filter(regex=r"^p\(").columns
    others = then.columns.drop(p)
    pd.testing.assert_frame_equal(now[others], then[others], check_dtype=False, atol=1e-4)
    for task, classes in fitted.classes.items():
        columns = [f"p({name})" for name in classes]
        rows = then["known"] & (then["task"] == task)
        wanted = then.loc[rows, columns]
        if fitted.model.balanced:
            counts = by_task(np.array(fitted.counts), fitted.classes)[
                list(fitted.classes).index(task)
            ]
            everyone = counts[: fitted.trained].sum(axis=0)
            own = counts[pd.Index(fitted.annotators).get_indexer(then.loc[rows, "annotator"])]
            seen = everyone if fitted.model.name == "Majority" else own
            wanted = wanted * (seen + (everyone + 1) / (everyone + 1).sum())
            wanted = wanted.div(wanted.sum(axis=1), axis=0)
        np.testing.assert_allclose(now.loc[rows, columns], wanted, atol=1e-4)


def test_a_released_model_with_a_newcomer_predicts_as_it_did():
    then = json.loads((RELEASED / "predictions.json").read_text("utf-8"))
    model, table = PerspectiveClassifier.load(RELEASED / "model"), pd.DataFrame(then["predictions"])
    assert_predicts_as_then(model, then["texts"], then["annotators"], table)


def test_a_released_record_is_found_under_its_key_and_its_seed_gives_it_again(demo):
    (record,) = store = Store(RELEASED)
    assert store.get(record.spec) == record
    again = train(record.spec, demo, device="cpu").logits["test"]["values"]
    np.testing.assert_allclose(again, record.logits["test"]["values"], atol=0.01)


def test_released_aggregates_open_without_the_data(tmp_path):
    shutil.copytree(RELEASED / "aggregates", tmp_path / "aggregates")
    (tmp_path / "runs").symlink_to(ROOT / "results/runs")
    options = ["--results", tmp_path, "--format", "csv"]
    offline = os.environ | {"PERSPECTIVES_DATA": str(tmp_path)}
    shown = command("show", "spectrum/claims", *options, env=offline).stdout
    stored = json.loads((tmp_path / "aggregates/spectrum/claims-laptop.json").read_text("utf-8"))
    stored = pd.DataFrame(stored["rows"], columns=stored["columns"])
    shown = pd.read_csv(io.StringIO(shown))
    pd.testing.assert_frame_equal(shown[stored.columns], stored, check_dtype=False)


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("models/*")), ids=lambda path: path.name)
def test_each_released_kind_of_model_predicts_as_it_did(folder):
    then = pd.read_csv(folder / "predictions.csv")
    texts = json.loads((RELEASED / "predictions.json").read_text("utf-8"))["texts"]
    model = PerspectiveClassifier.load(folder)
    assert_predicts_as_then(model, texts, then["annotator"].unique(), then)


def test_a_released_model_of_ratings_still_chooses_nominal_labels(tmp_path):
    rated = ratings([-1, 1], items=90)
    model = PerspectiveClassifier(profile="smoke").fit(rated)
    model.save(tmp_path)
    content = json.loads((tmp_path / "model.json").read_text("utf-8"))
    (tmp_path / "model.json").write_text(json.dumps(content | {"format": 2}))
    medians, then = model.predict(rated), PerspectiveClassifier.load(tmp_path).predict(rated)
    assert (then == model.set_params(level="nominal").predict(rated)).all()
    assert (then != medians).any()


@pytest.fixture
def compared(tmp_path, monkeypatch):
    """A copy of the folder and the cache that a released `compare` left."""
    shutil.copytree(RELEASED / "compare-v2", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path / "cache"))
    return Store(tmp_path)


def test_a_released_comparisons_records_and_weights_open_whole(compared):
    for record in (records := list(compared)):
        stored = json.loads(gzip.decompress(compared.path(record.spec).read_bytes()))
        assert stored.pop("format") == 2
        then, now = stored.pop("spec"), asdict(record.spec)
        assert then.pop("architecture").items() <= now["architecture"].items()
        assert then.items() <= now.items()
        assert {name: getattr(record, name) for name in stored} == stored
        assert compared.weights(record.spec)
    assert {record.spec.architecture.name for record in records} == {"SepScale", "Majority"}


def test_a_released_comparison_resumes_and_reports_the_same_scores(compared, demo, monkeypatch):
    """Ties went to the lowest label, and SepScale had no dial, so its runs are found so."""
    monkeypatch.setattr(SepScale, "architecture", Architecture("SepScale", dial=0))
    monkeypatch.setattr(import_module("perspectives_lib.training.sweep"), "run", None)
    settings = PerspectiveClassifier.settings
    monkeypatch.setattr(
        PerspectiveClassifier, "settings", lambda m: settings(m) | {"ties": "lowest"}
    )
    then = json.loads((compared.root / "compare.json").read_text("utf-8"))
    options = {"profile": "smoke", "epochs": 2, "out": compared.root, "progress": False}
    now = compare(demo, models=["SepScale", "Majority"], **options)
    assert (now.recommended, now.beats_majority) == (then["recommended"], then["beats_majority"])
    for name, column in {"f1": "estimate", "dev": "f1", "shuffled": "lost"}.items():
        wanted = [row[column] for row in then["tables"][name]]
        assert now.tables[name][column].tolist() == pytest.approx(wanted)
    assert Comparison.load(compared.root).to_dict()["tables"] == then["tables"]
    test = demo.where(split="test")
    f1 = now.tables["f1"].set_index(["model", "annotator"])["estimate"][now.recommended, "average"]
    assert score(test, predict(now.model, test)).overall.item() == pytest.approx(f1)


def test_released_features_are_taken_up(compared, demo):
    (record,) = (record for record in compared if record.spec.architecture.name == "SepScale")
    again = train(record.spec, demo, device="cpu")
    now, then = (one.logits["test"]["values"] for one in (again, record))
    np.testing.assert_allclose(now, then, atol=0.01)
    # Features are named by the encoder's weights, which another processor may draw differently.
    drawn_alike = (
        load_pretrained("random:tiny").fingerprint == record.packages["encoder_fingerprint"]
    )
    assert len(list(compared.root.glob("cache/features/*.npy"))) == (3 if drawn_alike else 6)


def test_a_released_checkpoint_and_its_frozen_states_are_taken_up(
    demo, tmp_path, monkeypatch, caplog
):
    shutil.copytree(RELEASED / "cache", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path))
    caplog.set_level("INFO")
    unbroken = Record.from_bytes((tmp_path / "unbroken.json.gz").read_bytes())
    resumed = train(unbroken.spec, demo, device="cpu")
    assert "Resuming after epoch 2" in caplog.text
    now, then = (record.logits["test"]["values"] for record in (resumed, unbroken))
    np.testing.assert_allclose(now, then, atol=0.01)
    # The states are named by the encoder's weights, which another processor may draw differently.
    drawn_alike = np.array_equal(
        load_pretrained("random:tiny").sample(), np.load(tmp_path / "w.npy")
    )
    assert len(list(tmp_path.glob("states/*.f32"))) == (1 if drawn_alike else 2)


@pytest.mark.parametrize(
    "line", ["audit", "compare --models Majority,SepHeads --epochs 1 --jobs 1"]
)
def test_a_json_report_keeps_its_released_keys(line, run):
    then = json.loads((RELEASED / "report-keys.json").read_text("utf-8"))[line.split()[0]]
    now = json.loads(run(*line.split(), "--json").out)
    assert now["format"] == 1
    assert set(then["keys"]) <= set(now)
    for name, columns in then["tables"].items():
        assert set(columns) <= set(now["tables"][name][0])
