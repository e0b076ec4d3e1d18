import errno
import gzip
import json
import pickle
from dataclasses import fields, replace
from pathlib import Path

import pytest
from helpers import spec_for

from perspectives_lib import InputError
from perspectives_lib.models import Architecture
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.training import Record, RunSpec, Store, sweep, train
from perspectives_lib.training.spec import HOOK_FIELDS, OWN_HOOKS, StoredName


@pytest.fixture(scope="module")
def record(demo):
    return train(spec_for(demo), demo)


def test_every_field_of_a_spec_is_in_its_key(demo):
    spec = spec_for(demo, "PerAnnotator")
    keys = {spec.key}
    for field in fields(RunSpec):
        value = getattr(spec, field.name)
        other = value + 1 if type(value) in (int, float) else "other"
        special = {"ties": "random", "precision": "bf16", "max_steps": 1, "class_weights": False}
        change = {field.name: special.get(field.name, other)}
        if field.name == "architecture":
            change = {"architecture": Architecture("Majority"), "annotator": None}
        if field.name == "held_out":
            change |= {"architecture": Architecture("ShareREC"), "annotator": None}
            keys.add(replace(spec, **change | {"held_out": None}).key)
        keys.add(replace(spec, **change).key)
    assert len(keys) == len(fields(RunSpec)) + 2


def test_a_whole_number_and_its_float_have_one_key(demo):
    first, second = (spec_for(demo, Architecture("SepREC", penalty=value)) for value in (1, 1.0))
    assert first.key == second.key


def test_every_committed_record_opens_whole_under_its_key():
    store = Store(RESULTS)
    paths = [store.path(record.spec) for record in store if len(record.predictions())]
    assert paths
    assert paths == sorted(RESULTS.glob("runs/*/*"))
    assert sum(path.stat().st_size for path in RESULTS.rglob("*")) < 20e6


def test_auto_precision_finds_a_gpus_run(record, tmp_path):
    Store(tmp_path).put(replace(record, spec=replace(record.spec, precision="bf16")))
    assert Store(tmp_path).get(record.spec) is None
    assert Store(tmp_path).get(replace(record.spec, precision="auto")).spec.precision == "bf16"


@pytest.mark.parametrize("keep", [0, 5, 300, -1])
def test_a_truncated_record_is_named_and_redone(keep, record, demo, tmp_path, caplog):
    store = Store(tmp_path)
    store.put(record)
    store.path(record.spec).write_bytes(record.to_bytes()[:keep])
    assert sweep([record.spec], {"synthetic": demo}, store).trained == [record.spec]
    assert f"{store.path(record.spec)} is damaged" in caplog.text
    assert store.get(record.spec) == record


def test_a_record_from_a_later_release_is_not_overwritten(record, demo, tmp_path):
    store = Store(tmp_path)
    store.put(record)
    store.path(record.spec).write_bytes(gzip.compress(json.dumps({"format": 99}).encode()))
    with pytest.raises(InputError, match="its format is 99.*Upgrade"):
        sweep([record.spec], {"synthetic": demo}, store)


def test_a_full_disk_leaves_no_half_record(record, demo, tmp_path, monkeypatch):
    write = Path.write_bytes

    def write_half(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    outcome = sweep([record.spec], {"synthetic": demo}, Store(tmp_path))
    assert "No space left" in outcome.failed[record.spec]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_record_under_another_runs_key_is_refused_and_kept(record, demo, tmp_path):
    store, other = Store(tmp_path), replace(record.spec, seed=2)
    store.put(record)
    store.path(record.spec).rename(store.path(other))
    with pytest.raises(InputError, match=f"{other.key}.json.gz holds another run"):
        sweep([other], {"synthetic": demo}, store)
    with pytest.raises(InputError, match="holds another run"):
        list(store)
    assert store.path(other).read_bytes() == record.to_bytes()


def with_stored_hook(record, **hook):
    """The record as someone else's file would give it. This program never names the hook."""
    content = json.loads(gzip.decompress(record.to_bytes()))
    content["spec"] |= hook
    return Record.from_bytes(gzip.compress(json.dumps(content).encode()))


@pytest.mark.parametrize("path", ["builtins:print", "perspectives_lib.files:os.fspath"])
def test_a_stored_record_cannot_choose_the_code_that_reads_or_retrains_it(path, record, demo):
    with pytest.raises(InputError, match="is not part of perspectives, so it is not run"):
        with_stored_hook(record, decoder=path).predictions()
    copied = pickle.loads(pickle.dumps(with_stored_hook(record, head_init=path).spec))
    with pytest.raises(InputError, match="names the head_init hook"):
        train(replace(copied, seed=2), demo)


def test_a_stored_hook_runs_once_the_program_has_named_it(record):
    stored = with_stored_hook(record, decoder="hooks:always_last")
    with pytest.raises(InputError, match="first make a RunSpec with decoder='hooks:always_last'"):
        stored.predictions()
    replace(record.spec, decoder="hooks:always_last")
    assert set(stored.predictions()["label"]) == {"yes"}


def test_the_packages_own_hooks_exist_and_cover_the_study(record):
    for path in OWN_HOOKS:
        assert callable(replace(record.spec, loss=StoredName(path)).hook("loss", None))
    specs = [record.spec for record in Options().store]
    used = {getattr(spec, field) for spec in specs for field in HOOK_FIELDS}
    assert {None} < used <= OWN_HOOKS | {None}
