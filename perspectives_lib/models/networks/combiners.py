"""Combiners: from the joined text and user vectors to logits."""

import torch
from torch import Tensor, nn

FEED_FORWARD = {"Simple": (1, nn.Identity), "Medium": (3, nn.ReLU), "Complex": (5, nn.Tanh)}


class DeepCross(nn.Module):
    """DCN-V2 (Wang et al. 2021): three cross layers beside, or `stacked` under, three deep ones."""

    def __init__(self, inputs: int, outputs: int, *, stacked: bool) -> None:
        super().__init__()
        self.stacked = stacked
        self.features = nn.Linear(inputs, 30)
        width = inputs + 30
        self.cross = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.deep = nn.Sequential(
            *(part for _ in range(3) for part in (nn.Linear(width, width), nn.ReLU()))
        )
        self.projection = nn.Linear(width if stacked else 2 * width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        crossed = x = torch.cat([x, self.features(x)], dim=1)
        for linear in self.cross:
            crossed = x * linear(crossed) + crossed
        if self.stacked:
            return self.projection(self.deep(crossed))
        return self.projection(torch.cat([crossed, self.deep(x)], dim=1))


def make_combiner(name: str, inputs: int, outputs: int) -> nn.Module:
    """A combiner. Feed-forward ones keep the input width, and leave their logits untouched."""
    if name not in FEED_FORWARD:
        return DeepCross(inputs, outputs, stacked=name == "DeepCrossStacked")
    depth, activation = FEED_FORWARD[name]
    layers: list[nn.Module] = []
    for _ in range(depth - 1):
        layers += [nn.Dropout(0.2), nn.Linear(inputs, inputs), activation()]
    return nn.Sequential(*layers, nn.Dropout(0.2), nn.Linear(inputs, outputs))
