"""The classification head."""

from torch import nn


def make_head(width: int, outputs: int) -> nn.Sequential:
    """Dropout, dense, tanh, dropout, projection, initialised as a BERT encoder's own layers."""
    dense, projection = nn.Linear(width, width), nn.Linear(width, outputs)
    for linear in (dense, projection):
        nn.init.normal_(linear.weight, std=0.02)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.Dropout(0.1), dense, nn.Tanh(), nn.Dropout(0.1), projection)
