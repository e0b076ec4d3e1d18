"""What a step would ask of a GPU, counted on torch's "meta" device."""

import runpy
from dataclasses import replace

import pytest
import torch
from helpers import ROOT, spec_for

from perspectives_lib.models import MODELS, Architecture
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.training.learner import Learner
from perspectives_lib.training.memory import needed_bytes

counts_of_a_step = runpy.run_path(ROOT / "benchmarks/step_counts.py")["counts_of_a_step"]


def counts(data, architecture):
    return counts_of_a_step(spec_for(data, architecture, trainable_layers=None), data, steps=2)


@pytest.mark.parametrize("name", ["PerAnnotator", "SepREC", "ShareREC", "SepHeads", "Majority"])
def test_no_copy_blocks_and_no_attention_goes_to_cudnn(name, demo):
    found = counts(demo, MODELS[name].architecture)
    assert found["operations"] > 50
    assert (found["blocking copies"], found["cuDNN allowed"]) == (0, 0)


def test_the_penalty_takes_a_few_operations(demo):
    plain, tied = (counts(demo, Architecture("SepREC", penalty=p))["operations"] for p in (0, 0.1))
    assert 0 < tied - plain <= 20


def test_the_batched_penalty_has_the_same_gradient(demo):
    learner = Learner(
        spec_for(demo, Architecture("SepREC", penalty=1.0), trainable_layers=None), demo
    )
    for weight in learner.weights:
        weight.data += torch.randn_like(weight)
    gradients = []
    for learner.penalty.batched in (False, True):
        for weight in learner.weights:
            weight.grad = torch.zeros_like(weight)
        learner.penalty.add_gradient(1.0)
        gradients.append(torch.cat([weight.grad.flatten() for weight in learner.weights]))
    assert gradients[0].any()
    assert torch.equal(*gradients)


def test_on_a_gpu_the_estimate_counts_each_encoders_copy_of_the_embeddings(demo):
    spec = spec_for(demo, Architecture("SepREC", shared=True), trainable_layers=None)
    learner = Learner(spec, demo)
    halves = Halves(learner.context.pretrained.model, 0, learner.vocabulary)
    cpu, gpu = (
        needed_bytes(
            spec, halves, learner.examples, replace(learner.inputs, device=torch.device(name))
        )
        for name in ("cpu", "cuda")
    )
    tables = [b for name, b in learner.network.to("meta").named_buffers() if "table" in name]
    assert len(tables) == 5
    assert gpu - cpu == sum(table.nbytes for table in tables)
