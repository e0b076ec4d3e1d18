"""User towers: from an annotator's position to a vector."""

from torch import Tensor, nn
from torch.nn import functional


class OneHot(nn.Module):
    """The annotator as a one-hot vector."""

    def __init__(self, annotators: int) -> None:
        super().__init__()
        self.annotators = annotators

    def forward(self, annotator: Tensor) -> Tensor:
        return functional.one_hot(annotator, self.annotators).float()


def make_tower(name: str, annotators: int) -> tuple[nn.Sequential, int]:
    """A tower and its output width: one-hot, then linear, dropout and activation per layer."""
    layers: list[nn.Module] = [OneHot(annotators)]
    if name == "OneHot":
        return nn.Sequential(*layers), annotators
    if name == "Simple":
        return nn.Sequential(*layers, nn.Linear(annotators, 25), nn.Dropout(0.2)), 25
    for inputs in (annotators, 50, 50):
        layers += [nn.Linear(inputs, 50), nn.Dropout(0.2), nn.ReLU()]
    return nn.Sequential(*layers), 50
