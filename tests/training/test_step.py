"""A training step, against a plain loop with unfused Adam."""

import numpy as np
import pytest
import torch
from helpers import spec_for, two_tasks

from perspectives_lib.models import Architecture
from perspectives_lib.training.learner import Learner


@pytest.mark.parametrize("penalty", [0, 1.0])
def test_steps_without_an_annotator_equal_the_plain_ones(penalty, demo):
    sparse = two_tasks(demo)
    architecture = Architecture("SepREC", penalty=penalty, penalty_reduction="sum")
    spec = spec_for(sparse, architecture, trainable_layers=None)
    ours, plain = Learner(spec, sparse, device="cpu"), Learner(spec, sparse, device="cpu")
    optimizer = torch.optim.AdamW(plain.weights, 1e-3, weight_decay=0, foreach=False)
    ours.network.eval()
    plain.network.eval()
    # A key's bias has no gradient but rounding noise, which Adam's usual epsilon would magnify.
    ours.optimizer.param_groups[0]["eps"] = optimizer.param_groups[0]["eps"] = 1e-4

    steps_with_absentees = 0
    for items in np.unique(ours.examples.item)[:6, None]:
        ours.step(items, 1e-3)
        batch = plain.examples.of(items)
        logits = plain._logits(*batch.batch())
        plain.criterion(logits.split(plain.sizes, dim=1), batch).backward()
        absent = [weight for weight in plain.weights if weight.grad is None]
        steps_with_absentees += bool(absent)
        for weight in absent:
            weight.grad = torch.zeros_like(weight)
        if penalty:
            plain.penalty.add_gradient(penalty)
        torch.nn.utils.clip_grad_norm_(plain.weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    assert steps_with_absentees > 1
    torch.testing.assert_close(ours.weights, plain.weights, rtol=0, atol=1e-5)
