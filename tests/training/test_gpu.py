"""These need a CUDA or MPS device, and skip without one. They download nothing."""

import numpy as np
import pytest
import torch
from helpers import spec_for

from perspectives_lib.data import load_demo
from perspectives_lib.models import ARCHITECTURES
from perspectives_lib.models.encoders.bert import FastEncoder
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.encoders.pretrained import load_pretrained
from perspectives_lib.training import Store, sweep, train
from perspectives_lib.training.device import available_devices, choose_precision

GPU = available_devices()[0]
pytestmark = pytest.mark.skipif(GPU == "cpu", reason="There is no GPU.")


def test_the_device_gives_the_cpus_outputs_and_gradients():
    model, lengths = load_pretrained("random:base").model, np.array([90, 12, 55])
    ids, results = torch.randint(3, 50_000, (lengths.sum(),)), []
    for device in ("cpu", GPU):
        encoder = FastEncoder(model, 0, ids.unique()).eval().to(device)
        output = encoder(Packed(ids.to(device), lengths))
        output.sin().sum().backward()
        results.append([output.cpu(), encoder.layers[0].output.dense.weight.grad.cpu()])
    torch.testing.assert_close(*results, rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize("layers", [1, None])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_learns_and_records_its_precision(name, layers):
    data = load_demo()
    record = train(spec_for(data, name, epochs=6, trainable_layers=layers, precision="auto"), data)
    assert record.hardware["device"] == torch.device(GPU).type
    assert record.spec.precision == choose_precision("auto", torch.device(GPU))
    assert record.curve[-1]["loss"] < record.curve[0]["loss"]


def test_workers_run_on_the_gpus(demo, tmp_path):
    specs = [spec_for(demo, seed=seed) for seed in range(3)]
    assert not sweep(specs, {"synthetic": demo}, Store(tmp_path), jobs=2).failed
    assert [record.hardware["device"] for record in Store(tmp_path)] == [torch.device(GPU).type] * 3
