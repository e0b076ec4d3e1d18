"""What would waste a night is refused before the first run, in one message."""

import errno
import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
from helpers import spec_for

from perspectives_lib import InputError
from perspectives_lib.methods import PerspectiveClassifier
from perspectives_lib.training import Store, device, sweep
from perspectives_lib.training.learner import Learner

SMOKE = ["reproduce", "spectrum/table7", "--profile", "smoke", "--seeds", 1, "--jobs", 1]


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(Learner, "__init__", lambda *_, **__: pytest.exit("A run was started."))


def only_message(result):
    assert (result.code, result.out) == (2, "")
    assert result.err.count("Error: ") == 1
    return result.err


def test_a_gpu_that_torch_does_not_see_stops_all_but_the_cpu(monkeypatch):
    monkeypatch.setattr(device, "nvidia_cards", lambda: ["Tesla V100"])
    monkeypatch.setattr(device, "available_devices", lambda: ["cpu"])
    for name in ("auto", "cuda"):
        with pytest.raises(InputError, match="cannot use the Tesla V100.*CUDA 12.6.*--device cpu"):
            device.choose_device(name)
    assert device.choose_device("cpu").type == "cpu"


def test_cards_are_listed_by_the_driver_unless_they_are_hidden(monkeypatch):
    listing = SimpleNamespace(returncode=0, stdout="Tesla V100\nTesla V100\n")
    monkeypatch.setattr(device.shutil, "which", lambda name: name)
    monkeypatch.setattr(device.subprocess, "run", lambda *_, **__: listing)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert device.nvidia_cards() == ["Tesla V100"] * 2
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert device.nvidia_cards() == []


@pytest.mark.parametrize(("major", "usable"), [(6, False), (7, False), (8, True), (13, True)])
def test_a_card_older_than_the_build_is_refused(major, usable, monkeypatch):
    card = SimpleNamespace(name="card", major=major, minor=0)
    monkeypatch.setattr(device, "available_devices", lambda: ["cuda:0"])
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: card)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120"])
    if usable:
        assert device.choose_device().type == "cuda"
    else:
        with pytest.raises(InputError, match="needs compute capability 7.5"):
            device.choose_device()


def test_a_store_under_a_file(run, demo, tmp_path, no_training, caplog):
    (tmp_path / "file").touch()
    assert "file is a file" in only_message(run(*SMOKE, "--results", tmp_path / "file/store"))
    with pytest.raises(InputError, match="cannot be used as a folder"):
        sweep([spec_for(demo)], {"synthetic": demo}, Store(tmp_path / "file/store"))
    assert "damaged" not in caplog.text


def test_an_unusable_cache(run, tmp_path, monkeypatch, no_training):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PERSPECTIVES_CACHE", str(tmp_path / "file"))
    assert "Set PERSPECTIVES_CACHE to another" in only_message(run("compare", "--jobs", 1))


def test_an_encoder_that_only_the_last_run_needs(demo, tmp_path, no_training):
    specs = [spec_for(demo), spec_for(demo, encoder=str(tmp_path))]
    with pytest.raises(InputError, match="could not be loaded"):
        sweep(specs, {"synthetic": demo}, Store(tmp_path))


def full_disk(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_disk_that_fills_up_stops_the_sweep(demo, tmp_path, monkeypatch, caplog):
    started, start = [], Learner.__init__
    monkeypatch.setattr(Learner, "__init__", lambda *a, **k: started.append(start(*a, **k)))
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    specs = [spec_for(demo, seed=seed) for seed in range(3)]
    outcome = sweep(specs, {"synthetic": demo}, Store(tmp_path))
    assert (len(started), list(outcome.failed)) == (1, specs)
    assert caplog.text.count("No space left") == 1


def test_a_failed_audit_leaves_the_old_report_whole(run, demo, tmp_path, monkeypatch):
    demo.to_frame().to_csv(file := tmp_path / "labels.csv", index=False)
    run("audit", file, "--out", out := tmp_path / "out")
    before, write = {path: path.read_bytes() for path in out.rglob("*.*")}, pd.DataFrame.to_csv

    def fill_up(table, path, **options):
        return (full_disk if "contested" in path.name else write)(table, path, **options)

    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_up)
    result = run("audit", "--out", out)
    assert result.code == 2
    assert "cannot be written: No space left on device" in result.err
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


@pytest.mark.parametrize("place", ["parameters", "fitted", "spec"])
def test_an_unknown_key_in_a_saved_model(place, run, demo, tmp_path):
    PerspectiveClassifier(profile="smoke", epochs=1).fit(demo).save(tmp_path)
    content = json.loads((tmp_path / "model.json").read_text())
    (content.get(place) or content["fitted"]["specs"][0])["colour"] = "red"
    (tmp_path / "model.json").write_text(json.dumps(content))
    assert "colour" in only_message(run("predict", tmp_path))
